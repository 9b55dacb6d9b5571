"""A run's output folder: continue what it holds, and never overwrite another run."""

import logging
import re
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from llmsub.errors import UserError
from llmsub.manifest import MANIFEST_FILE, Manifest

log = logging.getLogger(__name__)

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
        # The soft kind of lock would outlive a killed job, and shut out its successor.
        lock = FileLock(self.path / f"{_CLAIM_FILE}.lock", timeout=0, fallback_to_soft=False)
        with ExitStack() as held:
            try:
                held.enter_context(lock)
            except Timeout:
                raise UserError(
                    f"another process is training in {self.path}; wait for it, or stop it"
                ) from None
            except OSError:
                log.warning("%s cannot be locked; take care to start this run only once at a time", self.path)
            for folder in self._checkpoints():
                if not (folder / MANIFEST_FILE).exists():
                    shutil.rmtree(folder)
            yield

    def is_finished(self) -> bool:
        """Whether this very run has already ended here."""
        self._require_same_run()
        return (self.path / MANIFEST_FILE).exists()

    def last_checkpoint(self) -> Path | None:
        complete = [folder for folder in self._checkpoints() if (folder / MANIFEST_FILE).exists()]
        return complete[-1] if complete else None

    def finish(self, step: int, manifest: Manifest, keep_checkpoints: bool) -> None:
        """Make the model of one checkpoint the run's result."""
        for file in (self.path / f"checkpoint-{step}").iterdir():
            if file.is_file() and not any(map(file.match, _TRAINING_STATE)):
                shutil.copyfile(file, self.path / file.name)
        manifest.write(self.path)
        if not keep_checkpoints:
            for folder in self._checkpoints():
                shutil.rmtree(folder)

    def _checkpoints(self) -> list[Path]:
        folders = [path for path in self.path.glob("*") if re.fullmatch(r"checkpoint-\d+", path.name)]
        return sorted(folders, key=lambda folder: int(folder.name.partition("-")[2]))

    def _require_same_run(self) -> None:
        saved = self.path if (self.path / MANIFEST_FILE).exists() else self.last_checkpoint()
        if saved and (manifest := Manifest.read(saved)):
            was, now = manifest.settings, self._settings
            differences = [
                f"{name} was {was.get(name, 'not given')}, is {now.get(name, 'not given')}"
                for name in sorted(was | now)
                if was.get(name) != now.get(name)
            ]
            if differences:
                raise UserError(
                    f"{self.path} holds a different run ({'; '.join(differences)}); give its settings again"
                    " to continue it, or choose another --output_dir"
                )
        else:
            strangers = [path.name for path in self.path.glob("*") if path.suffix not in _LOG_SUFFIXES]
            if strangers and not (self.path / _CLAIM_FILE).exists():  # the first rank may just have begun
                raise UserError(
                    f"{self.path} is not empty and holds no run of llmsub (it has {min(strangers)});"
                    " choose a new --output_dir"
                )
