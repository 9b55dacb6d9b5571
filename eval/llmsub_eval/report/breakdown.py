"""Scores by kind of target, recomputed from each item's share of each metric."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from llmsub_eval.report.chapters import Chapter, stage_note
from llmsub_eval.report.rows import Row
from llmsub_eval.report.table import Cell, Score, Section, Table, sentences
from llmsub_eval.stored import ITEMS_FILE, StoredResult

_KINDS = ("noun", "verb", "adjective", "adverb", "untagged", "single word", "phrase", "seen", "unseen")

Places = dict[str, list[int]]
"""For each kind, where its items stand among a metric's terms."""


def breakdown_table(chapter: Chapter) -> Table | None:
    if not (rows := rows_with_items(chapter)):
        return None
    # Seeds share their items and their training data, so the first speaks for all.
    places = {row.label: _places(row.runs[0]) for row in rows}
    kinds = [kind for kind in _KINDS if any(kind in each for each in places.values())]
    sections = [
        Section(
            metric,
            [
                [
                    row.label,
                    replace(row.score(metric), interval=None),
                    *(_score(row, metric, places[row.label].get(k)) for k in kinds),
                ]
                for row in rows
            ],
        )
        for metric in chapter.headlines
    ]
    caption = sentences(
        f"Scores on {chapter.title} by the target's part of speech, by whether the best gold substitute is a",
        "single word or a phrase, and by whether the target word was seen in training.",
        "Several runs show the mean and standard deviation over seeds."
        if any(r.runs[1:] for r in rows)
        else "",
        "Scores on few items are mostly chance.",
        stage_note(rows),
    )
    counts = _counts(places, kinds, len(chapter.pattern.items))
    return Table(f"{chapter.slug}_breakdown", caption, ["System", "all", *kinds], [*sections, counts])


def rows_with_items(chapter: Chapter) -> list[Row]:
    """Results that were copied or stored without their items have no error view."""
    return [row for row in chapter.systems if (row.runs[0].folder / ITEMS_FILE).exists()]


def _places(run: StoredResult) -> Places:
    items = {item["id"]: item for item in run.items()}
    places = defaultdict(list)
    for place, id in enumerate(run.result.items):  # without those that the official scorer drops
        for kind in _kinds_of(items[id]):
            places[kind].append(place)
    return dict(places)


def _kinds_of(item: dict[str, Any]) -> Iterator[str]:
    yield item["pos"] or "untagged"
    if gold := item["substitutes"]:
        yield "phrase" if len(max(gold, key=gold.get).split()) > 1 else "single word"
    if item["seen"] is not None:
        yield "seen" if item["seen"] else "unseen"


def _score(row: Row, name: str, places: list[int] | None) -> Score | None:
    values = []
    for run in row.runs:
        metric = run.result.metrics[name]
        if not places or not (possible := sum(metric.possible[place] for place in places)):
            return None
        values.append(metric.scale * sum(metric.earned[place] for place in places) / possible)
    return Score.over(values, metric.scale)


def _counts(places: dict[str, Places], kinds: list[str], total: int) -> Section:
    counts = {label: [len(own.get(kind, [])) for kind in kinds] for label, own in places.items()}
    first, *others = counts.values()
    if others and all(other == first for other in others):
        counts = {"every system": first}
    lines: list[list[Cell]] = [[label, total, *numbers] for label, numbers in counts.items()]
    return Section("Number of items", lines)
