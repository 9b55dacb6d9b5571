"""What a table holds, whatever the format that it is written in."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, stdev
from typing import NamedTuple, Self

from llmsub_eval.significance import Interval


@dataclass(frozen=True)
class Score:
    value: float
    scale: int
    deviation: float | None = None
    interval: Interval | None = None
    is_best: bool = False

    @classmethod
    def over(cls, values: Sequence[float], scale: int, interval: Interval | None = None) -> Self:
        """Of a value for each seed. One seed has no deviation, and shows its interval if that is known."""
        if len(values) == 1:
            return cls(values[0], scale, interval=interval)
        return cls(fmean(values), scale, deviation=stdev(values))

    @property
    def band(self) -> Interval:
        deviation = self.deviation or 0
        return self.interval or (self.value - deviation, self.value + deviation)

    def digits(self, number: float) -> str:
        """As many as the papers print."""
        return f"{number:.1f}" if self.scale == 100 else f"{number:.4f}"


class Span(NamedTuple):
    text: str
    is_marked: bool = False


Prose = list[Span]
"""Text that may be long, and wraps."""
Cell = str | int | Score | Prose | None


class Section(NamedTuple):
    heading: str
    lines: list[list[Cell]]


@dataclass(frozen=True)
class Table:
    name: str
    caption: str
    columns: list[str]
    sections: list[Section]

    @property
    def numeric(self) -> list[bool]:
        return [not has_text for has_text in self.holding(str, list)]

    def holding(self, *kinds: type) -> list[bool]:
        """For each column, whether it has a cell of these kinds."""
        lines = [line for section in self.sections for line in section.lines]
        return [any(isinstance(line[column], kinds) for line in lines) for column in range(len(self.columns))]


def sentences(*parts: str) -> str:
    return " ".join(filter(None, parts))
