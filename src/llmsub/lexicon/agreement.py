"""Decide which form a target has, where it might have several, and give its substitutes that form."""

from collections.abc import Callable, Sequence

from llmsub.instance import Instance, PartOfSpeech
from llmsub.lexicon.inflection import agreeing, inflect, inflections_of
from llmsub.lexicon.lemmas import lemmas

Judge = Callable[[Instance, Sequence[str]], list[float]]
"""The log-probability of the text with each of these words in the target's place."""

_NEARLY_AS_MUCH = 0.7
_BENEFIT_OF_THE_DOUBT = 1.0


def inflected_like(
    instance: Instance, possible: Sequence[PartOfSpeech], candidates: Sequence[str], judge: Judge | None
) -> list[str]:
    """Rules choose the reading, unless the judge clearly prefers another's form of the best word."""
    support = {pos: _support(pos, candidates) for pos in possible}
    ranked = sorted(support, key=lambda pos: -support[pos])
    readings = [
        _inflected(instance, candidates, pos, tag)
        for pos in ranked
        if support[pos] >= _NEARLY_AS_MUCH * support[ranked[0]]
        for tag in inflections_of(instance, pos)
    ]
    while judge and (
        forms := next((each for each in zip(*readings, strict=True) if len(set(each)) > 1), None)
    ):
        merits = judge(instance, forms)
        merits[0] += _BENEFIT_OF_THE_DOUBT
        best = forms[merits.index(max(merits))]
        readings = [reading for reading, form in zip(readings, forms, strict=True) if form == best]
    return readings[0]


def _inflected(
    instance: Instance, candidates: Sequence[str], pos: PartOfSpeech, tag: str | None
) -> list[str]:
    words, taken = list(candidates), set(candidates)  # "much" must not become a second "more"
    for rank, candidate in enumerate(candidates):
        form = inflect(candidate, pos, tag) if tag else candidate
        if (form := agreeing(form, instance) if pos == "verb" else form) not in taken:
            words[rank] = form
            taken.add(form)
    return words


def _support(pos: PartOfSpeech, candidates: Sequence[str]) -> float:
    """Substitutes reveal an untagged target's part of speech: "edifice" makes "building" a noun."""
    return sum(1 / rank for rank, word in enumerate(candidates, 2) if word in lemmas(word, pos))
