"""TRL's `SFTTrainer`, on token forests."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from accelerate.utils import send_to_device
from transformers import PrinterCallback, ProgressCallback
from transformers.trainer_utils import rotate_checkpoints
from trl import SFTConfig, SFTTrainer

from llmsub.manifest import Manifest
from llmsub.training.callbacks import EarlyStopping, Progress, require_finite
from llmsub.training.collator import collate, summed_loss
from llmsub.training.examples import Example, WholeStepSampler, dataset_of
from llmsub.training.validation import Validation

Batch = dict[str, torch.Tensor]


class ForestTrainer(SFTTrainer):
    loss_is_scaled_for_ga = True

    def __init__(
        self,
        model: torch.nn.Module,
        args: SFTConfig,
        examples: list[Example],
        validation: Validation | None,
        manifest: Manifest,
        patience: int,
        **options: Any,
    ) -> None:
        self._validation = validation
        self._manifest = manifest
        self._early_stopping = EarlyStopping(patience)
        dataset = dataset_of(examples)
        super().__init__(
            model,
            args,
            data_collator=collate,
            train_dataset=dataset,
            eval_dataset=dataset.select([0]),  # never read, but Trainer validates only if it has one
            callbacks=[Progress(), self._early_stopping],
            **options,
        )
        self.remove_callback(ProgressCallback)
        self.remove_callback(PrinterCallback)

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
        require_finite(loss.item(), self.state.global_step + 1, self.args.learning_rate)
        return loss

    def evaluate(self, *_: Any, **__: Any) -> dict[str, float]:
        assert self._validation is not None
        self.model.eval()
        loss = self._validation.loss(self.model)
        require_finite(loss, self.state.global_step, self.args.learning_rate)
        metrics = {"eval_loss": loss, "eval_p@1": self._validation.precision(self.model)}
        self.log(metrics)
        self.control = self.callback_handler.on_evaluate(self.args, self.state, self.control, metrics)
        return metrics

    def _get_num_items_in_batch(self, batch_samples: Sequence[Batch], device: torch.device) -> torch.Tensor:
        targets = torch.stack([batch["weights"].sum() for batch in batch_samples]).sum().round()
        return self.accelerator.gather(targets.to(device)).sum()

    def _get_train_sampler(self, train_dataset: object = None) -> WholeStepSampler:
        seed = self.args.seed if self.args.data_seed is None else self.args.data_seed
        return WholeStepSampler(self.train_dataset, self.get_total_train_batch_size(self.args), seed)

    def _prepare_inputs(self, inputs: Batch) -> Batch:
        return send_to_device(inputs, self.args.device)  # the stock method would round the weights under ZeRO

    def _run_epoch(self, **epoch: Any) -> None:
        # A run that was interrupted after its last step would otherwise take one more.
        if self.state.global_step >= self.state.max_steps or self._early_stopping.is_out_of_patience(
            self.state
        ):
            self.control.should_training_stop = True
        else:
            super()._run_epoch(**epoch)

    def _save_checkpoint(self, model: torch.nn.Module, trial: None) -> None:
        """Older checkpoints go only when the manifest has marked the new one complete."""
        limit, self.args.save_total_limit = self.args.save_total_limit, None
        super()._save_checkpoint(model, trial)
        self.args.save_total_limit = limit
        self.accelerator.wait_for_everyone()
        if self.args.should_save:
            self._manifest.write(Path(self.args.output_dir, f"checkpoint-{self.state.global_step}"))
            rotate_checkpoints(self.args.output_dir, limit, self.state.best_model_checkpoint)

    def create_model_card(self, *_: Any, **__: Any) -> None:
        """TRL's card would present the checkpoint as a chat model."""

    def _send_telemetry(self) -> None:
        """llmsub reports to nobody."""
