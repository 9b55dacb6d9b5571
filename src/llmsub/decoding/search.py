"""Run the beams of many prompts together, as branches of the same forests."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import torch

from llmsub.decoding.batching import batches_within
from llmsub.decoding.beam import Beam, Continuations, Hypothesis
from llmsub.decoding.shared_cache import SharedCache
from llmsub.errors import UserError
from llmsub.forest import ROW_TOKENS, Tokens, log_probs_of, split_into_rows

_MOST_WIDENINGS = 3
_LONGEST_ROW = 4 * ROW_TOKENS


@dataclass(frozen=True)
class Query:
    prompt: Tokens
    identify: Callable[[Tokens], str | None]
    """See `Beam`."""


@dataclass(frozen=True)
class Search:
    model: torch.nn.Module
    end_tokens: Sequence[int]
    banned_tokens: Sequence[int]
    width: int
    max_tokens: int
    token_budget: int

    def __call__(self, queries: Iterable[Query], k: int) -> Iterator[list[Hypothesis]]:
        """The k best words for each query, in order. Memory depends on the budget, not on their number."""
        return self._search(queries, k, max(self.width, k), _MOST_WIDENINGS)

    def _search(
        self, queries: Iterable[Query], k: int, width: int, widenings: int
    ) -> Iterator[list[Hypothesis]]:
        allowance = 2 * k + 4  # about how many hypotheses a trained model is asked about
        for batch in batches_within(self.token_budget, queries, lambda query: query.prompt, allowance):
            beams = [Beam(query.identify, k, width, self.max_tokens) for query in batch]
            self._finish(beams, [query.prompt for query in batch], width, allowance)
            for query, beam in zip(batch, beams, strict=True):
                if len(beam.best) < k and widenings:
                    yield from self._search([query], k, 2 * width, widenings - 1)
                else:
                    yield beam.best

    @torch.no_grad()  # not inference_mode, which would spoil the weights that ZeRO-3 gathers meanwhile
    def _finish(self, beams: list[Beam], prompts: list[Tokens], width: int, allowance: int) -> None:
        rows = split_into_rows(prompts, allowance)
        cache = SharedCache(self.model, len(rows))
        while True:
            asked = [
                [(index, tokens) for index in row for tokens in beams[index].questions()] for row in rows
            ]
            if not any(asked):
                return
            if cache.length > _LONGEST_ROW:  # an unsure model fills the cache with dead branches
                cache = SharedCache(self.model, len(rows))
            logits = cache.feed([[prompts[index] + tokens for index, tokens in row] for row in asked])
            questions = [question for row in asked for question in row]
            for (index, tokens), answer in zip(questions, self._continuations(logits, width), strict=True):
                beams[index].known[tokens] = answer
            rows = [list(dict.fromkeys(index for index, _ in row)) for row in asked]

    def _continuations(self, logits: torch.Tensor, width: int) -> Iterator[Continuations]:
        log_probs = log_probs_of(logits)
        end_costs = -log_probs[:, self.end_tokens].logsumexp(-1)  # (questions,)
        if end_costs.isnan().any():
            raise UserError("the model gives NaN for probabilities: its weights are damaged, or overflow")
        log_probs[:, [*self.end_tokens, *self.banned_tokens]] = -torch.inf
        best = log_probs.topk(min(width, log_probs.shape[-1]))  # (questions, width)
        return map(Continuations, end_costs.tolist(), (-best.values).tolist(), best.indices.tolist())
