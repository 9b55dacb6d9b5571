"""The model as a recipe wants it for training."""

import torch
from peft import LoraConfig
from transformers import PreTrainedConfig, PreTrainedModel
from transformers.pytorch_utils import Conv1D
from trl import SFTConfig

from llmsub.cpu_matmul import speed_up_linear_layers
from llmsub.errors import UserError
from llmsub.models import ModelSource, should_centre
from llmsub.prompts import template_from
from llmsub.training.precision import compute_dtype
from llmsub.training.recipe import Recipe
from llmsub.training.zero import zero_stage


def load_for_training(
    recipe: Recipe, source: ModelSource, arguments: SFTConfig
) -> tuple[PreTrainedModel, LoraConfig | None]:
    """The model, and the new adapter to put on it, if any."""
    is_partitioned = zero_stage(arguments.deepspeed) == 3
    if source.is_adapter and is_partitioned:
        raise UserError(f"ZeRO-3 cannot start from the adapter {source.name}; run `llmsub merge` on it first")
    set_dropout(source.config, recipe.dropout)
    # Only weights that the optimiser itself updates need fp32: DeepSpeed keeps its own copy of them.
    dtype = compute_dtype(arguments) if arguments.deepspeed or recipe.lora_rank else torch.float32
    centres = should_centre(compute_dtype(arguments), template_from(recipe.template)) and not is_partitioned
    load = source.load_centred if centres else source.load_model
    model = load(dtype, merge_adapter=not recipe.lora_rank)
    if not is_partitioned:  # ZeRO-3 brings its own linear function
        speed_up_linear_layers(model)
    return model, new_adapter(recipe, source, model)


def new_adapter(recipe: Recipe, source: ModelSource, model: PreTrainedModel) -> LoraConfig | None:
    if source.is_adapter or not recipe.lora_rank:
        return None
    return LoraConfig(
        task_type="CAUSAL_LM",
        r=recipe.lora_rank,
        lora_alpha=2 * recipe.lora_rank,
        target_modules="all-linear",
        fan_in_fan_out=any(isinstance(layer, Conv1D) for layer in model.modules()),
        revision=source.hub_revision(),
    )


def set_dropout(config: PreTrainedConfig, rate: float) -> None:
    for name, value in config.to_dict().items():
        if name.endswith(("dropout", "pdrop")) and isinstance(value, float | int):
            setattr(config, name, rate)
