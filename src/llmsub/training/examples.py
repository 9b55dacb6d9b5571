"""The training set as the trainer sees it: an example is a sentence with its targets and their answers."""

from collections.abc import Iterable, Iterator
from random import Random
from typing import Any

from torch.utils.data import Dataset, Sampler

from llmsub.errors import UserError
from llmsub.instance import Instance
from llmsub.prompts.encoder import Encoder
from llmsub.training.recipe import Recipe
from llmsub.training.sampling import DRAWN, lesson_for

Example = dict[str, list[Any]]
"""Three parallel lists: `prompts`, `completions`, and `weights`, which add up to 1 for each target."""
Key = tuple[int, int | None]
"""An epoch, and an example's index or None for a blank one."""


class Examples(Dataset[Example]):
    """What is drawn depends on seed, epoch and example alone, so neither ranks nor a restart change it."""

    def __init__(
        self,
        instances: Iterable[Instance],
        encoder: Encoder,
        sampling: str = Recipe.sampling,
        targets_per_example: int = Recipe.targets_per_example,
        seed: int = 0,
    ) -> None:
        by_text: dict[str, list[Instance]] = {}
        for instance in instances:
            by_text.setdefault(instance.text, []).append(instance)
        self._groups = [
            targets[first : first + targets_per_example]
            for targets in by_text.values()
            for first in range(0, len(targets), targets_per_example)
        ]
        self._encoder, self._sampling = encoder, sampling
        self.seed = seed
        exact, unused = "votes" if sampling in DRAWN else sampling, Random(0)
        self.whole = [self._encode(group, exact, unused) for group in self._groups]
        """With all their answers. Encoding them now finds a limit that is too small before the first step."""

    def __len__(self) -> int:
        return len(self._groups)

    def __getitem__(self, key: Key) -> Example:
        epoch, index = key
        if index is not None and self._sampling not in DRAWN:
            return self.whole[index]
        targets = [] if index is None else self._groups[index]
        return self._encode(targets, self._sampling, Random(f"{self.seed} {epoch} {index}"))

    def _encode(self, targets: list[Instance], sampling: str, random: Random) -> Example:
        pairs = []
        weights: list[float] = []
        for instance in targets:
            if not instance.substitutes:
                raise UserError(
                    f"instance {instance.id} ({instance.target!r}) has no substitute to learn from"
                )
            lesson = lesson_for(instance.substitutes, self._encoder.template, sampling, random)
            if lesson.singles:
                pairs += self._encoder.pairs(instance, lesson.singles)
                weights += lesson.singles.values()
            if lesson.listed:
                pairs.append(self._encoder.list_pair(instance, lesson.listed))
                weights.append(lesson.list_weight)
        return {
            "prompts": [prompt for prompt, _ in pairs],
            "completions": [completion for _, completion in pairs],
            "weights": weights,
        }


class WholeStepSampler(Sampler[Key]):
    """Makes each step's batch depend on the seed and the global batch size alone.

    It fills an epoch's last step with blanks. Left to itself, accelerate would repeat examples.
    """

    def __init__(self, examples: Examples, global_batch_size: int) -> None:
        self._examples = len(examples)
        self._blanks = -self._examples % global_batch_size
        self._seed = examples.seed
        self._epoch = 0

    def set_epoch(self, epoch: int) -> None:
        self._epoch = epoch

    def __len__(self) -> int:
        return self._examples + self._blanks

    def __iter__(self) -> Iterator[Key]:
        order = Random(f"{self._seed} {self._epoch}").sample(range(self._examples), self._examples)
        return iter([(self._epoch, index) for index in (*order, *[None] * self._blanks)])
