"""The token forest: sequences with their common prefixes merged, so that a model runs each token once.

A forest goes through an unmodified model as one row. Positions are depths, and the attention mask
shows each token only its ancestors, so the logits equal those of the separate sequences.
"""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np
import torch

Tokens = tuple[int, ...]

ROOT = -1
ROW_TOKENS = 384
"""Attention is quadratic in the row, so more tokens than this are spread over several rows."""


class Forest:
    """Nodes are numbered as they are added, which is also their place in the row."""

    def __init__(self) -> None:
        self.tokens: list[int] = []
        self.depths: list[int] = []
        self._ancestries: list[int] = []  # bit i is set if the node is node i or descends from it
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
        self._ancestries.append((0 if parent == ROOT else self._ancestries[parent]) | 1 << node)
        return node

    def pad(self, length: int) -> None:
        """Fill the row with nodes that see only themselves and that no other node sees."""
        for node in range(len(self), length):
            self.tokens.append(0)
            self.depths.append(0)
            self._ancestries.append(1 << node)

    def visibility(self, first: int = 0) -> np.ndarray:
        """Which nodes each node from `first` on attends to: (new nodes, all nodes)."""
        width = (len(self) + 7) // 8
        packed = b"".join(ancestry.to_bytes(width, "little") for ancestry in self._ancestries[first:])
        octets = np.frombuffer(packed, np.uint8).reshape(-1, width)
        return np.unpackbits(octets, axis=1, count=len(self), bitorder="little").view(bool)


def model_inputs(
    forests: Sequence[Forest], outputs: Sequence[Sequence[int]], first: int = 0
) -> dict[str, torch.Tensor]:
    """Pad the forests to one length, and lay out their nodes from `first` on, a forest to a row.

    `outputs` names the nodes of each forest whose logits are wanted.
    """
    length = max(map(len, forests))
    wanted = np.zeros((len(forests), length), bool)
    for row, (forest, nodes) in enumerate(zip(forests, outputs, strict=True)):
        forest.pad(length)
        wanted[row, list(nodes)] = True
    return {
        "input_ids": torch.tensor([forest.tokens[first:] for forest in forests]),  # (rows, new)
        "position_ids": torch.tensor([forest.depths[first:] for forest in forests]),  # (rows, new)
        "visible": torch.from_numpy(np.stack([forest.visibility(first) for forest in forests])),
        "wanted": torch.from_numpy(wanted[:, first:]),  # (rows, new)
    }


def next_token_logits(
    model: torch.nn.Module, inputs: dict[str, torch.Tensor], cache: object = None
) -> torch.Tensor:
    """Run `model_inputs` through a model: (wanted nodes in row order, vocabulary)."""
    weight = next(model.parameters())
    visible = inputs["visible"].to(weight.device)
    # The mask must be additive: eager attention would silently add a boolean one as zeros and ones.
    mask = torch.full_like(visible, torch.finfo(weight.dtype).min, dtype=weight.dtype).masked_fill_(
        visible, 0
    )
    return model(
        input_ids=inputs["input_ids"].to(weight.device),
        position_ids=inputs["position_ids"].to(weight.device),
        attention_mask=mask[:, None],  # (rows, 1, new, all)
        logits_to_keep=inputs["wanted"].to(weight.device),
        cache=cache,
        use_cache=cache is not None,
    ).logits


def log_probs_of(logits: torch.Tensor) -> torch.Tensor:
    return logits.log_softmax(-1, dtype=torch.float32)


def added_tokens(sequence: Tokens, previous: Tokens) -> int:
    """How many nodes `sequence` adds to a forest that holds `previous`."""
    for shared, (token, other) in enumerate(zip(sequence, previous, strict=False)):
        if token != other:
            return len(sequence) - shared
    return max(len(sequence) - len(previous), 0)


def split_into_rows(sequences: Sequence[Tokens], allowance: int = 0) -> list[list[int]]:
    """Deal the sequences' indices into rows of about equal size, keeping common prefixes together.

    `allowance` is the room that each sequence is expected to need for branches added later.
    """
    order = sorted(range(len(sequences)), key=sequences.__getitem__)
    in_order = [sequences[index] for index in order]
    sizes = [added_tokens(*pair) + allowance for pair in zip(in_order, [(), *in_order], strict=False)]
    total = sum(sizes)
    rows: list[list[int]] = [[] for _ in range(-(-total // ROW_TOKENS))]
    for index, filled in zip(order, accumulate(sizes), strict=True):
        rows[(filled - 1) * len(rows) // total].append(index)
    return [row for row in rows if row]
