"""An interrupted run continues, and no other run's folder is touched."""

import signal

import pytest
import torch
from filelock import FileLock

from llmsub import UserError
from llmsub.manifest import Manifest
from llmsub.prompts import TEMPLATES
from llmsub.training.trainer import ForestTrainer
from tiny import ROWS, weights_of, write_data


@pytest.fixture
def interrupt(run):
    """Start a run and press Ctrl-C as it enters a method of the trainer with `step` steps done."""

    def interrupt(step, method="training_step", **settings):
        original = getattr(ForestTrainer, method)

        def interrupted(trainer, *arguments, **options):
            if trainer.state.global_step == step:
                raise KeyboardInterrupt
            return original(trainer, *arguments, **options)

        with pytest.MonkeyPatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(ForestTrainer, method, interrupted)
            run(**settings)

    return interrupt


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("step", "method", "settings"),
    [
        (5, "training_step", {}),
        (5, "training_step", {"family": "gpt2", "dropout": 0.2}),
        (5, "training_step", {"lora_rank": 2}),
        (5, "training_step", {"template": "augp", "sampling": "freqsub", "targets_per_example": 1}),
        (5, "training_step", {"validation_size": 5, "eval_steps": 2, "metric_for_best_model": "loss"}),
        (6, "_save_rng_state", {}),  # leaves a half-written checkpoint
        (7, "_finalize_training", {"lr_scheduler_type": "constant"}),
    ],
)
def test_the_same_command_ends_with_the_uninterrupted_weights(
    run, interrupt, monkeypatch, step, method, settings
):
    settings |= {"max_steps": 7, "save_steps": 2}
    expected = weights_of(run("uninterrupted", **settings))
    interrupt(step, method, **settings)
    steps = []
    monkeypatch.setattr(ForestTrainer, "floating_point_ops", lambda *_: steps.append(1) or 0)

    folder = run(**settings)

    torch.testing.assert_close(weights_of(folder), expected, atol=0, rtol=0)
    assert len(steps) == (0 if step == 7 else 3)
    assert not list(folder.glob("checkpoint-*"))


def test_a_finished_run_is_left_as_it_is(run):
    before = contents(run())
    assert contents(run(logging_steps=1)) == before


@pytest.mark.parametrize("finished", [True, False])
def test_a_different_run_is_refused_with_the_difference(run, interrupt, tmp_path, finished):
    data = write_data(tmp_path / "data.jsonl")
    run(data=data) if finished else interrupt(3, data=data, save_steps=2)
    before = contents(tmp_path / "run")

    with pytest.raises(UserError, match=r"different run \(learning_rate was 0.001, is 0.5\)"):
        run(data=data, learning_rate=0.5)
    with pytest.raises(UserError, match=r"different run \(data was"):
        run(data=write_data(data, ROWS[1:]))

    assert contents(tmp_path / "run") == before


def test_a_folder_with_other_files_is_refused(run, tmp_path):
    (tmp_path / "run" / "checkpoint-5").mkdir(parents=True)
    with pytest.raises(UserError, match="holds no run of llmsub"):
        run()
    assert [path.name for path in (tmp_path / "run").iterdir()] == ["checkpoint-5"]


def test_a_run_that_saved_nothing_may_be_started_anew(run, interrupt):
    interrupt(1)
    assert (run(learning_rate=1e-4) / "llmsub.json").exists()


def test_two_processes_cannot_share_a_folder(run, interrupt, tmp_path):
    interrupt(1)
    with FileLock(tmp_path / "run" / ".llmsub-run.lock"), pytest.raises(UserError, match="another process"):
        run()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_saves_the_step_in_progress(run, tmp_path, number):
    def signal_in_third_step(trainer, _):
        if trainer.state.global_step == 2:
            signal.raise_signal(number)
        return 0

    with pytest.MonkeyPatch.context() as patch, pytest.raises(SystemExit) as stop:
        patch.setattr(ForestTrainer, "floating_point_ops", signal_in_third_step)
        run()

    assert stop.value.code == 128 + number
    assert [path.parent.name for path in tmp_path.rglob("llmsub.json")] == ["checkpoint-3"]
    torch.testing.assert_close(weights_of(run()), weights_of(run("uninterrupted")), atol=0, rtol=0)


def test_a_request_during_a_save_costs_no_second_save(run, tmp_path, monkeypatch):
    monkeypatch.setattr(ForestTrainer, "_save_rng_state", lambda *_: (tmp_path / "stop").touch())

    with pytest.raises(SystemExit):
        run(save_steps=2, stop_file=tmp_path / "stop")

    assert [path.parent.name for path in tmp_path.rglob("llmsub.json")] == ["checkpoint-2"]


def test_only_the_best_and_the_latest_checkpoint_are_kept_meanwhile(interrupt, tmp_path):
    first_is_best = {"metric_for_best_model": "loss", "greater_is_better": True, "patience": 0}
    interrupt(5, data="sample", validation_size=3, eval_steps=1, **first_is_best)
    assert {path.name for path in tmp_path.glob("run/checkpoint-*")} == {"checkpoint-1", "checkpoint-5"}


def test_a_continued_run_keeps_its_wording_when_the_default_changes(run, interrupt, monkeypatch):
    interrupt(3, max_steps=4, save_steps=2)
    begun = TEMPLATES["default"]
    monkeypatch.setitem(TEMPLATES, "default", TEMPLATES["basep"])

    assert Manifest.read(run(max_steps=4, save_steps=2)).template == begun
