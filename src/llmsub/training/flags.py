"""Read settings from a recipe file and from flags, the flags winning."""

import argparse
import difflib
import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

import yaml
from transformers import HfArgumentParser
from trl import SFTConfig

from llmsub.errors import UserError
from llmsub.training.recipe import Recipe


def read_settings(flags: Sequence[str], config: Path | None = None) -> dict[str, Any]:
    """The settings that were given, and only those, with their proper types."""
    from_file = {}
    if config:
        try:
            from_file = _parse_recipe(yaml.safe_load(config.read_bytes()))
        except (UserError, yaml.YAMLError) as error:
            raise UserError(f"{config}: {error}") from error
        if model := os.environ.get(f"LLMSUB_MODEL_{config.stem.upper().replace('-', '_')}"):
            from_file["model"] = model  # where a cluster keeps its copy
    return from_file | _parse(flags)


def _parse_recipe(recipe: Any) -> dict[str, Any]:
    """A file goes through the parser too, which checks it and reads `1e-4`, a string to YAML, as a number."""
    if not isinstance(recipe, dict):
        raise UserError("a recipe is made of lines like `learning_rate: 1e-4`")
    for_planning = {"hardware": recipe.pop("hardware")} if "hardware" in recipe else {}
    flags = []
    for name, value in recipe.items():
        if isinstance(value, list):
            flags += [f"--{name}", *map(str, value)]
        elif value is not None:
            flags.append(f"--{name}={json.dumps(value) if isinstance(value, dict) else value}")
    return _parse(flags) | for_planning


def _parse(flags: Sequence[str]) -> dict[str, Any]:
    parser = _Parser([Recipe, SFTConfig], add_help=False, allow_abbrev=False, conflict_handler="resolve")
    for action in parser._actions:
        action.default, action.required = argparse.SUPPRESS, False
    parser.add_argument("--data", nargs="+", action="extend", default=argparse.SUPPRESS)  # repeats add up
    settings, unknown = parser.parse_known_args(flags)
    if unknown:
        name = unknown[0].lstrip("-").partition("=")[0]
        close = difflib.get_close_matches(name, [action.dest for action in parser._actions], n=1)
        cure = f"did you mean --{close[0]}?" if close else "see `llmsub train --help`"
        raise UserError(f"there is no setting {name!r}; {cure}")
    return vars(settings)


class _Parser(HfArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UserError(message)
