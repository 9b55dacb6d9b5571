"""Named fields, which is what a line of JSON and a row of a table both are, to and from an instance."""

import ast
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from llmsub.data.formats.fields import tally, tally_entries, tally_ranks, weight_of, whole_number
from llmsub.errors import UserError
from llmsub.instance import Instance, cuts_a_word, locate, part_of_speech

FIELDS = ("id", "text", "start", "end", "target", "lemma", "pos", "substitutes", "sentence_id")

_OTHER_NAMES = {"sentence": "text", "substitute": "substitutes"}
_ENTRY = re.compile(r"(?:(?<![:.\d])\d{1,3}(?:,\d{3})+\b|[^,;|\n])+")  # the comma in 1,000 separates nothing
_WEIGHTED_WORD = re.compile(r".*[^\W\d]\s*:\s*\d*\.?\d+")  # start:3, but not 12:00
_MORE_THAN_A_WORD = re.compile(
    r"""^[^:]*[^\s:][\s=(\[]+\d*\.?\d+%?[)\]]?$  # large 0.7, large (3)
    | ^\(?\d+[.)]\s*[^\W\d]                     # 1. large
    | \s/\s                                     # large / huge
    """,
    re.VERBOSE,
)


def field_name(heading: str) -> str:
    name = "_".join(heading.lower().split())
    return _OTHER_NAMES.get(name, name)


def repeated_fields(names: Iterable[str]) -> list[str]:
    names = list(names)
    return [name for name in FIELDS if names.count(name) > 1]


def to_record(instance: Instance) -> dict[str, Any]:
    record = {name: getattr(instance, name) for name in FIELDS}
    if instance.sentence_id is None:
        del record["sentence_id"]
    return record


def from_record(fields: Mapping[str, Any]) -> Instance:
    record = {name: value for name, value in fields.items() if value not in (None, "")}
    text = record.get("text")
    if not isinstance(text, str):
        raise UserError("the `text` (or `sentence`) is missing, or is not a string")
    start, end = _span(text, record)
    pos = _string(record, "pos")
    return Instance(
        text,
        start,
        end,
        id=_string(record, "id") or "",
        lemma=_string(record, "lemma"),
        pos=part_of_speech(pos) if pos else None,
        substitutes=_substitutes(record.get("substitutes", {})),
        sentence_id=_string(record, "sentence_id"),
    )


def _string(record: Mapping[str, Any], name: str) -> str | None:
    value = record.get(name, "")
    if isinstance(value, list | dict):
        raise UserError(f"the `{name}` must be a string, not {value!r}")
    return str(value).strip() or None


def _span(text: str, record: Mapping[str, Any]) -> tuple[int, int]:
    target = _string(record, "target")
    start, end = (whole_number(name, record[name]) if name in record else None for name in ("start", "end"))
    if start is not None and end is not None:
        if target and _plain(text[start:end]) != _plain(target):
            raise UserError(f"the span {start}-{end} holds {text[start:end]!r}, not the target {target!r}")
        if cuts_a_word(text, start, end):
            raise UserError(
                f"the span {start}-{end} holds {text[start:end]!r}, which cuts through a word; "
                "count from 0, and end after the last letter"
            )
        return start, end
    if target is None:
        raise UserError("the `target` is missing; give it, or `start` and `end`")
    return locate(text, target, start)


def _plain(word: str) -> str:
    return word.strip().casefold().replace("\u2019", "'")


def _substitutes(value: object) -> dict[str, float]:
    if isinstance(value, str):
        return _typed_substitutes(value.strip())
    if isinstance(value, dict) and all(isinstance(word, str) for word in value):
        return tally((word, weight_of(word, weight)) for word, weight in value.items())
    if isinstance(value, list) and all(isinstance(entry, str) for entry in value):
        if value and all(map(_WEIGHTED_WORD.fullmatch, value)):
            return tally_entries(value, ":")
        return tally_ranks(enumerate(filter(str.strip, value), 1))
    raise UserError(f"the `substitutes` must be a list of words, or words with weights, not {value!r}")


def _typed_substitutes(cell: str) -> dict[str, float]:
    entries = [entry.strip() for entry in _ENTRY.findall(cell)]
    if cell.startswith(("[", "{")):  # a data frame writes its lists and dictionaries into cells like this
        with suppress(SyntaxError, TypeError, ValueError):
            return _substitutes(ast.literal_eval(cell))
    elif not any(map(_MORE_THAN_A_WORD.search, entries)):
        return tally_entries(entries, ":") if ":" in cell else _substitutes(entries)
    raise UserError(
        f"cannot read the substitutes {cell!r}; write them like `start:3, commence:1` or `start, commence`, "
        'or like `["catch 22", "dilemma"]` to have each taken as it stands'
    )
