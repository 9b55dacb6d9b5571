"""Score the model in training on a bounded sample of held-out targets."""

import math
import random
from collections.abc import Sequence

import torch
from accelerate import PartialState
from transformers import IntervalStrategy
from trl import SFTConfig

from llmsub.instance import Instance
from llmsub.manifest import Manifest
from llmsub.prompts.encoder import Encoder
from llmsub.substituter import Substituter
from llmsub.training.collator import collate, summed_loss
from llmsub.training.examples import Examples

# Small, since the optimiser's state stays in memory meanwhile.
_EXAMPLES_A_PASS = 4
_TOKEN_BUDGET = 1024

_FEWEST_VALIDATIONS = 5
_FEWEST_TARGETS_FOR_PRECISION = 200


class Validation:
    """Each rank scores its part of the sample. The parts' scores add up to that of the whole."""

    def __init__(
        self, instances: Sequence[Instance], size: int, encoder: Encoder, manifest: Manifest
    ) -> None:
        # Whole sentences are drawn, since their targets share the cost, and the same ones in every run.
        texts = sorted({instance.text for instance in instances})
        random.Random(0).shuffle(texts)
        place = {text: index for index, text in enumerate(texts)}
        sample = sorted(instances, key=lambda instance: place[instance.text])[:size]
        ranks = PartialState()
        self.size = len(sample)
        self._instances = [
            each for each in sample if place[each.text] % ranks.num_processes == ranks.process_index
        ]
        self._examples = Examples(self._instances, encoder).whole
        self._encoder = encoder
        self._manifest = manifest

    @torch.no_grad()
    def loss(self, model: torch.nn.Module) -> float:
        total = sum(
            summed_loss(model, collate(self._examples[first : first + _EXAMPLES_A_PASS])).item()
            for first in range(0, len(self._examples), _EXAMPLES_A_PASS)
        )
        return total / self.size

    def precision(self, model: torch.nn.Module) -> float:
        """P@1: the percentage of targets whose first suggestion is a gold one."""
        writes_lemmas, penalty = self._manifest.writes_lemmas, self._manifest.repetition_penalty
        substituter = Substituter(model, self._encoder, writes_lemmas, penalty, token_budget=_TOKEN_BUDGET)
        suggestions = substituter.suggest_many(self._instances, k=1)
        hits = sum(
            not {best.text.casefold(), best.lemma.casefold()}.isdisjoint(
                map(str.casefold, instance.substitutes)
            )
            for instance, found in zip(self._instances, suggestions, strict=True)
            for best in found
        )
        return 100 * hits / self.size


def schedule_validation(arguments: SFTConfig, validation: Validation | None, steps_an_epoch: int) -> None:
    """Unless told otherwise, validate every epoch, and more often in a short run."""
    if validation is None:
        arguments.eval_strategy = IntervalStrategy.NO
        return
    if arguments.eval_strategy == IntervalStrategy.NO:
        steps = (
            arguments.max_steps if arguments.max_steps > 0 else steps_an_epoch * arguments.num_train_epochs
        )
        interval = min(steps_an_epoch, math.ceil(steps / _FEWEST_VALIDATIONS))
        arguments.eval_strategy, arguments.eval_steps = (
            IntervalStrategy.STEPS,
            arguments.eval_steps or interval,
        )
    if arguments.metric_for_best_model is None:
        by_precision = validation.size >= _FEWEST_TARGETS_FOR_PRECISION  # on fewer, P@1 is mostly chance
        arguments.metric_for_best_model = "p@1" if by_precision else "loss"
        arguments.greater_is_better = by_precision
