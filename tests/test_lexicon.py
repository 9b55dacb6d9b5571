"""Variants, forms of the target, and inflection."""

import pytest

from llmsub import Instance, marked_targets
from llmsub.lexicon.rewriting import rewritten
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
        ("Her *children* left.", ["offspring", "son"], ["offspring", "sons"]),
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
        ("He *put* it there.", ["place"], ["placed"]),
        ("Did he *put* it there?", ["place"], ["place"]),
        ("Many *people* came.", ["citizen"], ["citizens"]),
        ("Such problems *exist* here.", ["be", "occur"], ["are", "occur"]),
        ("They *remained* calm.", ["be", "stay"], ["were", "stayed"]),
        ("It must *exist* here.", ["be"], ["be"]),
        ("The *company's* profit.", ["firm", "business"], ["firm's", "business's"]),
        ("The *companies'* profit.", ["firm"], ["firms'"]),
        ("The *children's* toys.", ["kid", "man"], ["kids'", "men's"]),
        ("*It's* late.", ["it is"], ["It is"]),
        ("Will you *remain* here?", ["be"], ["be"]),
        ("James *seemed* ill.", ["be"], ["was"]),
        ("Why won't she *let* me?", ["allow"], ["allow"]),
        ("A proud *people* rose.", ["nation"], ["nation"]),
        ("They have *run* it.", ["manage"], ["managed"]),
        ("They *gave\nup* at noon.", ["stop"], ["stopped"]),
        ("It *quits* now.", ["give up"], ["gives up"]),
        ("Two *opinions* differ.", ["point of view"], ["points of view"]),
    ],
)
def test_substitutes_are_inflected_like_the_target(marked, written, fitted):
    assert target_in(marked).fit(written) == fitted


def test_a_judge_settles_a_doubtful_form_only_where_it_is_sure():
    instance = Instance("A truth widely acknowledged.", 15, 27)

    def fitted(lead):
        judge = lambda _, forms: [lead * (form == "known") for form in forms]  # noqa: E731
        return TargetWord(instance, "en", judge=judge).fit(["accept", "know", "see"])

    assert fitted(5) == ["accepted", "known", "seen"]
    assert fitted(0.5) == ["accepted", "knew", "saw"]


def test_tidy_lists_leave_out_parts_of_a_phrase_and_verbs_for_an_adverb():
    gave_up, quickly = (
        TargetWord(each, "en", tidy=True) for each in marked_targets("He *gave up* *quickly*.")
    )
    assert gave_up.identify("give") is quickly.identify("hurry") is None
    assert gave_up.identify("give in") and quickly.identify("fast")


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


@pytest.mark.parametrize(
    "pair",
    [
        "colour color",
        "favourite favorite",
        "organise organize",
        "analysed analyzed",
        "theatres theaters",
        "defence defense",
        "catalogue catalog",
        "traveller traveler",
        "towards toward",
        "grey gray",
    ],
)
def test_the_other_spelling_of_the_target_is_no_substitute(pair):
    british, american = pair.split()
    assert target_in(f"*{british}*").identify(american) is None
    assert target_in(f"*{american}*").identify(british) is None


@pytest.mark.parametrize("pair", ["four for", "prise price", "filled filed", "course corse", "poetry petty"])
def test_words_that_only_look_alike_stay_apart(pair):
    one, other = pair.split()
    assert target_in(f"*{one}*").identify(other) is not None


@pytest.mark.parametrize(
    ("flawed", "sound"),
    [
        ("end", "start"),
        ("stopped", "resume"),
        ("begin anew", "start anew"),
        ("start again", "start over"),
        ("commen", "commence"),
        ("re", "restart"),
        ("s", "go"),
        ("start 's", "set out"),
    ],
)
def test_tidy_lists_leave_out_antonyms_echoes_and_fragments(flawed, sound):
    instance = Instance("She began again.", 4, 9)
    tidy = TargetWord(instance, "en", tidy=True)
    assert tidy.identify(flawed) is None
    assert tidy.identify(sound) and TargetWord(instance, "en").identify(flawed)
    assert TargetWord(instance, "es", tidy=True).identify(flawed)


@pytest.mark.parametrize(
    ("marked", "word", "expected"),
    [
        ("It is an *enormous* cake.", "huge", "It is a huge cake."),
        ("A *big* cake.", "enormous", "An enormous cake."),
        ('It is a "*fair*" man.', "honest", 'It is an "honest" man.'),
        ("It is an\n*odd* case.", "unique", "It is a\nunique case."),
        ("It is a *minor* case.", "unimportant", "It is an unimportant case."),
        ("He is a *federal* agent.", "FBI", "He is an FBI agent."),
        ("It is a *web* page.", "HTML", "It is an HTML page."),
        ("IT IS A *BIG* CAKE", "ENORMOUS", "IT IS AN ENORMOUS CAKE"),
        ("A *TV*", "appliance", "An appliance"),
        ("Vitamin A *helps* sight.", "aids", "Vitamin A aids sight."),
        ("The man *ran* off.", "went", "The man went off."),
    ],
)
def test_the_article_agrees_with_the_substitute(marked, word, expected):
    new = rewritten(target_in(marked).instance, word, "en")
    assert (new.text, new.target) == (expected, word)


def test_only_english_has_its_article_changed():
    assert rewritten(target_in("Voy a *comenzar*.").instance, "empezar", "es").text == "Voy a empezar."
