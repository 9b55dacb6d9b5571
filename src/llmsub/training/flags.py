"""Read settings from a recipe file and from flags, the flags winning."""

import argparse
import difflib
import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, NoReturn

from transformers import HfArgumentParser
from trl import SFTConfig

from llmsub.errors import UserError
from llmsub.training.recipe import Recipe, read_recipe_file


def read_settings(flags: Sequence[str], config: Path | None = None) -> dict[str, Any]:
    """The settings that were given, and only those, with their proper types."""
    from_file = {}
    if config:
        written = read_recipe_file(config)
        try:
            from_file = parse_recipe(written)
        except UserError as error:
            raise UserError(f"{config}: {error}") from error
    return from_file | _parse(flags)


def parse_recipe(recipe: dict[str, Any]) -> dict[str, Any]:
    """A file goes through the parser too, which checks it and gives each value its type."""
    for_planning = {"hardware": recipe["hardware"]} if "hardware" in recipe else {}
    takes_several = {action.dest for action in _parser()._actions if action.nargs in ("+", "*")}
    flags = []
    for name, value in recipe.items():
        if isinstance(value, list):
            if len(value) > 1 and name not in takes_several:
                _parse([f"--{name}={value[0]}"])  # which reports a misspelt name
                raise UserError(f"`{name}` takes one value; to try several, put it in the `grid` of a study")
            flags += [f"--{name}", *map(str, value)]
        elif value is not None and name not in for_planning:
            flags.append(f"--{name}={json.dumps(value) if isinstance(value, dict) else value}")
    return _parse(flags) | for_planning


@cache
def _parser() -> HfArgumentParser:
    parser = _Parser([Recipe, SFTConfig], add_help=False, allow_abbrev=False, conflict_handler="resolve")
    for action in parser._actions:
        action.default, action.required = argparse.SUPPRESS, False
    for spellings in (["--data"], ["--leave_out", "--leave-out"]):  # repeats add up
        parser.add_argument(*spellings, nargs="+", action="extend", default=argparse.SUPPRESS)
    return parser


def _parse(flags: Sequence[str]) -> dict[str, Any]:
    settings, unknown = _parser().parse_known_args(flags)
    if unknown:
        name = unknown[0].lstrip("-").partition("=")[0]
        close = difflib.get_close_matches(name, [action.dest for action in _parser()._actions], n=1)
        cure = f"did you mean --{close[0]}?" if close else "see `llmsub train --help`"
        raise UserError(f"there is no setting {name!r}; {cure}")
    return vars(settings)


class _Parser(HfArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UserError(message)
