"""The completion-only collator and its loss."""

from collections.abc import Sequence

import torch

from llmsub.likelihood import completion_batch, completion_log_probs
from llmsub.training.examples import Example


def collate(examples: Sequence[Example]) -> dict[str, torch.Tensor]:
    """Merge the examples into token forests. Only completions get labels, and each completion a weight."""
    pairs = [
        (tuple(prompt), tuple(completion))
        for example in examples
        for prompt, completion in zip(example["prompts"], example["completions"], strict=True)
    ]
    weights = [weight for example in examples for weight in example["weights"]]
    if not pairs:  # a rank with only blank examples must still take part in the step
        pairs, weights = [((0, 0), (0,))], [0.0]
    return completion_batch(pairs) | {"weights": torch.tensor(weights)}


def summed_loss(model: torch.nn.Module, batch: dict[str, torch.Tensor]) -> torch.Tensor:
    """Over all targets, the expected negative log-probability of a substitute drawn by its weight."""
    log_probs = completion_log_probs(model, batch)
    return -(batch["weights"].to(log_probs.device) * log_probs).sum()
