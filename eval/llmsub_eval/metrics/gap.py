"""Generalised average precision of a ranking (Kishida 2005), as Melamud et al. (2015) compute it."""

from collections.abc import Iterable, Mapping
from itertools import accumulate

from llmsub_eval.metrics.ratio import Ratio, share


def gap(gold: Mapping[str, float], ranking: Iterable[str]) -> float:
    achieved = _summed_precision([gold.get(word, 0) for word in ranking])
    return share(achieved, _summed_precision(sorted(gold.values(), reverse=True)))


def judge(gold: Mapping[str, float], ranking: Iterable[str], no_mwe: bool) -> Ratio:
    """With `no_mwe`, phrases leave both sides, and an item with no gold left does not count."""
    if no_mwe:
        gold = {word: weight for word, weight in gold.items() if _is_one_word(word)}
        ranking = filter(_is_one_word, ranking)
    return Ratio(gap(gold, ranking), bool(gold))


def _summed_precision(weights: list[float]) -> float:
    totals = zip(weights, accumulate(weights), strict=True)
    return sum(total / position for position, (weight, total) in enumerate(totals, 1) if weight > 0)


def _is_one_word(text: str) -> bool:
    return " " not in text and "-" not in text
