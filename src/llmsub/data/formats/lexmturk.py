"""LexMTurk: a header, then sentence, word and one cell a vote. It gives no positions."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from llmsub.data.formats.fields import tally_votes
from llmsub.data.formats.rows import numbered_lines, parse_rows, tab_separated
from llmsub.errors import UserError
from llmsub.instance import Instance, find_occurrences

# What is left of an accented letter. BenchLS has these sentences without it, and the two must match.
_GARBLED_LETTER = re.compile("Ì([^\0-\x7f]|(?=_))")


def recognises(opening: str) -> bool:
    return bool(re.match(r"[^\t\n]*sentence\tword\tmturk labels", opening, re.IGNORECASE))


def read(path: Path, same_rows: Sequence[Instance] = ()) -> Iterator[Instance]:
    """Where the word recurs, the target is the occurrence that `same_rows` has, or else the first."""
    twins = iter(same_rows)
    rows = islice(numbered_lines(path), 1, None)
    return parse_rows(path, rows, lambda line: _parse(line, next(twins, None)))


def _parse(line: str, twin: Instance | None) -> Instance:
    text, word, *votes = tab_separated(line, "sentence", "word")
    text = _GARBLED_LETTER.sub("", text)
    if text.startswith('"') and text.endswith('"'):
        text = text[1:-1].replace('""', '"')
    starts = find_occurrences(text, word, ignore_case=True)
    if not starts:
        raise UserError(f"the target {word!r} is not a word of the sentence")
    earlier = len(find_occurrences(twin.text[: twin.start], word, ignore_case=True)) if twin else 0
    return Instance(text, starts[earlier], starts[earlier] + len(word), substitutes=tally_votes(votes))
