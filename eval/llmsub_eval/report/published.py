"""The figures in `published.yaml`, and where they belong."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

import yaml

from llmsub_eval.report.chapters import Chapter
from llmsub_eval.report.labels import values_of
from llmsub_eval.report.table import Score


@dataclass(frozen=True)
class Published:
    authors: str
    reference: str
    place: str
    test_sets: list[str]
    metrics: list[str]
    systems: dict[str, list[Any]]
    note: str = ""
    if_varied: str = ""

    def score(self, system: str, metric: str, scale: int) -> Score | None:
        figure = dict(zip(self.metrics, self.systems[system], strict=True)).get(metric)
        if figure is None:
            return None
        return Score(figure[0], scale, figure[1]) if isinstance(figure, list) else Score(figure, scale)


def published_beside(chapter: Chapter, metrics: list[str]) -> list[Published]:
    signature, rows = chapter.pattern.settings, [row.settings for row in chapter.finished]
    return [
        table
        for table in _tables()
        if f"{signature.get('data')}:{signature.get('split')}" in table.test_sets
        and set(table.metrics) <= set(metrics)
        and (not table.if_varied or len(values_of(table.if_varied, rows)) > 1)
    ]


@cache
def _tables() -> list[Published]:
    content = yaml.safe_load(files(__package__).joinpath("published.yaml").read_bytes())
    return [Published(**content["papers"][table.pop("paper")], **table) for table in content["tables"]]
