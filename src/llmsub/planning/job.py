"""A run as training would set it up on other hardware, checked by training's own code."""

import logging
import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import torch

from llmsub.data import training_data
from llmsub.errors import UserError
from llmsub.planning.hardware import Card, Hardware
from llmsub.planning.model_files import open_model
from llmsub.training.arguments import check_settings, split_batch, training_arguments
from llmsub.training.experiment import Experiment
from llmsub.training.precision import require_kernels_for, uses_bf16
from llmsub.training.recipe import Recipe
from llmsub.training.run_folder import RunFolder
from llmsub.training.zero import zero_config

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Job(Experiment):
    """The arguments are those of one process that makes all ranks' passes, which gives the same batches."""

    hardware: Hardware

    @classmethod
    def from_settings(cls, settings: dict[str, Any], hardware: Hardware) -> Self:
        recipe, given = Recipe.split_from(settings)
        check_settings(given)
        if given.get("use_cpu"):
            hardware = replace(hardware, card=None)
        if hardware.card:
            _check_torch_build(hardware.card)
        batch = split_batch(recipe.global_batch_size, given, hardware.ranks, on_cpu=hardware.card is None)
        batch["gradient_accumulation_steps"] *= hardware.ranks
        zero = zero_config(given.get("deepspeed"))
        source = open_model(recipe.model)
        data = training_data(recipe.data, recipe.leave_out)
        recipe = recipe.resolved(source.name, data.language)

        # Planning happens on a login node, so nothing may look for a GPU or start DeepSpeed.
        here = {"use_cpu": True, "tf32": None, "deepspeed": None}
        arguments = training_arguments(
            recipe, given | batch | _precision(given, hardware.card) | here, source.config.hidden_size
        )
        arguments.deepspeed = zero
        job = cls(**vars(Experiment.of(recipe, source, arguments, data, given)), hardware=hardware)
        if RunFolder(recipe.output_dir, job.settings).is_finished():
            log.info("%s already holds this run, finished", recipe.output_dir)
        if not (job.disk.is_dir() and os.access(job.disk, os.W_OK)):
            raise UserError(f"cannot write in {job.disk}; choose another --output_dir")
        return job

    @property
    def disk(self) -> Path:
        """The output folder, or the nearest one above it that exists."""
        folder = Path(self.recipe.output_dir).resolve()
        return next(filter(Path.exists, (folder, *folder.parents)))

    @property
    def device_batch(self) -> int:
        return self.arguments.per_device_train_batch_size

    @property
    def global_batch(self) -> int:
        return self.device_batch * self.arguments.gradient_accumulation_steps


def _check_torch_build(card: Card) -> None:
    if torch.backends.cuda.is_built():
        require_kernels_for(card.capability)
    else:
        log.warning("torch %s is built without CUDA; the job needs a build with it", torch.__version__)


def _precision(given: dict[str, Any], card: Card | None) -> dict[str, bool]:
    if card is None:
        return {}
    has_bf16 = uses_bf16(card.capability)
    if given.get("bf16") and not has_bf16:
        log.warning("A %s only emulates bf16, slowly; leave out --bf16", card.name)
    return {} if "bf16" in given or "fp16" in given else {"bf16": has_bf16, "fp16": not has_bf16}
