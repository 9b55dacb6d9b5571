"""The tables of scores, ours above the published ones, and the table of the settings behind them."""

from collections.abc import Sequence
from dataclasses import replace

from llmsub_eval.report.chapters import Chapter
from llmsub_eval.report.labels import values_of
from llmsub_eval.report.published import Published, published_beside
from llmsub_eval.report.rows import OF_THE_ITEMS, Row, grouped, seed_of, spread_note
from llmsub_eval.report.table import Cell, Score, Section, Span, Table, sentences

_POSTER = "poster-"


def score_tables(chapter: Chapter) -> list[Table]:
    """One, or two where the LSLlama poster has a variant of each metric."""
    by_rule = grouped(chapter.pattern.metrics, lambda name: name.startswith(_POSTER))
    return [_score_table(chapter, metrics) for metrics in by_rule if chapter.finished]


def step_table(chapter: Chapter) -> Table | None:
    if not (rows := chapter.steps):
        return None
    metrics = [name for name in chapter.pattern.metrics if not name.startswith(_POSTER)]
    caption = sentences(
        f"Scores of saved steps on {chapter.title}.", spread_note(rows), *_overlap_notes(rows)
    )
    columns = ["System", "Runs", *metrics]
    return Table(f"{chapter.slug}_steps", caption, columns, [Section("", _lines(rows, metrics))])


def settings_table(chapter: Chapter) -> Table:
    rows = chapter.systems or chapter.finished or chapter.steps
    settings = [row.settings for row in rows]
    values = {
        name: values_of(name, settings) for name in sorted({name for each in settings for name in each})
    }
    trained = [each for each in settings if "untrained" not in each] or settings
    shared = {
        name: value
        for name, (value, *others) in values.items()
        if not others and all(name in each for each in trained)
    }
    lines: list[list[Cell]] = [
        [
            row.label,
            ", ".join(str(seed_of(run)) for run in row.runs if "seed" in run.model.settings) or None,
            *(round(row.mean(fact)) or None for fact in ("parameters", "train_targets", "step")),
            f"{row.mean('flops'):.2e}" if row.mean("flops") else None,
            [
                Span(
                    "; ".join(f"{name} {value}" for name, value in row.settings.items() if name not in shared)
                )
            ],
        ]
        for row in rows
    ]
    signature = chapter.pattern.settings
    in_force = [f"{name} {value}" for name, value in shared.items() if value != "null"]
    caption = sentences(
        f"The systems scored on {chapter.title}. Steps and FLOPs are means over seeds.",
        f"Items: {'|'.join(f'{name}:{signature[name]}' for name in OF_THE_ITEMS if name in signature)}.",
        f"Shared settings: {'; '.join(in_force)}." if in_force else "",
    )
    columns = ["System", "Seeds", "Parameters", "Targets", "Step", "FLOPs", "Other settings"]
    return Table(f"{chapter.slug}_settings", caption, columns, [Section("", lines)])


def _score_table(chapter: Chapter, metrics: list[str]) -> Table:
    rows, by_poster = chapter.finished, metrics[0].startswith(_POSTER)
    published = published_beside(chapter, metrics)
    ours = f"llmsub, on {chapter.title}" if published else ""
    caption = sentences(
        f"Scores on {chapter.title}" + (", by the rules of the LSLlama poster." if by_poster else "."),
        spread_note(rows),
        "A run that chose its step on these items scores higher than it would on new ones."
        if chapter.pattern.settings.get("split") == "validation"
        else "",
        "The highest of ours are bold." if len(rows) > 1 else "",
        *_overlap_notes(rows),
        "The published figures are not on this sample, so they compare only roughly."
        if published and chapter.is_sample
        else "",
        *dict.fromkeys(f"Published figures are from {table.reference}." for table in published),
        *(table.note for table in published),
    )
    return Table(
        f"{chapter.slug}_{'poster' if by_poster else 'scores'}",
        caption,
        ["System", "Runs", *(name.removeprefix(_POSTER) for name in metrics)],
        [Section(ours, _lines(rows, metrics)), *(_section(each, chapter, metrics) for each in published)],
    )


def _lines(rows: Sequence[Row], metrics: list[str]) -> list[list[Cell]]:
    columns = [_with_best([row.score(metric) for row in rows]) for metric in metrics]
    return [[row.label, len(row.runs), *scores] for row, *scores in zip(rows, *columns, strict=True)]


def _with_best(scores: list[Score]) -> list[Score]:
    highest = max(score.value for score in scores)
    stands_out = any(score.value < highest for score in scores)
    return [replace(score, is_best=stands_out and score.value == highest) for score in scores]


def _section(table: Published, chapter: Chapter, metrics: list[str]) -> Section:
    scale = chapter.pattern.metrics[metrics[0]].scale
    return Section(
        f"{table.authors}, {table.place}",
        [[name, None, *(table.score(name, metric, scale) for metric in metrics)] for name in table.systems],
    )


def _overlap_notes(rows: Sequence[Row]) -> list[str]:
    settings = [row.settings for row in rows]
    notes = []
    if values_of("allow_overlap", settings) - {"0"}:
        notes.append("A system with overlap has seen the sentences of that many targets, which inflates it.")
    if values_of("overlap", settings):
        notes.append("For a model that llmsub did not train, overlap with the data is unchecked.")
    return notes
