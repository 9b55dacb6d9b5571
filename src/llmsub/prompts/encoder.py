"""The one encoder of training and decoding, so that both give a model the same tokens."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from llmsub.errors import UserError
from llmsub.forest import Tokens
from llmsub.instance import Instance
from llmsub.prompts.template import Template

if TYPE_CHECKING:
    from transformers import PreTrainedTokenizerBase

DEFAULT_MAX_LENGTH = 256
MAX_SUBSTITUTE_TOKENS = 12

_ROOM_FOR_A_LIST = 64
# Text is cut to this many characters a token before it is tokenised, so a book costs no more than a page.
_MOST_CHARACTERS_PER_TOKEN = 8
# SentencePiece treats the start of a text specially. A completion is therefore encoded and decoded
# behind a line break, which merges with no word.
_ANCHOR = "\n"


class Encoder:
    """Prompts and completions are tokenised apart: their boundary is known and never searched for."""

    def __init__(
        self, tokenizer: "PreTrainedTokenizerBase", template: Template, max_length: int, language: str = "en"
    ) -> None:
        self.tokenizer = tokenizer
        self.template = template
        self.max_length = max_length
        self.language = language
        self.end_token: int = tokenizer.eos_token_id
        self._start: Tokens = () if tokenizer.bos_token_id is None else (tokenizer.bos_token_id,)
        self._anchor = self._tokenize(_ANCHOR)
        self._decoded_anchor = self._decode(self._anchor)

        before, after = template.frame
        self.writes_lists = template.completion is None
        self._opening = before.rstrip(" ") if self.writes_lists else ""
        self.opening = self._answer(self._opening)
        """What decoding writes for the model, up to a list's first word."""
        self.word_ends: list[int] = []
        """The tokens that close a word in a list."""
        if self.writes_lists:
            self.word_ends = [self._after_a_word(f"{template.separator}a")[0], *self._after_a_word(after)[:1]]
        self.longest_answer = MAX_SUBSTITUTE_TOKENS + len(self._answer(f"{before}a{after}")[1:])
        """The most tokens that a search for one substitute writes, without the end token."""

        # The same few thousand substitutes come up again and again.
        self.completion = lru_cache(maxsize=1 << 16)(self._completion)
        self.substitute = lru_cache(maxsize=1 << 16)(self._substitute)
        # A shrinking window often leaves a prompt as it was.
        self._beginning = lru_cache(maxsize=1)(lambda text: self._start + self._tokenize(text))

    def __reduce__(self) -> tuple[Any, ...]:  # for data loaders' workers; the caches cannot be pickled
        return type(self), (self.tokenizer, self.template, self.max_length, self.language)

    def pairs(self, instance: Instance, substitutes: Iterable[str]) -> list[tuple[Tokens, Tokens]]:
        """The decoding prompt with the completion for each substitute."""
        completions = list(map(self.completion, substitutes))
        prompt = self.prompt(instance, max(map(len, completions), default=0))
        return [(prompt, completion) for completion in completions]

    def list_pair(self, instance: Instance, substitutes: Sequence[str]) -> tuple[Tokens, Tokens]:
        """The training prompt for a list, with that list."""
        completion = (*self._opened(self.template.render_list(substitutes)), self.end_token)
        return self.prompt(instance, len(completion), for_list=True), completion

    def prompt(self, instance: Instance, longest_completion: int = 0, for_list: bool = False) -> Tokens:
        """The prompt, its context cut to leave room for a given completion and any that a search may find."""
        for_a_list = min(_ROOM_FOR_A_LIST, self.max_length // 4) if self.writes_lists else 0
        room = self.max_length - max(self.longest_answer + 1, for_a_list, longest_completion)
        reach = self.max_length * _MOST_CHARACTERS_PER_TOKEN
        while True:
            text = self.template.render_prompt(instance, self.language, for_list=for_list, reach=reach)
            tokens = self._beginning(text)
            if len(tokens) <= room:
                return tokens
            if reach == 0:
                raise UserError(
                    f"the target {instance.target[:60]!r} and its answer need"
                    f" {len(tokens) + self.max_length - room} tokens even without context,"
                    f" but max_length is {self.max_length}; raise it or shorten them"
                )
            reach = reach * 7 // 8  # alike for every target, so that neighbours get the same window

    def running_text(self, beginning: str, continuation: str) -> tuple[Tokens, Tokens]:
        """A pair with no template."""
        after = self.max_length // 2
        before = self.max_length - after
        return self._beginning(beginning)[-before:], self._answer(continuation)[:after]

    def listed(self, tokens: Tokens, has_ended: bool) -> list[str]:
        """The substitutes in what a model wrote after `opening`."""
        return self.template.parse_list(self._opening + self._text(tokens), has_ended)

    def punctuation_tokens(self) -> list[int]:
        """The tokens with which running text closes a word."""
        marks = map(self._answer, ".,;:!?")
        return sorted({self._anchor[-1], *(tokens[0] for tokens in marks if len(tokens) == 1)})

    def unwritable_tokens(self, vocabulary_size: int) -> list[int]:
        """Special tokens but the end token, and those of a padded output layer that spell nothing."""
        tokens = [*self.tokenizer.all_special_ids, *range(len(self.tokenizer), vocabulary_size)]
        return [token for token in tokens if token < vocabulary_size and token != self.end_token]

    def _completion(self, substitute: str) -> Tokens:
        """The tokens that answer `substitute` and then end, or that begin a list with it."""
        if self.writes_lists:
            return (*self._opened(self.template.frame[0] + substitute), self.word_ends[0])
        return (*self._answer(self.template.render_completion(substitute)), self.end_token)

    def _substitute(self, tokens: Tokens) -> str | None:
        """The one substitute that the tokens between `opening` and the closing token spell, if they do."""
        if not self.writes_lists:
            return self.template.parse_completion(self._text(tokens))
        words = self.listed(tokens, has_ended=True)
        return words[0] if words == [self._text(tokens).strip()] else None

    def _opened(self, completion: str) -> Tokens:
        return self.opening + self._answer(completion.removeprefix(self._opening))

    def _after_a_word(self, text: str) -> Tokens:
        return self._answer(f"a{text}")[len(self._answer("a")) :]

    def _answer(self, text: str) -> Tokens:
        return self._tokenize(_ANCHOR + text)[len(self._anchor) :]

    def _text(self, answer: Tokens) -> str:
        return self._decode(self._anchor + answer).removeprefix(self._decoded_anchor)

    def _tokenize(self, text: str) -> Tokens:
        # split_special_tokens keeps a literal "<|endoftext|>" in the user's text from ending it.
        encoding = self.tokenizer(text, add_special_tokens=False, split_special_tokens=True, verbose=False)
        return tuple(encoding["input_ids"])

    def _decode(self, tokens: Tokens) -> str:
        return self.tokenizer.decode(list(tokens), clean_up_tokenization_spaces=False)
