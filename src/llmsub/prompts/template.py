"""Templates: the only place that knows the wording of prompts and completions."""

import re
from dataclasses import dataclass

from llmsub.errors import UserError
from llmsub.instance import Instance, find_occurrences


@dataclass(frozen=True)
class Template:
    """Two format strings. Users' text only ever fills their fields, so braces in it stay text."""

    prompt: str
    """May use `{text}`, `{target}` and `{which}`, which is empty unless the target occurs again."""
    completion: str
    """Uses `{substitute}`. The encoder adds the end token."""

    def render_prompt(self, instance: Instance) -> str:
        return self.prompt.format(text=instance.text, target=instance.target, which=_which(instance))

    def render_completion(self, substitute: str) -> str:
        return self.completion.format(substitute=substitute)

    def parse_completion(self, completion: str) -> str | None:
        """The substitute in what a model wrote, or None if it wrote something else."""
        before, _, after = self.completion.partition("{substitute}")
        if not (completion.startswith(before) and completion.endswith(after)):
            return None
        substitute = completion.removeprefix(before).removesuffix(after).strip()
        is_whole = "\N{REPLACEMENT CHARACTER}" not in substitute  # a token may be part of a character
        is_wordlike = substitute.isprintable() and any(map(str.isalnum, substitute))
        return substitute if is_whole and is_wordlike else None


# The text comes first, so that its targets share it. Target and substitute each follow a space,
# after which most words are one well-trained token.
DEFAULT_TEMPLATE = Template(
    prompt="{text}\nIn this sentence, {target}{which} means", completion=" {substitute}"
)

_TEMPLATES = {"default": DEFAULT_TEMPLATE}


def template_named(name: str) -> Template:
    if name not in _TEMPLATES:
        raise UserError(f"there is no template {name!r}; choose from: {', '.join(_TEMPLATES)}")
    return _TEMPLATES[name]


def _which(instance: Instance) -> str:
    """Tell a repeated target from its twins by quoting the words that lead up to it."""
    text, target = instance.text, instance.target
    twin_ends = {start + len(target) for start in find_occurrences(text, target)} - {instance.end}
    if not twin_ends:
        return ""
    word_starts = [word.start() for word in re.finditer(r"\S+", text[: instance.start])]
    for start in reversed(word_starts[:-1]):
        lead_up = text[start : instance.end]
        if not any(text.endswith(lead_up, 0, end) for end in twin_ends):
            return f" in ... {lead_up}"
    return f" in {text[: instance.end]}"
