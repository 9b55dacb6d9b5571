"""The peers do the same job as llmsub. Nothing here is timed."""

import re

import pytest

from benchmarks import contest, decoding, race, sizes, training
from llmsub.data import load


def in_this_process(contenders, rounds=1):
    """Saves starting torch for each."""
    return [contest.Outcome(each, each.work()) for each in contenders]


@pytest.fixture
def outcomes(monkeypatch):
    """What would be printed, by contender."""
    found = {}

    def note(_, printed):
        found.update({each.contender.name: each for each in printed})

    for module in (decoding, training):
        monkeypatch.setattr(module, "compete", in_this_process)
        monkeypatch.setattr(module, "print_outcomes", note)
    return found


def test_every_decoder_finds_the_gold_that_a_model_knows_by_heart(outcomes, checkpoint, tiny_data):
    pytest.importorskip("ctranslate2")
    instances = load(f"{tiny_data}:train")[:3]

    decoding.time_decoding(str(checkpoint), {"known": instances}, rounds=1)

    assert {name.partition(",")[0] for name in outcomes} == {"llmsub", "CTranslate2", "generate"}
    for name, outcome in outcomes.items():
        sure = 1 if name.startswith("CTranslate2") else 2  # it stops before the longer words have ended
        for place, instance in enumerate(instances):
            assert outcome.work.outputs[place][:sure] == list(instance.substitutes)[:sure], name


@pytest.mark.parametrize("sampling", ["topsub", "votes"])
def test_every_trainer_counts_the_targets_of_its_timed_steps(outcomes, pretrained, monkeypatch, sampling):
    monkeypatch.setattr(training, "_MOST_SEQUENCES_A_STEP", 1000)
    settings = {"model": pretrained("gpt2"), "data": "sample", "use_cpu": True, "targets_per_example": 1}

    training.time_training("tiny", settings | {"sampling": sampling}, steps=2, rounds=1)

    ours, *peers = (outcome.work.items for outcome in outcomes.values())
    assert ours == pytest.approx(32)
    assert peers == pytest.approx([32] * 3, rel=0.15)


def test_a_race_scores_every_runner(monkeypatch, pretrained, capsys):
    monkeypatch.setattr(race, "compete_at_once", in_this_process)
    paper = {"model": pretrained("gpt2"), "data": "sample", "use_cpu": True, "targets_per_example": 1}

    race.race(paper, [1e-3], minutes=1e-9, steps=2, targets=2)

    rows = re.findall(r"^(.+?)  +[\d.]+ +\d+ +[\d.]+ \[.+\]", capsys.readouterr().out, re.MULTILINE)
    assert rows == ["llmsub, seed 0", "Trainer, packed, rate 0.001"]


def test_a_timed_command_reports_its_memory_or_its_failure(monkeypatch, tiny_data, capsys):
    monkeypatch.setattr(sizes, "load", lambda _: load(tiny_data))
    commands = {"score": sizes.WITHOUT_A_MODEL["score"], "broken": "-m llmsub data show absent.jsonl"}

    sizes.time_commands(commands, [3])

    assert re.search(r"score +[\d.]+ s, [1-9]\d+ MiB\s+broken +status 2", capsys.readouterr().out)
