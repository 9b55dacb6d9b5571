"""Recognising a sentence in another corpus, whatever its case, tokenisation and surroundings."""

import hashlib
import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterable, Set
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from llmsub.instance import Instance

SENTENCE_ID_JOINER = " + "
"""Joins the ids of a target that may stand in any of several sentences."""

# Checkpoints store fingerprints, so any change to how they are made blinds the check for existing ones.

_SENTENCE_END = re.compile("(?<=[.!?\u3002\uff01\uff1f])")  # asks for no space, as tokenisers move those
_NOT_A_LETTER_OR_DIGIT = re.compile(r"[\W_]+")
_SHORTEST_SENTENCE = 20
"""In letters. A shorter piece, like "the company said" after "Inc.", turns up in unrelated texts."""


class _Passage(NamedTuple):
    """A text in normal form, whole and by sentence."""

    fingerprint: str
    sentence_ends: list[int]
    sentences: list[str]
    sentence_fingerprints: list[str]


def fingerprints(instance: Instance) -> set[str]:
    """Hashes that identify the target's sentence. Two instances overlap if they have one in common."""
    passage = _passage(instance.text)
    marks = {passage.fingerprint}
    around_target = bisect_right(passage.sentence_ends, instance.start)
    if len(passage.sentences[around_target]) >= _SHORTEST_SENTENCE:
        marks.add(passage.sentence_fingerprints[around_target])
    if instance.sentence_id:
        marks.update(short_hash(f"id:{name}") for name in instance.sentence_id.split(SENTENCE_ID_JOINER))
    return marks


def fingerprints_of_all(instances: Iterable[Instance]) -> set[str]:
    return {mark for instance in instances for mark in fingerprints(instance)}


def count_overlap(instances: Iterable[Instance], known: Set[str]) -> int:
    """How many of the instances have a fingerprint among the `known`."""
    return sum(not known.isdisjoint(fingerprints(instance)) for instance in instances)


def without_overlap(instances: Iterable[Instance], held_out: Iterable[Instance]) -> list[Instance]:
    known = fingerprints_of_all(held_out)
    return [instance for instance in instances if known.isdisjoint(fingerprints(instance))]


def without_test_text(instances: Iterable[Instance], test: list[Instance]) -> list[Instance]:
    """Stricter than `without_overlap`: no sentence of a text that is kept stands anywhere in a test text."""
    test_text = " ".join({_normalise(instance.text) for instance in test})
    # A sentence is searched for only if its opening occurs, which keeps the cost linear.
    openings = {test_text[start : start + _SHORTEST_SENTENCE] for start in range(len(test_text))}
    candidates = without_overlap(instances, test)
    quoted = {
        text
        for text in {instance.text for instance in candidates}
        for sentence in _passage(text).sentences
        if sentence[:_SHORTEST_SENTENCE] in openings
        and len(sentence) >= _SHORTEST_SENTENCE
        and sentence in test_text
    }
    return [instance for instance in candidates if instance.text not in quoted]


def short_hash(text: str) -> str:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=8).hexdigest()


@lru_cache(maxsize=1024)  # a long text is analysed once, not once for each of its targets
def _passage(text: str) -> _Passage:
    pieces = _SENTENCE_END.split(text)
    sentences = [_normalise(piece) for piece in pieces]
    return _Passage(
        fingerprint=short_hash("".join(sentences) or text),
        sentence_ends=list(accumulate(map(len, pieces))),
        sentences=sentences,
        sentence_fingerprints=[short_hash(sentence) for sentence in sentences],
    )


def _normalise(text: str) -> str:
    return _NOT_A_LETTER_OR_DIGIT.sub("", unicodedata.normalize("NFKD", text).casefold())
