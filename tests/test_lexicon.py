"""Variants, forms of the target, and inflection."""

import pytest

from llmsub import Instance
from llmsub.lexicon.target_word import TargetWord


def target_in(marked, language="en-US", gets_lemmas=True, **known):
    before, target, after = marked.split("*")
    return TargetWord(
        Instance(before + target + after, len(before), len(before + target), **known), language, gets_lemmas
    )


@pytest.mark.parametrize("form", ["began", "Began", "begin", "begun", "begins", "beginning", "begin."])
def test_forms_of_the_target_are_rejected(form):
    assert target_in("It *began* late.").identify(form) is None


def test_variants_share_a_key_and_other_words_do_not():
    identify = target_in("It *began* late.").identify
    assert len(set(map(identify, ["kick off", "Kick off", "kicked off", "kick-off", "kicks off"]))) == 1
    assert len(set(map(identify, ["start", "startle", "find", "found", "begin with"])) - {None}) == 5


@pytest.mark.parametrize(
    ("marked", "written", "fitted"),
    [
        ("It *began* late.", ["start", "get going", "commenced"], ["started", "got going", "commenced"]),
        ("*Children* play.", ["kid", "little one"], ["Kids", "Little ones"]),
        ("They *departed* early.", ["go", "leave"], ["went", "left"]),
        ("They have already *departed*.", ["go", "leave"], ["gone", "left"]),
        ("It was *put* there.", ["place"], ["placed"]),
        ("She *purchases* it.", ["buy", "acquire"], ["buys", "acquires"]),
        ("A tall *building* fell.", ["structure", "edifice"], ["structure", "edifice"]),
        ("They are *building* it.", ["construct", "erect", "make"], ["constructing", "erecting", "making"]),
        ("A *bigger* one.", ["large", "substantial"], ["larger", "more substantial"]),
        ("She is *better* at it.", ["much", "more", "superior"], ["much", "more", "superior"]),
        ("STOP THE *CARS* NOW", ["vehicle"], ["VEHICLES"]),
        ("Switch the *TV* off.", ["television"], ["Television"]),
        ("Two *opinions* differ.", ["point of view"], ["points of view"]),
    ],
)
def test_substitutes_are_inflected_like_the_target(marked, written, fitted):
    assert target_in(marked).fit(written) == fitted


def test_a_given_lemma_settles_an_ambiguous_form():
    assert target_in("They *found* firms.", pos="verb", lemma="found").fit(["start"]) == ["start"]
    assert target_in("They *found* firms.", pos="verb", lemma="find").fit(["spot"]) == ["spotted"]


def test_candidates_that_come_inflected_stay_as_they_are():
    target = target_in("They *discovered* it.", gets_lemmas=False)
    assert (target.fit(["found", "saw"]), target.lemma("found")) == (["found", "saw"], "find")


def test_other_languages_pass_through():
    target = target_in("Los *animals* comen.", language="es")
    assert (target.fit(["pet"]), target.lemma("dames"), target.identify("Animals")) == (
        ["pet"],
        "dames",
        None,
    )
