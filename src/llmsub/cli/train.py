"""`llmsub train`."""

import sys
from contextlib import redirect_stdout
from dataclasses import MISSING, fields
from pathlib import Path
from typing import Annotated

import typer

from llmsub.cli.shell import JsonFlag, is_first_rank, print_json
from llmsub.training.recipe import Recipe

PASS_FLAGS_ON = {"allow_extra_args": True, "ignore_unknown_options": True}


def train(
    context: typer.Context,
    config: Annotated[Path | None, typer.Option(help="A YAML file of settings; flags win over it.")] = None,
    json: JsonFlag = False,
) -> None:
    """Fine-tune a model. The same command again continues an interrupted run."""
    from llmsub.training import flags, ranks, run

    try:
        with redirect_stdout(sys.stderr):  # DeepSpeed and W&B log to standard output
            folder = run.train(**flags.read_settings(context.args, config))
    except SystemExit:  # all ranks have stopped on request
        ranks.part_ways()
        raise
    ranks.part_ways()
    if not is_first_rank():
        return
    if json:
        print_json({"checkpoint": str(folder)})
    else:
        print(folder)


def describe_settings() -> str:
    lines = [
        f"  --{setting.name:<21}{setting.metadata['help']}"
        + ("" if setting.default in (MISSING, None) else f" [{setting.default}]")
        for setting in fields(Recipe)
    ]
    others = "Flags of TRL's SFTConfig work too: --learning_rate, --num_train_epochs, --report_to and so on."
    return "\n".join(["\b", "Settings:", *lines, "", others])  # "\b" keeps the lines from being rewrapped
