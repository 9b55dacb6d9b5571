"""TRL's `SFTTrainer`, on token forests."""

import logging
from collections.abc import Callable, Sequence
from contextlib import closing, nullcontext
from typing import Any

import torch
from accelerate.utils import send_to_device
from datasets import Dataset
from transformers import PrinterCallback, ProgressCallback

from llmsub.probe import check_forest_support
from llmsub.training.callbacks import OverflowWatch, Progress, require_finite
from llmsub.training.collator import collate, summed_loss
from llmsub.training.examples import Examples, WholeStepSampler
from llmsub.training.precision import compute_dtype
from llmsub.training.ranks import in_lockstep, sum_over_ranks
from llmsub.training.resumable import ResumableTrainer
from llmsub.training.validation import Validation
from llmsub.training.zero import zero_stage

log = logging.getLogger(__name__)

Batch = dict[str, torch.Tensor]


class ForestTrainer(ResumableTrainer):
    loss_is_scaled_for_ga = True

    def __init__(self, examples: Examples, validation: Validation | None, **options: Any) -> None:
        self._validation = validation
        self._progress = Progress()
        # TRL wants a `Dataset`, whose rows cannot change with the epoch. Trainer needs one to validate.
        stand_in = Dataset.from_list([{"weights": [0.0]}])
        super().__init__(
            data_collator=collate,
            train_dataset=stand_in,
            eval_dataset=stand_in,
            callbacks=[self._progress],
            **options,
        )
        self.train_dataset = examples
        self.add_callback(OverflowWatch(self.accelerator))
        self.remove_callback(ProgressCallback)
        self.remove_callback(PrinterCallback)

    def train(self, **options: Any) -> Any:
        with closing(self._progress):
            return super().train(**options)

    def compute_loss(
        self,
        model: torch.nn.Module,
        inputs: Batch,
        return_outputs: bool = False,
        num_items_in_batch: Any = None,
    ) -> torch.Tensor:
        """This batch's part of the mean loss over all targets of the step, however the step is split."""
        ranks = self.accelerator.num_processes  # their gradients are averaged, and we need the sum
        loss = summed_loss(model, inputs) / num_items_in_batch * ranks
        if not self.args.fp16:  # there, an overflow only costs its step
            require_finite(loss.item(), self.state.global_step + 1, self.args.learning_rate)
        return loss

    def evaluate(self, *_: Any, **__: Any) -> dict[str, float]:
        assert self._validation is not None
        self.model.eval()
        loss = self._on_all_ranks(self._validation.loss)
        require_finite(loss, self.state.global_step, self.args.learning_rate)
        metrics = {"eval_loss": loss, "eval_p@1": self._on_all_ranks(self._validation.precision)}
        self.log(metrics)
        self.callback_handler.on_evaluate(self.args, self.state, self.control, metrics)
        return metrics

    @torch.no_grad()
    def _on_all_ranks(self, score: Callable[[torch.nn.Module], float]) -> float:
        with in_lockstep(self.model) if zero_stage(self.args.deepspeed) == 3 else nullcontext():
            part = score(self.model)
        return sum_over_ranks(part)

    def _determine_best_metric(self, metrics: dict[str, float], trial: None) -> bool:
        """Of two equal P@1, the one with the lower loss is the better."""
        tie_broken = metrics["eval_p@1"] - 1e-6 * metrics["eval_loss"]
        return super()._determine_best_metric(metrics | {"eval_p@1": tie_broken}, trial)

    def _prepare_for_training(self, *arguments: Any) -> Any:
        prepared = super()._prepare_for_training(*arguments)
        # A ZeRO-3 model cannot run any earlier.
        check_forest_support(
            self.model, self.processing_class, self.manifest.max_length, compute_dtype(self.args)
        )
        log.info("%s", self._describe())
        return prepared

    def _describe(self) -> str:
        """The batch and precision in force, as read back from the trainer."""
        args = self.args
        sharding = f", ZeRO-{self.deepspeed.zero_optimization_stage():d}" if self.is_deepspeed_enabled else ""
        return (
            f"{self.get_total_train_batch_size(args)} sentences a step: {args.world_size} {args.device.type}"
            f" x {args.gradient_accumulation_steps} passes x {args.per_device_train_batch_size};"
            f" {type(self.model_wrapped).__name__}{sharding}, {compute_dtype(args)};"
            f" learning rate {args.learning_rate:g}"
        )

    def _get_num_items_in_batch(self, batch_samples: Sequence[Batch], device: torch.device) -> float:
        """The number of targets in the whole step."""
        return sum_over_ranks(round(sum(batch["weights"].sum().item() for batch in batch_samples)))

    def _get_train_sampler(self, train_dataset: object = None) -> WholeStepSampler:
        return WholeStepSampler(self.train_dataset, self.get_total_train_batch_size(self.args))

    def _prepare_inputs(self, inputs: Batch) -> Batch:
        return send_to_device(inputs, self.args.device)  # the stock method would round the weights under ZeRO

    def _send_telemetry(self) -> None:
        """llmsub reports to nobody."""
