"""How candidate words relate to one target: which are variants, and how each would stand in its place."""

from collections.abc import Sequence

from llmsub.instance import Instance, PartOfSpeech
from llmsub.lexicon.inflection import inflect, inflection_of
from llmsub.lexicon.lemmas import UNIVERSAL_TAGS, lemmas


class TargetWord:
    """Outside English, words have no lemma but themselves and are never inflected."""

    def __init__(self, instance: Instance, language: str) -> None:
        self._instance = instance
        self._parts_of_speech = _possible_parts_of_speech(instance) if language == "en" else []
        forms = [*self._readings(instance.target), instance.lemma or instance.target]
        self._own_spellings = set(map(_spelling, forms))

    def identify(self, candidate: str) -> str | None:
        """A key that all variants of the candidate share, or None if it is a form of the target."""
        if self._own_spellings.intersection(map(_spelling, self._readings(candidate))):
            return None
        return _spelling(self.lemma(candidate))

    def lemma(self, candidate: str) -> str:
        """A candidate that can be a lemma is one: "found" stays, "began" becomes "begin"."""
        found = self._readings(candidate)[1:]
        return found[0] if found and candidate not in found else candidate

    def fit(self, candidates: Sequence[str]) -> list[str]:
        """The candidates, best first, inflected and capitalised like the target."""
        if self._parts_of_speech:
            pos = max(self._parts_of_speech, key=lambda pos: _support(pos, candidates))
            if tag := inflection_of(self._instance, pos):
                candidates = [inflect(candidate, pos, tag) for candidate in candidates]
        if self._instance.target[0].isupper():
            return [candidate[:1].upper() + candidate[1:] for candidate in candidates]
        return list(candidates)

    def _readings(self, word: str) -> list[str]:
        return [word, *(lemma for pos in self._parts_of_speech for lemma in lemmas(word, pos))]


def _possible_parts_of_speech(instance: Instance) -> list[PartOfSpeech]:
    if instance.pos:
        return [instance.pos]
    return [pos for pos in UNIVERSAL_TAGS if lemmas(instance.target, pos)] or list(UNIVERSAL_TAGS)


def _support(pos: PartOfSpeech, candidates: Sequence[str]) -> float:
    """Substitutes reveal an untagged target's part of speech: "edifice" makes "building" a noun."""
    return sum(1 / rank for rank, word in enumerate(candidates, 2) if word in lemmas(word, pos))


def _spelling(word: str) -> str:
    """Case, spaces and punctuation make no new word: "E-mail" is "email"."""
    return word.casefold().translate(_WITHOUT_PUNCTUATION)


_WITHOUT_PUNCTUATION = str.maketrans("", "", " -_.,;:!?'\"()[]*\u2018\u2019\u201c\u201d")
