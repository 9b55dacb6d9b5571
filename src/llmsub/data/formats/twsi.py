"""TWSI as TU Darmstadt converted it: a quoted TSV table whose substitutes belong to the word's sense."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from llmsub.data.formats.delimited import numbered_rows
from llmsub.data.formats.fields import tally_entries, whole_number
from llmsub.data.formats.rows import parse_rows
from llmsub.data.formats.table import Row, cells_of
from llmsub.data.formats.text import rejoin
from llmsub.errors import UserError
from llmsub.instance import Instance, part_of_speech

_COLUMNS = {"context_id", "target", "target_pos", "target_position", "golden_related", "context"}


def recognises(opening: str) -> bool:
    return _COLUMNS.issubset(opening.partition("\n")[0].replace('"', "").split())


def read(path: Path) -> Iterator[Instance]:
    rows = numbered_rows(path, "\t")
    _, header = next(rows)
    return parse_rows(path, rows, partial(_parse, cells_of(header)))


def _parse(header: Sequence[str], unparsed: Row) -> Instance:
    cells = cells_of(unparsed)
    if len(cells) != len(header):
        raise UserError(f"expected {len(header)} cells separated by tabs, not {len(cells)}")
    row = dict(zip(header, cells, strict=True))
    first, _, last = row["target_position"].partition(",")
    start, end = whole_number("start", first), whole_number("end", last)
    context = row["context"].encode()  # positions count bytes, backslashes before quotation marks included
    pieces = [piece.decode() for piece in (context[:start], context[start:end], context[end:])]
    return Instance(
        *rejoin(pieces, lambda piece: piece.replace('\\"', '"')),
        id=row["context_id"],
        lemma=row["target"],
        pos=part_of_speech(row["target_pos"]),
        substitutes=tally_entries(row["golden_related"].split(", "), ":"),
    )
