"""JSON Lines with one ranked list a line, as `llmsub suggest --json` prints them."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from llmsub.data.formats.rows import numbered_lines
from llmsub_eval.formats.files import bad_line, write_lines


class Suggestions(NamedTuple):
    line: int
    target: object
    """Whatever the line gives as its `target`, or None."""
    forms: list[tuple[str, str]]
    """The text and lemma of each substitute."""


def read_suggestions(path: Path) -> list[Suggestions]:
    lists = []
    for number, line in numbered_lines(path):
        try:
            match json.loads(line):
                case {"substitutes": list(substitutes), **rest}:
                    lists.append(Suggestions(number, rest.get("target"), list(map(_forms, substitutes))))
                case other:
                    raise ValueError(other)
        except ValueError as error:
            problem = 'a line has the form {"substitutes": [{"text": "began", "lemma": "begin"}, ...]}'
            raise bad_line(path, number, problem) from error
    return lists


def write_records(path: Path, records: Iterable[Mapping[str, Any]]) -> None:
    write_lines(path, (json.dumps(record, ensure_ascii=False) for record in records))


def _forms(substitute: Any) -> tuple[str, str]:
    match substitute:
        case {"text": str(text), "lemma": str(lemma)}:
            return text, lemma
        case {"text": str(text)} | str(text):
            return text, text
    raise ValueError(substitute)
