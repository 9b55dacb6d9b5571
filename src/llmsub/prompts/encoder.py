"""The one encoder of training and decoding, so that both give a model the same tokens."""

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING

from llmsub.errors import UserError
from llmsub.forest import Tokens
from llmsub.instance import Instance
from llmsub.prompts.template import Template

if TYPE_CHECKING:
    from transformers import PreTrainedTokenizerBase

DEFAULT_MAX_LENGTH = 256
MAX_SUBSTITUTE_TOKENS = 12

# Text is cut to this many characters a token before it is tokenised, so a book costs no more than a page.
_MOST_CHARACTERS_PER_TOKEN = 8
# SentencePiece treats the start of a text specially. A completion is therefore encoded and decoded
# behind a line break, which merges with no word.
_ANCHOR = "\n"


class Encoder:
    """Prompts and completions are tokenised apart: their boundary is known and never searched for."""

    def __init__(self, tokenizer: "PreTrainedTokenizerBase", template: Template, max_length: int) -> None:
        self.tokenizer = tokenizer
        self.template = template
        self.max_length = max_length
        self.end_token: int = tokenizer.eos_token_id
        self._start: Tokens = () if tokenizer.bos_token_id is None else (tokenizer.bos_token_id,)
        self._anchor = self._tokenize(_ANCHOR)
        self._decoded_anchor = self._decode(self._anchor)
        # The same few thousand substitutes come up again and again.
        self.completion = lru_cache(maxsize=1 << 16)(self._completion)
        self.substitute = lru_cache(maxsize=1 << 16)(self._substitute)

    def pairs(self, instance: Instance, substitutes: Iterable[str]) -> list[tuple[Tokens, Tokens]]:
        """The prompt with the completion for each substitute."""
        completions = list(map(self.completion, substitutes))
        prompt = self.prompt(instance, max(map(len, completions), default=0))
        return [(prompt, completion) for completion in completions]

    def prompt(self, instance: Instance, longest_completion: int = 0) -> Tokens:
        """The prompt, its context cut to leave room for a given completion and any that a search may find."""
        room = self.max_length - max(MAX_SUBSTITUTE_TOKENS + 1, longest_completion)
        reach = self.max_length * _MOST_CHARACTERS_PER_TOKEN
        while True:
            window = _cut(instance, reach)
            tokens = self._start + self._tokenize(self.template.render_prompt(window))
            if len(tokens) <= room:
                return tokens
            if reach == 0:
                raise UserError(
                    f"the target {instance.target[:60]!r} and its answer need"
                    f" {len(tokens) + self.max_length - room} tokens even without context,"
                    f" but max_length is {self.max_length}; raise it or shorten them"
                )
            reach = min(reach, max(window.start, len(window.text) - window.end)) * 7 // 8

    def punctuation_tokens(self) -> list[int]:
        """The tokens with which running text closes a word."""
        marks = (self._tokenize(_ANCHOR + mark)[len(self._anchor) :] for mark in ".,;:!?")
        return sorted({self._anchor[-1], *(tokens[0] for tokens in marks if len(tokens) == 1)})

    def unwritable_tokens(self, vocabulary_size: int) -> list[int]:
        """Special tokens, and those of a padded output layer that spell nothing."""
        tokens = [*self.tokenizer.all_special_ids, *range(len(self.tokenizer), vocabulary_size)]
        return [token for token in tokens if token < vocabulary_size]

    def _completion(self, substitute: str) -> Tokens:
        """The tokens that answer `substitute`, closed by exactly one end token."""
        tokens = self._tokenize(_ANCHOR + self.template.render_completion(substitute))
        return (*tokens[len(self._anchor) :], self.end_token)

    def _substitute(self, tokens: Tokens) -> str | None:
        """The substitute that a completion without its end token spells, if it spells one."""
        completion = self._decode(self._anchor + tokens).removeprefix(self._decoded_anchor)
        return self.template.parse_completion(completion)

    def _tokenize(self, text: str) -> Tokens:
        # split_special_tokens keeps a literal "<|endoftext|>" in the user's text from ending it.
        encoding = self.tokenizer(text, add_special_tokens=False, split_special_tokens=True, verbose=False)
        return tuple(encoding["input_ids"])

    def _decode(self, tokens: Tokens) -> str:
        return self.tokenizer.decode(list(tokens), clean_up_tokenization_spaces=False)


def _cut(instance: Instance, reach: int) -> Instance:
    """Keep the whole words within `reach` characters on either side of the target."""
    text, start, end = instance.text, instance.start, instance.end
    before, after = text[max(start - reach, 0) : start], text[end : end + reach]
    if start > reach:
        before = re.sub(r"^\S*\s+", "", before)
    if end + reach < len(text):
        after = re.sub(r"\s\S*\Z", "", after)
    target = instance.target
    return replace(instance, text=before + target + after, start=len(before), end=len(before) + len(target))
