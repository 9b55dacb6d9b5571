"""Device and precision, chosen by the hardware at hand."""

import os
import re
from typing import Any

import torch
from trl import SFTConfig

from llmsub.errors import UserError


def choose_precision(given: dict[str, Any]) -> dict[str, Any]:
    """Defaults for `use_cpu`, `bf16` and `fp16`."""
    fp32 = {"bf16": False, "fp16": False}
    if given.get("use_cpu"):
        return fp32
    if not torch.cuda.is_available():
        if os.environ.get("CUDA_VISIBLE_DEVICES") and os.environ.get("SLURM_JOB_ID"):
            raise UserError(
                f"this job has GPUs, but torch {torch.__version__} cannot use them; install a build of torch"
                " that suits the node's CUDA driver, or give --use_cpu"
            )
        return fp32 | {"use_cpu": True}
    capability = torch.cuda.get_device_capability(int(os.environ.get("LOCAL_RANK", 0)))
    require_kernels_for(capability)
    if "bf16" in given or "fp16" in given:
        return fp32 | {"use_cpu": False}
    return {"use_cpu": False, "bf16": uses_bf16(capability), "fp16": not uses_bf16(capability)}


def compute_dtype(arguments: SFTConfig) -> torch.dtype:
    return torch.bfloat16 if arguments.bf16 else torch.float16 if arguments.fp16 else torch.float32


def uses_bf16(capability: tuple[int, int]) -> bool:
    """Not `torch.cuda.is_bf16_supported()`, which counts the slow emulation on a V100."""
    return capability[0] >= 8


def require_kernels_for(capability: tuple[int, int]) -> None:
    numbers = re.findall(r"sm_(\d+)", " ".join(torch.cuda.get_arch_list()))
    built_for = [divmod(int(number), 10) for number in numbers]
    if capability < min(built_for, default=capability):
        raise UserError(
            f"torch {torch.__version__} has no kernels for this GPU; a V100 needs the CUDA 12.6 build:"
            " pip install --force-reinstall torch==2.13.0 --index-url https://download.pytorch.org/whl/cu126"
        )
