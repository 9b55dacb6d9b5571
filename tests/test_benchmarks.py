"""The peers do the same job as llmsub. Nothing here is timed."""

import pytest

from benchmarks import contest, decoding, training
from llmsub.data import load


@pytest.fixture
def outcomes(monkeypatch):
    """What would be printed, by contender. All run in this process, which saves starting torch for each."""
    found = {}

    def compete(contenders, rounds):
        return [contest.Outcome(each, each.work(), peak_mib=0) for each in contenders]

    def note(_, __, printed):
        found.update({each.contender.name: each for each in printed})

    for module in (decoding, training):
        monkeypatch.setattr(module, "compete", compete)
        monkeypatch.setattr(module, "print_outcomes", note)
    return found


def test_every_decoder_finds_the_gold_that_a_model_knows_by_heart(outcomes, checkpoint, tiny_data):
    pytest.importorskip("ctranslate2")
    instances = load(f"{tiny_data}:train")[:3]

    decoding.time_decoding(str(checkpoint), {"known": instances}, rounds=1)

    assert {name.partition(",")[0] for name in outcomes} == {"llmsub", "CTranslate2", "generate"}
    for name, outcome in outcomes.items():
        sure = 1 if name.startswith("CTranslate2") else 2  # it stops before the longer words have ended
        for words, instance in zip(outcome.work.outputs, instances, strict=True):
            assert words[:sure] == list(instance.substitutes)[:sure], name


def test_every_trainer_counts_the_targets_of_its_timed_steps(outcomes, pretrained):
    settings = {"model": pretrained("gpt2"), "data": "sample", "use_cpu": True, "targets_per_example": 1}

    training.time_training("tiny", settings | {"sampling": "topsub"}, steps=2, rounds=1)

    ours, padded, packed = (outcome.work.items for outcome in outcomes.values())
    assert ours == padded == 32
    assert packed == pytest.approx(32, rel=0.3)
