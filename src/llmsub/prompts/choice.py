"""The template that a setting names or spells out, checked before anything is trained with it."""

import json
import re
from dataclasses import fields
from string import Formatter
from typing import Any

from llmsub.errors import UserError
from llmsub.prompts.catalogue import TEMPLATES
from llmsub.prompts.fields import FIELD_NAMES
from llmsub.prompts.template import Template

_KEYS = [each.name for each in fields(Template)]
_SWITCHES = ("unwrap", "apart")
_SLOTS = {"completion": "substitute", "list_completion": "substitutes"}


def template_from(setting: str | dict[str, Any]) -> Template:
    """From a name, or from a mapping of `Template`'s keys, which may be given as JSON."""
    if isinstance(setting, str) and setting in TEMPLATES:
        return TEMPLATES[setting]
    try:
        parts = json.loads(setting) if isinstance(setting, str) else setting
    except ValueError:
        parts = None
    if not isinstance(parts, dict):
        raise UserError(
            f"there is no template {setting!r}; choose from {', '.join(TEMPLATES)}, or write your own in a"
            " recipe, as `template:` with the keys `prompt` and `completion`"
        )
    parts = {key: value for key, value in parts.items() if value is not None and key != "name"}
    for key, value in parts.items():
        if fault := _fault_in(key, value):
            raise UserError(f"the template's `{key}` {fault}")
    if "prompt" not in parts or not parts.keys() & _SLOTS:
        raise UserError("a template needs a `prompt`, and a `completion` or a `list_completion`")
    if "list_completion" not in parts and (idle := parts.keys() - {"prompt", "completion", *_SWITCHES}):
        raise UserError(f"the template's `{min(idle)}` has no effect without a `list_completion`")
    template = Template(**parts)
    if re.fullmatch("[A-Za-z0-9]{2}", template.prompt[-1] + template.render_completion("a")[0]):
        raise UserError("the template's completion would join the prompt's last word; begin it with a space")
    return template


def _fault_in(key: str, value: object) -> str | None:
    if key not in _KEYS:
        return f"is not one of its keys: name, {', '.join(_KEYS)}"
    if key == "list_length":
        return None if type(value) is int and value > 0 else "must be a whole number from 1 up"
    if key in _SWITCHES:
        return None if isinstance(value, bool) else "must be true or false"
    if not isinstance(value, str):
        return "must be text; put it in quotes, as YAML reads a bare { as the start of a mapping"
    if r"\n" in value:
        return r"holds \n as two characters; YAML reads it as a line break only in double quotes"
    if key == "separator":
        return None if value.strip(" ") else "needs more than spaces, which also stand inside phrases"
    try:
        used = [
            f"{name}{'!' + conversion if conversion else ''}{':' + layout if layout else ''}"
            for _, name, layout, conversion in Formatter().parse(value)
            if name is not None
        ]
    except ValueError:
        return "has a lone brace; write {{ or }} for the character itself"
    return _fault_in_completion(value, used, _SLOTS[key]) if key in _SLOTS else _fault_in_prompt(value, used)


def _fault_in_prompt(prompt: str, used: list[str]) -> str | None:
    if unknown := [name for name in used if name not in FIELD_NAMES]:
        return f"has no field {{{unknown[0]}}}; it may use {', '.join(FIELD_NAMES)}"
    if not ({"text", "before", "after"}.intersection(used) and {"target", "lemma"}.intersection(used)):
        return "must show the model both {text} and {target}"
    if prompt.endswith(" "):
        return "ends in a space; begin the completion with it, where it joins the word's first token"
    return None


def _fault_in_completion(completion: str, used: list[str], slot: str) -> str | None:
    if used != [slot]:
        return f"must hold {{{slot}}} once, and no other field"
    return "begins with a line break; end the prompt with it" if completion.startswith("\n") else None
