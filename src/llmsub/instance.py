"""A target word in its text: what every reader yields and every template consumes."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, Self

from llmsub.errors import UserError

PartOfSpeech = Literal["noun", "verb", "adjective", "adverb"]

_TAGS: dict[PartOfSpeech, str] = {
    "noun": "noun n nn nns nnp nnps propn",
    "verb": "verb v vb vbd vbg vbn vbp vbz",
    "adjective": "adjective adj a s j jj jjr jjs",
    "adverb": "adverb adv r rb rbr rbs",
}
_PART_OF_SPEECH = {tag: name for name, tags in _TAGS.items() for tag in tags.split()}

# Thai to Myanmar, Khmer, and Chinese, Japanese and Korean, where no space need follow a word.
_UNSPACED = "\u0e00-\u109f\u1780-\u17ff\u2e80-\ud7ff\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003ffff"
_LETTER = rf"[^\W_{_UNSPACED}]"
_APOSTROPHE = "['\u2019]"
_INSIDE_A_WORD = re.compile(rf"(?<={_LETTER}){_LETTER}|(?<=[nN]){_APOSTROPHE}[tT]\b")
_NEGATION = re.compile(rf"n{_APOSTROPHE}t\b", re.IGNORECASE)
_MARKED = re.compile(r"(?<![\w*])\*([^*\s](?:[^*]*[^*\s])?)\*(?!\*)")
_SPACES = re.compile(r"\s+")
# In a script without spaces, a run up to the next one is context and no half word.
_CUT_FIRST_WORD = re.compile(rf"^[^\s{_UNSPACED}]*\s+")
_CUT_LAST_WORD = re.compile(rf"\s[^\s{_UNSPACED}]*\Z")


@dataclass(frozen=True, slots=True)
class Instance:
    """The span `text[start:end]`, with what is known about it."""

    text: str
    start: int
    end: int
    id: str = ""
    lemma: str | None = None
    pos: PartOfSpeech | None = None
    """Any tag that `part_of_speech` knows is turned into its name."""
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
        object.__setattr__(self, "pos", part_of_speech(self.pos) if self.pos else None)

    @property
    def target(self) -> str:
        return self.text[self.start : self.end]

    @property
    def is_in_capitals(self) -> bool:
        """The words around the target too, since alone it may be an acronym."""
        return self.text[max(self.start - 20, 0) : self.end + 20].isupper()

    def unwrapped(self) -> Self:
        """With a single space for each run of spaces and line breaks."""
        pieces = self.text[: self.start], self.target, self.text[self.end :]
        before, target, after = (_SPACES.sub(" ", piece) for piece in pieces)
        return replace(self, text=before + target + after, start=len(before), end=len(before + target))

    def within(self, reach: int) -> Self:
        """With only the whole words that lie within `reach` characters on either side of the target."""
        return self.between(self.start - reach, self.end + reach)

    def in_shared_window(self, reach: int) -> Self:
        """About as much text as `within`, but the same for all targets in a stretch of `reach` characters."""
        stretch, margin = self.start - self.start % max(reach, 1), reach // 2
        return self.between(stretch - margin, max(stretch + reach + margin, self.end + margin // 2))

    def between(self, first: int, last: int) -> Self:
        """With only `text[first:last]`, less the word at either cut, which may be half of one."""
        before, after = self.text[max(first, 0) : self.start], self.text[self.end : last]
        if first > 0:
            before = _CUT_FIRST_WORD.sub("", before)
        if last < len(self.text):
            after = _CUT_LAST_WORD.sub("", after)
        text = before + self.target + after
        return replace(self, text=text, start=len(before), end=len(text) - len(after))


def part_of_speech(tag: str) -> PartOfSpeech:
    """From its name, or its WordNet, Penn Treebank or Universal Dependencies tag."""
    if (name := _PART_OF_SPEECH.get(str(tag).lower().rstrip("."))) is None:
        raise UserError(f"the part of speech {tag!r} is not one of {', '.join(_TAGS)}")
    return name


def marked_targets(marked: str) -> list[Instance]:
    """Those between asterisks, as in "Let me *begin* again.", in the text without them."""
    text = _MARKED.sub(r"\1", marked)
    return [
        Instance(text, match.start() - 2 * earlier, match.end() - 2 * (earlier + 1), id=str(earlier + 1))
        for earlier, match in enumerate(_MARKED.finditer(marked))
    ]


def cuts_a_word(text: str, start: int, end: int) -> bool:
    """For a span that is given. It may be the "do" of "don't", as in CoInCo, though no search finds that."""
    return any(_INSIDE_A_WORD.match(text, edge) and not _NEGATION.match(text, edge) for edge in (start, end))


def find_occurrences(text: str, target: str, *, ignore_case: bool = False) -> list[int]:
    """Where `target` stands as a whole word or phrase: "children" in "children's", not "don" in "don't"."""
    spelling = re.sub(_APOSTROPHE, _APOSTROPHE, re.escape(target))  # either kind stands for both
    matches = re.finditer(f"(?=({spelling}))", text, re.IGNORECASE if ignore_case else 0)  # they may overlap
    return [
        match.start()
        for match in matches
        if not any(_INSIDE_A_WORD.match(text, edge) for edge in match.span(1))
    ]


def locate(text: str, target: str, start: int | None = None) -> tuple[int, int]:
    """The span of `target`, which must stand at `start` or else occur exactly once.

    Case is ignored only where the target does not occur as typed.
    """
    if not target.strip():
        raise UserError("the target is empty")
    if start is not None and start >= 0 and text.startswith(target, start):
        end = start + len(target)
        if not cuts_a_word(text, start, end):
            return start, end
    starts = find_occurrences(text, target) or find_occurrences(text, target, ignore_case=True)
    if not starts:
        raise UserError(f"the target {target!r} is not a word of the text; write it as it stands there")
    if start in starts or (start is None and len(starts) == 1):
        start = starts[0] if start is None else start
        return start, start + len(target)
    places = ", ".join(map(str, starts[:10]))
    if start is not None:
        raise UserError(f"the target {target!r} is not at character {start} but at {places}, counting from 0")
    raise UserError(f"the target {target!r} occurs {len(starts)} times; give its start, one of {places}")
