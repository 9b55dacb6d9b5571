"""A few items, with their gold and the systems' answers side by side."""

import random
from collections.abc import Iterable
from typing import Any

from llmsub.instance import Instance
from llmsub_eval.metrics.ratio import share
from llmsub_eval.report.breakdown import rows_with_items
from llmsub_eval.report.chapters import Chapter
from llmsub_eval.report.table import Cell, Prose, Section, Span, Table, sentences

_MISSES, _HITS = 8, 4
_WORDS = 5
_REACH = 100
"""Characters on either side of the target."""

Item = dict[str, Any]


def examples_table(chapter: Chapter) -> Table | None:
    if not (rows := rows_with_items(chapter)):
        return None
    name = next((n for n in ("p@1", "acc@1") if n in chapter.pattern.metrics), chapter.headlines[0])
    ranked = sorted(rows, key=lambda row: -row.score(name).value)
    shown = [ranked[place] for place in sorted({0, len(ranked) // 2, len(ranked) - 1})]
    answered = [{item["id"]: item for item in row.runs[0].items()} for row in shown]

    best = shown[0].runs[0].result
    terms = best.metrics[name]
    credit = {
        id: share(earned, possible)
        for id, earned, possible in zip(best.items, terms.earned, terms.possible, strict=True)
        if possible
    }
    ids = random.Random(0).sample(list(credit), len(credit))
    misses = [id for id in ids if credit[id] < 0.5][:_MISSES]
    hits = [id for id in ids if credit[id] >= 0.5][:_HITS]
    sections = [
        Section(
            f"{shown[0].label} {verdict} by {name}", [_line([each[id] for each in answered]) for id in drawn]
        )
        for verdict, drawn in (("fails", misses), ("succeeds", hits))
        if drawn
    ]
    caption = sentences(
        f"Examples from {chapter.title}, drawn at random from the failures and the successes.",
        f"The systems are the best, a middle one and the worst by {name}." if len(rows) > len(shown) else "",
        "Answers are those of the first seed." if any(row.runs[1:] for row in shown) else "",
        "Gold substitutes have their weights, and an answer that is among all the gold is bold.",
    )
    columns = ["Sentence", "Gold", *(row.label for row in shown)]
    return Table(f"{chapter.slug}_examples", caption, columns, sections)


def _line(by_system: list[Item]) -> list[Cell]:
    gold = by_system[0]["substitutes"]
    best_first = sorted(gold, key=gold.get, reverse=True)
    more = [Span("…")] if len(gold) > _WORDS else []
    return [
        _sentence(by_system[0]),
        _listed(
            [*(Span(f"{word}\N{NO-BREAK SPACE}({gold[word]:.3g})") for word in best_first[:_WORDS]), *more]
        ),
        *map(_answers, by_system),
    ]


def _sentence(item: Item) -> Prose:
    whole = Instance(item["text"], item["start"], item["end"])
    part = whole.within(_REACH)
    before = ("… " if part.start < whole.start else "") + part.text[: part.start]
    after = part.text[part.end :] + (" …" if len(whole.text) - whole.end > _REACH else "")
    return [Span(before), Span(part.target, is_marked=True), Span(after)]


def _answers(item: Item) -> Prose:
    gold = set(map(str.casefold, item["substitutes"]))
    return _listed(
        Span(word["text"], is_marked=bool(gold & {word["text"].casefold(), word["lemma"].casefold()}))
        for word in item["answers"][:_WORDS]
    )


def _listed(words: Iterable[Span]) -> Prose:
    return [span for word in words for span in (Span(", "), word)][1:]
