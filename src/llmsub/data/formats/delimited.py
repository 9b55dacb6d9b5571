"""A table as text: CSV, with commas or semicolons, and TSV."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path

from llmsub.data.formats.table import Row, is_header, read_table
from llmsub.data.lines import MAX_LINE_LENGTH, read_lines
from llmsub.errors import UserError
from llmsub.instance import Instance

_SEPARATORS = "\t,;|"
_SPACE_AFTER_LAST_QUOTE = re.compile('" +$')


def recognises(opening: str) -> bool:
    return _separator(opening.split("\n")) is not None


def read(path: Path) -> Iterator[Instance]:
    return read_table(path, numbered_rows(path, _separator(read_lines(path)) or ","))


def numbered_rows(path: Path, separator: str) -> Iterator[tuple[int, Row]]:
    """Each row with the number of the line that it begins on."""
    csv.field_size_limit(MAX_LINE_LENGTH)
    unread = enumerate(read_lines(path), 1)
    put_back: deque[tuple[int, str]] = deque()
    lines_of_row: list[tuple[int, str]] = []

    def lines() -> Iterator[str]:
        while numbered := put_back.popleft() if put_back else next(unread, None):
            lines_of_row.append(numbered)
            yield _SPACE_AFTER_LAST_QUOTE.sub('"', numbered[1]) + "\n"

    while True:
        try:
            for cells in csv.reader(lines(), delimiter=separator, skipinitialspace=True, strict=True):
                if separator == "\t" and len(lines_of_row) > 1 and "\t" in "".join(cells):
                    raise csv.Error("a quotation that runs over several rows is no cell")
                yield lines_of_row[0][0], cells
                lines_of_row.clear()
            return
        except csv.Error as error:
            (number, line), *swallowed = lines_of_row
            put_back.extendleft(reversed(swallowed))  # an unclosed quote spoils only its own line
            if separator == "\t":  # spreadsheets quote cells, but in most TSV a quotation mark is just text
                yield number, line.split("\t")
            else:
                cure = 'put quotes around the whole cell, and write "" for each one inside it'
                yield number, UserError(f"the quotation marks do not pair up ({error}); {cure}")
            lines_of_row.clear()


def _separator(lines: Iterable[str]) -> str | None:
    """The one that makes a header of some line."""
    for line in lines:
        for separator in _SEPARATORS:
            if is_header(line.replace('"', "").split(separator)):
                return separator
    return None
