"""`launch/train.py` whose last rank is killed as it enters the trainer's method: KILL_AT=METHOD:STEP."""

import os
import runpy
import signal
from pathlib import Path

from llmsub.training.trainer import ForestTrainer

method, step = os.environ["KILL_AT"].split(":")
original = getattr(ForestTrainer, method)


def fatal(trainer, *arguments, **options):
    if trainer.state.global_step == int(step) and trainer.args.process_index == trainer.args.world_size - 1:
        print(f"Killed at {method}:{step}", flush=True)  # the launcher may report the other rank's exit first
        os.kill(os.getpid(), signal.SIGKILL)
    return original(trainer, *arguments, **options)


setattr(ForestTrainer, method, fatal)
runpy.run_path(str(Path(__file__).parents[2] / "launch" / "train.py"), run_name="__main__")
