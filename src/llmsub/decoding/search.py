"""Run the beams of many prompts together, as branches of the same forest."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import torch

from llmsub.decoding.batching import batches_within
from llmsub.decoding.beam import Beam, Continuations, Hypothesis
from llmsub.decoding.shared_cache import SharedCache
from llmsub.errors import UserError
from llmsub.forest import Tokens, log_probs_of

_MOST_WIDENINGS = 3
_MOST_BUDGETS = 4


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
        allowance = k + k // 2 + 2  # about how many hypotheses a trained model is asked about
        for batch in batches_within(self.token_budget, queries, lambda query: query.prompt, allowance):
            beams = [Beam(query.identify, k, width, self.max_tokens) for query in batch]
            self._finish(beams, [query.prompt for query in batch], width)
            for query, beam in zip(batch, beams, strict=True):
                if len(beam.best) < k and widenings:
                    yield from self._search([query], k, 2 * width, widenings - 1)
                else:
                    yield beam.best

    @torch.no_grad()  # not inference_mode, which would spoil the weights that ZeRO-3 gathers meanwhile
    def _finish(self, beams: list[Beam], prompts: list[Tokens], width: int) -> None:
        cache = SharedCache(self.model)
        unfinished = dict(zip(beams, prompts, strict=True))
        while questions := [(beam, tokens) for beam in unfinished for tokens in beam.questions()]:
            if len(cache) > _MOST_BUDGETS * self.token_budget:  # an unsure model leaves many dead branches
                cache = SharedCache(self.model)
            logits = cache.feed(unfinished[beam] + tokens for beam, tokens in questions)
            for (beam, tokens), answer in zip(questions, self._continuations(logits, width), strict=True):
                beam.known[tokens] = answer
            unfinished = {beam: unfinished[beam] for beam, _ in questions}

    def _continuations(self, logits: torch.Tensor, width: int) -> Iterator[Continuations]:
        log_probs = log_probs_of(logits)
        end_costs = -log_probs[:, self.end_tokens].logsumexp(-1)  # (questions,)
        if end_costs.isnan().any():
            raise UserError("the model gives NaN for probabilities: its weights are damaged, or overflow")
        log_probs[:, [*self.end_tokens, *self.banned_tokens]] = -torch.inf
        best = log_probs.topk(min(width, log_probs.shape[-1]))  # (questions, width)
        return map(Continuations, end_costs.tolist(), (-best.values).tolist(), best.indices.tolist())
