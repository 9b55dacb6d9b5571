"""GeneSis: `lemma.POS`, id, position, sentence, candidates, and gold as `word::count`; `_` is a space."""

import re
from collections.abc import Iterator
from pathlib import Path

from llmsub.data.formats.fields import PROPER_NAME, lemma_and_pos, tally_entries
from llmsub.data.formats.rows import numbered_lines, parse_rows, tab_separated
from llmsub.data.formats.text import tokenised_span
from llmsub.instance import Instance


def recognises(opening: str) -> bool:
    return bool(re.match(r"[^\t\n]+\.\w+\t[^\t\n]+\t\[?\d+\]?\t[^\t\n]+\t[^\t\n]*\t[^\t\n]*::", opening))


def read(path: Path) -> Iterator[Instance]:
    return parse_rows(path, numbered_lines(path), _parse)


def _parse(line: str) -> Instance:
    key, item_id, position, sentence, _, gold, *_ = tab_separated(
        line, "lemma.POS", "id", "position", "sentence", "candidates", "gold"
    )
    lemma, pos = lemma_and_pos(key.replace("_", " "))
    substitutes = tally_entries((entry.replace("_", " ") for entry in gold.split()), "::")
    substitutes.pop(PROPER_NAME, None)
    return Instance(*tokenised_span(sentence, position.strip("[]")), item_id, lemma, pos, substitutes)
