"""TopSub, FreqSub and their exact expectation; PromptSub+; training on part of the data."""

import json
import math
import pickle
from collections import Counter
from itertools import permutations
from random import Random

import pytest
from transformers import AutoTokenizer

from llmsub import UserError
from llmsub.data import count_overlap, training_data
from llmsub.manifest import Manifest
from llmsub.prompts import TEMPLATES
from llmsub.prompts.encoder import Encoder
from llmsub.training.examples import Examples, WholeStepSampler
from llmsub.training.sampling import lesson_for
from llmsub.training.validation import Validation

GOLD = {"open": 1, "start": 3, "commence": 2}
SOFTMAX = {word: math.exp(votes) / sum(map(math.exp, GOLD.values())) for word, votes in GOLD.items()}
DRAWS = 20_000


def lessons(template, sampling):
    random = Random(0)
    return [lesson_for(GOLD, TEMPLATES[template], sampling, random) for _ in range(DRAWS)]


def frequencies(values):
    counts = Counter(values)
    return {value: count / counts.total() for value, count in counts.items()}


def test_freqsub_draws_by_the_softmax_that_the_exact_form_weighs_by():
    drawn = frequencies(word for lesson in lessons("basep", "freqsub") for word in lesson.singles)
    assert drawn == pytest.approx(SOFTMAX, abs=0.01)
    assert lesson_for(GOLD, TEMPLATES["basep"], "softmax", Random()).singles == pytest.approx(SOFTMAX)


def test_shares_count_like_the_votes_behind_them():
    shares = {word: votes / 10 for word, votes in GOLD.items()}
    assert lesson_for(shares, TEMPLATES["basep"], "softmax", Random()).singles == pytest.approx(SOFTMAX)


def test_topsub_takes_the_best_and_lists_in_order():
    assert {tuple(lesson.singles) for lesson in lessons("basep", "topsub")} == {("start",)}
    assert {tuple(lesson.listed) for lesson in lessons("lsllama", "topsub")} == {
        ("start", "commence", "open")
    }


def test_augp_mixes_the_best_word_with_a_list_drawn_without_replacement():
    expected = {(a, b, c): SOFTMAX[a] * SOFTMAX[b] / (1 - SOFTMAX[a]) / 2 for a, b, c in permutations(GOLD)}
    drawn = frequencies((*lesson.singles, *lesson.listed) for lesson in lessons("augp", "freqsub"))
    assert drawn == pytest.approx(expected | {("start",): 0.5}, abs=0.01)


@pytest.mark.parametrize("sampling", ["softmax", "freqsub"])
def test_large_counts_do_not_overflow(sampling):
    assert lesson_for({"a": 1, "b": 5000}, TEMPLATES["basep"], sampling, Random(0)).singles["b"] == 1


def test_draws_are_new_each_epoch_and_follow_the_seed_alone(pretrained):
    encoder = Encoder(AutoTokenizer.from_pretrained(pretrained("gpt2")), TEMPLATES["augp"], 256)
    instances = training_data(["sample"]).train[:30]

    def epoch(number, seed):
        examples = pickle.loads(
            pickle.dumps(Examples(instances, encoder, "freqsub", 1, seed))
        )  # as workers get it
        sampler = WholeStepSampler(examples, 1)
        sampler.set_epoch(number)
        return {key[1]: examples[key] for key in sampler}

    assert len(epoch(0, 0)) == 30
    assert epoch(1, 0) == epoch(1, 0)
    assert epoch(0, 0) != epoch(1, 0) != epoch(1, 1)


def test_retraining_adds_the_validation_data_and_takes_the_chosen_steps(run, tiny_data, monkeypatch):
    scores = iter([10, 30, 20])
    monkeypatch.setattr(Validation, "precision", lambda *_: next(scores))
    settings = {"validation_size": 5, "eval_steps": 2, "metric_for_best_model": "p@1"}
    first = run("first", **settings)

    plus = run("plus", retrain_from=str(first), **settings)

    data, manifest = training_data([str(tiny_data)]), Manifest.read(plus)
    assert json.loads((plus / "trainer_state.json").read_text())["global_step"] == manifest.step == 4
    assert manifest.train_targets == len(data.train) + len(data.validation)
    assert count_overlap(data.validation, manifest.train_fingerprints) == len(data.validation)
    with pytest.raises(UserError, match=r"other settings \(seed was 42, is 1\)"):
        run("other", retrain_from=str(first), seed=1, **settings)


def test_retraining_needs_a_finished_run_that_validated(run, tmp_path):
    with pytest.raises(UserError, match="no finished run"):
        run("plus", retrain_from=str(tmp_path / "first"))
    with pytest.raises(UserError, match="without validation"):
        run("plus", retrain_from=str(run("first")))


def test_a_smaller_part_of_the_data_lies_within_a_larger_one(run):
    small, large = (
        Manifest.read(run(str(size), data="sample", train_size=size, max_steps=1)) for size in (20, 0.5)
    )

    assert (small.train_targets, large.train_targets) == (20, round(len(training_data(["sample"]).train) / 2))
    assert small.train_fingerprints < large.train_fingerprints
    assert small.validation_fingerprints == large.validation_fingerprints
    with pytest.raises(UserError, match="only"):
        run(train_size=100)
