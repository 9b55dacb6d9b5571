"""The native format: one JSON object a line."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from llmsub.data.formats.record import field_name, from_record, repeated_fields
from llmsub.data.formats.rows import numbered_lines, parse_rows
from llmsub.errors import UserError
from llmsub.instance import Instance

_HALF_A_CHARACTER = re.compile("[\ud800-\udfff]")


def recognises(opening: str) -> bool:
    # The second test lets a file whose first line is broken be reported by line like any other.
    return opening.startswith("{") or '\n{"' in opening


def read(path: Path) -> Iterator[Instance]:
    return parse_rows(path, numbered_lines(path), _parse)


def _parse(line: str) -> Instance:
    try:
        record = json.loads(line)
    except json.JSONDecodeError as error:
        raise UserError(f"not a JSON object on one line: {error.msg} (column {error.colno})") from None
    if not isinstance(record, dict):
        raise UserError("expected a JSON object, with `text` and `target`")
    if "\\ud" in line.lower() and _HALF_A_CHARACTER.search(json.dumps(record, ensure_ascii=False)):
        raise UserError("a \\uD... escape lacks its other half, as when an emoji is cut in two; remove it")
    names = [field_name(key) for key in record]
    fields = dict(zip(names, record.values(), strict=True))
    if len(fields) < len(names) and (repeated := repeated_fields(names)):
        raise UserError(f"two keys give the `{repeated[0]}`; keep one")
    return from_record(fields)
