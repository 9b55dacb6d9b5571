"""A model, ready to decode and to score."""

import torch
from transformers import PreTrainedModel

from llmsub.cpu_matmul import pack_linear_layers
from llmsub.models import ModelSource, should_centre
from llmsub.probe import check_forest_support
from llmsub.prompts.encoder import Encoder


def load_for_decoding(
    source: ModelSource, encoder: Encoder, device: torch.device, dtype: torch.dtype
) -> PreTrainedModel:
    load = source.load_centred if should_centre(dtype, encoder.template) else source.load_model
    model = load(dtype).to(device).eval().requires_grad_(False)
    pack_linear_layers(model)
    check_forest_support(model, encoder.tokenizer, encoder.max_length, model.dtype)
    return model
