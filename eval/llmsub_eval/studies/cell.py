"""One point of a study's grid: its folder, the commands that fill it, and how far they have come."""

import json
import re
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

import yaml

from llmsub.locking import lock_if_free
from llmsub.manifest import MANIFEST_FILE, complete_steps
from llmsub.training.recipe import Recipe
from llmsub_eval.formats.files import write_lines
from llmsub_eval.stored import RESULT_FILE


class Stage(NamedTuple):
    name: Literal["train", "retrain", "score"]
    arguments: list[str]
    """Of `llmsub train`, or of `llmsub-eval run`."""
    sign: Path
    """Exists once the stage is done. For `score`, it is the command's output."""


@dataclass(frozen=True)
class Cell:
    folder: Path
    point: dict[str, Any]
    """The values that it has on the grid's axes."""
    settings: dict[str, Any]
    """As they are written to its recipe."""
    recipe: Recipe
    retrains: bool
    scoring: list[str]
    scores_file: Path

    @property
    def log(self) -> Path:
        return self.folder / "log"

    def lock_if_free(self) -> AbstractContextManager[bool]:
        return lock_if_free(self.folder / ".lock")

    def remaining_stages(self) -> list[Stage]:
        """From the first that is not done, since all later ones rest on it."""
        run, retrained = self.folder / "run", self.folder / "retrained"
        training = ["--config", str(self.folder / "recipe.yaml"), "--output_dir"]
        stages = [Stage("train", [*training, str(run)], run / MANIFEST_FILE)]
        if self.retrains:
            arguments = [*training, str(retrained), "--retrain_from", str(run)]
            stages.append(Stage("retrain", arguments, retrained / MANIFEST_FILE))
        output = ["--output_dir", str(self.folder / "results"), "--json"]
        models = [str(stage.sign.parent) for stage in stages]
        stages.append(Stage("score", [*models, *self.scoring, *output], self.scores_file))
        while stages and stages[0].sign.exists() and (len(stages) > 1 or result_folders(self.scores_file)):
            del stages[0]
        return stages

    def prepare(self) -> None:
        """Before each attempt."""
        self.folder.mkdir(parents=True, exist_ok=True)
        write_lines(self.folder / "recipe.yaml", [yaml.safe_dump(self.settings, allow_unicode=True)])
        self.scores_file.unlink(missing_ok=True)
        if self.log.exists():
            self.log.replace(self.folder / "log.previous")

    def progress(self) -> str:
        """Of an unfinished cell."""
        stage = self.remaining_stages()[0]
        steps = [] if stage.name == "score" else complete_steps(stage.sign.parent)
        return f"{stage.name}, from {steps[-1].name}" if steps else stage.name

    def failure(self) -> str | None:
        """The error that ended the last attempt, if one did."""
        log = self.log.read_text(errors="replace") if self.log.exists() else ""
        found = re.search(
            r"^error: (.*(?:\n  .*)*)|\b([\w.]*Error: .*)|slurmstepd.*error: (.*)", log, re.MULTILINE
        )
        return " ".join("".join(found.groups("")).split()) if found else None


def result_folders(scores_file: Path) -> list[Path]:
    """Those that a cell's scoring named, wherever the study now lies. Empty unless all are there."""
    if not scores_file.exists():
        return []
    cell = scores_file.parent
    named = (json.loads(line)["folder"] for line in scores_file.read_bytes().splitlines())
    folders = [cell / path.rpartition(f"/{cell.name}/")[2] for path in named]
    return folders if all((folder / RESULT_FILE).exists() for folder in folders) else []
