"""The token forest: sequences with their common prefixes merged, so that a model runs each token once.

A forest goes through a model as one row, with no padding. Positions are depths, and each token attends
only to its ancestors, so the logits equal those of the separate sequences.
"""

from collections.abc import Sequence

import numpy as np
import torch

from llmsub.attention import attention_arguments

Tokens = tuple[int, ...]

ROOT = -1


class Forest:
    """Nodes are numbered as they are added, which is also their place in the row."""

    def __init__(self) -> None:
        self.tokens: list[int] = []
        self.depths: list[int] = []
        self._parents: list[int] = []
        self._children: dict[tuple[int, int], int] = {}

    def __len__(self) -> int:
        return len(self.tokens)

    def add(self, tokens: Tokens, parent: int = ROOT) -> int:
        """Follow `tokens` down from `parent`, growing what is missing, and return the last node."""
        for token in tokens:
            child = self._children.get((parent, token))
            parent = self.grow(token, parent) if child is None else child
        return parent

    def grow(self, token: int, parent: int) -> int:
        """Give `parent` a new child, even if it has one with this token."""
        node = self._children[parent, token] = len(self)
        self.tokens.append(token)
        self.depths.append(0 if parent == ROOT else self.depths[parent] + 1)
        self._parents.append(parent)
        return node

    def model_inputs(self, outputs: Sequence[int], block: int, first: int = 0) -> dict[str, torch.Tensor]:
        """Lay out the nodes from `first` on. `outputs` names those whose logits are wanted.

        Attention runs on blocks of about `block` neighbouring nodes, each with only the keys that it needs.
        """
        keys, visible = _blocks(self._lineages(first), block)
        return {
            "input_ids": torch.tensor([self.tokens[first:]]),  # (1, new)
            "position_ids": torch.tensor([self.depths[first:]]),  # (1, new)
            "outputs": torch.tensor(outputs, dtype=torch.long) - first,
            "keys": torch.from_numpy(keys),  # (blocks, most keys)
            "visible": torch.from_numpy(visible),  # (blocks, nodes a block, most keys)
        }

    def _lineages(self, first: int) -> np.ndarray:
        """Each node, its parent and so on up, with the topmost repeated to one length: (new, generations)."""
        parents = np.array(self._parents)
        above = np.where(parents == ROOT, np.arange(len(self)), parents)
        generations = [np.arange(first, len(self))]
        for _ in range(max(self.depths[first:])):
            generations.append(above[generations[-1]])
        return np.stack(generations, axis=1)


def _blocks(lineages: np.ndarray, most_nodes: int) -> tuple[np.ndarray, np.ndarray]:
    """For each block the nodes that it attends to, and which of them each of its own nodes sees."""
    blocks = -(-len(lineages) // most_nodes)
    size = -(-len(lineages) // blocks)
    seen = lineages.take(np.arange(blocks * size), axis=0, mode="clip").reshape(blocks, size, -1)
    block, place = np.arange(blocks)[:, None, None], np.arange(size)[:, None]

    is_needed = np.zeros((blocks, seen.max() + 1), bool)
    is_needed[block, seen] = True
    columns = is_needed.cumsum(axis=1, dtype=np.int32)[block, seen] - 1
    keys = np.zeros((blocks, columns.max() + 1), np.int64)
    keys[block, columns] = seen
    visible = np.zeros((blocks, size, keys.shape[1]), bool)
    visible[block, place, columns] = True
    return keys, visible


def next_token_logits(
    model: torch.nn.Module, inputs: dict[str, torch.Tensor], cache: object = None
) -> torch.Tensor:
    """Run a forest's `model_inputs` through a model: (outputs, vocabulary)."""
    device = next(model.parameters()).device
    inputs = {name: tensor.to(device) for name, tensor in inputs.items()}
    return model(
        input_ids=inputs["input_ids"],
        position_ids=inputs["position_ids"],
        **attention_arguments(model, inputs["keys"], inputs["visible"]),
        logits_to_keep=inputs["outputs"],
        cache=cache,
        use_cache=cache is not None,
    ).logits.squeeze(0)


def log_probs_of(logits: torch.Tensor) -> torch.Tensor:
    return logits.log_softmax(-1, dtype=torch.float32)


def added_tokens(sequence: Tokens, previous: Tokens) -> int:
    """How many nodes `sequence` adds to a forest that holds `previous`."""
    for shared, (token, other) in enumerate(zip(sequence, previous, strict=False)):
        if token != other:
            return len(sequence) - shared
    return max(len(sequence) - len(previous), 0)
