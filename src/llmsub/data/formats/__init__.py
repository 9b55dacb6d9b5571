"""One reader a format. A file's format is told from how it begins, so that its name does not matter."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from llmsub.data.formats import (
    benchls,
    coinco,
    delimited,
    genesis,
    jsonl,
    lexmturk,
    melamud,
    semeval07,
    swords,
    table,
    tsar,
    twsi,
    xlsx,
)
from llmsub.data.lines import read_lines
from llmsub.errors import UserError
from llmsub.instance import Instance

# The more particular a format's opening, the earlier it is tried.
_TEXT_FORMATS = (swords, jsonl, coinco, semeval07, twsi, lexmturk, delimited, genesis, melamud, benchls, tsar)


def read_file(path: Path) -> Iterator[Instance]:
    if xlsx.recognises(path):
        return xlsx.read(path)
    lines = (line for line in read_lines(path, skip_bad_bytes=True) if line.strip())  # readers report those
    opening = "\n".join(islice(lines, table.HEADER_WITHIN)).lstrip()
    if not opening:
        return iter(())
    for text_format in _TEXT_FORMATS:
        if text_format.recognises(opening):
            return text_format.read(path)
    raise UserError(
        f"{path} is in no known format: it begins with {opening.splitlines()[0][:80]!r}. "
        f"{table.HEADER_NEEDED}; JSON Lines need one object a line"
    )
