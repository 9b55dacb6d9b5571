"""A row is the runs that differ in their seed and in nothing else."""

import json
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean
from typing import Any, TypeVar

from llmsub_eval.report.labels import Settings, numbered, phrases_for
from llmsub_eval.report.table import Score
from llmsub_eval.stored import StoredResult

Member = TypeVar("Member")

OF_THE_ITEMS = ("data", "split", "limit", "setting", "rule", "k", "items", "gold")
"""The part of a signature that results must share to stand in one table."""
_OF_THE_ANSWERS = ("unanswered", "repeats")  # outcomes, which differ between seeds


@dataclass(frozen=True)
class Row:
    settings: Settings
    """Of training and of decoding."""
    runs: list[StoredResult]
    """In the order of their seeds."""
    phrases: Settings = field(default_factory=dict)
    label: str = ""

    def score(self, metric: str) -> Score:
        first = self.runs[0]
        values = [run.result.metrics[metric].value for run in self.runs]
        return Score.over(values, first.result.metrics[metric].scale, first.intervals.get(metric))

    def mean(self, fact: str) -> float:
        """Of a number among the `ModelFacts`."""
        return fmean(getattr(run.model, fact) for run in self.runs)


def rows_of(results: Iterable[StoredResult]) -> list[Row]:
    rows = []
    # Of a run that was scored twice in the same way, keep the result that has items.
    for alike in grouped(sorted(results, key=lambda each: each.is_last_stage), _identity):
        settings = _settings_of(alike[0])
        runs = sorted({_run_of(each): each for each in alike}.values(), key=seed_of)
        if len(set(map(seed_of, runs))) == len(runs):
            rows.append(Row(settings, runs))
        else:  # they differ in something unrecorded, or are copies; neither is a further seed
            rows += [Row(settings | {"run": _run_of(run)}, [run]) for run in runs]
    return labelled(sorted(labelled(rows), key=_place))


def labelled(rows: Sequence[Row]) -> list[Row]:
    phrases = phrases_for([row.settings for row in rows])
    labels = numbered(", ".join(each.values()) for each in phrases)
    return [
        replace(row, phrases=own, label=label) for row, own, label in zip(rows, phrases, labels, strict=True)
    ]


def grouped(members: Iterable[Member], key: Callable[[Member], Hashable]) -> list[list[Member]]:
    groups = defaultdict(list)
    for member in members:
        groups[key(member)].append(member)
    return list(groups.values())


def seed_of(run: StoredResult) -> int:
    return run.model.settings.get("seed", 0)


def spread_note(rows: Iterable[Row]) -> str:
    """Says which of the two kinds of spread the rows have."""
    over_seeds = "the mean and standard deviation over seeds"
    over_items = "the 95% bootstrap interval over items, which leaves out the chance in training"
    kinds = {len(row.runs) > 1 for row in rows}
    if len(kinds) > 1:
        return f"Several runs show {over_seeds}; a single run shows {over_items}."
    return f"Shown are {over_seeds}." if True in kinds else f"Each score is of one run, with {over_items}."


def _identity(stored: StoredResult) -> Hashable:
    return frozenset(_settings_of(stored).items())


def _settings_of(stored: StoredResult) -> Settings:
    training = {name: value for name, value in stored.model.settings.items() if name != "seed"}
    if stored.model.settings.keys() <= {"model"}:
        training = {"model": _run_of(stored)} | ({"untrained": True} if training else {})
    if training.get("retrained"):
        training.pop("max_steps", None)  # chosen by the first run, so it differs between seeds
    if stored.model.is_step:
        training["step"] = stored.model.step
    decoding = {
        f"decoding_{name}" if name == "language" else name: value  # training has a language too
        for name, value in stored.result.settings.items()
        if name not in (*OF_THE_ITEMS, *_OF_THE_ANSWERS)
    }
    return {name: _as_text(value) for name, value in (training | decoding).items()}


def _run_of(stored: StoredResult) -> str:
    return stored.model.run or stored.checkpoint


def _as_text(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.15g}"  # so 2.0 is 2
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, sort_keys=True)


def _place(row: Row) -> tuple[Any, ...]:
    """Small models first, each untrained and then by its settings, with its stages kept together."""
    named = [name for name in row.phrases if name not in ("model", "retrained", "post", "step")]
    values = [row.settings.get(name, "") for name in (*named, "retrained", "post", "step")]
    model = row.mean("parameters"), row.settings["model"], "untrained" not in row.settings
    return *model, list(map(_numbers_by_size, values))


def _numbers_by_size(value: str) -> tuple[float, str]:
    try:
        return float(value), ""
    except ValueError:
        return 0, value
