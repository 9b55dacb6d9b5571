"""A checkpoint as evaluation knows it before any weight is loaded."""

import json
import logging
from collections.abc import Set
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from llmsub.manifest import MANIFEST_FILE, Manifest, complete_steps, find_file
from llmsub.models import ModelSource
from llmsub_eval.benchmark import Benchmark
from llmsub_eval.stored import ModelFacts

logger = logging.getLogger(__name__)


def with_steps(name: str, all_steps: bool) -> list[str]:
    """A run's steps, if they are asked for or the run is unfinished, and then its finished model."""
    steps = list(map(str, complete_steps(Path(name))))
    if steps and not Path(name, MANIFEST_FILE).exists():
        logger.warning("warning: %s is unfinished, so its %d saved steps are scored", name, len(steps))
        return steps
    if all_steps and not steps:
        logger.warning("warning: %s has no steps; train with --keep_checkpoints to have them", name)
    return [*steps, name] if all_steps else [name]


@dataclass(frozen=True)
class Checkpoint:
    name: str
    source: ModelSource
    manifest: Manifest | None

    @classmethod
    def open(cls, name: str) -> Self:
        source, manifest = ModelSource(name), Manifest.read(name)
        if manifest is None:
            logger.warning("warning: %s has no llmsub.json, so its overlap with the data is unchecked", name)
        return cls(name, source, manifest)

    @cached_property
    def fingerprint(self) -> str:
        """Reads all the weights, so a worker asks only for those of its own share."""
        return self.source.fingerprint()

    @property
    def is_step(self) -> bool:
        return Path(self.source.name).match("checkpoint-[0-9]*")

    def overlap_with(self, benchmark: Benchmark, reranked: Set[str], allowed: bool) -> dict[str, str | int]:
        """The signature's entry. The sentences that a reranker was fitted on count as trained on."""
        if not allowed:
            benchmark.require_unseen(reranked, frozenset(), "the reranker")
        if self.manifest is None:
            return {"overlap": "unchecked"}
        seen = self.manifest.train_fingerprints | reranked, self.manifest.validation_fingerprints
        if allowed:
            return {"allow_overlap": benchmark.overlap(*seen)}
        benchmark.require_unseen(*seen, self.name)
        return {}

    def facts(self) -> ModelFacts:
        parameters = self.source.count_parameters()
        if (manifest := self.manifest) is None:
            return ModelFacts(self.source.name, parameters, {"model": self.name})
        return ModelFacts(
            str(Path(self.source.name).parent) if self.is_step else self.source.name,
            parameters,
            manifest.settings,
            manifest.train_targets,
            manifest.step,
            manifest.flops,
            self.is_step,
            [] if self.is_step else self._history(),
        )

    def _history(self) -> list[dict[str, Any]]:
        file = find_file(self.source.name, "trainer_state.json")
        entries = json.loads(file.read_bytes())["log_history"] if file else []
        kept = ("step", "epoch", "loss", "eval_loss", "eval_p@1")
        return [
            {name: entry[name] for name in kept if name in entry}
            for entry in entries
            if "loss" in entry or "eval_loss" in entry
        ]
