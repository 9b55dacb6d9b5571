"""The part of speech and lemma of an English target that comes without them."""

import re
from dataclasses import replace

from textblob.en import lexicon, parser

from llmsub.instance import Instance, PartOfSpeech
from llmsub.lexicon.lemmas import UNIVERSAL_TAGS, lemmas

_BY_PENN_TAG: dict[str, PartOfSpeech] = {"NN": "noun", "VB": "verb", "JJ": "adjective", "RB": "adverb"}
_TOKEN = re.compile(r"\w+(?=n't)|n't|'\w+|\w+(?:-\w+)*|\S")
_REACH = 40


def tagged(instance: Instance) -> Instance:
    lemma, pos = lemma_and_part_of_speech(instance)
    return replace(instance, lemma=lemma, pos=pos)


def lemma_and_part_of_speech(instance: Instance) -> tuple[str, PartOfSpeech]:
    """What the instance states is kept."""
    pos = instance.pos or _part_of_speech(instance.within(_REACH))
    return instance.lemma or _lemma(instance.target, pos), pos


def _part_of_speech(instance: Instance) -> PartOfSpeech:
    """By Brill's tagger, which TextBlob carries with it, unless the dictionary knows better."""
    text = instance.text.replace("\u2019", "'")
    before, after = _TOKEN.findall(text[: instance.start]), _TOKEN.findall(text[instance.end :])
    words = instance.target.split()
    usual = parser.find_tags([*before, *words, *after])
    in_context = lexicon.context.apply([list(pair) for pair in usual])
    places = (len(before), len(before) + len(words) - 1)  # "gave up" is a verb, "parking lot" a noun
    guesses = [_BY_PENN_TAG.get(tags[place][1][:2]) for tags in (in_context, usual) for place in places]
    possible = [pos for pos in UNIVERSAL_TAGS if lemmas(instance.target, pos)] or list(UNIVERSAL_TAGS)
    return next((pos for pos in guesses if pos in possible), None) or possible[0]


def _lemma(word: str, pos: PartOfSpeech) -> str:
    return next(iter(lemmas(word if word.isupper() else word.lower(), pos)), word)
