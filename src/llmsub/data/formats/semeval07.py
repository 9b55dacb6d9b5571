"""SemEval-2007 task 10. The published file is not well-formed XML, so it is read by pattern."""

import re
from collections.abc import Container, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from llmsub.data.formats.fields import lemma_and_pos
from llmsub.data.formats.melamud import Gold, gold_beside
from llmsub.data.formats.rows import parse_rows, report_left_out
from llmsub.data.formats.text import decode_fully, rejoin
from llmsub.data.lines import read_lines
from llmsub.errors import UserError
from llmsub.instance import Instance

_OPENING_TAG = re.compile(r"""<(lexelt\s+item|instance\s+id)\s*=\s*["']([^"']*)["']""")
_CONTEXT = re.compile(r"<context>(.*?)<head>(.*?)</head>(.*?)</context>", re.DOTALL)


class _Item(NamedTuple):
    line: int
    key: str
    id: str
    body: str


def recognises(opening: str) -> bool:
    return opening.startswith("<") and "<lexelt" in opening


def read(path: Path) -> Iterator[Instance]:
    return parse_rows(path, ((item.line, item) for item in _items(path)), partial(_parse, gold_beside(path)))


def read_part(path: Path, gold: Gold, ids: Container[str]) -> Iterator[Instance]:
    """The items with these ids that can be scored."""
    items = [item for item in _items(path) if item.id in ids]
    scored = [(item.line, item) for item in items if (item.key, item.id) in gold]
    report_left_out(path, len(items) - len(scored), "items that have no gold")
    return parse_rows(path, scored, partial(_parse, gold))


def _items(path: Path) -> Iterator[_Item]:
    document = "\n".join(read_lines(path, skip_bad_bytes=True))  # the published file has one stray byte
    preamble, *pieces = _OPENING_TAG.split(document)
    line, key = preamble.count("\n") + 1, ""
    for tag, name, body in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True):
        if tag.startswith("lexelt"):
            key = name
        else:
            yield _Item(line, key, name, body)
        line += body.count("\n")


def _parse(gold: Gold, item: _Item) -> Instance:
    if not (context := _CONTEXT.search(item.body)):
        raise UserError("expected a <context> with the target in <head>")
    lemma, pos = lemma_and_pos(item.key)
    substitutes = gold.get((item.key, item.id), {})
    return Instance(*rejoin(context.groups(), decode_fully), item.id, lemma, pos, substitutes)
