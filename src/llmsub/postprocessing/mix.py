"""A reranker's weights, and the file that holds fitted ones."""

import json
import math
from collections.abc import Collection
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Self

from llmsub.errors import UserError
from llmsub.postprocessing.choice import DEFAULT_RERANKER, evidence_named
from llmsub.versioned import read_versioned

FORMAT_VERSION = 2

_SIMILARITY_WEIGHT = 0.25  # similarity alone is a far worse judge than the model
_SIMPLER_WEIGHTS = {"frequency": 0.4, "phrase": -1.0}  # a phrase is nearly as common as its rarest word
_SIMPLER_DEPTH = 20


@dataclass(frozen=True)
class Mix:
    """The first `depth` words of a list are sorted by their weighted evidence."""

    weights: dict[str, float]
    """By the names of `Evidence`."""
    depth: int = 0
    encoder: str | None = None
    language_model: str | None = None
    fingerprints: frozenset[str] = frozenset()
    """Of the sentences that the weights were fitted on."""

    @classmethod
    def for_steps(cls, steps: Collection[str], reranker: str) -> Self:
        """What the step `rerank` sorts by; without that step, the model's score alone."""
        if "rerank" not in steps and reranker != DEFAULT_RERANKER:
            raise UserError("a reranker needs the post-processing step `rerank`; name that too")
        return cls.named(reranker) if "rerank" in steps else cls({"score": 1})

    @classmethod
    def named(cls, reranker: str) -> Self:
        """A file from `llmsub fit-reranker`, or an encoder, whose similarity then has a fixed weight."""
        if not reranker.endswith(".json"):
            return cls({"score": 1, "similarity": _SIMILARITY_WEIGHT}, 10, reranker)
        complaint = "is no file from `llmsub fit-reranker`"
        return read_versioned(Path(reranker), cls._from_fields, FORMAT_VERSION, complaint)

    @classmethod
    def _from_fields(cls, fields: dict[str, Any]) -> Self:
        fields["fingerprints"] = frozenset(fields.get("fingerprints", ()))
        return cls(**fields)

    def __post_init__(self) -> None:
        evidence_named(",".join(self.weights))
        if not (self.weights and all(map(math.isfinite, self.weights.values()))):
            raise UserError("the weights must be numbers")
        if not (isinstance(self.depth, int) and self.depth >= 0):
            raise UserError("the depth must be a whole number")

    def weighs(self, *names: str) -> bool:
        return not self.weights.keys().isdisjoint(names)

    @property
    def needed_encoder(self) -> str | None:
        return self.encoder if self.weighs("closeness", "similarity") else None

    @property
    def needed_language_model(self) -> str | None:
        return self.language_model if self.weighs("likelihood") else None

    def write(self, path: Path) -> None:
        path.write_text(json.dumps({"format": FORMAT_VERSION, **asdict(self)}, indent=1, default=sorted))

    def preferring_simpler(self) -> Self:
        added = {name: self.weights.get(name, 0) + weight for name, weight in _SIMPLER_WEIGHTS.items()}
        return replace(self, weights=self.weights | added, depth=max(self.depth, _SIMPLER_DEPTH))
