"""The machines that a job is planned for."""

import os
from dataclasses import dataclass
from typing import Any, Self

from llmsub.errors import UserError

GIB = 2**30


@dataclass(frozen=True)
class Card:
    name: str
    gibibytes: float
    """What CUDA can use: a little less than the name says."""
    capability: tuple[int, int]

    @property
    def room_for_tensors(self) -> float:
        """Bytes left beside the CUDA context, with a tenth set aside for the allocator's fragments."""
        return 0.9 * (self.gibibytes - 1) * GIB


_CARDS = (
    Card("v100-16", 15.7, (7, 0)),
    Card("v100-32", 31.7, (7, 0)),
    Card("t4", 14.5, (7, 5)),
    Card("a100-40", 39.3, (8, 0)),
    Card("a100-80", 79.1, (8, 0)),
    Card("a10", 22.0, (8, 6)),
    Card("a40", 44.3, (8, 6)),
    Card("rtx3090", 23.5, (8, 6)),
    Card("rtx4090", 23.5, (8, 9)),
    Card("l40s", 44.3, (8, 9)),
    Card("h100", 79.1, (9, 0)),
    Card("h200", 139.0, (9, 0)),
)
CPU = "cpu"
CARDS = {card.name: card for card in _CARDS} | {CPU: None}


@dataclass(frozen=True)
class Hardware:
    card: Card | None
    """None for ranks on the CPU."""
    nodes: int = 1
    ranks_per_node: int = 1

    @classmethod
    def from_settings(cls, settings: dict[str, Any]) -> Self:
        """Read a recipe's `hardware:` mapping."""
        counts = {"nodes": 1, "gpus_per_node": 1} | settings
        gpu = str(counts.pop("gpu", "")).lower()
        if gpu not in CARDS:
            cause = f"there is no card {gpu!r}" if gpu else "the recipe names no hardware"
            raise UserError(f"{cause}; give --gpu with one of {', '.join(CARDS)}")
        for name, count in counts.items():
            if name not in ("nodes", "gpus_per_node"):
                raise UserError(f"hardware has no setting {name!r}; it takes gpu, nodes and gpus_per_node")
            if not isinstance(count, int) or count < 1:
                raise UserError(f"{name} must be a whole number from 1 up, not {count!r}")
        return cls(CARDS[gpu], counts["nodes"], counts["gpus_per_node"])

    @property
    def ranks(self) -> int:
        return self.nodes * self.ranks_per_node

    def holds(self, per_rank: float, per_node: float) -> bool:
        """A cluster's hosts are unknown here; ranks on the CPU are taken to run on machines like this one."""
        if self.card:
            return per_rank <= self.card.room_for_tensors
        return per_node <= memory_of_this_machine()


def memory_of_this_machine() -> int:
    return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
