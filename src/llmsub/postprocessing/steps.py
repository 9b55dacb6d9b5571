"""Each step takes a ranked list and gives another."""

from collections.abc import Callable, Iterable
from copy import copy
from typing import Self

from llmsub.errors import UserError
from llmsub.instance import Instance
from llmsub.lexicon.lemmas import UNIVERSAL_TAGS, lemmas
from llmsub.lexicon.tagging import lemma_and_part_of_speech, tagged
from llmsub.lexicon.target_word import TargetWord
from llmsub.lexicon.wordnet import neighbours, wordnet
from llmsub.postprocessing.choice import DEFAULT_RERANKER, steps_named
from llmsub.postprocessing.evidence import Evidence
from llmsub.postprocessing.fluency import Fluency
from llmsub.postprocessing.mix import Mix
from llmsub.substitute import Substitute

_POOL = 50
_FOR_ENGLISH = {"lemmatise", "pos", "cut"}


class Postprocessor:
    def __init__(
        self,
        steps: str | Iterable[str] = (),
        reranker: str = DEFAULT_RERANKER,
        fluency: Fluency | None = None,
    ) -> None:
        self.steps = steps_named(steps)
        self._mix = Mix.for_steps(self.steps, reranker)
        self._evidence = Evidence(self._mix, fluency)
        if "cut" in self.steps:
            wordnet()  # fails now rather than after the decoding

    def preferring_simpler(self) -> Self:
        other = copy(self)
        other.steps = steps_named([*self.steps, "simpler"])
        return other

    def pool_size(self, k: int, language: str) -> int:
        """How many words to decode for k answers: more, if some may be dropped or others rise."""
        filters = _FOR_ENGLISH.intersection(self.steps)
        if filters and language != "en":
            raise UserError(f"the post-processing step {min(filters)!r} knows only English; leave it out")
        mix = self._mix.preferring_simpler() if "simpler" in self.steps else self._mix
        return max(k, mix.depth, _POOL if filters else 0)

    def stages(self, target: TargetWord, decoded: list[Substitute], k: int) -> list[list[Substitute]]:
        """The first k words as decoded, and after each step."""
        instance = target.instance
        pool = _lemmatised(target, decoded) if "lemmatise" in self.steps else decoded
        steps: dict[str, Callable[[list[Substitute]], list[Substitute]]] = {
            "lemmatise": lambda _: pool,
            "pos": lambda words: _of_the_same_part_of_speech(instance, words),
            "rerank": lambda words: self._evidence.sort(self._mix, target, words),
            "simpler": lambda words: self._evidence.sort(self._mix.preferring_simpler(), target, words),
            "cut": lambda words: _near_in_wordnet(instance, words),
            "fallback": lambda words: list(dict.fromkeys(words + pool)),
        }
        stages = [decoded]
        for name in self.steps:
            stages.append(steps[name](stages[-1]))
        return [words[:k] for words in stages]


def _lemmatised(target: TargetWord, written: list[Substitute]) -> list[Substitute]:
    """The best variant of each word that is no form of the target."""
    best = {}
    for word in written:
        if (name := target.identify(word.lemma)) is not None and name not in best:
            best[name] = word.lemma, word.score
    return target.substitutes(list(best.values()))


def _of_the_same_part_of_speech(instance: Instance, words: list[Substitute]) -> list[Substitute]:
    """Phrases and words that the dictionary lacks get the benefit of the doubt."""
    pos = tagged(instance).pos

    def may_be(word: str) -> bool:
        possible = [each for each in UNIVERSAL_TAGS if lemmas(word, each)]
        return " " in word or not possible or pos in possible

    return [word for word in words if may_be(word.lemma)]


def _near_in_wordnet(instance: Instance, words: list[Substitute]) -> list[Substitute]:
    """A target that WordNet lacks keeps its list."""
    vocabulary = neighbours(*lemma_and_part_of_speech(instance))
    return [word for word in words if word.lemma.lower() in vocabulary or not vocabulary]
