"""Time, memory and arithmetic, on the GPU if there is one and else on the processor."""

import re
import time
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import torch
from transformers.pytorch_utils import Conv1D

from llmsub.cpu_matmul import speed_up_linear_layers
from llmsub.models import choose_device

DEVICE = choose_device(None)
ON_GPU = DEVICE.type == "cuda"


@dataclass(frozen=True)
class Work:
    """What a contender reports of its timed part."""

    items: float
    seconds: float
    loaded_mib: float
    """With the model loaded and nothing computed."""
    peak_mib: float
    flops: float = 0
    """Of the linear layers."""
    outputs: Any = None


class Meter:
    """To be made once the model is loaded, and started once it is warm."""

    def __init__(self, model: torch.nn.Module | None = None) -> None:
        Path("/proc/self/clear_refs").write_text("5")  # forgets the peak of loading
        self._loaded_mib = _peak_mib()
        for layer in model.modules() if model else ():
            if isinstance(layer, torch.nn.Linear | Conv1D):
                layer.register_forward_hook(self._count)
        self.start()

    def start(self) -> None:
        self._flops = 0
        self._start = _clock()

    def work(self, items: float) -> Work:
        return Work(items, _clock() - self._start, self._loaded_mib, _peak_mib(), self._flops)

    def _count(self, layer: Any, inputs: tuple[torch.Tensor], output: torch.Tensor) -> None:
        products = 1 + output.requires_grad * (inputs[0].requires_grad + layer.weight.requires_grad)
        self._flops += products * 2 * inputs[0].numel() * output.shape[-1]


@cache
@torch.no_grad()
def matmul_rate(dtype: torch.dtype) -> float:
    """The most FLOPs a second that a large product reaches here, in a stock layer or in one of ours."""
    size = 8192 if ON_GPU else 2048
    stock, sped_up = (torch.nn.Linear(size, size, dtype=dtype, device=DEVICE) for _ in range(2))
    speed_up_linear_layers(sped_up)
    seconds = []
    for layer in (stock, sped_up) * 6:
        start = _clock()
        layer(stock.weight)
        seconds.append(_clock() - start)
    return 2 * size**3 / min(seconds)


def host_peak_mib(process: int | str = "self") -> float:
    """Not `getrusage`, whose peak a process inherits from its parent. 0 for one that has ended."""
    return sum(map(int, re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{process}/status").read_text()))) / 1024


def _peak_mib() -> float:
    if not ON_GPU:
        return host_peak_mib()
    free, total = torch.cuda.mem_get_info()  # every contender's allocator keeps what it once took
    return (total - free) / 2**20


def _clock() -> float:
    if ON_GPU:
        torch.cuda.synchronize()
    return time.perf_counter()
