"""Scores against parameters, data, compute and training steps."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from llmsub_eval.report.chapters import Chapter, last_stages, stage_note
from llmsub_eval.report.labels import numbered
from llmsub_eval.report.plotting import Plot, look_of, panels, saved
from llmsub_eval.report.rows import Row, grouped, spread_note
from llmsub_eval.report.table import Cell, Score, Section, Table, sentences

_FEWEST_FOR_A_TREND = 3
_LETTER = 0.048
"""The share of an axis that one letter of a tick's label takes."""
_PLAIN = "fine-tuned"
"""Names the line that no setting sets apart."""
_TITLES = {
    "p@1": "P@1",
    "f10a": "F10a",
    "f10c": "F10c",
    "acc@1": "ACC@1",
    "map@3": "MAP@3",
    "potential@3": "Potential@3",
}

Lines = dict[str, list[Row]]


def _count(number: float) -> str:
    size, letter = next((unit for unit in ((1e9, "B"), (1e6, "M"), (1e3, "k")) if number >= unit[0]), (1, ""))
    return f"{number / size:.3g}{letter}"


def _power_of_ten(number: float) -> str:
    factor, exponent = f"{number:.1e}".split("e")
    power = "10" + str(int(exponent)).translate(str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹"))
    return power if factor == "1.0" else f"{float(factor):g}\N{MULTIPLICATION SIGN}{power}"


@dataclass(frozen=True)
class _Quantity:
    fact: str
    name: str
    moved_by: list[set[str]]
    """The settings that change along a line: the first of these sets that makes one."""
    tick: Callable[[float], str] | None = _count
    """None for a linear axis, which has no trend."""

    def of(self, rows: Sequence[Row]) -> list[float]:
        return [row.mean(self.fact) for row in rows]


_SIZES = (
    _Quantity("parameters", "parameters", [{"model"}]),
    _Quantity("train_targets", "training targets", [{"train_size"}, {"data"}]),
    _Quantity(
        "flops", "training FLOPs", [{"train_size", "num_train_epochs", "max_steps"}, {"model"}], _power_of_ten
    ),
)
_STEP = _Quantity("step", "training steps", [{"step"}], tick=None)


def scaling_exhibits(chapter: Chapter) -> Iterator[Plot | Table]:
    """A figure for each size that varies, and then the slopes of their trends."""
    slopes = []
    for size in _SIZES:
        if lines := _lines(chapter.systems, size):
            yield _plot(chapter, size, lines)
            if fitted := _slopes(chapter, size, lines):
                slopes.append(Section(f"Tenfold {size.name}", fitted))
    if slopes:
        caption = (
            f"Trends on {chapter.title}: the change in score for ten times the size, by least squares on the"
            " logarithm. They describe the measured range only."
        )
        yield Table(f"{chapter.slug}_trends", caption, ["Line", "Points", *chapter.headlines], slopes)


def step_plot(chapter: Chapter) -> Plot | None:
    lines = _lines(last_stages(chapter.steps), _STEP)
    return _plot(chapter, _STEP, lines) if lines else None


def _lines(rows: Sequence[Row], x: _Quantity) -> Lines:
    """One for each combination of the other settings; none if x varies along no line."""
    rows = [row for row in rows if row.mean(x.fact) > 0]
    for moving in x.moved_by:
        groups = grouped(rows, partial(_label_without, moving))
        if any(len(set(x.of(group))) > 1 for group in groups):
            labels = numbered(_label_without(moving, group[0]) or _PLAIN for group in groups)
            in_order = (sorted(group, key=lambda row: row.mean(x.fact)) for group in groups)
            return dict(zip(labels, in_order, strict=True))
    return {}


def _label_without(moving: set[str], row: Row) -> str:
    return ", ".join(phrase for name, phrase in row.phrases.items() if name not in {*moving, "allow_overlap"})


def _slope_and_offset(x: _Quantity, rows: list[Row], metric: str) -> list[float] | None:
    if x.tick is None or len(set(x.of(rows))) < _FEWEST_FOR_A_TREND:
        return None
    return np.polyfit(np.log10(x.of(rows)), [row.score(metric).value for row in rows], 1).tolist()


def _slopes(chapter: Chapter, x: _Quantity, lines: Lines) -> list[list[Cell]]:
    table: list[list[Cell]] = []
    for label, rows in lines.items():
        slopes = [
            Score(fit[0], chapter.pattern.metrics[metric].scale)
            for metric in chapter.headlines
            if (fit := _slope_and_offset(x, rows, metric))
        ]
        if slopes:
            table.append([label, len(rows), *slopes])
    return table


def _plot(chapter: Chapter, x: _Quantity, lines: Lines) -> Plot:
    rows = [row for line in lines.values() for row in line]
    caption = sentences(
        f"Scores on {chapter.title} against {x.name}.",
        _models_note(lines),
        spread_note(rows),
        "Dashes are straight lines fitted on the logarithmic axis." if _slopes(chapter, x, lines) else "",
        stage_note(rows),
    )
    labels = [] if list(lines) == [_PLAIN] else list(lines)
    with panels(len(chapter.headlines), labels) as (figure, axes):
        for panel, metric in zip(axes, chapter.headlines, strict=True):
            for index, line in enumerate(lines.values()):
                _draw(panel, x, line, metric, index)
            panel.set(xlabel=x.name[0].upper() + x.name[1:], ylabel=_TITLES.get(metric, metric))
            panel.set_ylim(bottom=max(panel.get_ylim()[0], 0))
            _set_ticks(panel, x, x.of(rows))
        return saved(figure, f"{chapter.slug}_{x.fact}", caption)


def _models_note(lines: Lines) -> str:
    longest = max(lines.values(), key=len)
    models = list(dict.fromkeys(row.phrases["model"] for row in longest))
    return f"From the left, a line's points are {', '.join(models)}." if len(models) > 1 else ""


def _draw(panel: Axes, x: _Quantity, rows: list[Row], metric: str, index: int) -> None:
    look, xs = look_of(index), x.of(rows)
    scores = [row.score(metric) for row in rows]
    low, high = zip(*(score.band for score in scores), strict=True)
    panel.plot(xs, [score.value for score in scores], **look)
    if len(set(xs)) > 1:
        panel.fill_between(xs, low, high, color=look["color"], alpha=0.15, linewidth=0)
    else:
        panel.vlines(xs, low, high, color=look["color"], alpha=0.3, linewidth=3)
    if fit := _slope_and_offset(x, rows, metric):
        panel.plot(xs, np.polyval(fit, np.log10(xs)), "--", color=look["color"], linewidth=0.7)


def _set_ticks(panel: Axes, x: _Quantity, values: list[float]) -> None:
    if x.tick is None:
        panel.xaxis.set_major_locator(MaxNLocator(4, integer=True))
        return
    panel.set(xscale="log", xlabel=f"{panel.get_xlabel()} (log scale)")
    panel.minorticks_off()
    ticks = _log_ticks(sorted(set(values)), *panel.get_xlim(), x.tick)
    panel.set_xticks(ticks, list(map(x.tick, ticks)))


def _log_ticks(measured: list[float], low: float, high: float, label: Callable[[float], str]) -> list[float]:
    """The measured values or round numbers: the most whose labels keep clear of each other."""

    def fit(ticks: list[float]) -> bool:
        return all(
            math.log(right / left, high / low) > _LETTER * len(label(left) + label(right)) / 2
            for left, right in pairwise(ticks)
        )

    powers = [10.0**power for power in range(int(math.log10(low)), int(math.log10(high)) + 1)]
    round_numbers = (
        [factor * power for power in powers for factor in factors if low <= factor * power <= high]
        for factors in ((1,), (1, 3), (1, 2, 5))
    )
    ends = [measured[0], measured[-1]]
    return max(filter(fit, [measured, *round_numbers, ends]), key=len, default=ends)
