"""Score the model in training on a bounded sample of held-out targets."""

import random
from collections.abc import Sequence

import torch

from llmsub.instance import Instance
from llmsub.prompts.encoder import Encoder
from llmsub.substituter import Substituter
from llmsub.training.collator import collate, summed_loss
from llmsub.training.examples import encode_examples

_EXAMPLES_A_PASS = 8


class Validation:
    def __init__(self, instances: Sequence[Instance], size: int, encoder: Encoder, language: str) -> None:
        # Whole sentences are drawn, since their targets share the cost, and the same ones in every run.
        texts = sorted({instance.text for instance in instances})
        random.Random(0).shuffle(texts)
        place = {text: index for index, text in enumerate(texts)}
        self._instances = sorted(instances, key=lambda instance: place[instance.text])[:size]
        self._examples = encode_examples(self._instances, encoder)
        self._encoder = encoder
        self._language = language

    @torch.no_grad()
    def loss(self, model: torch.nn.Module) -> float:
        total = sum(
            summed_loss(model, collate(self._examples[first : first + _EXAMPLES_A_PASS])).item()
            for first in range(0, len(self._examples), _EXAMPLES_A_PASS)
        )
        return total / len(self._instances)

    def precision(self, model: torch.nn.Module) -> float:
        """P@1: the percentage of targets whose first suggestion is a gold one."""
        suggestions = Substituter(model, self._encoder, self._language).suggest_many(self._instances, k=1)
        hits = sum(
            not {best.text.casefold(), best.lemma.casefold()}.isdisjoint(map(str.casefold, instance.substitutes))
            for instance, found in zip(self._instances, suggestions, strict=True)
            for best in found
        )
        return 100 * hits / len(self._instances)
