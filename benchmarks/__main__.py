"""python -m benchmarks decoding CHECKPOINT... | training MODEL..."""

import random
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from benchmarks.decoding import time_decoding
from benchmarks.training import time_training
from llmsub.cli.shell import new_app, run_app
from llmsub.data import load
from llmsub.training.flags import read_settings

app = new_app("Time llmsub and its peers side by side, on this machine's processor.")

_PAPERS = Path(__file__).parents[1] / "launch" / "recipes" / "papers"
RoundsFlag = Annotated[int, Option(min=1, help="Each contender runs so often, and its best counts.")]


@app.command()
def decoding(
    checkpoints: Annotated[
        list[str], Argument(help="Folders from `llmsub train`, with the default template.")
    ],
    targets: Annotated[int, Option(min=1, help="Of each sample.")] = 64,
    scattered: Annotated[str, Option(help="Data to draw single targets from.")] = "ls07",
    in_order: Annotated[str, Option("--in_order", help="Data to take the first targets of.")] = "ls14",
    rounds: RoundsFlag = 2,
) -> None:
    """The top ten at a width of 50, against CTranslate2 and `generate`."""
    samples = {
        f"{scattered}, one target a sentence": random.Random(0).sample(load(scattered), targets),
        f"{in_order} in file order": load(in_order)[:targets],
    }
    for checkpoint in checkpoints:
        time_decoding(checkpoint, samples, rounds)


@app.command()
def training(
    models: Annotated[list[str], Argument(help="Pretrained models.")],
    steps: Annotated[int, Option(min=1, help="How many of llmsub's are timed.")] = 4,
    data: Annotated[str | None, Option(help="In place of each recipe's own.")] = None,
    rounds: RoundsFlag = 2,
) -> None:
    """Steps on every gold substitute, and with both papers' recipes, against the stock `SFTTrainer`."""
    on_one_device = {"deepspeed": None, "global_batch_size": 16, "per_device_train_batch_size": 4}
    recipes = {
        "every gold substitute": {"data": "ls14"},
        **{name: read_settings([], _PAPERS / f"{name}.yaml") for name in ("promptsub", "lsllama")},
    }
    for model in models:
        for name, recipe in recipes.items():
            own = {"model": model, "data": data or recipe["data"], "use_cpu": True}
            time_training(f"{model}: {name}", recipe | on_one_device | own, steps, rounds)


if __name__ == "__main__":
    run_app(app)
