"""A reranker's weights, and the file that holds fitted ones."""

import json
import math
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Self

from llmsub.errors import UserError

FORMAT_VERSION = 1

_SIMILARITY_WEIGHT = 0.25  # similarity alone is a far worse judge than the model
_SIMPLER_WEIGHT = 0.6
_SIMPLER_DEPTH = 20
_MOST_DEPTH = 1000


@dataclass(frozen=True)
class Mix:
    """The first `depth` words of a list are sorted by their weighted evidence."""

    weights: dict[str, float]
    """By the names of `Evidence`."""
    depth: int = 0
    encoder: str | None = None
    fingerprints: frozenset[str] = frozenset()
    """Of the sentences that the weights were fitted on."""

    @classmethod
    def named(cls, reranker: str) -> Self:
        """A file from `llmsub fit-reranker`, or an encoder, whose similarity then has a fixed weight."""
        if not reranker.endswith(".json"):
            return cls({"score": 1, "similarity": _SIMILARITY_WEIGHT}, 10, reranker)
        try:
            stored = json.loads(Path(reranker).read_bytes())
            if (version := stored.pop("format")) <= FORMAT_VERSION:
                return cls(**stored | {"fingerprints": frozenset(stored.get("fingerprints", ()))})
        except (AttributeError, KeyError, OSError, TypeError, ValueError) as error:
            raise UserError(f"{reranker} is no file from `llmsub fit-reranker` ({error})") from error
        raise UserError(f"{reranker} has format {version}, from a later release; upgrade llmsub")

    def __post_init__(self) -> None:
        if not (self.weights and all(map(math.isfinite, self.weights.values()))):
            raise UserError("the weights must be numbers")
        if self.depth not in range(_MOST_DEPTH + 1):
            raise UserError(f"the depth must be a whole number up to {_MOST_DEPTH}")

    def write(self, path: Path) -> None:
        path.write_text(json.dumps({"format": FORMAT_VERSION, **asdict(self)}, indent=1, default=sorted))

    def preferring_simpler(self) -> Self:
        frequency = self.weights.get("frequency", 0) + _SIMPLER_WEIGHT
        return replace(
            self, weights=self.weights | {"frequency": frequency}, depth=max(self.depth, _SIMPLER_DEPTH)
        )


UNMIXED = Mix({"score": 1})
