"""Checkpoints on benchmarks: check for leaks, decode, submit, and store the results."""

import gc
import logging
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from tqdm import tqdm

import llmsub
from llmsub.data import count_overlap
from llmsub.data.formats.record import to_record
from llmsub.data.sources import splits_of
from llmsub.errors import UserError
from llmsub.manifest import Manifest
from llmsub_eval.benchmark import Benchmark
from llmsub_eval.result import RESULT_FILE, Result, digest
from llmsub_eval.significance import Interval, confidence_intervals
from llmsub_eval.tasks.task import Ranking

logger = logging.getLogger(__name__)
Settings = dict[str, str | int]


@dataclass(frozen=True, slots=True)
class Evaluation:
    checkpoint: str
    benchmark: str
    result: Result
    intervals: dict[str, Interval]
    folder: Path

    def summary(self) -> dict[str, Any]:
        return {
            "checkpoint": self.checkpoint,
            "benchmark": self.benchmark,
            "signature": self.result.signature,
            "metrics": self.result.values,
            "intervals": self.intervals,
        }


def evaluate(
    checkpoints: Sequence[str],
    benchmarks: Sequence[Benchmark],
    output_dir: Path,
    *,
    allow_overlap: bool = False,
    beam_width: int = 50,
    device: str | None = None,
) -> Iterator[Evaluation]:
    """Every pair is checked before the first model is loaded, and each model is loaded once."""
    manifests = {checkpoint: _inspect(checkpoint) for checkpoint in checkpoints}
    overlaps = {
        checkpoint: [_check_overlap(checkpoint, manifest, each, allow_overlap) for each in benchmarks]
        for checkpoint, manifest in manifests.items()
    }
    output_dir.mkdir(parents=True, exist_ok=True)
    for checkpoint, manifest in manifests.items():
        results_dir = output_dir / _folder_name(checkpoint, manifest.settings if manifest else None)
        substituter = llmsub.Substituter.from_pretrained(checkpoint, beam_width=beam_width, device=device)
        own_language = substituter.language
        for benchmark, overlap in zip(benchmarks, overlaps[checkpoint], strict=True):
            substituter.language = benchmark.language or own_language
            settings = _settings(benchmark, substituter.language, beam_width) | overlap
            records = list(map(to_record, benchmark.instances))
            folder = results_dir / _folder_name(benchmark.name, [settings, records])
            result = _decode_and_score(substituter, benchmark, folder, settings)
            evaluation = Evaluation(
                checkpoint, benchmark.name, result, confidence_intervals(result.metrics), folder
            )
            result.write(folder, evaluation.summary())
            yield evaluation
        del substituter
        gc.collect()  # two large models need not fit in memory together


def _inspect(checkpoint: str) -> Manifest | None:
    """The manifest, if there is one, of a checkpoint that is known to exist."""
    from llmsub.models import ModelSource  # brings in torch, which `score` does without

    try:
        ModelSource(checkpoint)
    except UserError as error:
        if splits_of(checkpoint.partition(":")[0]):
            raise UserError(
                f"{checkpoint} names data, not a model; repeat the flag for each: --benchmark {checkpoint}"
            ) from error
        raise
    manifest = Manifest.read(checkpoint)
    if manifest is None:
        logger.warning(
            "warning: %s has no llmsub.json, so its overlap with the data is unchecked", checkpoint
        )
    return manifest


def _check_overlap(
    checkpoint: str, manifest: Manifest | None, benchmark: Benchmark, allowed: bool
) -> Settings:
    """The signature's entry. Counted on the whole benchmark, so that a small sample cannot hide a leak."""
    if manifest is None:
        return {"overlap": "unchecked"}
    seen = manifest.train_fingerprints
    if benchmark.split != "validation":
        seen |= manifest.validation_fingerprints
    count = count_overlap(benchmark.instances, seen)
    if count and not allowed:
        cure = "choose another benchmark"
        if benchmark.file and benchmark.split != "validation":
            cure = f"score only the held-out part with --benchmark {benchmark.file}:validation, {cure}"
        raise UserError(
            f"{count} of the {len(benchmark.instances)} targets of {benchmark.name} overlap with the"
            f" sentences that {checkpoint} was trained or validated on, which would inflate its scores;"
            f" {cure}, or pass --allow_overlap"
        )
    return {"allow_overlap": count} if allowed else {}


def _settings(benchmark: Benchmark, language: str, beam_width: int) -> Settings:
    settings: Settings = {"data": benchmark.data, "split": benchmark.split}
    if len(benchmark.sample) < len(benchmark.instances):
        settings["limit"] = len(benchmark.sample)
    if isinstance(benchmark.task, Ranking):
        return settings | {"language": language, "setting": "ranking"}
    return settings | {"language": language, "beam": beam_width, "list": benchmark.task.list_length}


def _decode_and_score(
    substituter: "llmsub.Substituter", benchmark: Benchmark, folder: Path, settings: Settings
) -> Result:
    sample = benchmark.sample
    lists = tqdm(benchmark.task.answer(substituter, sample), benchmark.data, len(sample), unit="target")
    answers = list(zip(sample, lists, strict=True))
    folder.mkdir(parents=True, exist_ok=True)
    (folder / RESULT_FILE).unlink(missing_ok=True)  # an earlier result must not outlive its predictions
    result = benchmark.task.submit(answers, folder)
    return replace(result, settings=settings | result.settings | settings)  # these come first, and prevail


def _folder_name(name: str, content: object) -> str:
    """Readable, and unique by a digest: of the path, as names recur, and of the content, as paths do."""
    path = Path(name).resolve()
    identity = str(path) if path.exists() else name
    return re.sub(r"[^\w.-]+", "-", path.name)[:60] + "-" + digest([identity, content])
