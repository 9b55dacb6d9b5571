"""Score given candidates, as branches behind their prompt."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, tee

import torch

from llmsub.decoding.batching import batches_within
from llmsub.errors import UserError
from llmsub.forest import Tokens
from llmsub.lexicon.target_word import TargetWord
from llmsub.likelihood import completion_batch, completion_log_probs
from llmsub.prompts.encoder import Encoder
from llmsub.substitute import Substitute


def rank_candidates(
    model: torch.nn.Module,
    encoder: Encoder,
    tasks: Iterable[tuple[TargetWord, Sequence[str]]],
    token_budget: int,
) -> Iterator[tuple[TargetWord, list[Substitute]]]:
    """A candidate has the score of its likeliest variant."""
    asked, answered = tee((target, _variants(target, candidates)) for target, candidates in tasks)
    pairs = (pair for target, variants in asked for pair in encoder.pairs(target.instance, chain(*variants)))
    scores = score_completions(model, pairs, token_budget)
    for target, variants in answered:
        scored = [(forms[0], max(islice(scores, len(forms)))) for forms in variants]
        ranked = sorted(scored, key=lambda pair: -pair[1])
        texts = target.fit([word for word, _ in ranked])
        yield (
            target,
            [Substitute(text, word, score) for text, (word, score) in zip(texts, ranked, strict=True)],
        )


def _variants(target: TargetWord, candidates: Sequence[str]) -> list[list[str]]:
    if isinstance(candidates, str):
        raise UserError(f"give the candidates as a list of words, not as the one string {candidates!r}")
    return list(map(target.variants, candidates))


def score_completions(
    model: torch.nn.Module, pairs: Iterable[tuple[Tokens, Tokens]], token_budget: int
) -> Iterator[float]:
    """The log-probability of each (prompt, completion) pair's completion, in order."""
    for batch in batches_within(token_budget, pairs, lambda pair: pair[0] + pair[1]):
        with torch.inference_mode():
            scores = completion_log_probs(model, completion_batch(batch)).tolist()
        yield from scores
