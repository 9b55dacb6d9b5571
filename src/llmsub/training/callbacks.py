"""What happens between steps: progress, early stopping, and checks that the numbers stay finite."""

import logging
import math
from typing import Any

from accelerate import Accelerator
from tqdm import tqdm
from transformers import TrainerCallback, TrainerControl, TrainerState
from trl import SFTConfig

from llmsub.errors import UserError

log = logging.getLogger(__name__)

_MOST_OVERFLOWS = 12


class Progress(TrainerCallback):
    """A bar with the time left, on standard error; the stock callbacks print to standard output."""

    def __init__(self) -> None:
        self._bar = tqdm(disable=True)

    def on_train_begin(self, args: SFTConfig, state: TrainerState, *_: Any, **__: Any) -> None:
        self._bar = tqdm(
            desc="Training",
            total=state.max_steps,
            initial=state.global_step,
            unit="step",
            smoothing=0,
            mininterval=1,
            disable=args.disable_tqdm or not state.is_world_process_zero,
        )

    def on_step_end(self, *_: Any, **__: Any) -> None:
        self._bar.update()

    def on_log(self, *_: Any, logs: dict[str, float], **__: Any) -> None:
        if "loss" in logs:
            self._bar.set_postfix(loss=f"{logs['loss']:.3f}", refresh=False)

    def on_evaluate(
        self, args: SFTConfig, state: TrainerState, *_: Any, metrics: dict[str, float], **__: Any
    ) -> None:
        with tqdm.external_write_mode():
            loss, precision = metrics["eval_loss"], metrics["eval_p@1"]
            log.info("Step %d: validation loss %.3f, P@1 %.1f", state.global_step, loss, precision)

    def close(self) -> None:
        self._bar.close()


class EarlyStopping(TrainerCallback):
    """Reads the run's history, so it needs no state of its own to survive an interruption."""

    def __init__(self, patience: int) -> None:
        self._patience = patience

    def on_evaluate(self, args: SFTConfig, state: TrainerState, control: TrainerControl, **_: Any) -> None:
        control.should_save = True  # these weights may turn out the best

    def on_save(self, args: SFTConfig, state: TrainerState, control: TrainerControl, **_: Any) -> None:
        if self.is_out_of_patience(state):
            log.info("Stopping early: no better score in the last %d validations", self._patience)
            control.should_training_stop = True

    def is_out_of_patience(self, state: TrainerState) -> bool:
        validated = {entry["step"] for entry in state.log_history if "eval_loss" in entry}
        return 0 < self._patience <= sum(step > (state.best_global_step or 0) for step in validated)


class OverflowWatch(TrainerCallback):
    """In fp16 a step whose gradients overflow is skipped, and the loss scale halved. That must not last."""

    def __init__(self, accelerator: Accelerator) -> None:
        self._accelerator = accelerator
        self._in_a_row = 0
        self._scale = 0.0

    def on_step_end(self, args: SFTConfig, state: TrainerState, *_: Any, **__: Any) -> None:
        # A fused optimiser skips the step inside its kernel, so that only the scale tells of it.
        scaler = self._accelerator.scaler
        earlier, self._scale = self._scale, scaler.get_scale() if scaler else 0.0
        was_skipped = self._accelerator.optimizer_step_was_skipped or self._scale < earlier
        self._in_a_row = self._in_a_row + 1 if was_skipped else 0
        if self._in_a_row:
            log.info("Step %d skipped: its gradients overflowed in fp16", state.global_step)
        if self._in_a_row == _MOST_OVERFLOWS:
            raise UserError(
                f"{_MOST_OVERFLOWS} steps in a row overflowed in fp16; lower --learning_rate, use a GPU"
                " with bf16 (A100 or newer), or train in fp32 with --fp16 false"
            )


def require_finite(loss: float, step: int, learning_rate: float) -> None:
    if not math.isfinite(loss):
        raise UserError(
            f"the loss became {loss} at step {step}; train again with a --learning_rate below"
            f" {learning_rate:g}, or in a wider precision than fp16"
        )
