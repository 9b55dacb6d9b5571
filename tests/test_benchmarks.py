"""The peers do the same job as llmsub. Nothing here is timed."""

import re

import pytest

from benchmarks import contest, decoding, race, sizes, training
from llmsub.data import load


@pytest.fixture
def outcomes(monkeypatch):
    """What would be printed, by contender. All run in this process, which saves starting torch for each."""
    found = {}

    def compete(contenders, rounds=1):
        return [contest.Outcome(each, each.work()) for each in contenders]

    def note(_, printed):
        found.update({each.contender.name: each for each in printed})

    for module in (decoding, training, race):
        monkeypatch.setattr(module, "compete_at_once" if module is race else "compete", compete)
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

    ours, *peers = (outcome.work.items for outcome in outcomes.values())
    assert ours == 32
    assert peers == pytest.approx([32] * 3, rel=0.3)


def test_a_race_scores_every_runner(outcomes, pretrained):
    paper = {"model": pretrained("gpt2"), "data": "sample", "use_cpu": True, "targets_per_example": 1}

    race.race(paper, [1e-3], minutes=1e-9, steps=2, targets=2)

    assert list(outcomes) == ["llmsub, seed 0", "Trainer, packed, rate 0.001"]
    assert all(re.fullmatch(r"[\d.]+ \[.+\]", outcome.notes["oot"]) for outcome in outcomes.values())


def test_a_timed_command_reports_its_memory_or_its_failure(monkeypatch, tiny_data, capsys):
    monkeypatch.setattr(sizes, "load", lambda _: load(tiny_data))
    commands = {"score": sizes.WITHOUT_A_MODEL["score"], "broken": "-m llmsub data show absent.jsonl"}

    sizes.time_commands(commands, [3])

    assert re.search(r"score +[\d.]+ s, [1-9]\d+ MiB\s+broken +status 2", capsys.readouterr().out)
