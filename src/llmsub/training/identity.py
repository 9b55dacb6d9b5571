"""What makes two runs the same run: all that decides the weights, and nothing else."""

import hashlib
import json
from dataclasses import asdict, fields
from typing import Any

from trl import SFTConfig

from llmsub.data import TrainingData
from llmsub.training.precision import compute_dtype
from llmsub.training.recipe import Recipe
from llmsub.training.zero import zero_stage

# These may change when a run is continued. The data counts by its content and the batch by its global size.
_INCIDENTAL = (
    "activation_",
    "bf16",
    "dataloader_",
    "ddp_",
    "deepspeed",
    "disable_tqdm",
    "fp16",
    "gradient_accumulation_steps",
    "gradient_checkpointing",
    "hub_",
    "keep_checkpoints",
    "local_rank",
    "log_",
    "logging_",
    "output_dir",
    "per_device_",
    "project",
    "push_to_hub",
    "report_to",
    "retrain_from",
    "run_name",
    "save_",
    "stop_file",
    "torch_",
    "use_cpu",
)
# Recorded even when not given, so that a changed default cannot change a run halfway.
_ALWAYS = ("learning_rate", "lr_scheduler_type", "max_length", "num_train_epochs", "seed", "warmup_steps")


def is_incidental(name: str) -> bool:
    return name.startswith(_INCIDENTAL)


def run_settings(
    recipe: Recipe, given: dict[str, Any], arguments: SFTConfig, data: TrainingData
) -> dict[str, Any]:
    settings = asdict(recipe) | given | {name: getattr(arguments, name) for name in _ALWAYS}
    settings["global_batch_size"] = (
        arguments.per_device_train_batch_size * arguments.gradient_accumulation_steps * arguments.world_size
    )
    settings["precision"] = str(compute_dtype(arguments))
    settings["zero_stage"] = zero_stage(arguments.deepspeed)
    settings["data"] = _digest(data)
    del settings["leave_out"]  # it shows in the digest
    kept = {name: value for name, value in sorted(settings.items()) if not is_incidental(name)}
    return json.loads(json.dumps(kept, default=str))  # as it will read back from the manifest


def differences(was: dict[str, Any], now: dict[str, Any]) -> str:
    """A setting that the release of the earlier run lacked counts as its default."""
    was = {own.name: own.default for own in fields(Recipe) if own.name in now} | was
    return "; ".join(
        f"{name} was {was.get(name, 'not given')}, is {now.get(name, 'not given')}"
        for name in sorted(was | now)
        if was.get(name) != now.get(name)
    )


def _digest(data: TrainingData) -> str:
    digest = hashlib.sha256()
    for each in (*data.train, *data.validation):
        digest.update(json.dumps([each.text, each.start, each.end, list(each.substitutes.items())]).encode())
    return f"{len(data.train)}+{len(data.validation)} targets, sha256 {digest.hexdigest()[:16]}"
