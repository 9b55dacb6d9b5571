"""Read how an English target is inflected, and inflect another word the same way."""

import re
from functools import lru_cache

import lemminflect

from llmsub.instance import Instance, PartOfSpeech
from llmsub.lexicon.lemmas import UNIVERSAL_TAGS, lemmas, split_at_head

# Penn Treebank tags of the forms that differ from the lemma.
_INFLECTED_TAGS: dict[PartOfSpeech, tuple[str, ...]] = {
    "noun": ("NNS",),
    "verb": ("VBZ", "VBG", "VBD", "VBN"),
    "adjective": ("JJR", "JJS"),
    "adverb": ("RBR", "RBS"),
}
_DEGREE_WORDS = {"JJR": "more", "RBR": "more", "JJS": "most", "RBS": "most"}
_AFTER_AUXILIARY = re.compile(
    r"(\b(ha(ve|s|d|ving)|be(en|ing)?|am|is|are|was|were|g[eo]ts?)(n't)?|'ve|'re)\s+"
    r"((not|n't|never|also|already|just|still|now|often|since|long|all|\w+ly)\s+)*$",
    re.IGNORECASE,
)
_THIRD_PERSON = re.compile(r"\b([Ss]?[Hh]e)\s+(\w+ly\s+)?$")
_OTHER_PERSON = re.compile(
    r"\b(I|[Ww]e|[Yy]ou|[Tt]hey|people|(?!always|perhaps|sometimes)[a-z]{3,}[^\Wisu]s)\s+$"
)
_GOVERNS_AN_INFINITIVE = re.compile(
    r"(n['\u2019]t|\b(do|does|did|will|can|may|might|must|shall|\w+ould|lets?|ma[dk]es?|help\w*|to))(\s+\w+){1,2}\s+$",
    re.IGNORECASE,
)
_UNMARKED_PLURALS = frozenset({"cattle", "people"})
# The dictionary offers "offsprings" and "informations" first.
_NOUNS_WITHOUT_A_PLURAL = frozenset(
    """advice aircraft ammunition equipment evidence imagery information knowledge legislation machinery
    offspring populace progeny public software spacecraft staff vegetation""".split()  # noqa: SIM905
)
_AFTER_INDEFINITE = re.compile(r"\ban?\s+(\w+\s+)?$", re.IGNORECASE)
_BEFORE_AGENT = re.compile(r"\s+by\b")


def inflections_of(instance: Instance, pos: PartOfSpeech) -> list[str | None]:
    """The tags that the target may have as this part of speech, likeliest first. None is the plain form."""
    word = split_at_head(instance.target.lower(), pos)[1]
    if pos == "noun" and word in _UNMARKED_PLURALS:
        return [None] if _AFTER_INDEFINITE.search(_before(instance)) else ["NNS", None]
    lemma = split_at_head(instance.lemma.lower(), pos)[1] if instance.lemma else None
    if lemma not in lemmas(word, pos):
        lemma = next(iter(lemmas(word, pos)), word)
    tags = [tag for tag in _INFLECTED_TAGS[pos] if word in _forms(lemma, pos).get(tag, ())]
    if not tags or (word == lemma and pos != "verb"):  # the dictionary lets most nouns be their own plural
        return [None]
    readings: list[str | None] = [None, *tags] if word == lemma else [*tags]
    before = _before(instance)
    if "VBN" in readings and (
        _AFTER_AUXILIARY.search(before) or _BEFORE_AGENT.match(instance.text, instance.end)
    ):
        return ["VBN"]
    if word == lemma and "VBD" not in tags:  # "run" is a participle only in such company
        return [None]
    if "VBD" in readings and _subject(_THIRD_PERSON, instance):
        readings.sort(key=lambda tag: tag != "VBD")
    return readings


def agreeing(phrase: str, instance: Instance) -> str:
    """In place of a verb, "be" and "was" follow the subject, where that is plainly the word before."""
    verb, space, rest = phrase.partition(" ")
    if verb not in ("be", "was") or not (subject := _subject(_OTHER_PERSON, instance)):
        return phrase
    forms = {"be": "am", "was": "was"} if subject == "I" else {"be": "are", "was": "were"}
    return forms[verb] + space + rest


def inflect(phrase: str, pos: PartOfSpeech, tag: str) -> str:
    """Inflect a lemma. Anything else, such as a word that is inflected already, comes back unchanged."""
    if phrase not in lemmas(phrase, pos):
        return phrase
    before, head, after = split_at_head(phrase, pos)
    if pos == "noun" and head in _NOUNS_WITHOUT_A_PLURAL:
        return phrase
    if forms := _forms(head, pos).get(tag):
        return before + forms[0] + after
    # A short word with no such form has no degrees ("main"); one like "superior" is a comparative already.
    is_graded_by_word = tag in _DEGREE_WORDS and head == phrase and len(head) > 5 and not head.endswith("ior")
    return f"{_DEGREE_WORDS[tag]} {phrase}" if is_graded_by_word else phrase


@lru_cache(maxsize=1 << 16)
def _forms(lemma: str, pos: PartOfSpeech) -> dict[str, tuple[str, ...]]:
    forms = lemminflect.getAllInflections(lemma, UNIVERSAL_TAGS[pos])
    return {"VBN": forms.get("VBD", ()), **forms}  # a participle is listed only where it differs


def _before(instance: Instance) -> str:
    return instance.text[max(instance.start - 60, 0) : instance.start]


def _subject(kind: re.Pattern[str], instance: Instance) -> str | None:
    """The word of this kind right before the target, unless the target is an infinitive: "Did he *put*"."""
    found = kind.search(before := _before(instance))
    return found[1] if found and not _GOVERNS_AN_INFINITIVE.search(before) else None
