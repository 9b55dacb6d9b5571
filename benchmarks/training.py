"""Training steps: llmsub, and the stock `SFTTrainer` on the same tokens."""

import tempfile
import time
from collections.abc import Callable
from functools import partial
from itertools import islice
from typing import Any

import torch
from transformers import Trainer, TrainerCallback

from benchmarks.contest import Contender, FlopCounter, Work, compete, memory_mib, print_outcomes
from benchmarks.stock_trainer import stock_trainer
from llmsub.training.examples import WholeStepSampler
from llmsub.training.run import experiment_with, trainer_for

Batch = dict[str, torch.Tensor]

# With every substitute as a sequence, a whole step would take the peer minutes.
_MOST_SEQUENCES_A_STEP = 32
_MOST_PEER_STEPS = 2


def time_training(title: str, settings: dict[str, Any], steps: int, rounds: int) -> None:
    """`settings` are those of `llmsub train`. One more step comes first, and is not timed."""
    with tempfile.TemporaryDirectory() as folder:
        settings = settings | {"output_dir": folder, "max_steps": steps + 1, "eval_strategy": "no"}
        contenders = [
            Contender("llmsub", partial(_llmsub, settings)),
            Contender("SFTTrainer, padded", partial(_stock, settings, packing=False)),
            Contender("SFTTrainer, packed", partial(_stock, settings, packing=True)),
        ]
        print_outcomes(title, "targets", compete(contenders, rounds))


def _llmsub(settings: dict[str, Any]) -> Work:
    trainer = trainer_for(experiment_with(settings))
    return _Stopwatch(trainer, lambda batch: batch["weights"].sum().item()).run()


def _stock(settings: dict[str, Any], packing: bool) -> Work:
    experiment = experiment_with(settings)
    encoder = experiment.encoder(experiment.source.load_tokenizer())
    all_examples = experiment.examples(encoder)
    steps, batch_size = experiment.arguments.max_steps, experiment.recipe.global_batch_size
    keys = islice(WholeStepSampler(all_examples, batch_size), 2 * steps * batch_size)  # so no step is short
    examples = [all_examples[key] for key in keys]
    weights = [weight for example in examples for weight in example["weights"]]

    def targets_in(batch: Batch) -> float:
        return (batch["labels"] == encoder.end_token).sum().item() * sum(weights) / len(weights)

    trainer = stock_trainer(
        experiment, examples, min(len(weights) * batch_size // len(examples), _MOST_SEQUENCES_A_STEP), packing
    )
    trainer.args.max_steps = min(steps, _MOST_PEER_STEPS + 1)
    return _Stopwatch(trainer, targets_in).run(count_flops=False)  # its output layer bypasses the counter


class _Stopwatch(TrainerCallback):
    """Times a trainer from the end of its first step to the end of its last."""

    def __init__(self, trainer: Trainer, targets_in: Callable[[Batch], float]) -> None:
        self._trainer, self._targets_in = trainer, targets_in
        self._counter = FlopCounter(trainer.model)
        self._targets = 0.0
        self._readings: list[tuple[float, float, float]] = []

    def run(self, count_flops: bool = True) -> Work:
        loaded, training_step = memory_mib(), self._trainer.training_step

        def counted_step(model: torch.nn.Module, batch: Batch, *others: Any) -> torch.Tensor:
            self._targets += self._targets_in(batch)
            return training_step(model, batch, *others)

        self._trainer.training_step = counted_step
        self._trainer.add_callback(self)
        self._trainer.train()
        first, *_, last = self._readings
        targets, seconds, forward_flops = (end - start for start, end in zip(first, last, strict=True))
        return Work(targets, seconds, loaded, 3 * forward_flops * count_flops)

    def on_step_end(self, _: Any, __: Any, control: Any, **___: Any) -> None:
        control.should_save = False
        self._readings.append((self._targets, time.perf_counter(), self._counter.flops))
