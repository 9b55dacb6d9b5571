"""The TSAR-2022 shared task's metrics for lexical simplification (Saggion et al. 2022)."""

import math
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from itertools import accumulate

from llmsub_eval.metrics.ratio import Ratio


def judge(target: str, gold: Mapping[str, float], answers: Sequence[str]) -> dict[str, Ratio]:
    """The target counts on neither side, and all substitutes tied for most votes are the top ones."""
    votes: dict[str, float] = defaultdict(float)
    for word, weight in gold.items():
        if word.strip() != target:
            votes[word.strip()] += weight
    most = max(votes.values(), default=0)
    top = {word for word, weight in votes.items() if weight == most}
    ranking = [word for word in dict.fromkeys(map(str.strip, answers)) if word != target]
    return judge_ranking(votes, top, ranking)


def judge_ranking(gold: Collection[str], top: Collection[str], ranking: Sequence[str]) -> dict[str, Ratio]:
    hits = [word in gold for word in ranking]
    top_hits = [word in top for word in ranking]
    return {
        "acc@1": Ratio(any(hits[:1])),
        **{f"acc@{k}@top1": Ratio(any(top_hits[:k])) for k in (1, 2, 3)},
        **{f"map@{k}": Ratio(_summed_precision(hits[:k]) / k) for k in (3, 5, 10)},
        **{f"potential@{k}": Ratio(any(hits[:k])) for k in (3, 5, 10)},
    }


def floor(value: float) -> float:
    return math.floor(value * 10_000) / 10_000


def _summed_precision(hits: Sequence[bool]) -> float:
    running = zip(hits, accumulate(map(int, hits)), strict=True)
    return sum(found / position for position, (hit, found) in enumerate(running, 1) if hit)
