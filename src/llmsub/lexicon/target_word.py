"""How candidate words relate to one target: which are variants, and how each would stand in its place."""

from collections.abc import Iterable, Sequence

from llmsub.instance import Instance, PartOfSpeech
from llmsub.lexicon.agreement import Judge, inflected_like
from llmsub.lexicon.flaws import antonyms, echoes_its_neighbour, is_fragment, is_part_of, is_stray_verb
from llmsub.lexicon.language import language_code
from llmsub.lexicon.lemmas import UNIVERSAL_TAGS, lemmas
from llmsub.lexicon.possessive import possessive, without_possessive
from llmsub.lexicon.spelling import spelling_key
from llmsub.substitute import Substitute

_REACH = 100


class TargetWord:
    """Outside English, or with no language, words have no lemma but themselves and are never inflected."""

    def __init__(
        self,
        instance: Instance,
        language: str | None,
        gets_lemmas: bool = True,
        tidy: bool = False,
        judge: Judge | None = None,
    ) -> None:
        """`gets_lemmas` is False where the candidates come inflected. `tidy` rejects the flawed ones too."""
        self.instance = instance
        self._gets_lemmas = gets_lemmas
        self._judge = judge
        self.language = language_code(language) if language else ""
        self._is_english = self.language == "en"
        self._tidy = tidy and self._is_english
        is_wrapped = " ".join(instance.target.split()) != instance.target
        plain = instance.within(_REACH).unwrapped() if is_wrapped else instance
        self._bare = without_possessive(plain) if self._is_english else plain
        self._possessive_ending = plain.target.removeprefix(self._bare.target)
        self._parts_of_speech = _possible_parts_of_speech(self._bare) if self._is_english else []
        self._own_forms = {
            *self._readings(self._bare.target),
            instance.target,
            instance.lemma or instance.target,
        }
        self._own_spellings = set(map(self._spelling, self._own_forms))

    def identify(self, candidate: str) -> str | None:
        """A key that all variants of the candidate share, or None if it is no substitute."""
        if self._is_own_form(candidate) or (self._tidy and self._is_flawed(candidate)):
            return None
        if self._tidy:  # "placed" is a lemma too, as an adjective, but would only repeat "place"
            return self._spelling(min(self._readings(candidate)[1:] or [candidate], key=len))
        return self._spelling(self.lemma(candidate))

    def lemma(self, candidate: str) -> str:
        """Among lemmas "found" stays; among inflected words it becomes "find"."""
        found = self._readings(candidate)[1:]
        return candidate if not found or (self._gets_lemmas and candidate in found) else found[0]

    def variants(self, candidate: str) -> list[str]:
        """As typed, and as the model might write it: "Kids" may have been learnt as "kid"."""
        forms = [candidate, candidate.lower() if candidate.istitle() else candidate]
        if self._gets_lemmas:
            forms += map(self.lemma, tuple(forms))
        return list(dict.fromkeys(forms))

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
            words = inflected_like(self._bare, self._parts_of_speech, words, self._judge)
        if ending := self._possessive_ending:
            words = [possessive(word, ending[0]) for word in words]
        return list(map(self._cased, words))

    def _cased(self, word: str) -> str:
        if self.instance.is_in_capitals:
            return word.upper()
        return word[:1].upper() + word[1:] if self.instance.target[0].isupper() else word

    def _is_own_form(self, word: str) -> bool:
        return not self._own_spellings.isdisjoint(map(self._spelling, self._readings(word)))

    def _is_flawed(self, candidate: str) -> bool:
        return (
            any(self.lemma(candidate).lower() in antonyms(form) for form in self._own_forms)
            or any(map(self._is_own_form, candidate.split()))
            or any(is_part_of(candidate, form) for form in self._own_forms)
            or is_stray_verb(candidate, self._parts_of_speech)
            or echoes_its_neighbour(candidate, self.instance)
            or is_fragment(candidate)
        )

    def _spelling(self, word: str) -> str:
        return spelling_key(word, self._is_english)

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
