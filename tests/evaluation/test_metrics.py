"""The scoring rules on worked examples, and the properties that hold for any answers."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from llmsub_eval.metrics import gap, poster, precision, semeval, swords, tsar, weighted
from llmsub_eval.metrics.ratio import Ratio, aggregate

WORDS = [f"word{letter}" for letter in "abcdefghijklmnop"]
golds = st.dictionaries(st.sampled_from(WORDS), st.integers(2, 9), min_size=1).map(
    lambda votes: dict(sorted(votes.items(), key=lambda pair: -pair[1]))
)
rankings = st.lists(st.sampled_from(WORDS), unique=True)


def values(ratios):
    return {name: metric.value for name, metric in aggregate([ratios], scale=1).items()}


def parsed(votes):
    return semeval.parse_gold([f"{word} {count}" for word, count in votes.items()])


def judge_swords(votes, answers):
    labelled = [(word, ["TRUE"] * count + ["FALSE"] * (10 - count)) for word, count in votes.items()]
    return swords.judge("target", labelled, answers, lemmatise=str)


RULES = {
    "best": lambda votes, answers: semeval.judge(parsed(votes), answers, "best"),
    "oot": lambda votes, answers: semeval.judge(parsed(votes), answers, "oot"),
    "gap": lambda votes, answers: {"gap": gap.judge(votes, answers, no_mwe=False)},
    "promptsub": precision.judge_as_promptsub,
    "lexsubgen": precision.judge_as_lexsubgen,
    "swords": judge_swords,
    "tsar": lambda votes, answers: tsar.judge("target", votes, answers),
    "poster": poster.judge,
    "weighted": lambda votes, answers: weighted.judge(votes, [[answer] for answer in answers]),
}


@pytest.mark.parametrize("rule", RULES)
@given(votes=golds, answers=rankings)
def test_scores_are_shares_and_positive_only_with_a_right_answer(rule, votes, answers):
    scores = values(RULES[rule](votes, answers)).values()
    assert all(0 <= score <= 1 + 1e-12 for score in scores)
    assert not any(values(RULES[rule](votes, [word for word in answers if word not in votes])).values())


@pytest.mark.parametrize("rule", ["oot", "gap", "promptsub", "lexsubgen", "tsar", "poster", "weighted"])
@given(votes=golds, answers=rankings)
def test_no_list_beats_the_gold_in_its_own_order(rule, votes, answers):
    ideal, other = values(RULES[rule](votes, list(votes))), values(RULES[rule](votes, answers))
    assert all(ideal[name] >= other[name] - 1e-12 for name in ideal)


@given(votes=golds, answers=rankings)
def test_the_weighted_rule_is_the_official_one_on_plain_words(votes, answers):
    ours = RULES["weighted"](votes, answers)
    best, oot = RULES["best"](votes, answers[:1]), RULES["oot"](votes, answers)
    assert ours == {
        "best": best["recall"],
        "best-m": best["mode_recall"],
        "oot": oot["recall"],
        "oot-m": oot["mode_recall"],
        **precision.judge_as_promptsub(votes, answers),
    }


@given(items=st.lists(st.tuples(golds, rankings), min_size=1, max_size=5))
def test_pooled_f_is_the_harmonic_mean_of_pooled_precision_and_recall(items):
    metrics = aggregate([judge_swords(*item) for item in items], scale=1)
    p, r, f = (metrics[f"strict_a_{name}@10"].value for name in "prf")
    assert f * (p + r) == pytest.approx(2 * p * r)


OVER_ANSWERS_GIVEN = re.compile(r"(mode_)?precision|(strict|lenient)_[ac]_(f|fs|p)@\d+")
"""The official figures that omitting an item can raise. `run` reports none of them."""


@pytest.mark.parametrize("rule", RULES)
@given(items=st.lists(st.tuples(golds, rankings), max_size=4), votes=golds, answers=rankings)
def test_omitting_an_item_never_raises_a_headline_figure(rule, items, votes, answers):
    others = [RULES[rule](*item) for item in items]
    whole, part = (aggregate([*others, RULES[rule](votes, last)], scale=1) for last in (answers, []))
    raised = [name for name in whole if part[name].value > whole[name].value + 1e-12]
    assert all(map(OVER_ANSWERS_GIVEN.fullmatch, raised)), raised


@given(items=st.lists(st.tuples(golds, rankings.filter(bool)), min_size=1, max_size=5))
def test_the_swords_headlines_are_official_when_every_target_is_answered(items):
    metrics = aggregate([judge_swords(*item) for item in items], scale=100)
    assert all(metrics[name] == metrics[official] for name, official in swords.HEADLINES.items())


def test_counts_are_pooled_rather_than_averaged():
    assert aggregate([{"m": Ratio(1, 1)}, {"m": Ratio(0, 3)}], scale=100)["m"].value == 25


def test_gap_of_a_worked_example():
    achieved, ideal = 1 / 1 + (1 + 0 + 3) / 3, 3 / 1 + (3 + 1) / 2
    assert gap.gap({"big": 3, "huge": 1}, ["huge", "red", "big"]) == pytest.approx(achieved / ideal)


def test_the_two_precision_rules_differ_on_short_answers_and_long_gold():
    gold, answers = WORDS[:12], WORDS[:2]
    assert values(precision.judge_as_promptsub(gold, answers)) == {"p@1": 1, "p@3": 1, "r@10": 2 / 10}
    assert values(precision.judge_as_lexsubgen(gold, answers)) == {"p@1": 1, "p@3": 2 / 3, "r@10": 2 / 12}


def test_only_tsar_takes_every_tied_substitute_for_the_top_one():
    votes = {"big": 2, "large": 2}
    assert tsar.judge("vast", votes, ["large"])["acc@1@top1"].earned == 1
    assert poster.judge(votes, ["large"])["acc@1@top1"].earned == 0


def test_swords_lenient_skips_unjudged_words_and_strict_does_not():
    scores = values(judge_swords({"big": 9}, ["unjudged", "target", "big"]))
    assert (scores["strict_a_p@10"], scores["lenient_a_p@10"]) == (0.5, 1)


@pytest.mark.parametrize("word", ["café", "pn", "sharpness", "x", "a;b", "non-stop", "one's own", "大"])
def test_the_weighted_rule_keeps_what_the_perl_parser_loses(word):
    assert set(values(weighted.judge({word: 1}, [[word]])).values()) == {1}


def test_the_weighted_rule_takes_either_form_in_any_case_but_only_once():
    answers = [("Started", "start"), ("Starts", "start"), ("Commenced", "commence")]
    scores = values(weighted.judge({"start": 3, "commenced": 1}, answers))
    assert (scores["best"], scores["oot"], scores["p@3"]) == (0.75, 1, 2 / 3)
