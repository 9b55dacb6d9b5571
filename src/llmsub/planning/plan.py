"""The plan of a job: what it needs as given, and what it would need with other ZeRO stages and batches."""

import logging
import shutil
from dataclasses import dataclass
from functools import cache
from typing import Any

from llmsub.planning.batches import Batches, BatchSize
from llmsub.planning.footprint import Footprint
from llmsub.planning.hardware import GIB
from llmsub.planning.job import Job
from llmsub.planning.memory import Memory, activation_memory, checkpoint_size, peak_memory
from llmsub.planning.model_files import has_weights
from llmsub.planning.sharding import Sharding
from llmsub.training.zero import zero_config

log = logging.getLogger(__name__)

_STRATEGIES = ("none", "zero1", "zero2", "zero2_offload", "zero3", "zero3_offload")


@dataclass(frozen=True)
class Option:
    device_batch: int
    memory: Memory
    fits: bool


@dataclass(frozen=True)
class Plan:
    job: Job
    model: Footprint
    has_weights: bool
    sentences: int
    steps: int
    heaviest_batch: BatchSize
    checkpoint_bytes: float
    as_given: Option
    alternatives: dict[str, list[Option]]
    """For each value of `--deepspeed`, the device batches that keep the global batch."""


def make_plan(job: Job) -> Plan:
    weights_are_here = has_weights(job.source)
    model = Footprint.of(job)
    batches = Batches(job)
    heaviest = cache(batches.heaviest)

    def sharding(config: dict[str, Any] | None) -> Sharding | None:
        return None if config is None else Sharding.from_config(config, job.hardware.ranks, model.hidden_size)

    def option(config: dict[str, Any] | None, device_batch: int) -> Option:
        activations = activation_memory(model, heaviest(device_batch), job.arguments.activation_checkpointing)
        memory = peak_memory(model, sharding(config), activations, job.hardware)
        return Option(device_batch, memory, job.hardware.holds(memory.per_rank, memory.per_node))

    share = job.global_batch // job.hardware.ranks
    sizes = [size for size in range(1, share + 1) if share % size == 0]
    strategies = [name for name in _STRATEGIES if not (job.source.is_adapter and name.startswith("zero3"))]
    checkpoint_bytes = checkpoint_size(model, sharding(job.arguments.deepspeed))
    _check_disk(job, checkpoint_bytes)
    return Plan(
        job,
        model,
        weights_are_here,
        sentences=len(batches.examples),
        steps=batches.steps,
        heaviest_batch=heaviest(job.device_batch),
        checkpoint_bytes=checkpoint_bytes,
        as_given=option(job.arguments.deepspeed, job.device_batch),
        alternatives={name: [option(zero_config(name), size) for size in sizes] for name in strategies},
    )


def _check_disk(job: Job, checkpoint_bytes: float) -> None:
    """The best and the latest checkpoint stay while the next is written."""
    need, free = 3 * checkpoint_bytes / GIB, shutil.disk_usage(job.disk).free / GIB
    if need > free:
        log.warning("Three checkpoints need %.1f GiB, but %s has %.1f GiB free", need, job.disk, free)
