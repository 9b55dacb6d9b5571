"""The values that several formats hold: substitutes, parts of speech and numbers."""

import math
import re
from collections.abc import Iterable

from llmsub.errors import UserError
from llmsub.instance import PartOfSpeech, part_of_speech

PROPER_NAME = "pn"
"""What SemEval-2007 annotators wrote, in place of a substitute, for a target that is part of a name."""


def tally(weighted: Iterable[tuple[str, float]]) -> dict[str, float]:
    """Each word with the sum of its weights, best first; ties keep their order."""
    totals: dict[str, float] = {}
    for word, weight in weighted:
        word = " ".join(word.split())
        totals[word] = totals.get(word, 0) + weight
    return dict(sorted(totals.items(), key=lambda entry: -entry[1]))


def tally_votes(votes: Iterable[str]) -> dict[str, float]:
    return tally((vote, 1) for vote in votes if vote)


def tally_ranks(ranked: Iterable[tuple[int, str]]) -> dict[str, float]:
    """A word weighs the reciprocal of its best rank, counted from 1."""
    best_ranks: dict[str, int] = {}
    for rank, word in sorted(ranked, key=lambda entry: entry[0]):
        if rank < 1:
            raise UserError(f"the rank of {word!r} must be 1 or more")
        best_ranks.setdefault(word.strip(), rank)
    return tally((word, 1 / rank) for word, rank in best_ranks.items())


def tally_entries(entries: Iterable[str], separator: str) -> dict[str, float]:
    """Entries that are a word, the separator and a weight."""
    parts = [entry.rstrip().rpartition(separator) for entry in entries if entry.strip()]
    for _, found, entry in parts:
        if not found:
            raise UserError(f"the substitute {entry.strip()!r} has no weight; add one, like `{separator}1`")
    return tally((word, weight_of(word, weight)) for word, _, weight in parts)


def weight_of(word: str, value: object) -> float:
    try:
        weight = float(str(value))
    except ValueError:
        weight = math.nan
    if not 0 <= weight < math.inf:
        raise UserError(f"the weight of {word.strip()!r} must be a positive number, not {value!r}")
    return int(weight) if weight.is_integer() else weight


def whole_number(name: str, value: object) -> int:
    """Spreadsheets and data frames write 7 as 7.0."""
    if not (match := re.fullmatch(r"(\d+)([.,]0+)?", str(value).strip())):
        raise UserError(f"the {name} must be a whole number from 0, not {value!r}")
    return int(match[1])


def lemma_and_pos(key: str) -> tuple[str, PartOfSpeech]:
    """From `bright.a`. In `stand.n.v`, the last tag is the one that fits the sentence."""
    if not (match := re.fullmatch(r"(.+?)(?:\.[nvar])?\.(\w+)", key)):
        raise UserError(f"expected lemma.pos, not {key!r}")
    return match[1], part_of_speech(match[2])
