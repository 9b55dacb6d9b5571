"""WordNet, through NLTK."""

import re
from collections import Counter
from collections.abc import Mapping
from functools import cache, lru_cache
from typing import Any

from llmsub.errors import UserError
from llmsub.instance import PartOfSpeech

TAGS: dict[PartOfSpeech, str] = {"noun": "n", "verb": "v", "adjective": "a", "adverb": "r"}
_LOOSER_LINKS = ("hypernyms", "similar_tos", "also_sees", "verb_groups")
_LINKS = (*_LOOSER_LINKS, "hyponyms")


@cache
def wordnet() -> Any:
    from nltk.corpus import wordnet  # slow to import

    try:
        wordnet.ensure_loaded()
    except LookupError as error:
        raise UserError("WordNet is needed but not installed; run `llmsub data fetch wordnet`") from error
    return wordnet


@lru_cache(maxsize=1 << 14)
def synonyms(lemma: str, pos: PartOfSpeech) -> tuple[str, ...]:
    """The other words of all the lemma's senses, those of the commonest sense first."""
    words = dict.fromkeys(word for sense in _senses(lemma, pos) for word in words_of(sense))
    return tuple(word for word in words if word.casefold() != lemma.casefold())


@lru_cache(maxsize=1 << 10)
def neighbours(lemma: str, pos: PartOfSpeech) -> frozenset[str]:
    """In lower case, the words of all senses within two links of the lemma's own."""
    senses = set(_senses(lemma, pos))
    for _ in range(2):
        senses |= {other for sense in senses for other in _linked(sense, _LINKS)}
    return frozenset(word.lower() for sense in senses for word in words_of(sense))


@lru_cache(maxsize=1 << 12)
def sense_shares(lemma: str, pos: PartOfSpeech, looser: bool = False) -> Mapping[str, float]:
    """For each lower-case word, the share of the lemma's uses in which it is a synonym, or a looser word."""
    uses = {
        sense: 1 + sum(count for word, count in counted_words(sense).items() if word.lower() == lemma.lower())
        for sense in _senses(lemma, pos)
    }
    covered: Counter[str] = Counter()
    for sense, count in uses.items():
        near = _linked(sense, _LOOSER_LINKS) if looser else [sense]
        covered.update({word.lower(): count for each in near for word in words_of(each)})
    return {word: count / sum(uses.values()) for word, count in covered.items()}


@lru_cache(maxsize=1 << 14)
def defining_words(lemma: str, pos: PartOfSpeech) -> frozenset[str]:
    """Those of the definitions of all its senses."""
    return frozenset(re.findall("[a-z]+", " ".join(sense.definition() for sense in _senses(lemma, pos))))


def words_of(sense: Any) -> list[str]:
    return [name.replace("_", " ") for name in sense.lemma_names()]


def counted_words(sense: Any) -> dict[str, int]:
    """How often each word has this sense in the texts that WordNet's authors tagged."""
    return dict(zip(words_of(sense), (each.count() for each in sense.lemmas()), strict=True))


def _senses(lemma: str, pos: PartOfSpeech) -> list[Any]:
    return wordnet().synsets(lemma.replace(" ", "_"), TAGS[pos])


def _linked(sense: Any, links: tuple[str, ...]) -> list[Any]:
    return [other for link in links for other in getattr(sense, link)()]
