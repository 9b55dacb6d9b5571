"""A model's size and its activations, counted on a copy that has shapes but no weights."""

from dataclasses import dataclass
from typing import Self

import torch
from peft import PeftConfig, get_peft_model
from torch._subclasses.fake_tensor import FakeTensorMode
from transformers import AutoModelForCausalLM, PreTrainedModel

from llmsub.attention import attention_arguments
from llmsub.errors import UserError
from llmsub.models import ModelSource
from llmsub.planning.job import Job
from llmsub.training.loading import load_for_training
from llmsub.training.precision import compute_dtype

_TRACED_TOKENS = 32


@dataclass(frozen=True)
class Footprint:
    parameters: int
    trainable: int
    largest_parameter: int
    layers: int
    hidden_size: int
    vocabulary: int
    bytes_a_number: int
    """In the precision of the forward pass."""
    saved_a_token: float
    saved_a_key: float
    """The bytes that the forward pass keeps for the backward pass."""

    @classmethod
    def of(cls, job: Job) -> Self:
        dtype = compute_dtype(job.arguments)
        with torch.device("meta"):
            model, lora = load_for_training(job.recipe, _WeightlessSource(job.source.name), job.arguments)
            model = (get_peft_model(model, lora) if lora else model).to(dtype).train()
        once, twice = (_saved_for_backward(model, keys_a_token) for keys_a_token in (1, 2))
        return cls(
            parameters=sum(each.numel() for each in model.parameters()),
            trainable=sum(each.numel() for each in model.parameters() if each.requires_grad),
            largest_parameter=max(each.numel() for each in model.parameters()),
            layers=model.config.num_hidden_layers,
            hidden_size=model.config.hidden_size,
            vocabulary=model.config.vocab_size,
            bytes_a_number=dtype.itemsize,
            saved_a_token=(2 * once - twice) / _TRACED_TOKENS,
            saved_a_key=(twice - once) / _TRACED_TOKENS,
        )


class _WeightlessSource(ModelSource):
    def load_model(self, dtype: torch.dtype, merge_adapter: bool = True) -> PreTrainedModel:
        if type(self.config) not in AutoModelForCausalLM._model_mapping:
            raise UserError(f"{self.name} is no causal language model; use one of the GPT-2 or LLaMA family")
        model = AutoModelForCausalLM.from_config(self.config, dtype=dtype)
        if merge_adapter or not self.is_adapter:
            return model
        adapter = PeftConfig.from_pretrained(self.name)
        adapter.inference_mode = False
        return get_peft_model(model, adapter)


def _saved_for_backward(model: torch.nn.Module, keys_a_token: int) -> int:
    """Trace one block. Fake tensors get fused attention, as real ones do; meta tensors would not."""
    saved: set[torch.UntypedStorage] = set()

    def note(tensor: torch.Tensor) -> torch.Tensor:
        saved.add(tensor.untyped_storage())
        return tensor

    noting = torch.autograd.graph.saved_tensors_hooks(note, lambda tensor: tensor)
    with FakeTensorMode(allow_non_fake_inputs=True), noting:
        weights = {
            name: torch.empty(tensor.shape, dtype=tensor.dtype, requires_grad=tensor.requires_grad)
            for name, tensor in (*model.named_parameters(), *model.named_buffers())
        }
        row = torch.zeros(1, _TRACED_TOKENS, dtype=torch.long)
        keys = row.repeat(1, keys_a_token)
        visible = torch.ones(1, _TRACED_TOKENS, keys.shape[1], dtype=torch.bool)
        inputs = {"input_ids": row, "position_ids": row, **attention_arguments(model, keys, visible)}
        torch.func.functional_call(model, weights, kwargs=inputs | {"logits_to_keep": 1, "use_cache": False})
    return sum(storage.nbytes() for storage in saved - {each.untyped_storage() for each in weights.values()})
