"""Forests that keep growing, on one key-value cache that is never reordered or copied for a beam."""

from collections.abc import Sequence
from typing import Any

import torch
from transformers.cache_utils import Cache, DynamicLayer

from llmsub.forest import Forest, Tokens, model_inputs, next_token_logits


class SharedCache:
    def __init__(self, model: torch.nn.Module, rows: int) -> None:
        self.length = 0
        self._model = model
        self._forests = [Forest() for _ in range(rows)]
        self._cache = Cache(layer_class_to_replicate=_AppendOnlyLayer)

    def feed(self, rows: Sequence[Sequence[Tokens]]) -> torch.Tensor:
        """The logits after each sequence of each row: (sequences, vocabulary). Only new tokens are run."""
        # The last node is always a new one, because the logits of earlier rounds are gone.
        outputs = [
            [forest.grow(sequence[-1], forest.add(sequence[:-1])) for sequence in sequences]
            for forest, sequences in zip(self._forests, rows, strict=True)
        ]
        inputs = model_inputs(self._forests, outputs, first=self.length)
        self.length = len(self._forests[0])
        return next_token_logits(self._model, inputs, self._cache)


class _AppendOnlyLayer(DynamicLayer):
    """Appends into spare room, where the stock layer would copy all that it holds in every round."""

    _store: torch.Tensor | None = None  # (keys and values, rows, heads, capacity, head size)

    def update(
        self, key_states: torch.Tensor, value_states: torch.Tensor, *args: Any, **kwargs: Any
    ) -> tuple[torch.Tensor, torch.Tensor]:
        start = self.get_seq_length()
        rows, heads, added, head_size = key_states.shape
        end = start + added
        if self._store is None or end > self._store.shape[3]:
            larger = key_states.new_empty(2, rows, heads, 2 * end, head_size)
            if self._store is not None:
                larger[:, :, :, :start] = self._store[:, :, :, :start]
            self._store = larger
        self._store[0, :, :, start:end] = key_states
        self._store[1, :, :, start:end] = value_states
        self.keys, self.values = self._store[:, :, :, :end]
        self.is_initialized = True
        return self.keys, self.values
