"""Scores with the signature that says how they were made."""

from dataclasses import dataclass, field, replace
from typing import Self

from llmsub_eval.metrics.ratio import Metric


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
