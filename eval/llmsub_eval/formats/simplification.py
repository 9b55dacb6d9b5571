"""Tab-separated `sentence, word, answer...` rows: TSAR-2022, LexMTurk, BenchLS and NNSeval."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from llmsub.data.formats.rows import numbered_lines
from llmsub_eval.formats.files import bad_line, write_lines

GoldFormat = Literal["tsar", "lexmturk", "ranked"]
RANKED_ENTRY = re.compile(r"(\d+):(.*)")


class Row(NamedTuple):
    line: int
    sentence: str
    word: str
    answers: list[str]


class GoldItem(NamedTuple):
    sentence: str
    word: str
    weights: Mapping[str, float]
    """Votes, or ranks negated so that higher is better in both."""


def read_rows(path: Path) -> list[Row]:
    rows = []
    for number, line in numbered_lines(path):
        if "\t" not in line.strip():
            raise bad_line(path, number, "a row holds the sentence, the word and the answers, split by tabs")
        sentence, word, *answers = line.strip().split("\t")
        rows.append(Row(number, sentence, word, answers))
    return rows[1:] if rows and _is_header(rows[0]) else rows


def read_gold(path: Path, gold_format: GoldFormat | None = None) -> dict[str, GoldItem]:
    """Items by line number. Without a format, `position, rank:word` marks a file as ranked."""
    rows = read_rows(path)
    ranked = gold_format == "ranked" if gold_format else bool(rows) and _is_ranked(rows[0])
    for row in rows:
        if not row.answers:
            raise bad_line(path, row.line, "this row has no gold substitutes")
        if _is_ranked(row) != ranked:
            problem = "this row holds votes" if ranked else "this row holds `position, rank:word...`"
            raise bad_line(path, row.line, f"{problem}, unlike the format of the gold; see --gold_format")
    weigh = _negated_ranks if ranked else Counter[str]
    return {str(row.line): GoldItem(row.sentence, row.word, weigh(row.answers)) for row in rows}


def write_submission(path: Path, gold: Mapping[str, GoldItem], answers: Mapping[str, Iterable[str]]) -> None:
    write_lines(path, ("\t".join([gold[id].sentence, gold[id].word, *answers[id]]) for id in answers))


def _is_header(row: Row) -> bool:
    first_cell = row.sentence.lower()
    return first_cell.endswith(("sentence", "text")) and row.word.lower() not in first_cell


def _is_ranked(row: Row) -> bool:
    cells = row.answers
    return len(cells) > 1 and cells[0].isdigit() and all(map(RANKED_ENTRY.fullmatch, cells[1:]))


def _negated_ranks(cells: Sequence[str]) -> dict[str, int]:
    weights: dict[str, int] = {}
    for rank, word in (cell.split(":", 1) for cell in cells[1:]):
        weights.setdefault(word, -int(rank))
    return weights
