"""TSAR-2022: sentence, word, then one cell a vote. There is no header and no quoting."""

import re
from collections.abc import Iterator
from pathlib import Path

from llmsub.data.formats.fields import tally_votes
from llmsub.data.formats.rows import numbered_lines, parse_rows, tab_separated
from llmsub.instance import Instance, locate


def recognises(opening: str) -> bool:
    sentence, word, vote, *_ = [*opening.partition("\n")[0].casefold().split("\t"), "", ""]
    # A list or a number in the third cell betrays a table that has lost its header.
    return bool(word.strip()) and word.strip() in sentence and not re.search(r"[,;:]|^\d+$", vote)


def read(path: Path) -> Iterator[Instance]:
    return parse_rows(path, numbered_lines(path), _parse)


def _parse(line: str) -> Instance:
    text, word, *votes = tab_separated(line, "sentence", "word")
    return Instance(text, *locate(text, word), substitutes=tally_votes(votes))
