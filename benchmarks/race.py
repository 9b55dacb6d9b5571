"""Training time to a validation score: llmsub's defaults, against PromptSub's recipe on a stock trainer."""

import math
import random
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from benchmarks.contest import Contender, compete_at_once
from benchmarks.decoding import oot_of, suggested_lemmas
from benchmarks.meters import Work
from benchmarks.stock_trainer import FASTEST_ON_A_PROCESSOR
from benchmarks.training import TimedSteps, llmsub_steps, stock_steps
from llmsub.cli.shell import print_table
from llmsub.cpu_matmul import pack_linear_layers
from llmsub.substituter import Substituter
from llmsub.training.experiment import Experiment
from llmsub.training.run import experiment_with

_MORE_STEPS_THAN_TIME_ALLOWS = 1000  # the paper's learning rate is constant


def race(
    paper: dict[str, Any], learning_rates: Sequence[float], minutes: float, steps: int, targets: int
) -> None:
    """As many seeds of llmsub as there are peers run at once. Then the peers do."""
    own = {name: paper[name] for name in ("model", "data", "use_cpu")} | {"max_steps": steps}
    paper = paper | {"max_steps": _MORE_STEPS_THAN_TIME_ALLOWS}
    stock = partial(_scored, partial(stock_steps, FASTEST_ON_A_PROCESSOR), targets, minutes)
    peers = [
        Contender(f"{FASTEST_ON_A_PROCESSOR}, rate {rate:g}", partial(stock, paper | {"learning_rate": rate}))
        for rate in learning_rates
    ]
    ours = [
        Contender(
            f"llmsub, seed {seed}", partial(_scored, llmsub_steps, targets, math.inf, own | {"seed": seed})
        )
        for seed in range(len(peers))
    ]
    print_table(
        ("", "minutes", "targets seen", "validation oot"),
        [
            (
                each.contender.name,
                f"{each.work.seconds / 60:.1f}",
                f"{each.work.items:.0f}",
                each.work.outputs,
            )
            for each in compete_at_once(ours) + compete_at_once(peers)
        ],
    )


def _scored(
    steps_of: Callable[[Experiment], TimedSteps], targets: int, minutes: float, settings: dict[str, Any]
) -> Work:
    with tempfile.TemporaryDirectory() as folder:
        experiment = experiment_with(settings | {"output_dir": folder, "eval_strategy": "no"})
        steps = steps_of(experiment)
        work = steps.run(most_seconds=60 * minutes)
    model = steps.trainer.model.eval()
    pack_linear_layers(model)
    substituter = Substituter(model, experiment.encoder(experiment.source.load_tokenizer()))
    sample = random.Random(0).sample(experiment.data.validation, targets)
    return replace(work, outputs=oot_of(suggested_lemmas(substituter, sample), sample))
