"""WordNet's usage examples as training data. They cover thousands of words that the corpora lack."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from llmsub.data.downloads import fetch_wordnet
from llmsub.instance import Instance, PartOfSpeech
from llmsub.lexicon.frequency import zipf
from llmsub.lexicon.lemmas import lemmas
from llmsub.lexicon.wordnet import TAGS, counted_words, wordnet

logger = logging.getLogger(__name__)

_LEAST_ZIPF = 2.8
_MOST_SENSES = 3
_MOST_SUBSTITUTES = 8
_MOST_COUNT = 8
_LOOSE_WEIGHT = 0.4
_PHRASE_WEIGHT = 0.4


def read() -> Iterator[Instance]:
    """One example for a word's commonest sense, and for up to two more that occur in tagged text."""
    fetch_wordnet()
    logger.info("Gathering WordNet's examples")
    for pos, tag in TAGS.items():
        by_lemma: dict[str | None, list[tuple[int, Instance]]] = defaultdict(list)
        for sense in filter(_is_usable, wordnet().all_synsets(tag)):
            for count, instance in _examples(sense, pos):
                by_lemma[instance.lemma].append((count, instance))
        for examples in by_lemma.values():
            (_, first), *others = sorted(examples, key=lambda example: -example[0])
            yield from [first, *(instance for count, instance in others if count)][:_MOST_SENSES]


def _is_usable(sense: Any) -> bool:
    """Most senses are not, and looking up their words' counts is slow."""
    return len(sense.lemmas()) > 1 and bool(sense.examples())


def _examples(sense: Any, pos: PartOfSpeech) -> Iterator[tuple[int, Instance]]:
    """The first example of each of its words, with that word's count."""
    waiting = counted_words(sense)
    for text in sense.examples():
        for word in re.finditer("[A-Za-z]+", text):
            readings = (word[0].lower(), *lemmas(word[0].lower(), pos))
            if lemma := next((each for each in readings if each in waiting), None):
                count, gold = waiting.pop(lemma), _substitutes(sense, lemma)
                if len(gold) > 1 and zipf(lemma) > _LEAST_ZIPF:
                    name = f"{sense.name()}.{lemma}"
                    yield count, Instance(text, *word.span(), lemma=lemma, pos=pos, substitutes=gold, id=name)
                break


def _substitutes(sense: Any, lemma: str) -> dict[str, float]:
    """Its synonyms, if it has any, and with less weight the words of the sense above it."""
    if not (own := _weights(sense, lemma, 1)):
        return {}
    above = sense.hypernyms() + (sense.similar_tos() if sense.pos() == "s" else [])
    loose = {
        word: weight
        for each in sorted(above)
        for word, weight in _weights(each, lemma, _LOOSE_WEIGHT).items()
    }
    return dict(sorted((loose | own).items(), key=lambda pair: -pair[1])[:_MOST_SUBSTITUTES])


def _weights(sense: Any, lemma: str, scale: float) -> dict[str, float]:
    return {
        word: round(scale * (1 + min(count, _MOST_COUNT)) ** 0.5 * (_PHRASE_WEIGHT if " " in word else 1), 2)
        for word, count in counted_words(sense).items()
        if word.islower() and lemma not in word.split() and zipf(word) > _LEAST_ZIPF
    }
