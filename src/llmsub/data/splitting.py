"""Holding out a share of the sentences."""

import random
from collections.abc import Sequence

from llmsub.data.overlap import fingerprints, short_hash
from llmsub.instance import Instance

VALIDATION_SHARE = 0.1


def split_by_sentence(instances: Sequence[Instance], share: float) -> tuple[list[Instance], list[Instance]]:
    """The instances kept and those held out. The two do not overlap, and row order has no say."""
    sentence_of = _name_sentences(instances)
    # A name is the least of several hashes; hashing it again gives all sentences the same chance.
    sentences = sorted(set(sentence_of), key=short_hash)
    count = max(1, round(share * len(sentences))) if len(sentences) > 1 else 0
    chosen = set(sentences[:count])
    kept: list[Instance] = []
    held_out: list[Instance] = []
    for instance, sentence in zip(instances, sentence_of, strict=True):
        (held_out if sentence in chosen else kept).append(instance)
    return kept, held_out


def seeded_sample(instances: list[Instance], limit: int | None) -> list[Instance]:
    """In file order, since neighbours share their sentence and some formats go by row."""
    if limit is None or limit >= len(instances):
        return instances
    chosen = random.Random(0).sample(range(len(instances)), limit)
    return [instances[index] for index in sorted(chosen)]


def _name_sentences(instances: Sequence[Instance]) -> list[str]:
    """One name for all instances that overlap, directly or through others (union-find)."""
    parent: dict[str, str] = {}

    def root(mark: str) -> str:
        while parent.setdefault(mark, mark) != mark:
            parent[mark] = parent[parent[mark]]
            mark = parent[mark]
        return mark

    names = []
    for instance in instances:
        roots = {root(mark) for mark in fingerprints(instance)}
        names.append(min(roots))
        parent.update(dict.fromkeys(roots, names[-1]))
    return [root(name) for name in names]
