"""Run contenders, each in a new process, and print them side by side."""

import multiprocessing
import os
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import redirect_stdout
from dataclasses import dataclass, field

import torch

from benchmarks.meters import Work, matmul_rate
from llmsub.cli.shell import print_table


@dataclass(frozen=True)
class Contender:
    name: str
    work: Callable[[], Work]
    dtype: torch.dtype = torch.float32


@dataclass(frozen=True)
class Outcome:
    contender: Contender
    work: Work
    notes: dict[str, str] = field(default_factory=dict)

    @property
    def rate(self) -> float:
        return self.work.items / self.work.seconds


def compete(contenders: Sequence[Contender], rounds: int) -> list[Outcome]:
    """Each one's best. They take turns, since a machine's speed may drift."""
    outcomes: dict[str, list[Outcome]] = {}
    for contender in [*contenders] * rounds:
        try:
            outcome = _in_a_new_process(contender)
        except RuntimeError as error:  # a peer may lack memory or a library here
            if contender is contenders[0]:
                raise
            print(f"{contender.name} did not run: {error}")
        else:
            outcomes.setdefault(contender.name, []).append(outcome)
    return [max(own, key=lambda outcome: outcome.rate) for own in outcomes.values()]


def compete_at_once(contenders: Sequence[Contender]) -> list[Outcome]:
    """Each on its own equal share of the cores."""
    cores = sorted(os.sched_getaffinity(0))
    each = len(cores) // len(contenders)
    shares = [cores[place * each :][:each] for place in range(len(contenders))]
    with ThreadPoolExecutor(len(contenders)) as threads:
        return list(threads.map(_in_a_new_process, contenders, shares))


def print_outcomes(title: str, outcomes: Sequence[Outcome]) -> None:
    """The first is llmsub with its defaults."""
    ours = outcomes[0]
    print(f"\n{title}")
    print_table(
        (
            "",
            "targets a second",
            "llmsub's lead",
            "peak MiB",
            "above the model",
            "of matmul rate",
            *ours.notes,
        ),
        (
            (
                each.contender.name,
                f"{each.rate:.3g}",
                f"{ours.rate / each.rate:.2f}x",
                f"{each.work.peak_mib:.0f}",
                f"{each.work.peak_mib - each.work.loaded_mib:.0f}",
                _share_of_matmul_rate(each),
                *each.notes.values(),
            )
            for each in outcomes
        ),
    )


def _share_of_matmul_rate(outcome: Outcome) -> str:
    if not (flops := outcome.work.flops):
        return ""
    rate = matmul_rate(outcome.contender.dtype)
    return f"{flops / outcome.work.seconds / rate:.0%} of {rate / 1e9:.0f} G"


def _in_a_new_process(contender: Contender, cores: Sequence[int] = ()) -> Outcome:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        outcome = Outcome(contender, process.submit(_work, contender, cores).result())
    print(f"Finished {contender.name}: {outcome.rate:.3g} a second", file=sys.stderr)
    return outcome


def _work(contender: Contender, cores: Sequence[int]) -> Work:
    if cores:
        os.sched_setaffinity(0, cores)
        torch.set_num_threads(len(cores))
    with redirect_stdout(sys.stderr):
        return contender.work()
