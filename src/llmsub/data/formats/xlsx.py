"""A table in an Excel workbook: the first sheet that has the header."""

import logging
import zipfile
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

from llmsub.data.formats.table import HEADER_NEEDED, HEADER_WITHIN, is_header, read_table
from llmsub.data.lines import check_unpacked_size
from llmsub.errors import UserError
from llmsub.instance import Instance

logger = logging.getLogger(__name__)


def recognises(path: Path) -> bool:
    return path.suffix.lower() == ".xlsx" or zipfile.is_zipfile(path)


def read(path: Path) -> Iterator[Instance]:
    import openpyxl

    try:
        with zipfile.ZipFile(path) as archive:
            check_unpacked_size(path, sum(member.file_size for member in archive.infolist()))
        with (
            path.open("rb") as file,  # given a path, openpyxl would go by its suffix
            closing(openpyxl.load_workbook(file, read_only=True, data_only=True)) as workbook,
        ):
            yield from read_table(path, enumerate(_rows(_sheet_with_table(path, workbook.worksheets)), 1))
    except (KeyError, ParseError, zipfile.BadZipFile) as error:
        raise UserError(f"{path} is not a readable workbook ({error}); save it as xlsx or CSV") from None


def _sheet_with_table(path: Path, sheets: list[Any]) -> Any:
    for sheet in sheets:
        if any(map(is_header, islice(_rows(sheet), HEADER_WITHIN))):
            if len(sheets) > 1:
                logger.info(f"{path.name}: of {len(sheets)} sheets, reading only {sheet.title!r}")
            return sheet
    raise UserError(f"{path}: {HEADER_NEEDED}")


def _rows(sheet: Any) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # some programs record a wrong size, which would cut the table short
    for values in sheet.iter_rows(values_only=True):
        yield ["" if value is None else str(value) for value in values]
