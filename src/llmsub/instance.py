"""A target word in its text: what every reader yields and every template consumes."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from llmsub.errors import UserError

PartOfSpeech = Literal["noun", "verb", "adjective", "adverb"]


@dataclass(frozen=True, slots=True)
class Instance:
    """The span `text[start:end]`, with what is known about it."""

    text: str
    start: int
    end: int
    id: str = ""
    lemma: str | None = None
    pos: PartOfSpeech | None = None
    substitutes: Mapping[str, float] = field(default_factory=dict)
    """Gold substitutes with positive weights, usually votes, best first."""
    sentence_id: str | None = None
    """Names the target's sentence across corpora that tokenise it differently or add context."""

    def __post_init__(self) -> None:
        if not 0 <= self.start < self.end <= len(self.text):
            raise UserError(
                f"the span {self.start}-{self.end} does not lie in the text of {len(self.text)} characters"
            )
        if self.target.isspace():
            raise UserError(f"the span {self.start}-{self.end} holds only white space")

    @property
    def target(self) -> str:
        return self.text[self.start : self.end]


def find_occurrences(text: str, target: str) -> list[int]:
    """Where `target` stands in `text` as a whole word or phrase."""
    return [start for start in _find_all(text, target) if _stands_alone(text, start, start + len(target))]


def locate(text: str, target: str, start: int | None = None) -> tuple[int, int]:
    """The span of `target`, which must stand at `start` or else occur exactly once.

    Case is ignored only where the target does not occur as typed.
    """
    if not target.strip():
        raise UserError("the target is empty")
    if start is not None and start >= 0 and text.startswith(target, start):
        return start, start + len(target)
    starts = find_occurrences(text, target) or [
        match.start() for match in re.finditer(rf"(?<!\w){re.escape(target)}(?!\w)", text, re.IGNORECASE)
    ]
    if not starts:
        raise UserError(f"the target {target!r} is not a word of the text; write it as it stands there")
    if start in starts or (start is None and len(starts) == 1):
        start = starts[0] if start is None else start
        return start, start + len(target)
    places = ", ".join(map(str, starts[:10]))
    if start is not None:
        raise UserError(f"the target {target!r} is not at character {start} but at {places}, counting from 0")
    raise UserError(f"the target {target!r} occurs {len(starts)} times; give its start, one of {places}")


def _find_all(text: str, target: str) -> list[int]:
    starts = []
    start = text.find(target)
    while start >= 0:
        starts.append(start)
        start = text.find(target, start + 1)
    return starts


def _stands_alone(text: str, start: int, end: int) -> bool:
    return not text[start - 1 : start].isalnum() and not text[end : end + 1].isalnum()
