"""Cut a stream of work into batches by a budget of tokens."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from transformers import PreTrainedModel

from llmsub.forest import Tokens, added_tokens

Item = TypeVar("Item")

_CPU_TOKENS = 1024
_GPU_TOKENS = 8192
_GPU_CACHE_BYTES = 2**29  # a search may come to hold several times its budget


def default_token_budget(model: PreTrainedModel) -> int:
    if model.device.type != "cuda":
        return _CPU_TOKENS
    bytes_a_token = 2 * model.config.num_hidden_layers * model.config.hidden_size * model.dtype.itemsize
    return min(_GPU_TOKENS, _GPU_CACHE_BYTES // bytes_a_token)


def batches_within(
    budget: int, items: Iterable[Item], tokens_of: Callable[[Item], Tokens], allowance: int = 0
) -> Iterator[list[Item]]:
    """An item costs the tokens that it does not share with the one before it, plus `allowance`."""
    batch: list[Item] = []
    spent = 0
    previous: Tokens = ()
    for item in items:
        tokens = tokens_of(item)
        cost = max(added_tokens(tokens, previous) + allowance, 1)
        if batch and spent + cost > budget:
            yield batch
            batch, spent, cost = [], 0, len(tokens) + allowance
        batch.append(item)
        spent += cost
        previous = tokens
    if batch:
        yield batch
