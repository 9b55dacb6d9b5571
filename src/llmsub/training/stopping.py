"""Stop on request, with all ranks saving at the same step."""

import logging
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from accelerate import PartialState
from transformers import TrainerCallback, TrainerControl, TrainerState
from trl import SFTConfig

from llmsub.training.ranks import sum_over_ranks

log = logging.getLogger(__name__)


class StopOnRequest(TrainerCallback):
    """A request is Ctrl-C, SIGTERM, or the appearance of `stop_file`, on any rank."""

    def __init__(self, stop_file: str | None) -> None:
        self.stopped_at: int | None = None
        self._stop_file = Path(stop_file) if stop_file else None
        self._signal = 0

    @contextmanager
    def listening(self) -> Iterator[None]:
        signals = (
            (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
        )
        earlier = {number: signal.signal(number, self._on_signal) for number in signals}
        try:
            yield
        finally:
            for number, handler in earlier.items():
                signal.signal(number, handler)

    def on_step_end(self, args: SFTConfig, state: TrainerState, control: TrainerControl, **_: Any) -> None:
        if self._stops(state):
            control.should_save = control.should_training_stop = True

    def on_save(self, args: SFTConfig, state: TrainerState, control: TrainerControl, **_: Any) -> None:
        if self._stops(state):  # asked while saving, with no time left to save again
            control.should_training_stop = True

    def on_epoch_end(self, args: SFTConfig, state: TrainerState, control: TrainerControl, **_: Any) -> None:
        if self.stopped_at is not None:  # the epoch has not really ended
            control.should_evaluate = control.should_save = False

    def acknowledge(self) -> int:
        """Say that the checkpoint is safe, and give the exit status: 0 if the stop file asked."""
        log.info("Stopped and saved at step %d; give the same command again to continue", self.stopped_at)
        if self._stop_file and sum_over_ranks(self._stop_file.exists()):  # nodes may see the file late
            if PartialState().is_main_process:
                self._stop_file.write_text(f"stopped at step {self.stopped_at}\n")
            return 0
        return 128 + (self._signal or signal.SIGTERM)

    def _stops(self, state: TrainerState) -> bool:
        is_requested = bool(self._signal) or (self._stop_file is not None and self._stop_file.exists())
        if sum_over_ranks(is_requested) and state.global_step < state.max_steps:
            self.stopped_at = state.global_step
        return self.stopped_at is not None

    def _on_signal(self, number: int, _: object) -> None:
        if number == self._signal == signal.SIGINT:
            raise KeyboardInterrupt
        self._signal = number
        log.info("Saving after this step; Ctrl-C again stops at once")
