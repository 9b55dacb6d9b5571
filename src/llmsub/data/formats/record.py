"""Named fields, which is what a line of JSON and a row of a table both are, to and from an instance."""

import ast
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from llmsub.data.formats.fields import (
    part_of_speech,
    tally,
    tally_entries,
    tally_ranks,
    weight_of,
    whole_number,
)
from llmsub.errors import UserError
from llmsub.instance import Instance, locate

FIELDS = ("id", "text", "start", "end", "target", "lemma", "pos", "substitutes", "sentence_id")

_OTHER_NAMES = {"sentence": "text", "substitute": "substitutes"}
_WEIGHT_WITHOUT_COLON = re.compile(r"[^:]*[^\s:][ =(]+\d+\)?\s*")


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
        if target and text[start:end].strip().casefold() != target.casefold():
            raise UserError(f"the span {start}-{end} holds {text[start:end]!r}, not the target {target!r}")
        return start, end
    if target is None:
        raise UserError("the `target` is missing; give it, or `start` and `end`")
    return locate(text, target, start)


def _substitutes(value: object) -> dict[str, float]:
    if isinstance(value, str):
        return _typed_substitutes(value.strip())
    if isinstance(value, dict) and all(isinstance(word, str) for word in value):
        return tally((word, weight_of(word, weight)) for word, weight in value.items())
    if isinstance(value, list) and all(isinstance(entry, str) for entry in value):
        entries = [entry for entry in value if entry.strip()]
        if any(":" in entry for entry in entries):
            return tally_entries(entries, ":")
        return tally_ranks(enumerate(entries, 1))
    raise UserError(f"the `substitutes` must be a list of words, or words with weights, not {value!r}")


def _typed_substitutes(cell: str) -> dict[str, float]:
    entries = [entry for entry in re.split(r"[,;|\n]", cell) if entry.strip()]
    if cell.startswith(("[", "{")):  # a data frame writes its lists and dictionaries into cells like this
        with suppress(SyntaxError, TypeError, ValueError):
            return _substitutes(ast.literal_eval(cell))
    elif not entries or not all(map(_WEIGHT_WITHOUT_COLON.fullmatch, entries)):
        return _substitutes(entries)
    raise UserError(f"cannot read the substitutes {cell!r}; write them like `start:3, commence:1`")
