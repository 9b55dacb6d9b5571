"""More targets from the same gold: a substitute takes its target's place, and the target becomes an answer.

Corpora have several times as many distinct substitutes as targets, and phrases only among the substitutes.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random

from llmsub.instance import Instance
from llmsub.lexicon.rewriting import rewritten
from llmsub.lexicon.target_word import TargetWord

_FAVOUR_FOR_PHRASES = 3


def swapped_copies(
    instances: Sequence[Instance], share: float, language: str, gold_is_lemmas: bool
) -> Iterator[Instance]:
    """A copy of each text in which about `share` of its targets are swapped. Only those are its targets."""
    by_text: dict[str, list[TargetWord]] = {}
    for instance in instances:
        by_text.setdefault(instance.text, []).append(TargetWord(instance, language, gold_is_lemmas))
    for text, targets in by_text.items():
        random = Random(text)
        chosen = sorted(
            (each for each in targets if random.random() < share), key=lambda each: each.instance.start
        )
        swaps = []
        copy, done = text, 0
        for target in chosen:
            old, shift = target.instance, len(copy) - len(text)
            if old.start < done:  # spans may overlap
                continue
            word = _drawn(old, random)
            moved = replace(old, text=copy, start=old.start + shift, end=old.end + shift)
            new = rewritten(moved, target.fit([word])[0], language)
            swaps.append((target, word, new.start, new.end))
            copy, done = new.text, old.end
        for target, word, start, end in swaps:
            gold = _gold_for(word, target, gold_is_lemmas)
            yield replace(target.instance, text=copy, start=start, end=end, lemma=word, substitutes=gold)


def _drawn(instance: Instance, random: Random) -> str:
    """Squared weights favour the substitutes that several people agree on."""
    gold = instance.substitutes
    weights = [weight**2 * (_FAVOUR_FOR_PHRASES if " " in word else 1) for word, weight in gold.items()]
    return random.choices(list(gold), weights)[0]


def _gold_for(word: str, target: TargetWord, as_lemma: bool) -> dict[str, float]:
    old = target.instance
    written = old.target.lower() if target.language == "en" else old.target
    former = (old.lemma or target.lemma(written)) if as_lemma else written
    others = {other: weight for other, weight in old.substitutes.items() if other not in (word, former)}
    return {former: 2 * max(old.substitutes.values()), **others}
