"""A table with a header, whether it comes from a text file or from a workbook."""

import logging
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import zip_longest
from pathlib import Path

from llmsub.data.formats.record import FIELDS, field_name, from_record, repeated_fields
from llmsub.data.formats.rows import parse_rows, report_left_out
from llmsub.errors import UserError
from llmsub.instance import Instance

logger = logging.getLogger(__name__)

HEADER_WITHIN = 50
"""How many rows are searched for the header, which may stand below a title."""
HEADER_NEEDED = "A table needs a header row that names the columns `sentence` and `target`"
_SPREADSHEET_ERRORS = {"#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!", "#SPILL!"}

Row = Sequence[str] | UserError
"""The cells, or why the row could not be cut into cells."""


def cells_of(row: Row) -> Sequence[str]:
    if isinstance(row, UserError):
        raise row
    return row


def is_header(cells: Sequence[str]) -> bool:
    names = set(map(field_name, cells))
    return names >= {"text", "target"} or names >= {"text", "start", "end"}


def read_table(path: Path, rows: Iterator[tuple[int, Row]]) -> Iterator[Instance]:
    filled = ((number, row) for number, row in rows if isinstance(row, UserError) or "".join(row).strip())
    header = _read_header(path, filled)
    yield from parse_rows(path, filled, partial(_parse, header))


def _read_header(path: Path, rows: Iterator[tuple[int, Row]]) -> list[str]:
    for rows_above, (number, row) in enumerate(rows):
        if not isinstance(row, UserError) and is_header(row):
            names = [field_name(cell) for cell in row]
            if repeated := repeated_fields(names):
                raise UserError(f"{path}:{number}: two columns give the `{repeated[0]}`; keep one")
            report_left_out(path, rows_above, "rows above the header")
            if unknown := [name for name in names if name and name not in FIELDS]:
                logger.info(f"{path.name}: not using the columns {', '.join(unknown)}")
            return names
    raise UserError(f"{path}: {HEADER_NEEDED}")


def _parse(header: list[str], row: Row) -> Instance:
    cells = list(zip_longest(header, map(str.strip, cells_of(row)), fillvalue=""))
    # An unnamed first column is a data frame's index. Anywhere else, a cell has spilled over.
    if stray := [cell for name, cell in cells[1:] if cell and not name]:
        raise UserError(
            f"the cell {stray[0]!r} has no column heading; put quotes around a cell that holds the separator"
        )
    for name, cell in cells:
        if name in FIELDS and cell in _SPREADSHEET_ERRORS:
            raise UserError(f"the `{name}` cell holds the spreadsheet error {cell}; fill it in or empty it")
    return from_record(dict(cells))
