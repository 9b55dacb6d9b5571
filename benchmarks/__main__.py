"""python -m benchmarks --help"""

import random
import tempfile
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from benchmarks import race as racing
from benchmarks.decoding import time_decoding
from benchmarks.meters import ON_GPU
from benchmarks.random_models import DATA, SHAPES, save_random_model
from benchmarks.sizes import WITH_A_MODEL, WITH_TRAINING, WITHOUT_A_MODEL, time_commands
from benchmarks.training import time_training
from llmsub.cli.shell import new_app, run_app
from llmsub.data import load
from llmsub.errors import UserError
from llmsub.models import ModelSource
from llmsub.training.flags import read_settings

app = new_app("Time llmsub and its peers side by side, on the GPU if there is one.")

_PAPERS = Path(__file__).parents[1] / "launch" / "recipes" / "papers"
_ON_ONE_DEVICE = {"deepspeed": None, "global_batch_size": 16}

Checkpoints = Annotated[list[str], Argument(help="Folders from `llmsub train`, with the default template.")]
RoundsFlag = Annotated[int, Option(min=1, help="Each contender runs so often, and its best counts.")]


@app.command()
def peers(checkpoints: Checkpoints, rounds: RoundsFlag = 2) -> None:
    """`decoding` and `training`, in one run."""
    decoding(checkpoints, rounds=rounds)
    training(checkpoints, rounds=rounds)


@app.command()
def decoding(
    checkpoints: Checkpoints,
    targets: Annotated[int, Option(min=1, help="Of each sample.")] = 64,
    scattered: Annotated[str, Option(help="Data to draw single targets from.")] = "ls07",
    in_order: Annotated[str, Option("--in_order", help="Data to take the first targets of.")] = "ls14",
    rounds: RoundsFlag = 2,
) -> None:
    """The top ten at a width of 50, against CTranslate2 and `generate`."""
    singles = load(scattered)
    samples = {
        f"{scattered}, one target a sentence": random.Random(0).sample(singles, min(targets, len(singles))),
        f"{in_order} in file order": load(in_order)[:targets],
    }
    for checkpoint in checkpoints:
        time_decoding(checkpoint, samples, rounds)


@app.command()
def training(
    models: Annotated[list[str], Argument(help="Pretrained models, or checkpoints.")],
    steps: Annotated[int, Option(min=1, help="How many of llmsub's are timed.")] = 3,
    data: Annotated[str | None, Option(help="In place of each recipe's own.")] = None,
    lora_rank: Annotated[int, Option("--lora_rank", min=0, help="0 trains all weights.")] = 0,
    rounds: RoundsFlag = 2,
) -> None:
    """Steps on every gold substitute, and with both papers' recipes, against the stock trainers."""
    recipes = {
        "every gold substitute": {"data": "ls14"},
        **{name: _paper(name) for name in ("promptsub", "lsllama")},
    }
    for model in models:
        for name, recipe in recipes.items():
            own = {"model": model, "data": data or recipe["data"], "lora_rank": lora_rank}
            time_training(f"{model}: {name}", recipe | own, steps, rounds)


@app.command()
def race(
    model: Annotated[str, Argument(help="A pretrained model.")],
    tuned_rate: Annotated[float, Option("--tuned_rate", help="The second peer's learning rate.")] = 1e-4,
    minutes: Annotated[float, Option(min=0.01, help="For which the peers train.")] = 30,
    steps: Annotated[int, Option(min=2, help="For which llmsub trains.")] = 25,
    targets: Annotated[int, Option(min=1, help="Of the validation data, to score on.")] = 300,
) -> None:
    """Validation oot after a given time, against PromptSub's recipe on a stock trainer. On the processor."""
    paper = _paper("promptsub") | {"model": model, "use_cpu": True}
    racing.race(paper, (paper["learning_rate"], tuned_rate), minutes, steps, targets)


@app.command()
def shapes(
    names: Annotated[list[str], Argument(help=f"Any of {', '.join(SHAPES)}.")], rounds: RoundsFlag = 1
) -> None:
    """`decoding` and `training` on random weights and the bundled sample, so that nothing is downloaded."""
    if unknown := set(names) - set(SHAPES):
        raise UserError(f"{min(unknown)} is not one of {', '.join(SHAPES)}")
    for name in names:
        with tempfile.TemporaryDirectory(prefix=f"{name}-") as folder:
            save_random_model(name, Path(folder))
            training([folder], data=DATA, lora_rank=16 * (name == "llama7b"), rounds=rounds)
            decoding([folder], scattered=DATA, in_order=DATA, rounds=rounds)


@app.command()
def sizes(
    checkpoint: Annotated[str, Argument(help="A folder from `llmsub train`.")],
    list_checkpoint: Annotated[str, Argument(help="One whose template writes lists.")],
    files: Annotated[list[int], Option(help="Targets, for jobs without a model.")] = (1, 1000, 100_000),
    decoded: Annotated[list[int], Option(help="Targets, for jobs with one.")] = (1, 100, 1000),
    trained: Annotated[list[int], Option(help="Targets, for jobs that train.")] = (10, 100),
) -> None:
    """Every command and the Python API, on inputs of growing size."""
    models = {"model": ModelSource(checkpoint).name, "list_model": ModelSource(list_checkpoint).name}
    time_commands(WITHOUT_A_MODEL, files, **models)
    time_commands(WITH_A_MODEL, decoded, **models)
    time_commands(WITH_TRAINING, trained, **models)


def _paper(name: str) -> dict[str, Any]:
    a_pass = {"per_device_train_batch_size": 16 if ON_GPU else 4}
    return read_settings([], _PAPERS / f"{name}.yaml") | _ON_ONE_DEVICE | a_pass


if __name__ == "__main__":
    run_app(app)
