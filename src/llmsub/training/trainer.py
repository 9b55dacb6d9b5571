"""TRL's `SFTTrainer`, on token forests."""

import logging
import shutil
from collections.abc import Callable, Sequence
from contextlib import closing, nullcontext
from pathlib import Path
from typing import Any

import torch
from accelerate.utils import send_to_device
from safetensors import SafetensorError
from transformers import PrinterCallback, ProgressCallback
from transformers.trainer_utils import rotate_checkpoints
from transformers.utils.logging import set_tqdm_hook
from trl import SFTConfig, SFTTrainer

from llmsub.errors import UserError
from llmsub.manifest import Manifest
from llmsub.probe import check_forest_support
from llmsub.training.callbacks import EarlyStopping, OverflowWatch, Progress, require_finite
from llmsub.training.collator import collate, summed_loss
from llmsub.training.examples import Example, WholeStepSampler, dataset_of
from llmsub.training.precision import compute_dtype
from llmsub.training.ranks import in_lockstep, sum_over_ranks
from llmsub.training.recipe import Recipe
from llmsub.training.stopping import StopOnRequest
from llmsub.training.validation import Validation
from llmsub.training.zero import make_universal, ranks_that_saved, zero_stage

log = logging.getLogger(__name__)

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
        recipe: Recipe,
        **options: Any,
    ) -> None:
        self._validation = validation
        self._manifest = manifest
        self._early_stopping = EarlyStopping(recipe.patience)
        self._progress = Progress()
        self._stop = StopOnRequest(recipe.stop_file)
        overflows = OverflowWatch(lambda: self.accelerator.optimizer_step_was_skipped)
        dataset = dataset_of(examples)
        super().__init__(
            model,
            args,
            data_collator=collate,
            train_dataset=dataset,
            eval_dataset=dataset.select([0]),  # never read, but Trainer validates only if it has one
            callbacks=[self._progress, overflows, self._early_stopping, self._stop],
            **options,
        )
        self.remove_callback(ProgressCallback)
        self.remove_callback(PrinterCallback)

    def train_from(self, checkpoint: Path | None) -> None:
        """Train to the end, or leave with `SystemExit` when asked to stop."""
        if checkpoint:
            log.info("Continuing from %s", checkpoint)
        if checkpoint and self.is_deepspeed_enabled and ranks_that_saved(checkpoint) != self.args.world_size:
            if self.is_world_process_zero():
                make_universal(checkpoint)
            self.accelerator.wait_for_everyone()
            config = self.accelerator.state.deepspeed_plugin.deepspeed_config
            config.setdefault("checkpoint", {})["load_universal"] = True
        with self._stop.listening(), closing(self._progress):
            self.train(resume_from_checkpoint=checkpoint and str(checkpoint))
        self.accelerator.wait_for_everyone()
        if self._stop.stopped_at is not None:
            raise SystemExit(self._stop.acknowledge())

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

    def _prepare_for_training(self, *arguments: Any) -> Any:
        prepared = super()._prepare_for_training(*arguments)
        # A ZeRO-3 model cannot run any earlier.
        check_forest_support(self.model, self._manifest.max_length, compute_dtype(self.args))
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
        seed = self.args.seed if self.args.data_seed is None else self.args.data_seed
        return WholeStepSampler(self.train_dataset, self.get_total_train_batch_size(self.args), seed)

    def _prepare_inputs(self, inputs: Batch) -> Batch:
        return send_to_device(inputs, self.args.device)  # the stock method would round the weights under ZeRO

    def _run_epoch(self, *, epoch: int, train_dataloader: Any, **state: Any) -> None:
        # A run that was interrupted after its last step would otherwise take one more.
        if self.state.global_step >= self.state.max_steps or self._early_stopping.is_out_of_patience(
            self.state
        ):
            self.control.should_training_stop = True
        else:
            # Once Trainer has wrapped the loader to skip batches, its own call no longer reaches the sampler.
            train_dataloader.set_epoch(epoch)
            super()._run_epoch(epoch=epoch, train_dataloader=train_dataloader, **state)

    def _save_checkpoint(self, model: torch.nn.Module, trial: None) -> None:
        """Older checkpoints go only when the manifest has marked the new one complete."""
        limit, self.args.save_total_limit = self.args.save_total_limit, None
        try:
            super()._save_checkpoint(model, trial)
        except (OSError, RuntimeError, SafetensorError) as error:
            free = shutil.disk_usage(self.args.output_dir).free
            raise UserError(
                f"could not save step {self.state.global_step} in {self.args.output_dir}, which has"
                f" {free / 1e9:.1f} GB free ({error}); the same command continues from the last checkpoint"
            ) from error
        self.args.save_total_limit = limit
        self.accelerator.wait_for_everyone()
        if self.args.should_save:
            self._manifest.write(Path(self.args.output_dir, f"checkpoint-{self.state.global_step}"))
            rotate_checkpoints(self.args.output_dir, limit, self.state.best_model_checkpoint)

    def _save(self, output_dir: str | None = None, state_dict: Batch | None = None) -> None:
        if state_dict:  # ZeRO-1 and ZeRO-2 hand over tied weights as separate copies
            state_dict = {
                key: state_dict[key] for key in state_dict if key not in self.model.all_tied_weights_keys
            }
        earlier = set_tqdm_hook(lambda bar, args, kwargs: bar(*args, **kwargs | {"disable": True}))
        try:  # its bar would break ours
            super()._save(output_dir, state_dict)
        finally:
            set_tqdm_hook(earlier)

    def create_model_card(self, *_: Any, **__: Any) -> None:
        """TRL's card would present the checkpoint as a chat model."""

    def _send_telemetry(self) -> None:
        """llmsub reports to nobody."""
