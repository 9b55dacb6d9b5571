"""Melamud's `.preprocessed` sentences, and the SemEval `.gold` files that hold their substitutes."""

import re
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path

from llmsub.data.formats.fields import PROPER_NAME, lemma_and_pos, tally_entries
from llmsub.data.formats.rows import numbered_lines, parse_rows, tab_separated
from llmsub.data.formats.text import tokenised_span
from llmsub.errors import UserError
from llmsub.instance import Instance

Gold = Mapping[tuple[str, str], Mapping[str, float]]
"""Substitutes by `lemma.pos` and id."""


def recognises(opening: str) -> bool:
    return bool(re.match(r"[^\t\n]+\.\w+\t[^\t\n]+\t\d+\t(?!\d+:)", opening))


def read(path: Path) -> Iterator[Instance]:
    # The published LS07 file has one stray byte.
    return parse_rows(path, numbered_lines(path, skip_bad_bytes=True), partial(_parse, gold_beside(path)))


def read_ids(path: Path) -> set[str]:
    return {line.split("\t")[1] for _, line in numbered_lines(path, skip_bad_bytes=True)}


def read_gold(path: Path) -> Gold:
    gold = {}
    for number, line in numbered_lines(path):
        try:
            if not (match := re.fullmatch(r"(.+?) (\S+) ::(.*)", line.strip())):
                raise UserError("expected `lemma.pos id :: word count;...`")
            substitutes = tally_entries(match[3].split(";"), " ")
        except UserError as error:
            raise UserError(f"{path}:{number}: {error}") from None
        substitutes.pop(PROPER_NAME, None)
        gold[match[1], match[2]] = substitutes
    return gold


def gold_beside(path: Path) -> Gold:
    """From the gold file of the same name, or else from all in the folder: one may serve two splits."""
    own = path.with_suffix(".gold")
    files = [own] if own.exists() else sorted(path.parent.glob("*.gold"))
    return {item: substitutes for file in files for item, substitutes in read_gold(file).items()}


def _parse(gold: Gold, line: str) -> Instance:
    key, item_id, position, sentence, *_ = tab_separated(line, "lemma.pos", "id", "position", "sentence")
    lemma, pos = lemma_and_pos(key)
    return Instance(*tokenised_span(sentence, position), item_id, lemma, pos, gold.get((key, item_id), {}))
