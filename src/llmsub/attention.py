"""Attention on a forest, block by block, so that its cost grows with the forest and not with its square.

It plugs into `transformers` as an attention implementation, and is plain `sdpa` for any other input.
"""

from typing import Any

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.functional import pad, scaled_dot_product_attention
from transformers import AttentionInterface, AttentionMaskInterface, PreTrainedModel
from transformers.integrations.sdpa_attention import sdpa_attention_forward
from transformers.masking_utils import sdpa_mask

_NAME = "forest"
# Not cuDNN's, which builds a graph for each shape: no two forests have the same.
_KERNELS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


def attention_arguments(model: torch.nn.Module, keys: torch.Tensor, visible: torch.Tensor) -> dict[str, Any]:
    """Switch a model, wrapped or not, to this attention, and give the arguments of its forward pass."""
    inner = next(module for module in model.modules() if isinstance(module, PreTrainedModel))
    config, dtype = inner.config, inner.dtype
    if config._attn_implementation != _NAME:
        if not inner._can_set_attn_implementation():
            raise TypeError("its attention cannot be replaced")
        inner.set_attn_implementation(_NAME)
    heads = config.num_attention_heads
    sharers = heads // (getattr(config, "num_key_value_heads", None) or heads)
    mask = torch.full_like(visible, -torch.inf, dtype=dtype).masked_fill_(visible, 0)
    return {"attention_mask": mask.repeat(1, sharers, 1)[:, None], "block_keys": keys}


def _attend(
    module: torch.nn.Module,
    query: torch.Tensor,  # (1, heads, new nodes, head size)
    key: torch.Tensor,  # (1, key heads, all nodes, head size)
    value: torch.Tensor,
    attention_mask: torch.Tensor,
    block_keys: torch.Tensor | None = None,
    **options: Any,
) -> tuple[torch.Tensor, None]:
    if block_keys is None:
        return sdpa_attention_forward(module, query, key, value, attention_mask, **options)
    blocks, key_heads, (_, heads, nodes, _) = len(block_keys), key.shape[1], query.shape
    sharers = heads // key_heads
    size = attention_mask.shape[2] // sharers

    def of_each_block(states: torch.Tensor) -> torch.Tensor:
        gathered = states.squeeze(0).transpose(0, 1).index_select(0, block_keys.flatten())
        return gathered.unflatten(0, block_keys.shape).transpose(1, 2)

    # The heads that share a key head attend as one, with their queries end to end.
    padded = pad(query.squeeze(0).transpose(0, 1), (0, 0, 0, 0, 0, blocks * size - nodes))
    queries = padded.reshape(blocks, size, key_heads, sharers, -1).permute(0, 2, 3, 1, 4).flatten(2, 3)
    with sdpa_kernel(_KERNELS):
        attended = scaled_dot_product_attention(
            queries,
            of_each_block(key),
            of_each_block(value),
            attention_mask,
            dropout_p=options.get("dropout", 0.0),
            scale=options.get("scaling"),
        )
    by_node = attended.unflatten(2, (sharers, size)).permute(0, 3, 1, 2, 4)
    return by_node.reshape(1, blocks * size, heads, -1)[:, :nodes], None


AttentionInterface.register(_NAME, _attend)
AttentionMaskInterface.register(_NAME, sdpa_mask)
