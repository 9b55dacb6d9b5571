"""Agreement between the processes of a distributed run. In a single process, all of it does nothing."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from accelerate import PartialState


def sum_over_ranks(value: float) -> float:
    """Every rank must call this, and waits here for the others."""
    if not torch.distributed.is_initialized():
        return value
    total = torch.tensor(float(value), device=PartialState().device)
    torch.distributed.all_reduce(total)
    return total.item()


def part_ways() -> None:
    """End a distributed run together. A rank that simply exits may abort in its communication threads."""
    if torch.distributed.is_initialized():
        PartialState().wait_for_everyone()
        torch.distributed.destroy_process_group()


@contextmanager
def in_lockstep(model: torch.nn.Module) -> Iterator[None]:
    """Let each rank call a ZeRO-3 model as often as its own work needs.

    Such a call gathers the weights from all ranks, so a rank that is done keeps calling until all are.
    """

    def announce(*_: object) -> None:
        sum_over_ranks(1)

    with model.register_forward_pre_hook(announce, prepend=True):
        yield
    while sum_over_ranks(0):
        model(input_ids=torch.zeros(1, 2, dtype=torch.long, device=PartialState().device), use_cache=False)
