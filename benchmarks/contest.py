"""Time contenders one after another, each in a new process, and print them side by side."""

import multiprocessing
import re
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stdout
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import torch
from transformers.pytorch_utils import Conv1D

from llmsub.cli.shell import print_table
from llmsub.cpu_matmul import speed_up_linear_layers


@dataclass(frozen=True)
class Work:
    """What a contender reports of its timed part."""

    items: float
    seconds: float
    loaded_mib: float
    """The process's memory with the model loaded and nothing computed."""
    flops: float = 0
    outputs: Any = None


@dataclass(frozen=True)
class Contender:
    name: str
    work: Callable[[], Work]
    dtype: torch.dtype = torch.float32


@dataclass(frozen=True)
class Outcome:
    contender: Contender
    work: Work
    peak_mib: float
    notes: dict[str, str] = field(default_factory=dict)

    @property
    def rate(self) -> float:
        return self.work.items / self.work.seconds


def compete(contenders: Sequence[Contender], rounds: int) -> list[Outcome]:
    """Each one's best. They take turns, since a machine's speed may drift."""
    by_round = [list(map(_in_a_new_process, contenders)) for _ in range(rounds)]
    return [max(own, key=lambda outcome: outcome.rate) for own in zip(*by_round, strict=True)]


def print_outcomes(title: str, unit: str, outcomes: Sequence[Outcome]) -> None:
    """The first is llmsub with its defaults."""
    ours = outcomes[0]
    print(f"\n{title}")
    print_table(
        (unit, "a second", "llmsub's lead", "peak MiB", "above the model", "of matmul rate", *ours.notes),
        (
            (
                each.contender.name,
                f"{each.rate:.3g}",
                f"{ours.rate / each.rate:.2f}x",
                f"{each.peak_mib:.0f}",
                f"{each.peak_mib - each.work.loaded_mib:.0f}",
                _share_of_matmul_rate(each),
                *each.notes.values(),
            )
            for each in outcomes
        ),
    )


def memory_mib(kind: str = "VmRSS") -> float:
    """Not `getrusage`, whose peak a process inherits from its parent."""
    return int(re.findall(rf"{kind}:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


class FlopCounter:
    """Of the forward passes of a model's linear layers."""

    def __init__(self, model: torch.nn.Module) -> None:
        self.flops = 0
        for layer in model.modules():
            if isinstance(layer, torch.nn.Linear | Conv1D):
                layer.register_forward_hook(self._count)

    def _count(self, _: torch.nn.Module, inputs: tuple[torch.Tensor], output: torch.Tensor) -> None:
        self.flops += 2 * inputs[0].numel() * output.shape[-1]


@cache
@torch.no_grad()
def matmul_rate(dtype: torch.dtype) -> float:
    """The most FLOPs a second that a large product reaches here, through either of torch's back ends."""
    size = 2048
    stock, sped_up = (torch.nn.Linear(size, size, dtype=dtype) for _ in range(2))
    speed_up_linear_layers(sped_up)
    seconds = []
    for layer in (stock, sped_up) * 6:
        start = time.perf_counter()
        layer(stock.weight)
        seconds.append(time.perf_counter() - start)
    return 2 * size**3 / min(seconds)


def _share_of_matmul_rate(outcome: Outcome) -> str:
    if not (flops := outcome.work.flops):
        return ""
    rate = matmul_rate(outcome.contender.dtype)
    return f"{flops / outcome.work.seconds / rate:.0%} of {rate / 1e9:.0f} G"


def _in_a_new_process(contender: Contender) -> Outcome:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        outcome = Outcome(contender, *process.submit(_with_peak, contender.work).result())
    print(f"Finished {contender.name}: {outcome.rate:.3g} a second", file=sys.stderr)
    return outcome


def _with_peak(work: Callable[[], Work]) -> tuple[Work, float]:
    with redirect_stdout(sys.stderr):
        return work(), memory_mib("VmHWM")
