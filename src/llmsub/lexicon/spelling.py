"""Which spellings are the same word."""

import re
from functools import lru_cache

_WITHOUT_PUNCTUATION = str.maketrans("", "", " -_.,;:!?'\"()[]*\u2018\u2019\u201c\u201d")
_TO_AMERICAN = {
    r"(?<=\w\w)our(?!ce|se|t|n|ish)": "or",  # colour
    r"(?<=\w{3}[iy])s(?=(e[drs]?|ers|ing|ations?)\b)": "z",  # organise
    r"(?<=\w\w[btg])re(?=s?\b)": "er",  # centre
    r"(?<=\w\w)ence(?=s?\b)": "ense",  # defence
    r"(?<=\w{3})ogue(?=s?\b)": "og",  # catalogue
    r"(?<=\w{3}[aeio]l)l(?=(ed|ing|ers?|ors?|ous|ment)?\b)": "",  # traveller
    r"(?<=[a-z])[ao]e(?=[a-z]{3})": "e",  # encyclopaedia
    r"(?<=ward)s\b|(?<=among)st\b|(?<=amid)st\b|(?<=gram)me\b|(?<=dg)e(?=ment)": "",
    r"\bgrey": "gray",
    r"\bsceptic": "skeptic",
    r"\benquir": "inquir",
    r"\bpractis": "practic",
    r"\bmould": "mold",
    r"\bplough": "plow",
    r"\bcosy": "cozy",
    r"\bcheque": "check",
    r"\btyre": "tire",
    r"\bjewellery": "jewelry",
    r"\bokay\b": "ok",
}
_RULES = [(re.compile(british), american) for british, american in _TO_AMERICAN.items()]


@lru_cache(maxsize=1 << 16)
def spelling_key(word: str, is_english: bool) -> str:
    """Case, spaces and punctuation make no new word, nor does British spelling. The key need be no word."""
    key = word.casefold()
    for british, american in _RULES if is_english else ():
        key = british.sub(american, key)
    return key.translate(_WITHOUT_PUNCTUATION)
