"""DeepSpeed ZeRO: its configurations, its start-up, and checkpoints from another number of ranks."""

import ctypes
import json
import logging
import os
import socket
import subprocess
import sys
import warnings
from datetime import timedelta
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from llmsub.errors import UserError

log = logging.getLogger(__name__)

_SHIPPED = Path(__file__).parent.parent / "ds_configs"
_M_MMAP_THRESHOLD = -3


def zero_config(name: str | Path | dict[str, Any] | None) -> dict[str, Any] | None:
    """A shipped configuration such as "zero3", or the user's own, as a file or a mapping."""
    if name is None or name == "none":
        return None
    shipped = {path.stem: path for path in sorted(_SHIPPED.glob("*.json"))}
    try:
        text = json.dumps(name) if isinstance(name, dict) else str(name)
        config = json.loads(text if text.startswith("{") else shipped.get(text, Path(text)).read_bytes())
    except (OSError, ValueError) as error:
        raise UserError(f"--deepspeed takes a JSON file, {', '.join(shipped)} or none ({error})") from error
    if zero_stage(config) == 3:  # without it, a saved model has no weights
        config["zero_optimization"]["stage3_gather_16bit_weights_on_model_save"] = True
    return config


def zero_stage(config: dict[str, Any] | None) -> int | None:
    return None if config is None else config.get("zero_optimization", {}).get("stage", 0)


def start_deepspeed(config: dict[str, Any], on_cpu: bool, timeout_seconds: int) -> None:
    """Join the other ranks. This must come before `SFTConfig`, and that before the model is loaded."""
    if find_spec("deepspeed") is None:
        raise UserError(
            "--deepspeed needs DeepSpeed; install llmsub with its extra, as in `pip install '.[deepspeed]'`"
        )
    if "RANK" not in os.environ:  # with no launcher, DeepSpeed would look for MPI
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = str(free.getsockname()[1])
        os.environ.update(RANK="0", LOCAL_RANK="0", WORLD_SIZE="1", MASTER_ADDR="127.0.0.1", MASTER_PORT=port)
    if on_cpu:
        os.environ["DS_ACCELERATOR"] = "cpu"
    if on_cpu and zero_stage(config) == 3:  # or else glibc holds on to the weights that ZeRO-3 has released
        ctypes.CDLL(None).mallopt(_M_MMAP_THRESHOLD, 128 * 1024)
    import deepspeed

    # DeepSpeed calls functions that torch has renamed, which would warn hundreds of times a step.
    warnings.filterwarnings("ignore", r"`torch\.distributed\.\w+` is deprecated", FutureWarning)
    # Trainer itself tells accelerate that there is no accumulation, so this warning is always a false alarm.
    logging.getLogger("accelerate.accelerator").addFilter(lambda entry: "steps mismatch" not in entry.msg)

    if on_cpu:  # gloo serves as well, and needs no compiler
        deepspeed.ops.__compatible_ops__["deepspeed_shm_comm"] = False
    deepspeed.init_distributed("gloo" if on_cpu else "nccl", timeout=timedelta(seconds=timeout_seconds))


def ranks_that_saved(checkpoint: Path) -> int:
    return len(list(_shards_of(checkpoint).glob("*_optim_states.pt")))


def make_universal(checkpoint: Path) -> None:
    """Add to a checkpoint the form that any number of ranks can load."""
    if (checkpoint / "latest_universal").exists():  # the converter writes it last
        return
    shards = _shards_of(checkpoint)
    log.info(
        "Converting %s, saved by %d ranks, to a universal checkpoint",
        checkpoint,
        ranks_that_saved(checkpoint),
    )
    folders = ["--input_folder", str(shards), "--output_folder", f"{shards}_universal"]
    converter = subprocess.run(
        [sys.executable, "-m", "deepspeed.checkpoint.ds_to_universal", *folders],
        capture_output=True,
        text=True,
    )
    if converter.returncode:
        reason = converter.stderr.strip().rpartition("\n")[2]
        raise UserError(f"could not convert {checkpoint} ({reason}); continue on the earlier number of GPUs")


def _shards_of(checkpoint: Path) -> Path:
    return checkpoint / (checkpoint / "latest").read_text().strip()
