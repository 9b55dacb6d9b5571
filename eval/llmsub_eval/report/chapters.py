"""A chapter is all results on the same items by the same rules: those that may be compared."""

import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property

from llmsub_eval.report.labels import numbered
from llmsub_eval.report.rows import OF_THE_ITEMS, Row, grouped, labelled, rows_of
from llmsub_eval.result import Result
from llmsub_eval.stored import StoredResult

_HEADLINES = ("best", "oot", "f10a", "f10c", "p@1", "acc@1", "map@3", "potential@3")


@dataclass(frozen=True)
class Chapter:
    title: str
    slug: str
    """Begins the names of its files."""
    pattern: Result
    """Any of its results, for the items and the names and scales of the metrics."""
    finished: list[Row]
    steps: list[Row]

    @cached_property
    def systems(self) -> list[Row]:
        """The finished models after all their post-processing."""
        return last_stages(self.finished)

    @property
    def headlines(self) -> list[str]:
        """The few metrics that figures have room for."""
        return [name for name in _HEADLINES if name in self.pattern.metrics] or list(self.pattern.metrics)[:3]

    @property
    def is_sample(self) -> bool:
        return "limit" in self.pattern.settings


def chapters_of(results: Sequence[StoredResult]) -> list[Chapter]:
    groups = sorted(grouped(results, _items_and_rules), key=lambda group: _title(group[0].result))
    titles = numbered(_title(group[0].result) for group in groups)
    slugs = numbered((_slug(group[0].result) for group in groups), "{}-{}")
    return [
        Chapter(
            title,
            slug,
            group[0].result,
            finished=rows_of(each for each in group if not each.model.is_step),
            steps=rows_of(each for each in group if each.model.is_step),
        )
        for title, slug, group in zip(titles, slugs, groups, strict=True)
    ]


def last_stages(rows: Sequence[Row]) -> list[Row]:
    return labelled([row for row in rows if all(run.is_last_stage for run in row.runs)])


def stage_note(rows: Sequence[Row]) -> str:
    return "Scores are those after all post-processing." if any("post" in r.settings for r in rows) else ""


def _items_and_rules(stored: StoredResult) -> Hashable:
    return *map(stored.result.settings.get, OF_THE_ITEMS), *stored.result.metrics


def _title(result: Result) -> str:
    limit = result.settings.get("limit")
    return " ".join(_names(result)) + (f" (a sample of {limit:,} targets)" if limit else "")


def _slug(result: Result) -> str:
    limit = result.settings.get("limit")
    words = re.findall("[a-z0-9]+", " ".join(_names(result)).lower()[:80]) or ["data"]
    return "-".join(words) + (f"-sample{limit}" if limit else "")


def _names(result: Result) -> list[str]:
    names = (result.settings.get(name, "all") for name in ("data", "split", "setting"))
    return [str(name) for name in names if name != "all"]
