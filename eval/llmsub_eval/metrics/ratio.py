"""Every metric here is a ratio of two sums over the items, so one bootstrap and one test serve them all."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import add
from typing import NamedTuple


class Ratio(NamedTuple):
    """What one item adds to a metric's numerator and denominator. The default makes a plain mean."""

    earned: float
    possible: float = 1


@dataclass(frozen=True, slots=True)
class Metric:
    """A figure as its official program prints it, with the per-item terms behind it."""

    value: float
    scale: int
    earned: list[float]
    possible: list[float]


def aggregate(
    items: Sequence[Mapping[str, Ratio]], scale: int, rounding: Callable[[float], float] = float
) -> dict[str, Metric]:
    metrics = {}
    for name in items[0]:
        earned = [float(item[name].earned) for item in items]
        possible = [float(item[name].possible) for item in items]
        # Left to right like the official programs: `sum` compensates, which can move a floored digit.
        value = share(reduce(add, earned), sum(possible)) * scale
        metrics[name] = Metric(rounding(value), scale, earned, possible)
    return metrics


def share(part: float, whole: float) -> float:
    return part / whole if whole else 0.0
