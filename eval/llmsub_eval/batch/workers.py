"""Who does which part of a batch: the tasks of a job array, the ranks of `torchrun`, or both."""

import os
import re
from collections.abc import Sequence
from datetime import timedelta
from typing import TypeVar

import torch

from llmsub.errors import UserError

Item = TypeVar("Item")


class Worker:
    def __init__(self, shard: str = "1/1") -> None:
        match = re.fullmatch(r"(\d+)/(\d+)", shard)
        if not (match and 1 <= int(match[1]) <= int(match[2])):
            raise UserError(f"--shard takes the form 2/4, for the second of four workers, not {shard!r}")
        self._rank, self._ranks = int(os.environ.get("RANK", 0)), int(os.environ.get("WORLD_SIZE", 1))
        self._index = (int(match[1]) - 1) * self._ranks + self._rank
        self._count = int(match[2]) * self._ranks
        self.has_fellow_ranks = self._ranks > 1
        self.speaks = self._rank == 0
        if self.has_fellow_ranks:
            torch.distributed.init_process_group("gloo", timeout=timedelta(days=7))

    @property
    def own_gpu(self) -> str | None:
        if not (self.has_fellow_ranks and torch.cuda.is_available()):
            return None
        return f"cuda:{int(os.environ['LOCAL_RANK']) % torch.cuda.device_count()}"

    def share(self, work: Sequence[Item]) -> Sequence[Item]:
        """One stretch, so that few workers have to load any one model."""
        return work[len(work) * self._index // self._count : len(work) * (self._index + 1) // self._count]

    def meet(self, failures: dict[str, str]) -> dict[str, str]:
        """Wait for the other ranks, and learn of their failures. One that left early would end all."""
        everyones: list[dict[str, str]] = [{} for _ in range(self._ranks)]
        torch.distributed.all_gather_object(everyones, failures)
        torch.distributed.destroy_process_group()
        return {name: reason for each in everyones for name, reason in each.items()}
