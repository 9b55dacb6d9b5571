"""From prompts to words, in the way that the template asks: by beam search, or as written lists."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from transformers import PreTrainedModel

from llmsub.decoding.batching import batches_within
from llmsub.decoding.lists import Draft, ListWriter
from llmsub.decoding.search import Query, Search
from llmsub.forest import Tokens
from llmsub.prompts.encoder import Encoder

ScoredWords = list[tuple[str, float]]


class Request(NamedTuple):
    prompt: Tokens
    identify: Callable[[str], str | None]
    """Names a word alike for all its variants, or gives None to reject it."""


class Decoder:
    def __init__(
        self,
        model: PreTrainedModel,
        encoder: Encoder,
        *,
        other_end_tokens: Sequence[int],
        beam_width: int,
        repetition_penalty: float,
        token_budget: int,
    ) -> None:
        banned = encoder.unwritable_tokens(model.config.vocab_size)
        ends = list(dict.fromkeys([encoder.end_token, *encoder.word_ends, *other_end_tokens]))
        self._encoder = encoder
        self._search = Search(model, ends, banned, beam_width, encoder.longest_answer, token_budget)
        self._writer = ListWriter(model, encoder, banned, repetition_penalty)

    def __call__(self, requests: Iterable[Request], k: int) -> Iterator[ScoredWords]:
        """For each request, k distinct words with falling log-probabilities."""
        opened = (Request(prompt + self._encoder.opening, identify) for prompt, identify in requests)
        return self._lists(opened, k) if self._encoder.writes_lists else self._likeliest(opened, k)

    def _likeliest(self, requests: Iterable[Request], k: int) -> Iterator[ScoredWords]:
        for hypotheses in self._search(map(self._query, requests), k):
            yield [(self._encoder.substitute(tokens) or "", -cost) for cost, tokens in hypotheses]

    def _lists(self, requests: Iterable[Request], k: int) -> Iterator[ScoredWords]:
        """A list that comes out short is filled up with the likeliest other words for its first place."""
        allowance = 3 * min(k, 15)
        for batch in batches_within(self._search.token_budget, requests, lambda each: each.prompt, allowance):
            drafts = [Draft(prompt, cache(identify)) for prompt, identify in batch]
            self._writer.write(drafts, k)
            short = [draft for draft in drafts if len(draft.words) < k]
            others = self._likeliest((Request(draft.prompt, draft.identify) for draft in short), k)
            for draft, words in zip(short, others, strict=True):
                for word, score in words:
                    draft.offer(word, draft.score + score)
            yield from (list(draft.words.values())[:k] for draft in drafts)

    def _query(self, request: Request) -> Query:
        @cache
        def identify(tokens: Tokens) -> str | None:
            word = self._encoder.substitute(tokens)
            return None if word is None else request.identify(word)

        return Query(request.prompt, identify)
