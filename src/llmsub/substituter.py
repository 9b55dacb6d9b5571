"""The public way from a checkpoint to substitutes."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice, tee
from pathlib import Path
from typing import Self

import torch
from transformers import PreTrainedModel

from llmsub.cpu_matmul import speed_up_linear_layers
from llmsub.decoding.candidates import score_completions
from llmsub.decoding.search import Query, Search
from llmsub.errors import UserError
from llmsub.forest import Tokens
from llmsub.instance import Instance, PartOfSpeech, locate
from llmsub.lexicon.language import language_code
from llmsub.lexicon.target_word import TargetWord
from llmsub.manifest import Manifest
from llmsub.models import ModelSource, choose_device
from llmsub.probe import check_forest_support
from llmsub.prompts import DEFAULT_TEMPLATE
from llmsub.prompts.encoder import DEFAULT_MAX_LENGTH, MAX_SUBSTITUTE_TOKENS, Encoder

MAX_BEAM_WIDTH = 1000
_TOKEN_BUDGETS = {"cpu": 1024, "cuda": 8192}


@dataclass(frozen=True, slots=True)
class Substitute:
    text: str
    """Inflected and capitalised like the target."""
    lemma: str
    score: float
    """The model's log-probability."""


@dataclass
class Substituter:
    """A model with its template, search and clean-up."""

    model: PreTrainedModel
    encoder: Encoder
    language: str = "en"
    writes_lemmas: bool = True
    """Whether the model's words still have to be inflected."""
    beam_width: int = 50
    token_budget: int | None = None
    """About how many tokens a batch holds. It changes speed and memory, never the results."""
    other_end_tokens: Sequence[int] = ()
    """What ends an answer besides the end token."""

    @classmethod
    def from_pretrained(
        cls,
        checkpoint: str | Path,
        *,
        language: str | None = None,
        beam_width: int = 50,
        token_budget: int | None = None,
        device: str | None = None,
    ) -> Self:
        """Load the output of `llmsub train`, or any causal model as it is, from a folder or the hub."""
        place = choose_device(device)
        source = ModelSource(checkpoint)
        manifest = Manifest.read(checkpoint)
        language = language_code(language or (manifest.language if manifest else "en"))
        tokenizer = source.load_tokenizer()
        if manifest:
            encoder = Encoder(tokenizer, manifest.template, manifest.max_length)
            other_end_tokens = []
        else:
            encoder = Encoder(tokenizer, DEFAULT_TEMPLATE, source.limit_length(DEFAULT_MAX_LENGTH))
            other_end_tokens = encoder.punctuation_tokens()  # it never learnt to close with the end token
        model = source.load_model(torch.float16 if place.type == "cuda" else torch.float32).to(place).eval()
        speed_up_linear_layers(model)
        check_forest_support(model, tokenizer, encoder.max_length, model.dtype)
        return cls(
            model,
            encoder,
            language,
            not manifest or manifest.writes_lemmas,
            beam_width,
            token_budget,
            other_end_tokens,
        )

    def suggest(
        self,
        text: str,
        target: str,
        k: int = 10,
        *,
        start: int | None = None,
        pos: PartOfSpeech | None = None,
    ) -> list[Substitute]:
        """The k best substitutes for `target`. If it occurs in `text` more than once, give its `start`."""
        return next(self.suggest_many([Instance(text, *locate(text, target, start), pos=pos)], k))

    def suggest_many(self, instances: Iterable[Instance], k: int = 10) -> Iterator[list[Substitute]]:
        """One list for each instance, in order, as a stream. Neighbours with the same text share its cost."""
        if not (1 <= k <= MAX_BEAM_WIDTH and 1 <= self.beam_width <= MAX_BEAM_WIDTH):
            raise UserError(f"k and the beam width must lie between 1 and {MAX_BEAM_WIDTH}")
        search = Search(
            self.model,
            end_tokens=[self.encoder.end_token, *self.other_end_tokens],
            banned_tokens=self.encoder.unwritable_tokens(self.model.config.vocab_size),
            width=self.beam_width,
            max_tokens=MAX_SUBSTITUTE_TOKENS,
            token_budget=self._budget(),
        )
        targets, again = tee((instance, self._target(instance)) for instance in instances)
        queries = (self._query(instance, target) for instance, target in targets)
        for (_, target), hypotheses in zip(again, search(queries, k), strict=True):
            words = [self.encoder.substitute(hypothesis.tokens) or "" for hypothesis in hypotheses]
            yield [
                Substitute(text, target.lemma(word), -hypothesis.cost)
                for word, text, hypothesis in zip(words, target.fit(words), hypotheses, strict=True)
            ]

    def rank_many(self, tasks: Iterable[tuple[Instance, Sequence[str]]]) -> Iterator[list[Substitute]]:
        """Sort each instance's own candidates, best first. Each comes back unchanged as the `lemma`."""
        tasks, again = tee(tasks)
        pairs = (pair for instance, candidates in tasks for pair in self.encoder.pairs(instance, candidates))
        scores = score_completions(self.model, pairs, self._budget())
        for instance, candidates in again:
            scored = zip(candidates, islice(scores, len(candidates)), strict=True)
            ranked = sorted(scored, key=lambda pair: -pair[1])
            texts = self._target(instance).fit([word for word, _ in ranked])
            yield [Substitute(text, word, score) for text, (word, score) in zip(texts, ranked, strict=True)]

    def _target(self, instance: Instance) -> TargetWord:
        return TargetWord(instance, self.language, self.writes_lemmas)

    def _query(self, instance: Instance, target: TargetWord) -> Query:
        @cache
        def identify(tokens: Tokens) -> str | None:
            word = self.encoder.substitute(tokens)
            return None if word is None else target.identify(word)

        return Query(self.encoder.prompt(instance), identify)

    def _budget(self) -> int:
        return self.token_budget or _TOKEN_BUDGETS["cuda" if next(self.model.parameters()).is_cuda else "cpu"]
