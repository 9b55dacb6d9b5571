"""`result.json`: a result of `run`, with all that a report needs to know of its model.

Users keep their results, so `StoredResult.read` must go on opening every earlier format.
"""

import json
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Self

from llmsub.errors import UserError
from llmsub.versioned import read_versioned
from llmsub_eval.formats.files import write_lines
from llmsub_eval.metrics.ratio import Metric
from llmsub_eval.result import Result
from llmsub_eval.significance import Interval

FORMAT_VERSION = 1
RESULT_FILE = "result.json"
ITEMS_FILE = "items.jsonl"


@dataclass(frozen=True)
class ModelFacts:
    run: str = ""
    """The full path of the run, which its steps share, or a name on the hub."""
    parameters: int = 0
    settings: dict[str, Any] = field(default_factory=dict)
    """Those of `llmsub.json`. A model without one has only `model`."""
    train_targets: int = 0
    step: int = 0
    """Of these weights: in a finished run, the step that validation chose."""
    flops: float = 0
    is_step: bool = False
    """An intermediate checkpoint, not the finished model."""
    history: list[dict[str, float]] = field(default_factory=list)
    """Of a finished run: `step` and `epoch`, with `loss`, or with `eval_loss` and `eval_p@1`."""


@dataclass(frozen=True)
class StoredResult:
    folder: Path
    checkpoint: str
    benchmark: str
    is_last_stage: bool
    """False for the scores from before a step of post-processing."""
    result: Result
    intervals: dict[str, Interval]
    model: ModelFacts

    def summary(self) -> dict[str, Any]:
        return {
            "checkpoint": self.checkpoint,
            "benchmark": self.benchmark,
            "signature": self.result.signature,
            "metrics": self.result.values,
            "intervals": self.intervals,
        }

    def items(self) -> list[dict[str, Any]]:
        """Of a last stage: each instance, with `answers`, `seen`, and its `id` in `result.items`."""
        with (self.folder / ITEMS_FILE).open(encoding="utf-8") as lines:
            return list(map(json.loads, lines))

    def write(self) -> None:
        details = {
            "is_last_stage": self.is_last_stage,
            "model": asdict(self.model),
            "per_item": asdict(self.result),
        }
        record = {"format_version": FORMAT_VERSION, **self.summary(), **details}
        write_lines(self.folder / RESULT_FILE, [json.dumps(record)])

    @classmethod
    def read(cls, path: Path) -> Self:
        """From a result's file or folder, or from a folder with exactly one result at any depth."""
        if path.is_dir():
            found = {file.parent for file in path.rglob(RESULT_FILE)}
            last_stages = sorted(folder for folder in found if folder.parent not in found)
            if len(last_stages) != 1:
                choices = "".join(f"\n  {folder}" for folder in last_stages)
                raise UserError(f"{path} holds {len(last_stages)} results; name a folder with one{choices}")
            path = last_stages[0] / RESULT_FILE
        build = partial(cls._from_record, folder=path.parent)
        complaint = "is not a result of `llmsub-eval run`; for prediction files, give --scorer and --gold"
        return read_versioned(path, build, FORMAT_VERSION, complaint, key="format_version")

    @classmethod
    def _from_record(cls, record: dict[str, Any], folder: Path) -> Self:
        metrics = {name: Metric(**metric) for name, metric in record["per_item"]["metrics"].items()}
        return cls(
            folder,
            record["checkpoint"],
            record["benchmark"],
            record.get("is_last_stage", True),
            Result(**record["per_item"] | {"metrics": metrics}),
            {name: (low, high) for name, (low, high) in record["intervals"].items()},
            ModelFacts(**record.get("model", {})),
        )


def results_under(folder: Path) -> list[StoredResult]:
    """Of each run as it was last trained, the latest result for each step and way of scoring."""
    files = sorted(folder.rglob(RESULT_FILE), key=lambda file: file.stat().st_mtime)
    results = list(map(StoredResult.read, files))
    last_trained = {stored.model.run: stored.model.settings for stored in results}
    latest = {}
    for stored in results:
        model, way = stored.model, stored.result.settings | {"gold": "", "version": "", "dtype": ""}
        if model.settings == last_trained[model.run]:
            latest[
                model.run, model.is_step and model.step, stored.benchmark, stored.is_last_stage, str(way)
            ] = stored
    return list(latest.values())
