"""`llmsub plan`."""

from pathlib import Path
from typing import Annotated

import typer

from llmsub.cli.shell import JsonFlag, print_json, print_table
from llmsub.errors import UserError
from llmsub.planning.hardware import CARDS, Hardware

RecipeArgument = Annotated[Path, typer.Argument(metavar="RECIPE", help="A YAML file of settings.")]


def plan(
    context: typer.Context,
    recipe_file: RecipeArgument,
    gpu: Annotated[str | None, typer.Option(help=f"One of {', '.join(CARDS)}.")] = None,
    nodes: Annotated[int | None, typer.Option(help="How many machines.")] = None,
    gpus_per_node: Annotated[
        int | None, typer.Option("--gpus_per_node", help="GPUs, or CPU ranks, on each machine.")
    ] = None,
    json: JsonFlag = False,
) -> None:
    """Check a recipe and estimate its memory before it queues. Takes the flags of `train`.

    The hardware is the recipe's own unless given here. The status is 1 if the recipe does not fit.
    """
    from llmsub.planning import report
    from llmsub.planning.job import Job
    from llmsub.planning.plan import make_plan
    from llmsub.training.flags import read_settings

    settings = read_settings(context.args, recipe_file)
    named = settings.get("hardware") or {}
    if not isinstance(named, dict):
        raise UserError(
            f"{recipe_file}: write it as in `hardware: {{gpu: h100, nodes: 2, gpus_per_node: 4}}`"
        )
    flags = {"gpu": gpu, "nodes": nodes, "gpus_per_node": gpus_per_node}
    hardware = Hardware.from_settings(
        named | {name: flag for name, flag in flags.items() if flag is not None}
    )
    result = make_plan(Job.from_settings(settings, hardware))
    if json:
        print_json(report.as_record(result))
    else:
        print(report.summary(result), end="\n\n")
        print_table(*report.alternatives_table(result))
        print(f"\n{report.verdict(result)}")
    raise typer.Exit(0 if result.as_given.fits else 1)
