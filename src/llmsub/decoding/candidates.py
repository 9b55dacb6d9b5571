"""Score given candidates, as branches behind their prompt."""

from collections.abc import Iterable, Iterator

import torch

from llmsub.decoding.batching import batches_within
from llmsub.forest import Tokens
from llmsub.likelihood import completion_batch, completion_log_probs


def score_completions(
    model: torch.nn.Module, pairs: Iterable[tuple[Tokens, Tokens]], token_budget: int
) -> Iterator[float]:
    """The log-probability of each (prompt, completion) pair's completion, in order."""
    for batch in batches_within(token_budget, pairs, lambda pair: pair[0] + pair[1]):
        with torch.inference_mode():
            scores = completion_log_probs(model, completion_batch(batch)).tolist()
        yield from scores
