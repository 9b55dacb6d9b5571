"""A forest that keeps growing, on one key-value cache that is never reordered or copied for a beam."""

from collections.abc import Iterable
from typing import Any

import torch
from transformers.cache_utils import Cache, DynamicLayer

from llmsub.forest import Forest, Tokens, next_token_logits

_BLOCK = 32


class SharedCache:
    def __init__(self, model: torch.nn.Module) -> None:
        self._model = model
        self._forest = Forest()
        self._cache = Cache(layer_class_to_replicate=_AppendOnlyLayer)

    def __len__(self) -> int:
        return len(self._forest)

    def feed(self, sequences: Iterable[Tokens]) -> torch.Tensor:
        """The logits after each sequence: (sequences, vocabulary). Only new tokens are run."""
        forest, first = self._forest, len(self._forest)
        # The last node is always a new one, because the logits of earlier rounds are gone.
        outputs = [forest.grow(sequence[-1], forest.add(sequence[:-1])) for sequence in sequences]
        return next_token_logits(self._model, forest.model_inputs(outputs, _BLOCK, first), self._cache)


class _AppendOnlyLayer(DynamicLayer):
    """Appends into spare room, where the stock layer would copy all that it holds in every round."""

    _store: torch.Tensor | None = None  # (keys and values, capacity, heads, head size)

    def update(
        self, key_states: torch.Tensor, value_states: torch.Tensor, *args: Any, **kwargs: Any
    ) -> tuple[torch.Tensor, torch.Tensor]:
        start = self.get_seq_length()
        _, heads, added, head_size = key_states.shape
        end = start + added
        if self._store is None or end > self._store.shape[1]:
            larger = key_states.new_empty(2, 2 * end, heads, head_size)
            if self._store is not None:
                larger[:, :start] = self._store[:, :start]
            self._store = larger
        self.keys, self.values = self._store[:, None, :end].transpose(2, 3)
        self.keys[:, :, start:], self.values[:, :, start:] = key_states, value_states
        self.is_initialized = True
        return self.keys, self.values
