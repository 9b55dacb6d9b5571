"""What a run learns and what it leaves behind."""

import json
from dataclasses import replace

import pytest
import torch
from peft import AutoPeftModelForCausalLM
from transformers import AutoModelForCausalLM

from llmsub import Substituter, UserError
from llmsub.data import count_overlap, load, training_data
from llmsub.data.overlap import fingerprints_of_all
from llmsub.manifest import Manifest
from llmsub.training.validation import Validation
from tiny import FAMILIES, ROWS, plain_score, weights_of, write_data


def history(folder, key):
    entries = json.loads((folder / "trainer_state.json").read_text())["log_history"]
    return {entry["step"]: entry[key] for entry in entries if key in entry}


@pytest.mark.parametrize("family", FAMILIES)
def test_the_loss_is_the_mean_over_targets_of_the_vote_weighted_loss(run, pretrained, tiny_data, family):
    folder = run(family=family, max_steps=1, global_batch_size=16, logging_steps=1)

    before = Substituter.from_pretrained(pretrained(family))
    losses = [
        -sum(
            votes / sum(instance.substitutes.values()) * plain_score(before.model, *pair).item()
            for word, votes in instance.substitutes.items()
            for pair in before.encoder.pairs(instance, [word])
        )
        for instance in training_data([str(tiny_data)]).train
    ]
    assert history(folder, "loss")[1] == pytest.approx(sum(losses) / len(losses), rel=1e-5)


@pytest.mark.parametrize("family", FAMILIES)
def test_the_weights_do_not_depend_on_how_a_step_is_split(run, family):
    plain_steps = {"family": family, "optim": "sgd", "learning_rate": 0.1, "max_grad_norm": 0}
    whole = run("whole", **plain_steps)
    split = run("split", **plain_steps, per_device_train_batch_size=1)
    torch.testing.assert_close(weights_of(split), weights_of(whole), atol=1e-6, rtol=0)


@pytest.mark.parametrize("family", FAMILIES)
def test_a_lora_run_gives_an_adapter_that_peft_and_we_load_alike(run, pretrained, family):
    folder = run(family=family, lora_rank=2, learning_rate=1e-2, validation_size=5)

    tokens = torch.tensor([[5, 6, 7]])
    adapted = AutoPeftModelForCausalLM.from_pretrained(folder)(tokens).logits
    torch.testing.assert_close(Substituter.from_pretrained(folder).model(tokens).logits, adapted)
    assert not torch.allclose(
        AutoModelForCausalLM.from_pretrained(pretrained(family))(tokens).logits, adapted
    )
    assert all("lora" in name for name in weights_of(folder))


@pytest.mark.parametrize("lora_rank", [0, 2])
def test_a_second_stage_starts_from_the_first_and_remembers_its_data(run, tiny_data, tmp_path, lora_rank):
    first = run("first", lora_rank=2, learning_rate=1e-2)
    other_data = write_data(tmp_path / "other.jsonl", [("Quite another line.", "line", {"row": 1})])

    second = run("second", model=first, data=other_data, lora_rank=lora_rank, learning_rate=1e-9)

    tokens = torch.tensor([[5, 6, 7]])
    logits = [Substituter.from_pretrained(folder).model(tokens).logits for folder in (first, second)]
    torch.testing.assert_close(*logits)
    seen = training_data([str(tiny_data)]).train
    assert count_overlap(seen, Manifest.read(second).train_fingerprints) == len(seen)


@pytest.mark.parametrize("lora_rank", [0, 2])
def test_training_stops_early_and_keeps_the_best_weights(run, monkeypatch, lora_rank):
    scores = iter([10, 30, 20, 25, 99])
    monkeypatch.setattr(Validation, "precision", lambda *_: next(scores))

    folder = run(
        max_steps=50,
        validation_size=5,
        eval_steps=2,
        metric_for_best_model="p@1",
        patience=2,
        keep_checkpoints=True,
        lora_rank=lora_rank,
    )

    assert history(folder, "eval_p@1") == {2: 10, 4: 30, 6: 20, 8: 25}
    torch.testing.assert_close(weights_of(folder), weights_of(folder / "checkpoint-4"), atol=0, rtol=0)


@pytest.mark.parametrize("metric", [{}, {"metric_for_best_model": "p@1"}])
def test_while_the_loss_falls_a_level_precision_does_not_stop_the_run(run, monkeypatch, metric):
    monkeypatch.setattr(Validation, "precision", lambda *_: 0)
    folder = run(data="sample", validation_size=9, eval_steps=1, patience=1, **metric)
    assert json.loads((folder / "trainer_state.json").read_text())["best_global_step"] == 6


def test_flags_that_turn_validation_off_or_keep_checkpoints_are_obeyed(run):
    folder = run(validation_size=5, eval_strategy="no", save_steps=1, save_total_limit=3)
    assert not history(folder, "eval_loss")
    assert {path.name for path in folder.glob("checkpoint-*")} == {
        "checkpoint-4",
        "checkpoint-5",
        "checkpoint-6",
    }


def test_a_model_trained_on_inflected_gold_is_not_inflected_again(run, tmp_path):
    data = write_data(tmp_path / "inflected.jsonl", [("They discovered gold.", "discovered", {"spotted": 1})])
    assert not Substituter.from_pretrained(run("inflected", data=data)).writes_lemmas
    assert Substituter.from_pretrained(run("lemmas")).writes_lemmas


def test_validation_is_bounded_and_counts_first_suggestions(checkpoint, tiny_data):
    known = Substituter.from_pretrained(checkpoint)
    data = training_data([str(tiny_data)])
    half_wrong = [*data.train, *(replace(each, substitutes={"zebra": 1}) for each in data.train)]
    assert Validation(half_wrong, 500, known.encoder, Manifest.read(checkpoint)).precision(known.model) == 50
    assert Validation(half_wrong, 1, known.encoder, Manifest.read(checkpoint)).precision(known.model) == 100


def test_tensorboard_gets_the_scores_and_nobody_gets_telemetry(run, monkeypatch):
    sent = []
    monkeypatch.delenv("CI", raising=False)
    monkeypatch.setattr("trl.trainer.base_trainer.send_telemetry", lambda **report: sent.append(report))

    folder = run(report_to="tensorboard", validation_size=5, max_steps=1)

    assert b"eval/p@1" in b"".join(path.read_bytes() for path in folder.rglob("events.*"))
    assert not sent


def test_an_impossible_length_fails_before_the_first_step(run, tmp_path):
    with pytest.raises(UserError, match="max_length is 14"):
        run(max_length=14)
    assert not list(tmp_path.rglob("*.safetensors"))


def test_what_is_left_out_stays_unseen(run, tmp_path):
    test = write_data(tmp_path / "test.jsonl", ROWS[:6])
    seen = Manifest.read(run(leave_out=test))
    assert (seen.train_fingerprints | seen.validation_fingerprints).isdisjoint(
        fingerprints_of_all(load(test))
    )
