"""How candidate words relate to one target: which are variants, and how each would stand in its place."""

from collections.abc import Iterable, Sequence

from llmsub.instance import Instance, PartOfSpeech
from llmsub.lexicon.inflection import inflect, inflection_of
from llmsub.lexicon.language import language_code
from llmsub.lexicon.lemmas import UNIVERSAL_TAGS, lemmas
from llmsub.substitute import Substitute


class TargetWord:
    """Outside English, or with no language, words have no lemma but themselves and are never inflected."""

    def __init__(self, instance: Instance, language: str | None, gets_lemmas: bool = True) -> None:
        """`gets_lemmas` is False where the candidates come inflected for their place."""
        self.instance = instance
        self._gets_lemmas = gets_lemmas
        is_english = language is not None and language_code(language) == "en"
        self._parts_of_speech = _possible_parts_of_speech(instance) if is_english else []
        forms = [*self._readings(instance.target), instance.lemma or instance.target]
        self._own_spellings = set(map(_spelling, forms))

    def identify(self, candidate: str) -> str | None:
        """A key that all variants of the candidate share, or None if it is a form of the target."""
        if self._own_spellings.intersection(map(_spelling, self._readings(candidate))):
            return None
        return _spelling(self.lemma(candidate))

    def lemma(self, candidate: str) -> str:
        """Among lemmas "found" stays; among inflected words it becomes "find"."""
        found = self._readings(candidate)[1:]
        return candidate if not found or (self._gets_lemmas and candidate in found) else found[0]

    def substitutes(self, scored: Sequence[tuple[str, float]]) -> list[Substitute]:
        texts = self.fit([word for word, _ in scored])
        return [
            Substitute(text, self.lemma(word), score)
            for text, (word, score) in zip(texts, scored, strict=True)
        ]

    def fit(self, candidates: Sequence[str]) -> list[str]:
        """The candidates, best first, inflected and capitalised like the target."""
        words = list(candidates)
        if self._parts_of_speech and self._gets_lemmas:
            pos = max(self._parts_of_speech, key=lambda pos: _support(pos, candidates))
            if tag := inflection_of(self.instance, pos):
                taken = set(candidates)  # "much" must not become a second "more"
                for rank, candidate in enumerate(candidates):
                    if (form := inflect(candidate, pos, tag)) not in taken:
                        words[rank] = form
                        taken.add(form)
        return list(map(self._cased, words))

    def _cased(self, word: str) -> str:
        text, start, end = self.instance.text, self.instance.start, self.instance.end
        if text[max(start - 20, 0) : end + 20].isupper():  # not the target alone, which may be an acronym
            return word.upper()
        return word[:1].upper() + word[1:] if text[start].isupper() else word

    def _readings(self, word: str) -> list[str]:
        return [word, *(lemma for pos in self._parts_of_speech for lemma in lemmas(word, pos))]


def has_inflected_gold(instances: Iterable[Instance]) -> bool:
    """Whether English targets that are inflected mostly have a best substitute that is inflected too."""
    balance = 0
    for instance in instances:
        target = TargetWord(instance, "en")
        if target.lemma(instance.target) != instance.target:
            best = next(iter(instance.substitutes))
            balance += 1 if target.lemma(best) != best else -1
    return balance > 0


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
