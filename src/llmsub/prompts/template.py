"""A template: the wording of prompts and completions, and the way back from a completion to its words."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from llmsub.instance import Instance
from llmsub.prompts.fields import Fields

_SLOT = "\0"
_QUOTES = "'\""


@dataclass(frozen=True)
class Template:
    """Format strings. Users' text only ever fills their fields, so braces in it stay text.

    A template teaches one substitute at a time, or lists, or both. It is decoded as a list if it has no
    `completion`. The encoder adds the end token.
    """

    prompt: str
    """Asks at decoding, and for one substitute in training. It may use any of `Fields`."""
    completion: str | None = None
    """Holds `{substitute}`."""
    list_prompt: str | None = None
    """Asks for a list in training, if `prompt` does not serve."""
    list_completion: str | None = None
    """Holds `{substitutes}`, which are joined by `separator`."""
    separator: str = ", "
    list_length: int | None = None
    """The most substitutes that a list in training has."""
    unwrap: bool = False
    """Whether each run of spaces and line breaks in the text becomes one space."""
    apart: bool = False
    """Whether the text is cut short of the target's other occurrences, but for those right beside it."""

    @property
    def needs_wordnet(self) -> bool:
        return "synonyms}" in f"{self.prompt}{self.list_prompt}"

    @property
    def frame(self) -> tuple[str, str]:
        """What stands before and after the words of a decoded completion."""
        form = self.completion or self.list_completion or ""
        before, _, after = form.format(substitute=_SLOT, substitutes=_SLOT).partition(_SLOT)
        return before, after

    def render_prompt(
        self, instance: Instance, language: str = "en", *, for_list: bool = False, reach: int | None = None
    ) -> str:
        """`reach` limits the context, to about so many characters on either side of the target."""
        prompt = (for_list and self.list_prompt) or self.prompt
        return prompt.format_map(Fields(instance, language, reach, self.unwrap, self.apart))

    def render_completion(self, substitute: str) -> str:
        return substitute.join(self.frame)

    def render_list(self, substitutes: Sequence[str]) -> str:
        assert self.list_completion is not None
        return self.list_completion.format(substitutes=self.separator.join(substitutes[: self.list_length]))

    def parse_completion(self, completion: str) -> str | None:
        """The substitute in what a model wrote, or None if it wrote something else."""
        before, after = self.frame
        if not (completion.startswith(before) and completion.endswith(after)):
            return None
        return self._word(completion.removeprefix(before).removesuffix(after))

    def parse_list(self, completion: str, has_ended: bool) -> list[str]:
        """The substitutes in a list, whatever a model wrote. One that may be cut off is left out."""
        before, after = self.frame
        body, *beyond = _split(completion.removeprefix(before.rstrip(" ")), after)
        *items, last = _split(body, self.separator)
        if beyond:
            items.append(last)
        elif has_ended:
            items.append(last.rstrip(after + self.separator))
        return list(filter(None, map(self._word, items)))

    def _word(self, text: str) -> str | None:
        word = text.strip()
        is_whole = "\N{REPLACEMENT CHARACTER}" not in word  # a token may be part of a character
        is_wordlike = word.isprintable() and any(map(str.isalnum, word))
        is_one = not (self.list_completion and self.separator in word)
        is_inside_quotes = not ('"' in self.frame[1] and '"' in word)
        return word if is_whole and is_wordlike and is_one and is_inside_quotes else None


def _split(text: str, mark: str) -> list[str]:
    """At `mark`, with either kind of quote and any spacing: Python writes ['a', "it's"]."""
    if not mark:
        return [text]
    pieces = (f"[{_QUOTES}]" if each in _QUOTES else re.escape(each) for each in mark.replace(" ", ""))
    return re.split(mark if mark.strip(" ").isalpha() else " *".join(pieces), text)
