"""Turn a recipe into TRL's `SFTConfig`, with defaults that suit the model and the hardware."""

import os
from typing import Any

from transformers.integrations import get_available_reporting_integrations
from trl import SFTConfig

from llmsub.errors import UserError
from llmsub.prompts.encoder import DEFAULT_MAX_LENGTH
from llmsub.training.precision import choose_precision
from llmsub.training.recipe import Recipe
from llmsub.training.zero import start_deepspeed, zero_config

_DEFAULTS: dict[str, Any] = {
    "num_train_epochs": 2,
    "warmup_steps": 0.03,
    "max_length": DEFAULT_MAX_LENGTH,
    "activation_checkpointing": False,
    "logging_nan_inf_filter": False,
    "ddp_find_unused_parameters": False,
    "ddp_timeout": 3600,  # ranks wait while one of them saves or converts a 90 GB checkpoint
}
# The collator, the loss and the run folder replace the parts of SFTTrainer that these would steer.
_FIXED: dict[str, Any] = {
    "dataset_kwargs": {"skip_prepare_dataset": True},
    "remove_unused_columns": False,
    "packing": False,
    "padding_free": False,
    "completion_only_loss": True,
    "loss_type": "nll",
    "label_smoothing_factor": 0.0,
    "train_sampling_strategy": "random",
    "auto_find_batch_size": False,
    "model_init_kwargs": None,
    "eos_token": None,
    "chat_template_path": None,
    "resume_from_checkpoint": None,
    "save_only_model": False,
    "assistant_only_loss": False,
    "push_to_hub": False,
}
_POSITIVE = (
    "max_length",
    "learning_rate",
    "num_train_epochs",
    "per_device_train_batch_size",
    "gradient_accumulation_steps",
)
# A CPU is as fast on small batches, which need far less memory.
_LARGEST_CPU_BATCH = 4
_LARGEST_GPU_BATCH = 16


def training_arguments(recipe: Recipe, given: dict[str, Any], hidden_size: int) -> SFTConfig:
    """`given` holds the user's own `SFTConfig` settings, which win over our defaults."""
    check_settings(given)
    settings = _DEFAULTS | choose_precision(given)
    settings["learning_rate"] = _learning_rate(hidden_size, recipe.lora_rank)
    settings |= given | _FIXED | {"deepspeed": zero_config(given.get("deepspeed"))}
    devices = int(os.environ.get("WORLD_SIZE", 1))
    settings |= split_batch(recipe.global_batch_size, given, devices, settings["use_cpu"])
    settings["load_best_model_at_end"] = False  # the best weights are copied from their checkpoint instead
    if not recipe.keep_checkpoints:
        settings.setdefault("save_total_limit", 2)
    settings["activation_checkpointing"] |= settings.pop("gradient_checkpointing", False)  # its older name
    if settings["deepspeed"]:
        start_deepspeed(settings["deepspeed"], settings["use_cpu"], settings["ddp_timeout"])
    try:
        arguments = SFTConfig(str(recipe.output_dir), **settings)
    except (TypeError, ValueError) as error:
        raise UserError(str(error)) from error
    arguments._n_gpu = min(arguments.n_gpu, 1)  # one process drives one GPU; TRL refuses DataParallel
    return arguments


def check_settings(given: dict[str, Any]) -> None:
    for name, value in _FIXED.items():
        if given.get(name, value) != value:
            raise UserError(f"--{name} does not apply to llmsub's training; leave it out")
    for name in _POSITIVE:
        if not given.get(name, 1) > 0:
            raise UserError(f"--{name} must be above 0, not {given[name]}")
    if given.get("max_steps") == 0:
        raise UserError("--max_steps must be above 0")
    _check_reporting(given.get("report_to") or [])
    if given.get("metric_for_best_model", "loss").removeprefix("eval_") not in ("p@1", "loss"):
        raise UserError("--metric_for_best_model must be p@1 or loss")
    if given.get("save_strategy", "steps") not in ("steps", "epoch"):
        raise UserError("--save_strategy must be steps or epoch: the finished model comes from a checkpoint")


def _check_reporting(report_to: str | list[str]) -> None:
    installed = get_available_reporting_integrations()
    for name in [report_to] if isinstance(report_to, str) else report_to:
        if name not in (*installed, "none", "all"):
            raise UserError(
                f"--report_to {name} is not among those installed ({', '.join(installed)});"
                " W&B needs `pip install wandb`"
            )


def _learning_rate(hidden_size: int, lora_rank: int) -> float:
    """Wider models need smaller steps: a power law from 3e-4 at SmolLM2-135M's width to LLaMA-7B's 2e-5."""
    for_all_weights = 3e-4 * (576 / hidden_size) ** 1.38
    return float(f"{min(for_all_weights * (10 if lora_rank else 1), 1e-3):.1e}")


def split_batch(global_batch: int, given: dict[str, Any], devices: int, on_cpu: bool) -> dict[str, int]:
    """The device batch and the passes a step. A device batch given alone is an upper limit."""
    size, passes = given.get("per_device_train_batch_size"), given.get("gradient_accumulation_steps")
    if not (size and passes):
        parts = devices * (passes or 1)
        if global_batch % parts:
            raise UserError(
                f"a global batch of {global_batch} sentences cannot be split into {parts} equal parts;"
                f" give a --global_batch_size that {parts} divides, or use another number of devices"
            )
        share = global_batch // parts
        limit = share if passes else size or (_LARGEST_CPU_BATCH if on_cpu else _LARGEST_GPU_BATCH)
        size = max(size for size in range(1, min(limit, share) + 1) if share % size == 0)
        passes = global_batch // (devices * size)
    return {"per_device_train_batch_size": size, "gradient_accumulation_steps": passes}
