"""SemEval-2007 lines: `KEY ID :: a;b` for gold and best, `KEY ID ::: a;b` for oot."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from llmsub.data.formats.rows import numbered_lines
from llmsub.errors import UserError
from llmsub_eval.formats.files import bad_line, write_lines
from llmsub_eval.metrics.semeval import Mode

LINE = re.compile(r"(?P<key>.+?) (?P<id>\S+) (?P<colons>:::?) (?P<fields>.*)")
GOLD_ENTRY = re.compile(r".* \d+")
COLONS: dict[Mode, str] = {"best": "::", "oot": ":::"}


class GoldItem(NamedTuple):
    key: str
    entries: list[str]
    """As written: `word count`."""

    def counts(self) -> dict[str, int]:
        pairs = (entry.rsplit(" ", 1) for entry in self.entries if entry)
        return {word: int(count) for word, count in pairs}


class Submission(NamedTuple):
    mode: Mode
    answers: dict[str, list[str]]
    line_numbers: dict[str, int]
    malformed_lines: list[int]


def read_gold(path: Path) -> dict[str, GoldItem]:
    gold = {}
    for number, line in numbered_lines(path):
        match = LINE.fullmatch(line.rstrip())
        if not match or not all(GOLD_ENTRY.fullmatch(entry) for entry in _split(match["fields"]) if entry):
            raise bad_line(path, number, "a gold line has the form `bright.a 1 :: clever 3;smart 1;`")
        if match["id"] in gold:
            raise bad_line(path, number, f"the id {match['id']} is already taken; give each item its own")
        gold[match["id"]] = GoldItem(match["key"], _split(match["fields"]))
    return gold


def read_submission(path: Path, mode: Mode | None = None) -> Submission:
    """Without a mode, the colons on most lines decide it. The first line for an id wins."""
    lines = {number: LINE.fullmatch(line) for number, line in numbered_lines(path)}
    colons = Counter(match["colons"] for match in lines.values() if match)
    mode = mode or max(COLONS, key=lambda name: colons[COLONS[name]])
    if not colons[COLONS[mode]]:
        raise UserError(
            f"{path}: no line has the form `bright.a 1 {COLONS[mode]} clever;smart`;"
            " best takes two colons and oot three, with one space on either side"
        )
    submission = Submission(mode, {}, {}, [])
    for number, match in lines.items():
        if not match or match["colons"] != COLONS[mode]:
            submission.malformed_lines.append(number)
        elif match["id"] not in submission.answers:
            submission.answers[match["id"]] = _split(match["fields"])
            submission.line_numbers[match["id"]] = number
    return submission


def write_submission(
    path: Path, mode: Mode, gold: Mapping[str, GoldItem], answers: Mapping[str, Iterable[str]]
) -> None:
    write_lines(path, (f"{gold[id].key} {id} {COLONS[mode]} {';'.join(answers[id])}" for id in answers))


def _split(fields: str) -> list[str]:
    """Like Perl's `split`, which drops empty fields only at the end."""
    return fields.rstrip(";").split(";") if fields.rstrip(";").strip() else []
