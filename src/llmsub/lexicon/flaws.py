"""Answers that a model finds likely, but that no writer wants in place of an English word."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path

from llmsub.instance import Instance, PartOfSpeech
from llmsub.lexicon.frequency import zipf
from llmsub.lexicon.lemmas import UNIVERSAL_TAGS, lemmas

ANTONYMS_FILE = Path(__file__).with_name("antonyms.txt")

_WORD = re.compile(r"[^\W\d_]+(?:['\u2019][^\W\d_]+)?")
_TORN = re.compile(r"-$| '|^\w\.$")  # "self-", "firm 's", "U."
_AFFIXES = frozenset({"co", "de", "dis", "ex", "im", "inter", "mis", "non", "pre", "re", "semi", "un"})
_LEAST_ZIPF = 2.5
_REACH = 40


def is_fragment(phrase: str) -> bool:
    """A bare letter or prefix, or something that is neither in the dictionary nor in use."""
    is_bare = phrase in _AFFIXES or (len(phrase) == 1 and phrase not in "aI")
    return is_bare or bool(_TORN.search(phrase)) or not all(map(_is_word, _WORD.findall(phrase)))


def is_part_of(phrase: str, target: str) -> bool:
    """As "give" is of "give up"."""
    return set(re.split("[ -]", phrase.lower())) < set(re.split("[ -]", target.lower()))


def is_stray_verb(word: str, possible: Sequence[PartOfSpeech]) -> bool:
    """Corpora file "shining" under "shine", so a model offers that for "bright"."""
    return " " not in word and word in lemmas(word, "verb") and not any(lemmas(word, pos) for pos in possible)


def echoes_its_neighbour(phrase: str, instance: Instance) -> bool:
    """As "start again" would in "Let me *begin* again"."""
    before = instance.text[max(instance.start - _REACH, 0) : instance.start].lower().split()
    after = re.match(r"\s+(\w+)", instance.text[instance.end : instance.end + _REACH].lower())
    words = phrase.lower().split()
    return before[-1:] == words[:1] or bool(after and after[1] == words[-1])


@lru_cache(maxsize=1 << 12)
def antonyms(lemma: str) -> frozenset[str]:
    """Of any of its senses, unless they are also synonyms in one."""
    pairs = _opposed_groups().get(lemma.lower(), [])
    alike = {word for own, _ in pairs for word in own}
    return frozenset(word for _, opposite in pairs for word in opposite) - alike


@cache
def _opposed_groups() -> dict[str, list[tuple[list[str], list[str]]]]:
    groups: dict[str, list[tuple[list[str], list[str]]]] = {}
    for line in ANTONYMS_FILE.read_text("utf-8").splitlines():
        if not line.startswith("#"):
            one, other = (side.split(",") for side in line.split("\t"))
            for own, opposite in ((one, other), (other, one)):
                for word in own:
                    groups.setdefault(word, []).append((own, opposite))
    return groups


@lru_cache(maxsize=1 << 16)
def _is_word(word: str) -> bool:
    return any(lemmas(word, pos) for pos in UNIVERSAL_TAGS) or zipf(word) >= _LEAST_ZIPF
