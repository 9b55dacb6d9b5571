"""Which of a target's gold substitutes a step learns from, and with what weight."""

import math
from collections.abc import Mapping
from random import Random
from typing import NamedTuple

from llmsub.prompts import Template

SAMPLINGS = ("votes", "softmax", "topsub", "freqsub")
DRAWN = ("topsub", "freqsub")
"""PromptSub's. They make one sequence a target, where the others put all on the forest."""


class Lesson(NamedTuple):
    """A target's answers in one step. All weights together are 1."""

    singles: dict[str, float]
    listed: list[str]
    list_weight: float


def lesson_for(gold: Mapping[str, float], template: Template, sampling: str, random: Random) -> Lesson:
    """Beside a list, the single answer is always the best one, as AugP's prompt says."""
    ranked = sorted(gold, key=lambda word: -gold[word])
    order = _drawn_by_softmax(gold, random) if sampling == "freqsub" else ranked
    if template.list_completion is None:
        return Lesson({order[0]: 1.0} if sampling in DRAWN else _shares(gold, sampling), [], 0.0)
    if template.completion is None:
        return Lesson({}, order, 1.0)
    if sampling not in DRAWN:
        return Lesson({ranked[0]: 0.5}, order, 0.5)
    return Lesson({ranked[0]: 1.0}, [], 0.0) if random.random() < 0.5 else Lesson({}, order, 1.0)


def _shares(gold: Mapping[str, float], sampling: str) -> dict[str, float]:
    weights = (
        {word: math.exp(logit) for word, logit in _logits(gold).items()} if sampling == "softmax" else gold
    )
    total = sum(weights.values())
    return {word: weight / total for word, weight in weights.items()}


def _drawn_by_softmax(gold: Mapping[str, float], random: Random) -> list[str]:
    """Sorting by logit plus Gumbel noise is drawing without replacement."""
    logits = _logits(gold)
    return sorted(gold, key=lambda word: math.log(random.expovariate(1)) - logits[word])


def _logits(gold: Mapping[str, float]) -> dict[str, float]:
    """Votes below the best. The softmax of shares would be flat, so the smallest counts as one vote."""
    most, one_vote = max(gold.values()), min(1, *gold.values())
    return {word: (weight - most) / one_vote for word, weight in gold.items()}
