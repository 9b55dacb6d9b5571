"""Put a substitute in its target's place."""

import re
from dataclasses import replace

from llmsub.instance import Instance

_OPENERS = "\"'\u2018\u201c(\\["
_ARTICLE = re.compile(rf"(?<![^\s{_OPENERS}])an?(?=\s+[{_OPENERS}]*\Z)", re.IGNORECASE)
_SENTENCE_START = re.compile(rf"(\A|[.!?:\n{_OPENERS}])\W*\Z")
_VOWEL_SOUND = re.compile(
    r"(?i:(?!eu|ewe|once|one\b|ubiq|uk|unanim|uni(?!de|[mn])|u[rst][aeiou])[aeiou]|h(our|onest|ono|eir))"
    r"|8|1[18]\b|x-"
)
_ACRONYM = re.compile(r"([A-Z]{1,3}|[^\Wa-z\dAEIOUY]+)\b")  # longer ones with a vowel are mostly words
_REACH = 20


def rewritten(instance: Instance, word: str, language: str) -> Instance:
    """With `word` as the target. In English, an "a" or "an" before it agrees."""
    before, after = instance.text[: instance.start], instance.text[instance.end :]
    if language == "en":
        before = _with_agreeing_article(before, word, instance.is_in_capitals and word.isupper())
    return replace(instance, text=before + word + after, start=len(before), end=len(before + word))


def _with_agreeing_article(before: str, word: str, in_capitals: bool) -> str:
    if not (found := _ARTICLE.search(before, max(len(before) - _REACH, 0))):
        return before
    start, end = found.span()
    if found[0] == "A" and not (in_capitals or _SENTENCE_START.search(before, max(start - _REACH, 0), start)):
        return before  # "vitamin A"
    is_spelt_out = _ACRONYM.match(word) and not in_capitals
    takes_an = word[0] in "AEFHILMNORSX" if is_spelt_out else _VOWEL_SOUND.match(word)
    return before[: start + 1] + ("N" if in_capitals else "n") * bool(takes_an) + before[end:]
