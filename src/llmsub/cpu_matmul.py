"""Send a model's linear layers through oneDNN, which torch ships but uses only for half precision.

torch's default, MKL, leaves AVX-512 unused on AMD processors and runs at about half the speed there.
"""

import os
from functools import partial
from typing import Any

import torch
from transformers.pytorch_utils import Conv1D

CPU_HAS_BFLOAT16 = torch.cpu._is_avx512_bf16_supported()
_USUAL_TOKENS = 256

# Every pass has a new length, and these two caches would keep the kernels of the last 1,024, near 1 MB each.
os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "64")
os.environ.setdefault("LRU_CACHE_CAPACITY", "64")


def speed_up_linear_layers(model: torch.nn.Module) -> None:
    """For training. Intel's processors keep MKL, which is faster there unless the weights are packed."""
    if "Intel" in torch.cpu.get_capabilities().get("cpu_name", ""):
        return
    for layer in _linear_layers(model, "AVX512"):
        layer.forward = partial(_forward, layer)


def pack_linear_layers(model: torch.nn.Module) -> None:
    """Lay the weights out for oneDNN once, and not in every pass. They then serve only to decode."""
    dtypes = [torch.float32, *[torch.bfloat16] * CPU_HAS_BFLOAT16]
    weight = next(model.parameters())
    layers = _linear_layers(model, "AVX2", "AVX512")
    if not (weight.is_cpu and weight.dtype in dtypes and layers):
        return
    for layer in layers:
        packed = torch.ops.mkldnn._reorder_linear_weight(_matrix(layer).detach(), _USUAL_TOKENS)
        layer.weight = torch.nn.Parameter(packed, requires_grad=False)
        layer.forward = partial(_linear, weight=layer.weight, bias=layer.bias)
    for rest in model.parameters():
        if not rest.is_mkldnn:
            rest.data = rest.data.clone()  # or it would keep the whole file of weights mapped


def _linear_layers(model: torch.nn.Module, *capabilities: str) -> list[Any]:
    if not (torch.backends.mkldnn.is_available() and torch.backends.cpu.get_cpu_capability() in capabilities):
        return []
    return [layer for layer in model.modules() if type(layer) in (torch.nn.Linear, Conv1D)]


def _matrix(layer: Any) -> torch.Tensor:
    return layer.weight.T if isinstance(layer, Conv1D) else layer.weight  # (out, in)


def _forward(layer: Any, inputs: torch.Tensor) -> torch.Tensor:
    is_plain_fp32 = inputs.dtype == layer.weight.dtype == torch.float32 and not torch.is_autocast_enabled(
        "cpu"
    )
    if not (inputs.is_cpu and is_plain_fp32) or torch.compiler.is_compiling():
        return type(layer).forward(layer, inputs)
    linear = _Linear.apply if torch.is_grad_enabled() else _linear
    return linear(inputs, _matrix(layer), layer.bias)


def _linear(inputs: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor | None = None) -> torch.Tensor:
    return torch.ops.mkldnn._linear_pointwise(inputs, weight, bias, "none", [], "")


class _Linear(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, inputs: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor | None
    ) -> torch.Tensor:
        ctx.save_for_backward(inputs if weight.requires_grad else None, weight)
        return _linear(inputs, weight, bias)

    @staticmethod
    def backward(ctx: Any, gradient: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        inputs, weight = ctx.saved_tensors
        for_inputs, for_weight, for_bias = ctx.needs_input_grad
        by_token = gradient.flatten(end_dim=-2)  # (tokens, out)
        return (
            _linear(gradient, weight.T) if for_inputs else None,
            _linear(by_token.T, inputs.flatten(end_dim=-2).T) if for_weight else None,
            by_token.sum(0) if for_bias else None,
        )
