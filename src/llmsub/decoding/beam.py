"""Beam search for one prompt that asks the model only about hypotheses that can still matter.

A log-probability only falls as its hypothesis grows, so whatever is already below the k-th finished
word can be left alone (Meister, Vieira and Cotterell 2020). Each round replays a plain beam search
over the answers known so far, and asks about the best hypotheses that it could not follow. When there
are none, the result is that of the plain search, whatever was asked and in whichever order.
"""

import heapq
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice, takewhile
from typing import NamedTuple

from llmsub.forest import Tokens


class Hypothesis(NamedTuple):
    cost: float
    """The negative log-probability, so that the best hypothesis sorts first."""
    tokens: Tokens


@dataclass(frozen=True, slots=True)
class Continuations:
    """The model's answer about a hypothesis: the cost of ending it, and its best next tokens in order."""

    end_cost: float
    costs: list[float]
    tokens: list[int]

    def extend(self, parent: Hypothesis) -> Iterator[Hypothesis]:
        for cost, token in zip(self.costs, self.tokens, strict=True):
            yield Hypothesis(parent.cost + cost, (*parent.tokens, token))


class Beam:
    """`identify` names the word that tokens spell, alike for all its variants, or gives None to reject it."""

    def __init__(self, identify: Callable[[Tokens], str | None], k: int, width: int, max_tokens: int) -> None:
        self.known: dict[Tokens, Continuations] = {}
        self.best: list[Hypothesis] = []
        """The likeliest variants of the k likeliest words found so far."""
        self._identify = identify
        self._k = k
        self._width = width
        self._max_tokens = max_tokens
        self._rounds = 0

    def questions(self) -> list[Tokens]:
        """The hypotheses to add to `known` next; none once `best` is final."""
        unanswered = self._replay()
        self._rounds += 1
        return [hypothesis.tokens for hypothesis in heapq.nsmallest(self._quota(), unanswered)]

    def _quota(self) -> int:
        """After the prompt, enough first tokens to set the bound. Then few, so that it tightens in between,
        but ever more, so that an unsure model does not take many rounds."""
        if self._rounds <= 2:
            return self._k + 1
        return min((self._k + 10) * 2**self._rounds // 40, 2 * self._k + 10)

    def _replay(self) -> list[Hypothesis]:
        words: dict[str, Hypothesis] = {}
        unanswered: list[Hypothesis] = []
        beam = [Hypothesis(0.0, ())]
        for _ in range(self._max_tokens + 1):
            unanswered += [hypothesis for hypothesis in beam if hypothesis.tokens not in self.known]
            answered = [(each, self.known[each.tokens]) for each in beam if each.tokens in self.known]
            if not answered:
                break
            for (cost, tokens), answer in answered:
                if (word := self._identify(tokens)) is not None:
                    finished = Hypothesis(cost + answer.end_cost, tokens)
                    words[word] = min(finished, words.get(word, finished))
            self.best = heapq.nsmallest(self._k, words.values())
            children = heapq.merge(*(answer.extend(parent) for parent, answer in answered))
            beam = list(takewhile(self._can_win, islice(children, self._width)))
        return list(filter(self._can_win, unanswered))

    def _can_win(self, hypothesis: Hypothesis) -> bool:
        return hypothesis.cost < (self.best[-1].cost if len(self.best) == self._k else math.inf)
