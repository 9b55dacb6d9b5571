"""Scores with the signature that says how they were made, and their form on disk."""

import hashlib
import json
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from llmsub.errors import UserError
from llmsub_eval.formats.files import write_lines
from llmsub_eval.metrics.ratio import Metric

FORMAT_VERSION = 1
"""Users keep their results, so `Result.read` must go on opening every earlier format."""
RESULT_FILE = "result.json"


@dataclass(frozen=True, slots=True)
class Result:
    settings: dict[str, str | int]
    """Whatever could change the figures. `gold` is a digest of the gold of the scored items."""
    items: list[str]
    """The ids of the scored items, in the order of each metric's terms."""
    metrics: dict[str, Metric]
    counts: dict[str, int] = field(default_factory=dict)

    @property
    def signature(self) -> str:
        return "|".join(f"{name}:{value}" for name, value in self.settings.items())

    @property
    def values(self) -> dict[str, float]:
        return {name: metric.value for name, metric in self.metrics.items()}

    def noting(self, **settings: str | int) -> Self:
        return replace(self, settings=self.settings | settings)

    def write(self, folder: Path, summary: dict[str, Any]) -> None:
        """The summary is for readers of the file; `read` needs only what stands beside it."""
        record = {"format_version": FORMAT_VERSION, **summary, "per_item": asdict(self)}
        write_lines(folder / RESULT_FILE, [json.dumps(record)])

    @classmethod
    def read(cls, path: Path) -> Self:
        """From a result file, or a folder with exactly one at any depth."""
        if path.is_dir():
            found = sorted(path.rglob(RESULT_FILE))
            if len(found) != 1:
                choices = "".join(f"\n  {file.parent}" for file in found)
                raise UserError(f"{path} holds {len(found)} results; name a folder with one{choices}")
            [path] = found
        try:
            record = json.loads(path.read_bytes())
            if (version := record["format_version"]) <= FORMAT_VERSION:
                stored = record["per_item"]
                metrics = {name: Metric(**metric) for name, metric in stored["metrics"].items()}
                return cls(**{**stored, "metrics": metrics})
        except (ValueError, KeyError, TypeError) as error:
            raise UserError(
                f"{path} is not a result of `llmsub-eval run`; for prediction files, give --scorer and --gold"
            ) from error
        raise UserError(f"{path} has format {version}, from a later release; upgrade llmsub")


def digest(content: object) -> str:
    """A short, stable name for anything that JSON can hold."""
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:10]
