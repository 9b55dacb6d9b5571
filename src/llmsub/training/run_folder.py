"""A run's output folder: continue what it holds, and never overwrite another run."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from llmsub.errors import UserError
from llmsub.locking import lock_if_free
from llmsub.manifest import MANIFEST_FILE, Manifest, complete_steps, saved_steps
from llmsub.training.identity import differences

_TRAINING_STATE = ("*.pt", "*.pth", "*.py", "latest*", "train*", MANIFEST_FILE)
_CLAIM_FILE = ".llmsub-run"
_LOG_SUFFIXES = {".log", ".out", ".err"}


class RunFolder:
    def __init__(self, path: str | Path, settings: dict[str, Any]) -> None:
        self.path = Path(path)
        self._settings = settings

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Make sure that the folder is this run's, and keep other processes out meanwhile."""
        self._require_same_run()
        self.path.mkdir(parents=True, exist_ok=True)
        (self.path / _CLAIM_FILE).touch()
        with lock_if_free(self.path / f"{_CLAIM_FILE}.lock") as is_free:
            if not is_free:
                raise UserError(f"another process is training in {self.path}; wait for it, or stop it")
            for folder in set(saved_steps(self.path)).difference(complete_steps(self.path)):
                shutil.rmtree(folder)
            yield

    def is_finished(self) -> bool:
        """Whether this very run has already ended here."""
        self._require_same_run()
        return (self.path / MANIFEST_FILE).exists()

    def last_checkpoint(self) -> Path | None:
        complete = complete_steps(self.path)
        return complete[-1] if complete else None

    def finish(self, step: int, keep_checkpoints: bool) -> None:
        """Make the model of one checkpoint the run's result."""
        checkpoint = self.path / f"checkpoint-{step}"
        for file in checkpoint.iterdir():
            if file.is_file() and not any(map(file.match, _TRAINING_STATE)):
                shutil.copyfile(file, self.path / file.name)
        manifest = Manifest.read(checkpoint)
        assert manifest is not None
        manifest.write(self.path)
        if not keep_checkpoints:
            for folder in saved_steps(self.path):
                shutil.rmtree(folder)

    def _require_same_run(self) -> None:
        saved = self.path if (self.path / MANIFEST_FILE).exists() else self.last_checkpoint()
        if saved and (manifest := Manifest.read(saved)):
            if found := differences(manifest.settings, self._settings):
                raise UserError(
                    f"{self.path} holds a different run ({found}); give its settings again"
                    " to continue it, or choose another --output_dir"
                )
        else:
            strangers = [path.name for path in self.path.glob("*") if path.suffix not in _LOG_SUFFIXES]
            if strangers and not (self.path / _CLAIM_FILE).exists():  # the first rank may just have begun
                raise UserError(
                    f"{self.path} is not empty and holds no run of llmsub (it has {min(strangers)});"
                    " choose a new --output_dir"
                )
