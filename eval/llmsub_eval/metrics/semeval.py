"""SemEval-2007 best and oot (McCarthy and Navigli 2007), with the quirks of the task's `score.pl`."""

import re
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from llmsub_eval.metrics.ratio import Ratio, share

Mode = Literal["best", "oot"]
OOT_ANSWERS = 10

# The script's patterns skip one-letter words and cut a substitute at any other punctuation.
ENTRY = re.compile(r"(\w[\w'\s-]+) (\d+)", re.ASCII)
LONE_COUNT = re.compile(r"[\w'\s-] (\d+)", re.ASCII)
NON_PREFIX = re.compile(r"^non[\s-]", re.ASCII)


class Gold(NamedTuple):
    credit: Mapping[str, float]
    mode: str | None
    """The one substitute with the most votes."""


def parse_gold(entries: Sequence[str]) -> Gold | None:
    """What the script makes of an item's `word count` entries; None where it leaves the item out."""
    entries = [entry for entry in entries if "pn" not in entry]  # meant for proper names; hits "sharpness"
    if not _has_two_responses(entries):
        return None
    counted = [(match[1].replace("'", "", 1), int(match[2])) for match in map(ENTRY.search, entries) if match]
    votes = dict(counted)
    credit = {word: share(count, sum(votes.values())) for word, count in votes.items()}
    for word, value in list(credit.items()):
        spaced = word.replace("-", " ")
        credit[spaced] = max(value, credit.get(spaced, 0))
    return Gold(credit, find_mode(counted))


def find_mode(weights: Sequence[tuple[str, float]]) -> str | None:
    """The first of the substitutes, which come best first, unless another ties with it."""
    if not weights or any(weight == weights[0][1] for _, weight in weights[1:]):
        return None
    return weights[0][0]


def normalise(answer: str) -> str:
    return NON_PREFIX.sub("non", answer).replace("-", " ").replace("'", "", 1)


def judge(gold: Gold | None, answers: Sequence[str], mode: Mode) -> dict[str, Ratio]:
    """Recall runs over all items and precision over the attempted ones. Answers come normalised."""
    credit, top = gold or Gold({}, None)
    if mode == "best":
        earned = share(sum(credit.get(answer, 0) for answer in answers), len(answers))
        mode_hit = top in answers[:1]
    else:
        earned = sum(credit.get(answer, 0) for answer in answers[:OOT_ANSWERS])
        mode_hit = top in answers[:OOT_ANSWERS]
    attempted, has_mode = bool(credit and answers), top is not None
    return {
        "recall": Ratio(earned, gold is not None),
        "mode_recall": Ratio(mode_hit, has_mode),
        "precision": Ratio(earned, attempted),
        "mode_precision": Ratio(mode_hit, has_mode and attempted),
    }


def round_half_up(percentage: float) -> float:
    return int(percentage * 100 + 0.5) / 100


def _has_two_responses(entries: Sequence[str]) -> bool:
    if len(entries) != 1:
        return bool(entries)
    count = LONE_COUNT.search(entries[0])
    return count is not None and int(count[1]) > 1
