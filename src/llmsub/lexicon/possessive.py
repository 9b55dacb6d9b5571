"""English possessives: "company's" is substituted as "company", and the ending is put back."""

import re
from dataclasses import replace

from llmsub.instance import Instance
from llmsub.lexicon.lemmas import lemmas

_POSSESSIVE = re.compile("(.+)['\u2019]s?")
_CONTRACTED = frozenset({"he", "here", "how", "it", "let", "she", "that", "there", "what", "where", "who"})


def without_possessive(instance: Instance) -> Instance:
    owner = _POSSESSIVE.fullmatch(instance.target)
    if owner and owner[1].lower() not in _CONTRACTED and lemmas(owner[1], "noun"):
        return replace(instance, end=instance.start + len(owner[1]))
    return instance


def possessive(noun: str, apostrophe: str) -> str:
    if _POSSESSIVE.fullmatch(noun):
        return noun
    is_regular_plural = noun.endswith("s") and lemmas(noun, "noun")[:1] != (noun,)
    return noun + apostrophe + ("" if is_regular_plural else "s")
