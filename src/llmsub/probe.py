"""Refuse a model whose attention would give wrong numbers on a forest."""

import torch
from transformers import PreTrainedModel
from transformers import PreTrainedTokenizerBase as Tokenizer

from llmsub.decoding.shared_cache import SharedCache
from llmsub.errors import UserError
from llmsub.forest import log_probs_of

# Mean difference in log-probability that rounding can explain.
_TOLERANCES = {torch.float32: 1e-3, torch.float16: 0.25, torch.bfloat16: 1.0}
# Real text, since on arbitrary tokens a pretrained model magnifies rounding errors a hundredfold.
_BRANCH = "Let me begin again with the"
_STRANGER = "A sentence that only takes up room in the row."


def check_forest_support(
    model: PreTrainedModel, tokenizer: Tokenizer, max_length: int, precision: torch.dtype
) -> None:
    config = model.config
    window = getattr(config, "sliding_window", None)
    fault: str | None
    if (window and window < max_length) or "local" in getattr(config, "attention_layers", ()):
        fault = "its attention has a short sliding window"
    else:
        fault = _compare_with_plain_sequences(model, tokenizer, _TOLERANCES[precision])
    if fault:
        raise UserError(
            f"{config.name_or_path or 'the model'} ({config.model_type}) cannot run token forests: {fault};"
            " use a model of the GPT-2 or LLaMA family"
        )


@torch.no_grad()
def _compare_with_plain_sequences(
    model: PreTrainedModel, tokenizer: Tokenizer, tolerance: float
) -> str | None:
    """Grow a branch far along the row from its stem, where ALiBi or a recurrent state would show."""
    branch, stranger = (tuple(tokenizer(text)["input_ids"]) for text in (_BRANCH, _STRANGER))
    stem = branch[:-2]
    was_training = model.training
    model.eval()
    plain = model(input_ids=torch.tensor([branch], device=model.device)).logits[0, -1]
    try:
        cache = SharedCache(model)
        cache.feed([stem, stranger])
        (on_forest,) = cache.feed([branch])
    except (torch.OutOfMemoryError, torch.AcceleratorError, torch.distributed.DistError):
        raise  # the machine's fault, not the model's
    except (AttributeError, IndexError, RuntimeError, TypeError, ValueError) as error:
        return f"it takes no tree-shaped attention mask ({str(error).partition(chr(10))[0]})"
    finally:
        model.train(was_training)
    if not plain.isfinite().all():
        raise UserError(f"the model gives NaN in {plain.dtype}: its weights are damaged, or overflow")
    difference = (log_probs_of(on_forest) - log_probs_of(plain)).abs().mean()
    return None if difference <= tolerance else "its logits there differ from the plain ones"
