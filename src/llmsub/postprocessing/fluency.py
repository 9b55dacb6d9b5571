"""How well a text reads with a substitute in it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import torch
from transformers import PreTrainedModel

from llmsub.decoding.batching import default_token_budget
from llmsub.decoding.candidates import score_completions
from llmsub.decoding.loading import load_for_decoding
from llmsub.instance import Instance
from llmsub.lexicon.rewriting import rewritten
from llmsub.models import ModelSource
from llmsub.prompts import DEFAULT_TEMPLATE
from llmsub.prompts.encoder import DEFAULT_MAX_LENGTH, Encoder

_NEXT_WORDS = re.compile(r"\S{,20}(\s\S{1,20}){,3}")
_REACH = 100


@dataclass(frozen=True)
class Fluency:
    model: PreTrainedModel
    encoder: Encoder

    @classmethod
    def from_pretrained(cls, name: str, device: torch.device, dtype: torch.dtype) -> Self:
        source = ModelSource(name)
        encoder = Encoder(source.load_tokenizer(), DEFAULT_TEMPLATE, source.limit_length(DEFAULT_MAX_LENGTH))
        return cls(load_for_decoding(source, encoder, device, dtype), encoder)

    def after(self, instance: Instance, words: Sequence[str]) -> list[float]:
        """The log-probability of the three words that follow the target, once each word has replaced it."""
        window, following = _window_and_next_words(instance)
        if not following:
            return [0.0] * len(words)
        texts = (rewritten(window, word, self.encoder.language) for word in words)
        return self._scores((each.text[: each.end], following) for each in texts)

    def including(self, instance: Instance, words: Sequence[str]) -> list[float]:
        """That of each word together with those three, and with its article if the words differ in that."""
        window, following = _window_and_next_words(instance)
        texts = [rewritten(window, word, self.encoder.language) for word in words]
        lead, *others = {each.text[: each.start] for each in texts}
        article = max(map(lead.rfind, "aA"))
        before = (lead[:article] if others else lead).rstrip()
        return self._scores((before or "\n", each.text[len(before) : each.end] + following) for each in texts)

    def _scores(self, texts: Iterable[tuple[str, str]]) -> list[float]:
        pairs = (self.encoder.running_text(*each) for each in texts)
        return list(score_completions(self.model, pairs, default_token_budget(self.model)))


def _window_and_next_words(instance: Instance) -> tuple[Instance, str]:
    window = instance.within(_REACH).unwrapped()
    following = _NEXT_WORDS.match(window.text, window.end)
    return window, following[0] if following else ""
