"""TSAR-2022: sentence, word, then one cell a vote. There is no header and no quoting."""

import re
from collections.abc import Iterator
from pathlib import Path

from llmsub.data.formats.fields import tally_votes
from llmsub.data.formats.rows import numbered_lines, parse_rows, tab_separated
from llmsub.instance import Instance, locate

_SENTENCE_END = re.compile(r"[.!?]\W*$")
_WEIGHT_OR_NUMBER = re.compile(r"(^|:) *[\d.]+ *($|[,;|])")


def recognises(opening: str) -> bool:
    """Strictly, since a table whose header is missing or misspelt looks much the same."""
    rows = [[cell.strip() for cell in line.split("\t")] for line in opening.casefold().split("\n")]
    sentence, word, *_ = [*rows[0], ""]
    ballots = [votes for row in rows if (votes := list(filter(None, row[2:])))]
    return (
        bool(word and word in sentence and _SENTENCE_END.search(sentence))
        and not any(_WEIGHT_OR_NUMBER.search(vote) for votes in ballots for vote in votes)
        # The edition without gold has no votes. In the other, some annotators agree.
        and (not ballots or any(len(set(votes)) < len(votes) for votes in ballots))
    )


def read(path: Path) -> Iterator[Instance]:
    return parse_rows(path, numbered_lines(path), _parse)


def _parse(line: str) -> Instance:
    text, word, *votes = tab_separated(line, "sentence", "word")
    return Instance(text, *locate(text, word), substitutes=tally_votes(votes))
