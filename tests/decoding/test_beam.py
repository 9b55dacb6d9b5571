"""Filtering and merging happen before the top k are taken."""

import math

from llmsub import Instance
from llmsub.decoding.beam import Beam, Continuations
from llmsub.lexicon.target_word import TargetWord

WRITTEN = ["began", "start", "Begin", "started", "begun", "Start", "open", "starts", "launch", "go", "try"]


def run_crafted_beam(k):
    target = TargetWord(Instance("It began.", 3, 8), "en")
    beam = Beam(lambda tokens: target.identify(WRITTEN[tokens[0]]) if tokens else None, k, 50, 12)
    places = list(range(len(WRITTEN)))
    while questions := beam.questions():
        for tokens in questions:
            beam.known[tokens] = (
                Continuations(0.0, [], []) if tokens else Continuations(math.inf, places, places)
            )
    return beam


def test_k_distinct_words_remain_and_none_is_a_form_of_the_target():
    assert [WRITTEN[token] for _, (token,) in run_crafted_beam(3).best] == ["start", "open", "launch"]


def test_hypotheses_below_the_kth_word_are_never_asked_about():
    assert (WRITTEN.index("open"),) not in run_crafted_beam(1).known
