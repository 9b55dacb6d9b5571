"""`launch/train.py` with DeepSpeed allowed to use fp16 on a CPU, so that a V100's loss scaling runs here."""

import runpy
from pathlib import Path

from deepspeed.accelerator.cpu_accelerator import CPU_Accelerator

CPU_Accelerator.is_fp16_supported = lambda _: True
runpy.run_path(str(Path(__file__).parents[2] / "launch" / "train.py"), run_name="__main__")
