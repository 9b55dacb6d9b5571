"""The templates that have names: the only place that knows their wording."""

from llmsub.prompts.template import Template

# The text comes first, so that its targets share it. Target and substitute each follow a space,
# after which most words are one well-trained token.
DEFAULT_TEMPLATE = Template(
    prompt="{text}\nIn this sentence, {target}{where} means",
    completion=" {substitute}",
    unwrap=True,
    apart=True,
)

# PromptSub (Shi, Hauer and Kondrak 2024), Table 1.
_DESCRIPTION = (
    'at position {position} in the sentence, "{text}", the {pos} "{target}", derived from the lemma "{lemma}"'
)
_QUOTED = '{substitute}".'


def _augmented(description: str) -> Template:
    return Template(
        prompt=f'{description}, can be best substituted with "',
        completion=_QUOTED,
        list_prompt=f'{description}, can be substituted with "',
        list_completion='{substitutes}".',
        separator='", "',
        list_length=10,
    )


def _instruction(wanted: str) -> Template:
    """LSLlama (Baez and Saggion 2023)."""
    rest = (
        "the complex word in the given context. ### Complex Word: {target} ### Sentence: {text} ### Response:"
    )
    return Template(
        prompt=f"Respond with a list of ten {wanted} {rest}",
        list_prompt=f"Respond with a list of {wanted} {rest}",
        list_completion=" ['{substitutes}']",
        separator="', '",
    )


TEMPLATES = {
    "default": DEFAULT_TEMPLATE,
    "basep": Template('the "{target}" in the sentence "{text}" can be substituted with "', _QUOTED),
    "infop": Template(f'{_DESCRIPTION}, can be substituted with "', _QUOTED),
    "augp": _augmented(_DESCRIPTION),
    "exp": _augmented(_DESCRIPTION + "{with_synonyms}"),
    "lsllama": _instruction("different, simpler synonyms of"),
    "lsllama-synonyms": _instruction("synonyms of"),
    "lsllama-replace": _instruction("words to replace"),
}
