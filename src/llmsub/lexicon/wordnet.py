"""WordNet, through NLTK."""

from functools import cache, lru_cache
from typing import Any

from llmsub.errors import UserError
from llmsub.instance import PartOfSpeech

_TAGS: dict[PartOfSpeech, str] = {"noun": "n", "verb": "v", "adjective": "a", "adverb": "r"}
_LINKS = ("hypernyms", "hyponyms", "similar_tos", "also_sees", "verb_groups")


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
    words = dict.fromkeys(word for sense in _senses(lemma, pos) for word in _words(sense))
    return tuple(word for word in words if word.casefold() != lemma.casefold())


@lru_cache(maxsize=1 << 10)
def neighbours(lemma: str, pos: PartOfSpeech) -> frozenset[str]:
    """In lower case, the words of all senses within two links of the lemma's own."""
    senses = set(_senses(lemma, pos))
    for _ in range(2):
        senses |= {other for sense in senses for link in _LINKS for other in getattr(sense, link)()}
    return frozenset(word.lower() for sense in senses for word in _words(sense))


def _senses(lemma: str, pos: PartOfSpeech) -> list[Any]:
    return wordnet().synsets(lemma.replace(" ", "_"), _TAGS[pos])


def _words(sense: Any) -> list[str]:
    return [name.replace("_", " ") for name in sense.lemma_names()]
