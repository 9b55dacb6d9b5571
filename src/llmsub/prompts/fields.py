"""What a prompt can say about an instance. Each field is worked out only if the template asks for it."""

import re
from functools import cached_property
from itertools import accumulate

from llmsub.instance import Instance, find_occurrences

_QUOTED_REACHES = (16, 32, 64)
_LEAST_GAP = 12
_BREAK = re.compile(r"(?<=[.,;:!?]) ")


class Fields:
    """About `reach` characters are kept of the context on either side of the target, and of synonyms."""

    def __init__(
        self, instance: Instance, language: str, reach: int | None, unwrap: bool, apart: bool
    ) -> None:
        window = instance if reach is None else instance.in_shared_window(reach)
        window = window.unwrapped() if unwrap else window
        self._instance = _apart_from_twins(window) if apart else window
        self._is_english = language == "en"
        self._reach = reach

    def __getitem__(self, name: str) -> object:
        return getattr(self, name)

    @property
    def text(self) -> str:
        return self._instance.text

    @property
    def target(self) -> str:
        return self._instance.target

    @property
    def before(self) -> str:
        return self.text[: self._instance.start]

    @property
    def after(self) -> str:
        return self.text[self._instance.end :]

    @property
    def position(self) -> int:
        """In words, from 1."""
        return len(self.text[: self._instance.start + 1].split())

    @property
    def where(self) -> str:
        """Tells a repeated target from its twins by quoting the words around it."""
        if not _twins(self._instance):
            return ""
        for reach in _QUOTED_REACHES:
            if self.text.count((near := self._instance.within(reach)).text.strip()) == 1:
                break
        target = f"[{near.target}]" if _twins(near) else near.target
        return f' in "{near.text[: near.start].lstrip()}{target}{near.text[near.end :].rstrip()}"'

    @property
    def which(self) -> str:
        """Tells a repeated target from its twins by the words before it alone."""
        text, end = self.text, self._instance.end
        twin_ends = {start + len(self.target) for start in find_occurrences(text, self.target)} - {end}
        if not twin_ends:
            return ""
        word_starts = [word.start() for word in re.finditer(r"\S+", self.before)]
        for start in reversed(word_starts[:-1]):
            lead_up = text[start:end]
            if not any(text.endswith(lead_up, 0, twin_end) for twin_end in twin_ends):
                return f" in ... {lead_up}"
        return f" in {text[:end]}"

    @property
    def pos(self) -> str:
        return self._tagged.pos or "word"

    @property
    def lemma(self) -> str:
        return self._tagged.lemma or self.target

    @property
    def synonyms(self) -> str:
        return ", ".join(self._synonyms)

    @property
    def with_synonyms(self) -> str:
        """A clause that is left out if there are none."""
        quoted = ", ".join(f'"{synonym}"' for synonym in self._synonyms)
        return quoted and f" with synonyms {quoted}"

    @cached_property
    def _tagged(self) -> Instance:
        from llmsub.lexicon.tagging import tagged  # slow to import, and the default template does without

        return tagged(self._instance) if self._is_english else self._instance

    @cached_property
    def _synonyms(self) -> list[str]:
        from llmsub.lexicon.wordnet import synonyms

        found = synonyms(self.lemma, self._tagged.pos) if self._is_english and self._tagged.pos else ()
        lengths = accumulate(map(len, found))  # those of the rarest senses are the first to go
        kept = len(found) if self._reach is None else sum(length <= self._reach for length in lengths)
        return sorted(found[:kept])


def _twins(instance: Instance) -> list[int]:
    starts = find_occurrences(instance.text, instance.target, ignore_case=True)
    return [start for start in starts if start != instance.start]


def _apart_from_twins(instance: Instance) -> Instance:
    """Corpora seldom repeat a word in another sense, so a model that reads both learns to blend them."""
    text, length, twins = instance.text, len(instance.target), _twins(instance)
    earlier = [start + length for start in twins if start + length <= instance.start - _LEAST_GAP]
    later = [start for start in twins if start >= instance.end + _LEAST_GAP]
    first = _parting(text, earlier[-1], instance.start) if earlier else 0
    last = _parting(text, instance.end, later[0]) + 1 if later else len(text)
    return instance.between(first, last)


def _parting(text: str, start: int, end: int) -> int:
    """The break between clauses that is nearest to the middle of this stretch, or else the middle."""
    middle = (start + end) // 2
    breaks = (found.start() for found in _BREAK.finditer(text, start, end))
    return min(breaks, key=lambda place: abs(place - middle), default=middle)


FIELD_NAMES = tuple(name for name in vars(Fields) if not name.startswith("_"))
