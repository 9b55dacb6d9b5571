"""A study's `evaluate` section, which holds flags of `llmsub-eval run` and is checked by that command."""

from collections.abc import Sequence
from typing import Any

import typer

from llmsub.errors import UserError
from llmsub_eval.cli.run import postprocess_steps, run


def scoring_flags(section: dict[str, Any]) -> list[str]:
    if own := section.keys() & {"output_dir", "json", "shard"}:
        raise UserError(f"a study sets `{min(own)}` itself; leave it out of `evaluate`")
    for name in section.keys() - {"benchmark", "postprocess"}:
        if isinstance(section[name], list):
            raise UserError(f"in `evaluate`, `{name}` takes one value")
    flags = [
        f"--{name}" if value is True else f"--{name}={value}"
        for name, values in section.items()
        for value in (values if isinstance(values, list) else [values])
        if value is not None and value is not False
    ]
    parsed = parse_scoring(flags)
    postprocess_steps(parsed["postprocess"], parsed["ranking"])
    return flags


def parse_scoring(flags: Sequence[str]) -> dict[str, Any]:
    """The parameters that `run` would get."""
    app = typer.Typer(add_completion=False)
    app.command()(run)
    try:
        return typer.main.get_command(app).make_context("run", ["model", "--output_dir=.", *flags]).params
    except typer.TyperException as error:
        raise UserError(f"in `evaluate`: {error.format_message()}") from error
