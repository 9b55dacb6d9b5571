"""The training set as the trainer sees it: an example is a sentence with all its targets and answers."""

import random
from collections.abc import Iterable, Iterator
from typing import Any

from datasets import Dataset
from torch.utils.data import Sampler

from llmsub.errors import UserError
from llmsub.instance import Instance
from llmsub.prompts.encoder import Encoder

Example = dict[str, list[Any]]
"""Three parallel lists: `prompts`, `completions`, and `weights`, which add up to 1 for each target."""

_MOST_TARGETS = 16
"""A text with more targets makes several examples, so that the size of a step stays bounded."""


def encode_examples(instances: Iterable[Instance], encoder: Encoder) -> list[Example]:
    by_text: dict[str, list[Instance]] = {}
    for instance in instances:
        by_text.setdefault(instance.text, []).append(instance)
    return [
        _encode(targets[first : first + _MOST_TARGETS], encoder)
        for targets in by_text.values()
        for first in range(0, len(targets), _MOST_TARGETS)
    ]


def _encode(targets: list[Instance], encoder: Encoder) -> Example:
    example = _blank_example()
    for instance in targets:
        if not instance.substitutes:
            raise UserError(f"instance {instance.id} ({instance.target!r}) has no substitute to learn from")
        votes = instance.substitutes.values()
        for (prompt, completion), vote in zip(
            encoder.pairs(instance, instance.substitutes), votes, strict=True
        ):
            example["prompts"].append(prompt)
            example["completions"].append(completion)
            example["weights"].append(vote / sum(votes))
    return example


def _blank_example() -> Example:
    return {"prompts": [], "completions": [], "weights": []}


def dataset_of(examples: list[Example]) -> Dataset:
    """The examples, followed by the blank one with which `WholeStepSampler` fills an epoch's last step."""
    return Dataset.from_list([*examples, _blank_example()])


class WholeStepSampler(Sampler[int]):
    """Makes each step's batch depend on the seed and the global batch size alone.

    Left to itself, accelerate evens out the last step between ranks by repeating examples.
    """

    def __init__(self, dataset: Dataset, global_batch_size: int, seed: int) -> None:
        self._examples = len(dataset) - 1
        self._blanks = -self._examples % global_batch_size
        self._seed = seed
        self._epoch = 0

    def set_epoch(self, epoch: int) -> None:
        self._epoch = epoch

    def __len__(self) -> int:
        return self._examples + self._blanks

    def __iter__(self) -> Iterator[int]:
        order = random.Random(f"{self._seed} {self._epoch}").sample(range(self._examples), self._examples)
        return iter(order + [self._examples] * self._blanks)
