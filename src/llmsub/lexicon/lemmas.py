"""English lemmas of words and phrases, from LemmInflect's dictionary. Unknown words stay as they are."""

from functools import lru_cache

import lemminflect

from llmsub.instance import PartOfSpeech

UNIVERSAL_TAGS: dict[PartOfSpeech, str] = {
    "noun": "NOUN",
    "adjective": "ADJ",
    "adverb": "ADV",
    "verb": "VERB",
}
_PARTICLES = frozenset({"up", "down", "in", "out", "off", "over", "back"})
_PREPOSITIONS = frozenset({"of", "in", "on", "for", "to", "at", "by", "with", "from"})


def split_at_head(phrase: str, pos: PartOfSpeech) -> tuple[str, str, str]:
    """What precedes the word that inflects, that word, and what follows it."""
    words = phrase.split(" ")
    if pos == "verb":  # "give up", "greatly reduce"
        head = int(len(words) > 1 and words[0].endswith("ly") and not lemmas(words[0], "verb"))
    else:  # "parking lot", "point of view"
        head = next((i for i, word in enumerate(words[1:]) if word in _PREPOSITIONS), len(words) - 1)
    before, after = words[:head], words[head + 1 :]
    return " ".join([*before, ""]), words[head], " ".join(["", *after])


@lru_cache(maxsize=1 << 17)
def lemmas(phrase: str, pos: PartOfSpeech) -> tuple[str, ...]:
    """The lemmas of `phrase` as this part of speech, commonest first; none if it cannot be one."""
    before, head, after = split_at_head(phrase, pos)
    if before and pos == "noun" and head in _PARTICLES:  # "give up" has no plural
        return ()
    tag = UNIVERSAL_TAGS[pos]
    found = lemminflect.getAllLemmas(head.lower(), tag).get(tag, ())
    return tuple(before + _cased_like(head, lemma) + after for lemma in found)


def _cased_like(word: str, lemma: str) -> str:
    if lemma == word.lower():
        return word
    return lemma.capitalize() if word[:1].isupper() else lemma
