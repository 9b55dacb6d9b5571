"""Recognising a sentence in another corpus, whatever its case, tokenisation and surroundings."""

import hashlib
import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterable, Set
from functools import cache, lru_cache
from itertools import accumulate
from typing import NamedTuple

from llmsub.instance import Instance

SENTENCE_ID_JOINER = " + "
"""Joins the ids of a target that may stand in any of several sentences."""

# Checkpoints store fingerprints, so any change to how they are made blinds the check for existing ones.

_PIECE_END = re.compile("(?<=[.!?\u3002\uff01\uff1f])")  # asks for no space, as tokenisers move those
_NOT_A_LETTER_OR_DIGIT = re.compile(r"[\W_]+")
_MOST_PIECES = 4
"""Abbreviations, decimals and quotations cut a sentence into pieces, but seldom into more than these."""
_DISTINCTIVE_LENGTH = 20
"""In letters. Anything shorter, like "the company said" after "Inc.", turns up in unrelated texts."""


class _Passage(NamedTuple):
    """A text in normal form, whole and cut wherever a sentence may end."""

    fingerprint: str
    piece_ends: list[int]
    pieces: list[str]


def fingerprints(instance: Instance) -> set[str]:
    """Hashes that identify the target's sentence. Two instances overlap if they have one in common."""
    passage = _passage(instance.text)
    index = bisect_right(passage.piece_ends, instance.start)
    marks = {passage.fingerprint, *_sentence_fingerprints(instance.text, index)}
    piece, target = passage.pieces[index], _normalise(instance.target)
    # The target makes a short piece distinctive, unless it is all there is, as in "Inc. said."
    if len(target) < len(piece) < _DISTINCTIVE_LENGTH:
        marks.add(short_hash(f"{piece}:{target}"))
    if instance.sentence_id:
        marks.update(short_hash(f"id:{name}") for name in instance.sentence_id.split(SENTENCE_ID_JOINER))
    return marks


def fingerprints_of_all(instances: Iterable[Instance]) -> set[str]:
    return {mark for instance in instances for mark in fingerprints(instance)}


def target_fingerprint(instance: Instance) -> str:
    """The same for a word in any sentence: by its lemma, where the data gives one."""
    return short_hash((instance.lemma or instance.target).casefold())


def count_overlap(instances: Iterable[Instance], known: Set[str]) -> int:
    """How many of the instances have a fingerprint among the `known`."""
    return sum(not known.isdisjoint(fingerprints(instance)) for instance in instances)


def without_overlap(instances: Iterable[Instance], held_out: Iterable[Instance]) -> list[Instance]:
    known = fingerprints_of_all(held_out)
    return [instance for instance in instances if known.isdisjoint(fingerprints(instance))]


def without_test_text(instances: Iterable[Instance], test: list[Instance]) -> list[Instance]:
    """Stricter than `without_overlap`: no text kept, nor a long piece of it, stands in a test text."""
    test_text = " ".join({_normalise(instance.text) for instance in test})
    # A long phrase is searched for only if its opening occurs, which keeps the cost linear.
    openings = {test_text[start : start + _DISTINCTIVE_LENGTH] for start in range(len(test_text))}

    @cache
    def is_quoted(text: str) -> bool:
        pieces = _passage(text).pieces
        whole = "".join(pieces)
        if 0 < len(whole) < _DISTINCTIVE_LENGTH:
            return whole in test_text
        return any(
            phrase[:_DISTINCTIVE_LENGTH] in openings and phrase in test_text
            for phrase in {whole, *pieces}
            if len(phrase) >= _DISTINCTIVE_LENGTH
        )

    return [instance for instance in without_overlap(instances, test) if not is_quoted(instance.text)]


def short_hash(text: str) -> str:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=8).hexdigest()


@lru_cache(maxsize=1024)  # a long text is analysed once, not once for each of its targets
def _passage(text: str) -> _Passage:
    as_written = _PIECE_END.split(text)
    pieces = [_normalise(piece) for piece in as_written]
    return _Passage(short_hash("".join(pieces) or text), list(accumulate(map(len, as_written))), pieces)


@lru_cache(maxsize=1024)
def _sentence_fingerprints(text: str, index: int) -> frozenset[str]:
    """Of the piece at `index`, alone and with its neighbours: which stops end a sentence is not known."""
    pieces = _passage(text).pieces
    runs = {
        "".join(pieces[first:end])
        for first in range(max(0, index + 1 - _MOST_PIECES), index + 1)
        for end in range(index + 1, first + _MOST_PIECES + 1)
    }
    return frozenset(short_hash(run) for run in runs if len(run) >= _DISTINCTIVE_LENGTH)


def _normalise(text: str) -> str:
    return _NOT_A_LETTER_OR_DIGIT.sub("", unicodedata.normalize("NFKD", text).casefold())
