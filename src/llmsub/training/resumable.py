"""An `SFTTrainer` that can be stopped or killed at any moment, and then ends with the same weights."""

import logging
import math
import shutil
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from transformers.trainer_utils import rotate_checkpoints
from trl import SFTTrainer

from llmsub.errors import UserError
from llmsub.manifest import Manifest
from llmsub.progress import bars_only_after
from llmsub.training.callbacks import EarlyStopping
from llmsub.training.recipe import Recipe
from llmsub.training.stopping import StopOnRequest
from llmsub.training.zero import make_universal, ranks_that_saved

log = logging.getLogger(__name__)


class ResumableTrainer(SFTTrainer):
    def __init__(self, manifest: Manifest, recipe: Recipe, **options: Any) -> None:
        super().__init__(**options)
        self.manifest = manifest
        self._early_stopping = EarlyStopping(recipe.patience)
        self._stop = StopOnRequest(recipe.stop_file)
        self.add_callback(self._early_stopping)
        self.add_callback(self._stop)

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
        with self._stop.listening():
            self.train(resume_from_checkpoint=checkpoint and str(checkpoint))
        self.accelerator.wait_for_everyone()
        if self._stop.stopped_at is not None:
            raise SystemExit(self._stop.acknowledge())

    def _run_epoch(self, *, epoch: int, train_dataloader: Any, **others: Any) -> None:
        state = self.state
        if state.global_step >= state.max_steps or self._early_stopping.is_out_of_patience(state):
            self.control.should_training_stop = True  # interrupted after its last step; take no other
            return
        # Once Trainer has wrapped the loader to skip batches, its own call no longer reaches the sampler.
        train_dataloader.set_epoch(epoch)
        super()._run_epoch(epoch=epoch, train_dataloader=train_dataloader, **others)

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
            manifest = replace(self.manifest, step=self.state.global_step, flops=self.state.total_flos)
            manifest.write(Path(self.args.output_dir, f"checkpoint-{self.state.global_step}"))
            rotate_checkpoints(self.args.output_dir, limit, self.state.best_model_checkpoint)

    def _save(self, output_dir: str | None = None, state_dict: dict[str, torch.Tensor] | None = None) -> None:
        if state_dict:  # ZeRO-1 and ZeRO-2 hand over tied weights as separate copies
            tied = self.model.all_tied_weights_keys
            state_dict = {name: weight for name, weight in state_dict.items() if name not in tied}
        with bars_only_after(math.inf):  # its own would break ours
            super()._save(output_dir, state_dict)

    def create_model_card(self, *_: Any, **__: Any) -> None:
        """TRL's card would present the checkpoint as a chat model."""
