"""Training steps: llmsub, and the stock trainers on the same tokens."""

import math
import tempfile
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any

import torch
from transformers import Trainer, TrainerCallback, TrainerControl, TrainerState

from benchmarks.contest import Contender, compete, print_outcomes
from benchmarks.meters import ON_GPU, Meter, Work
from benchmarks.stock_trainer import PEERS, Peer, rows_of, stock_trainer
from llmsub.training.examples import WholeStepSampler
from llmsub.training.experiment import Experiment
from llmsub.training.run import experiment_with, trainer_for
from llmsub.training.trainer import Batch

# With every substitute as a sequence, a whole step would take a processor minutes.
_MOST_SEQUENCES_A_STEP = math.inf if ON_GPU else 24
_MOST_PEER_STEPS = math.inf if ON_GPU else 2


def time_training(title: str, settings: dict[str, Any], steps: int, rounds: int) -> None:
    """`settings` are those of `llmsub train`. One more step comes first, and is not timed."""
    with tempfile.TemporaryDirectory() as folder:
        settings = settings | {"output_dir": folder, "max_steps": steps + 1, "eval_strategy": "no"}
        contenders = [
            Contender("llmsub", partial(_llmsub, settings), torch.bfloat16 if ON_GPU else torch.float32),
            *(Contender(str(peer), partial(_stock, peer, settings)) for peer in PEERS),
        ]
        print_outcomes(title, compete(contenders, rounds))


def llmsub_steps(experiment: Experiment) -> "TimedSteps":
    return TimedSteps(trainer_for(experiment), lambda batch: batch["weights"].sum().item())


def stock_steps(peer: Peer, experiment: Experiment) -> "TimedSteps":
    """A peer draws from the sequences of llmsub's timed steps, and its tokens count for their share."""
    all_examples = experiment.examples(experiment.encoder(experiment.source.load_tokenizer()))
    steps, batch_size = experiment.arguments.max_steps, experiment.recipe.global_batch_size
    keys = islice(WholeStepSampler(all_examples, batch_size), batch_size, steps * batch_size)
    examples = [all_examples[key] for key in keys]
    rows = rows_of(examples)
    targets = sum(sum(example["weights"]) for example in examples)
    targets_a_token = targets / sum(len(row["input_ids"]) for row in rows)

    def targets_in(batch: Batch) -> float:
        return batch.get("attention_mask", batch["input_ids"] >= 0).sum().item() * targets_a_token

    sequences_a_step = int(min(len(rows) * batch_size / len(examples), _MOST_SEQUENCES_A_STEP))
    rows += rows[:sequences_a_step]  # for the first step
    return TimedSteps(stock_trainer(peer, experiment, rows, sequences_a_step), targets_in)


class TimedSteps(TrainerCallback):
    """Times a trainer from the end of its first step to the end of its last."""

    def __init__(self, trainer: Trainer, targets_in: Callable[[Batch], float]) -> None:
        self.trainer, self._targets_in = trainer, targets_in
        self._targets = 0.0

    def run(self, most_steps: float = math.inf, most_seconds: float = math.inf) -> Work:
        training_step = self.trainer.training_step

        def counted_step(model: torch.nn.Module, batch: Batch, *others: Any) -> torch.Tensor:
            self._targets += self._targets_in(batch)
            return training_step(model, batch, *others)

        self._meter, self._most_steps, self._most_seconds = (
            Meter(self.trainer.model),
            most_steps,
            most_seconds,
        )
        self.trainer.training_step = counted_step
        self.trainer.add_callback(self)
        self.trainer.train()
        return self._work

    def on_step_end(self, _: Any, state: TrainerState, control: TrainerControl, **__: Any) -> None:
        if state.global_step == 1:
            self._targets = 0
            self._meter.start()
        self._work = self._meter.work(self._targets)
        control.should_save = False
        if state.global_step > self._most_steps or self._work.seconds > self._most_seconds:
            control.should_training_stop = True


def _llmsub(settings: dict[str, Any]) -> Work:
    return llmsub_steps(experiment_with(settings)).run()


def _stock(peer: Peer, settings: dict[str, Any]) -> Work:
    work = stock_steps(peer, experiment_with(settings)).run(_MOST_PEER_STEPS)
    return replace(work, flops=0)  # TRL's output layer bypasses the counter
