"""Send a model's fp32 linear layers through oneDNN, which torch ships but uses only for half precision.

torch's default, MKL, leaves AVX-512 unused on AMD processors and runs at about half the speed there.
"""

from functools import partial
from typing import Any

import torch
from transformers.pytorch_utils import Conv1D


def speed_up_linear_layers(model: torch.nn.Module) -> None:
    if not torch.backends.mkldnn.is_available() or torch.backends.cpu.get_cpu_capability() != "AVX512":
        return
    for layer in model.modules():
        if type(layer) in (torch.nn.Linear, Conv1D):
            layer.forward = partial(_forward, layer)


def _forward(layer: Any, inputs: torch.Tensor) -> torch.Tensor:
    is_plain_fp32 = inputs.dtype == layer.weight.dtype == torch.float32 and not torch.is_autocast_enabled(
        "cpu"
    )
    if not (inputs.is_cpu and is_plain_fp32) or torch.compiler.is_compiling():
        return type(layer).forward(layer, inputs)
    weight = layer.weight.T if isinstance(layer, Conv1D) else layer.weight  # (out, in)
    linear = _Linear.apply if torch.is_grad_enabled() else _linear
    return linear(inputs, weight, layer.bias)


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
