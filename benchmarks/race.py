"""Training time to a validation score: llmsub's defaults, against PromptSub's recipe on a stock trainer."""

import random
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from benchmarks.contest import Contender, compete_at_once, print_outcomes
from benchmarks.decoding import K, oot_of
from benchmarks.meters import Work
from benchmarks.training import llmsub_steps, stock_steps
from llmsub.cpu_matmul import pack_linear_layers
from llmsub.substituter import Substituter
from llmsub.training.run import experiment_with

_PEER = "Trainer, packed"
_MORE_STEPS_THAN_TIME_ALLOWS = 1000  # the paper's learning rate is constant


def race(
    paper: dict[str, Any], learning_rates: Sequence[float], minutes: float, steps: int, targets: int
) -> None:
    """The peers run at once, for `minutes`. Then as many seeds of llmsub do, for `steps`."""
    own = {name: paper[name] for name in ("model", "data", "use_cpu")} | {"max_steps": steps}
    paper = paper | {"max_steps": _MORE_STEPS_THAN_TIME_ALLOWS}
    peers = [
        Contender(
            f"{_PEER}, rate {rate:g}", partial(_trained, paper | {"learning_rate": rate}, targets, minutes)
        )
        for rate in learning_rates
    ]
    ours = [
        Contender(f"llmsub, seed {seed}", partial(_trained, own | {"seed": seed}, targets))
        for seed in range(len(peers))
    ]
    outcomes = [
        replace(each, notes={"minutes": f"{each.work.seconds / 60:.1f}", "oot": each.work.outputs})
        for each in compete_at_once(ours) + compete_at_once(peers)
    ]
    print_outcomes(f"{paper['model']}: oot on {targets} validation targets", outcomes)


def _trained(settings: dict[str, Any], targets: int, peer_minutes: float | None = None) -> Work:
    with tempfile.TemporaryDirectory() as folder:
        experiment = experiment_with(settings | {"output_dir": folder, "eval_strategy": "no"})
        steps = stock_steps(_PEER, experiment) if peer_minutes else llmsub_steps(experiment)
        work = steps.run(most_seconds=60 * peer_minutes) if peer_minutes else steps.run()
    model = steps.trainer.model.eval()
    pack_linear_layers(model)
    substituter = Substituter(model, experiment.encoder(experiment.source.load_tokenizer()))
    sample = random.Random(0).sample(experiment.data.validation, targets)
    lists = [[word.lemma for word in words] for words in substituter.suggest_many(sample, K)]
    return replace(work, flops=0, outputs=oot_of(lists, sample))
