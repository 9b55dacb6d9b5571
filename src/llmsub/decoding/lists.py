"""Let a model write its lists, many at a time: greedily, with a penalty on tokens that it has seen."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import torch
from transformers import RepetitionPenaltyLogitsProcessor

from llmsub.decoding.shared_cache import SharedCache
from llmsub.forest import Tokens, log_probs_of
from llmsub.prompts.encoder import Encoder

_TOKENS_A_WORD = 8
"""With its quotes and comma. A list that has taken this many for each word asked is going in circles."""


@dataclass
class Draft:
    """A list in the writing. `identify` is that of a `Request`."""

    prompt: Tokens
    identify: Callable[[str], str | None]
    tokens: Tokens = ()
    score: float = 0.0
    """The log-probability of all that is written."""
    words: dict[str, tuple[str, float]] = field(default_factory=dict)
    """By its name, each word with the list's score at its end."""

    def offer(self, word: str, score: float) -> None:
        if (name := self.identify(word)) is not None:
            self.words.setdefault(name, (word, score))


@dataclass(frozen=True)
class ListWriter:
    model: torch.nn.Module
    encoder: Encoder
    banned_tokens: Sequence[int]
    repetition_penalty: float

    @torch.no_grad()
    def write(self, drafts: Sequence[Draft], k: int) -> None:
        """Write on until each list ends, has k distinct words, or runs out of room."""
        cache = SharedCache(self.model)
        while drafts:
            choices = self._choose(cache.feed(draft.prompt + draft.tokens for draft in drafts), drafts)
            drafts = [
                draft
                for draft, choice in zip(drafts, choices, strict=True)
                if self._goes_on(draft, *choice, k)
            ]

    def _choose(self, logits: torch.Tensor, drafts: Sequence[Draft]) -> list[tuple[int, float]]:
        """Each draft's next token, with its log-probability before the penalty."""
        seen = [draft.prompt + draft.tokens for draft in drafts]
        longest = max(map(len, seen))
        padded = torch.tensor([tokens + tokens[:1] * (longest - len(tokens)) for tokens in seen])
        penalise = RepetitionPenaltyLogitsProcessor(float(self.repetition_penalty))
        penalised = penalise(padded.to(logits.device), logits.float())  # (drafts, vocabulary)
        penalised[:, self.banned_tokens] = -torch.inf
        tokens = penalised.argmax(-1, keepdim=True)
        log_probs = log_probs_of(logits).gather(-1, tokens)
        return list(zip(tokens[:, 0].tolist(), log_probs[:, 0].tolist(), strict=True))

    def _goes_on(self, draft: Draft, token: int, log_prob: float, k: int) -> bool:
        has_ended = token == self.encoder.end_token
        draft.tokens += () if has_ended else (token,)
        draft.score += log_prob
        for word in self.encoder.listed(draft.tokens, has_ended):
            draft.offer(word, draft.score)
        room = min(self.encoder.max_length - len(draft.prompt), _TOKENS_A_WORD * (k + 1))
        return not has_ended and len(draft.words) < k and len(draft.tokens) < room
