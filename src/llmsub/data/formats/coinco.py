"""CoInCo's XML: sentences with their tokens, of which the content words have substitutes."""

from collections.abc import Container, Iterator
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from llmsub.data.formats.fields import tally, weight_of
from llmsub.data.formats.rows import parse_rows, report_left_out
from llmsub.data.lines import read_lines
from llmsub.errors import UserError
from llmsub.instance import Instance, part_of_speech

_NO_TARGET = "XXX"


class _Token(NamedTuple):
    element: ElementTree.Element
    start: int
    text: str
    sentence_id: str | None


def recognises(opening: str) -> bool:
    return opening.startswith("<") and "<targetsentence" in opening


def read(path: Path, ids: Container[str] | None = None) -> Iterator[Instance]:
    """The targets that have these ids, or else all that are not marked as problematic."""
    try:
        document = ElementTree.fromstringlist([line + "\n" for line in read_lines(path)])
    except ElementTree.ParseError as error:
        raise UserError(f"{path} is not well-formed XML: {error}") from None
    targets = [
        (token_id, token)
        for sentence in document.iter("sent")
        for token in _tokens(sentence)
        if (token_id := token.element.get("id", _NO_TARGET)) != _NO_TARGET
        and (ids is None or token_id in ids)
    ]
    sound = [(token_id, token) for token_id, token in targets if token.element.get("problematic") != "yes"]
    report_left_out(path, len(targets) - len(sound), "targets that are marked as problematic")
    return parse_rows(path, sound, _parse)


def _tokens(sentence: ElementTree.Element) -> Iterator[_Token]:
    """The file has no offsets, so each token is looked for after the one before it."""
    text = sentence.findtext("targetsentence", "").strip()
    document, number = sentence.get("MASCfile"), sentence.get("MASCsentID")
    sentence_id = f"{document}:{number}" if document and number else None  # as SWORDS writes it
    searched = 0
    for element in sentence.iter("token"):
        word = element.get("wordform", "")
        start = text.find(word, searched)
        if start >= 0:
            searched = start + len(word)
        yield _Token(element, start, text, sentence_id)


def _parse(token: _Token) -> Instance:
    word, tag = token.element.get("wordform", ""), token.element.get("posMASC")
    if token.start < 0:
        raise UserError(f"the token {word!r} is not in its sentence")
    votes = ((entry.get("lemma", ""), entry.get("freq")) for entry in token.element.iter("subst"))
    return Instance(
        token.text,
        token.start,
        token.start + len(word),
        lemma=token.element.get("lemma"),
        pos=part_of_speech(tag) if tag else None,
        substitutes=tally((substitute, weight_of(substitute, count)) for substitute, count in votes),
        sentence_id=token.sentence_id,
    )
