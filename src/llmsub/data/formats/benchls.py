"""BenchLS and NNSeval: sentence, word, token position, then one cell a `rank:substitute`."""

import re
from collections.abc import Iterator
from pathlib import Path

from llmsub.data.formats.fields import PROPER_NAME, tally_ranks, whole_number
from llmsub.data.formats.rows import numbered_lines, parse_rows, tab_separated
from llmsub.data.formats.text import around_token, rejoin
from llmsub.instance import Instance, locate


def recognises(opening: str) -> bool:
    return bool(re.match(r"([^\t\n]*\t){3} *\d+:", opening))


def read(path: Path) -> Iterator[Instance]:
    return parse_rows(path, numbered_lines(path), _parse)


def _parse(line: str) -> Instance:
    sentence, word, position, *entries = tab_separated(line, "sentence", "word", "position")
    text, start, end = rejoin(around_token(sentence, position))
    if text[start:end].casefold() != word.casefold():  # one published position is off by one
        start, end = locate(text, word)
    ranked = (entry.partition(":") for entry in entries if entry)
    substitutes = tally_ranks((whole_number("rank", rank), substitute) for rank, _, substitute in ranked)
    substitutes.pop(PROPER_NAME, None)  # some rows come from SemEval-2007
    return Instance(text, start, end, substitutes=substitutes)
