"""Real ranks under DeepSpeed end with the weights of one plain process, whatever happens on the way."""

import json
import os
import socket
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest
import torch
from transformers import AutoModelForCausalLM

from llmsub import Substituter
from llmsub.training.run import train
from llmsub.training.zero import zero_config
from tiny import weights_of

pytest.importorskip("deepspeed", reason="needs DeepSpeed: pip install '.[deepspeed]'")

TRAIN = Path(__file__).parents[2] / "launch" / "train.py"
FAULTY_TRAIN = Path(__file__).with_name("faulty_train.py")
FP16_TRAIN = Path(__file__).with_name("fp16_train.py")

# The 11 sentences make a last step that leaves one rank with nothing to do. With its usual epsilon,
# Adam would blow up the rounding errors of gradients that are almost zero.
SETTINGS = {
    "global_batch_size": 8,
    "max_steps": 6,
    "learning_rate": 3e-3,
    "adam_epsilon": 1e-3,
    "weight_decay": 0.01,
    "validation_size": 0,
}
VALIDATING = {"data": "sample", "validation_size": 9, "eval_steps": 2, "metric_for_best_model": "loss"}


@pytest.fixture(scope="module")
def settings_for(pretrained, tiny_data):
    return lambda family="llama", **others: (
        {"model": pretrained(family), "data": tiny_data} | SETTINGS | others
    )


@pytest.fixture(scope="module")
def plain(settings_for, tmp_path_factory):
    """The folder of the same run in one process, with no DeepSpeed."""
    return cache(
        lambda **others: train(**settings_for(**others), output_dir=tmp_path_factory.mktemp("plain"))
    )


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "a run"


@pytest.fixture
def launch(settings_for, folder):
    def launch(zero, ranks=2, launcher="deepspeed", script=TRAIN, kill_at="", succeeds=True, **others):
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        start = {
            "deepspeed": [
                Path(sys.executable).with_name("deepspeed"),
                "--num_gpus",
                ranks,
                "--master_port",
                port,
            ],
            "torchrun": [
                sys.executable,
                "-m",
                "torch.distributed.run",
                "--nproc-per-node",
                ranks,
                "--master-port",
                port,
            ],
            None: [sys.executable],
        }[launcher]
        settings = settings_for(**others) | {"output_dir": folder, "deepspeed": zero}
        flags = [f"--{name}={value}" for name, value in settings.items()]
        done = subprocess.run(
            [*map(str, start), script, *flags, "--per_device_train_batch_size=2"],
            env=os.environ | {"KILL_AT": kill_at, "CUDA_VISIBLE_DEVICES": "", "GLOO_SOCKET_IFNAME": "lo"},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=600,
        )
        assert (done.returncode == 0) == succeeds, done.stdout
        return done.stdout

    return launch


def assert_same_weights(folder, expected):
    torch.testing.assert_close(weights_of(folder), weights_of(expected), atol=1e-5, rtol=0)


def validation_scores(folder):
    history = json.loads((folder / "trainer_state.json").read_text())["log_history"]
    return [entry[key] for entry in history for key in ("eval_loss", "eval_p@1") if key in entry]


@pytest.mark.parametrize(
    ("zero", "others"),
    [
        ("zero1", {}),
        ("zero2", {"family": "gpt2", "template": "augp", "sampling": "freqsub"}),
        ("zero3", {"family": "gpt2"}),
        ("zero2_offload", {}),
        ("zero3_offload", {}),
        ("zero3", {"lora_rank": 2}),
    ],
)
def test_two_ranks_end_with_the_weights_of_one_process(launch, plain, folder, zero, others):
    log = launch(zero, activation_checkpointing=True, keep_checkpoints=True, **others)

    assert f"8 sentences a step: 2 cpu x 2 passes x 2; DeepSpeedEngine, ZeRO-{zero[4]}" in log
    assert len(list(folder.glob("checkpoint-6/global_step6/*optim_states.pt"))) == 2
    assert_same_weights(folder, plain(**others))
    tokens = torch.tensor([[5, 6, 7]])
    loaded, expected = (AutoModelForCausalLM.from_pretrained(each) for each in (folder, plain(**others)))
    torch.testing.assert_close(loaded(tokens).logits, expected(tokens).logits, atol=1e-4, rtol=0)


@pytest.mark.parametrize(
    ("zero", "template"), [("zero3", "default"), ("zero3", "lsllama"), ("none", "default")]
)
def test_validation_is_shared_and_stops_all_ranks_early(launch, plain, folder, zero, template):
    """The ranks' parts differ in size. With a higher loss counted as better, the first score is best."""
    others = VALIDATING | {"greater_is_better": True, "patience": 1, "template": template}

    log = launch(zero, launcher="torchrun", **others)

    assert "Stopping early" in log
    assert "Keeping the weights of step 2" in log
    assert validation_scores(folder) == pytest.approx(validation_scores(plain(**others)), rel=1e-4)
    assert_same_weights(folder, plain(**others))


@pytest.mark.parametrize(
    ("zero", "before", "after", "others"),
    [("zero3", 2, 1, VALIDATING), ("zero2", 1, 2, {"family": "gpt2"}), ("zero3", 2, 1, {"lora_rank": 2})],
)
def test_a_stopped_run_continues_on_another_number_of_ranks(
    launch, plain, folder, tmp_path, zero, before, after, others
):
    stop_file = tmp_path / "stop"
    stop_file.touch()
    launch(zero, before, "deepspeed" if before > 1 else None, stop_file=stop_file, **others)
    assert stop_file.read_text() == "stopped at step 1\n"
    assert not (folder / "llmsub.json").exists()

    log = launch(zero, after, "deepspeed" if after > 1 else None, **others)

    assert f"saved by {before} ranks, to a universal checkpoint" in log
    assert_same_weights(folder, plain(**others))


def test_a_rank_killed_mid_step_and_then_mid_save_fails_the_job_and_the_rerun_is_right(launch, plain, folder):
    for kill_at in ("compute_loss:3", "_save_optimizer_and_scheduler:4"):
        log = launch("zero3", script=FAULTY_TRAIN, kill_at=kill_at, save_steps=1, succeeds=False)
        assert f"Killed at {kill_at}" in log
    assert (folder / "checkpoint-4").exists()

    log = launch("zero3")

    assert f"Continuing from {folder / 'checkpoint-3'}" in log  # the middle of the second epoch
    assert_same_weights(folder, plain())


@pytest.fixture
def resize_disk(folder):
    folder.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "tmpfs", folder], capture_output=True).returncode:
        pytest.skip("needs root, to mount a small disk")
    yield lambda size: subprocess.run(["mount", "-o", f"remount,size={size}", folder], check=True)
    subprocess.run(["umount", "--lazy", folder], check=True)


def test_a_full_disk_is_named_and_costs_no_good_checkpoint(launch, plain, folder, resize_disk):
    weights = sum(tensor.nbytes for tensor in weights_of(plain()).values())
    resize_disk(8 * weights)  # a checkpoint takes a little over five times the weights

    log = launch("zero3", save_steps=2, save_total_limit=1, succeeds=False)

    assert "could not save step 4" in log
    assert "0.0 GB free" in log
    resize_disk("100m")
    assert f"Continuing from {folder / 'checkpoint-2'}" in launch("zero3", save_steps=2, save_total_limit=1)
    assert_same_weights(folder, plain())


def test_bf16_under_zero3_gives_a_working_model(launch, plain, folder):
    launch("zero3", bf16=True, **VALIDATING)

    assert validation_scores(folder)[-2] == pytest.approx(
        validation_scores(plain(**VALIDATING))[-2], rel=0.02
    )
    assert len(Substituter.from_pretrained(folder).suggest("Let me begin.", "begin", 3)) == 3


@pytest.mark.parametrize(("scale_power", "recovers"), [(20, True), (40, False)])
def test_fp16_skips_steps_that_overflow_and_gives_up_if_they_last(launch, folder, scale_power, recovers):
    config = zero_config("zero3")
    config["fp16"]["initial_scale_power"] = scale_power

    log = launch(
        json.dumps(config),
        script=FP16_TRAIN,
        fp16=True,
        succeeds=recovers,
        **VALIDATING | {"max_steps": 14, "eval_steps": 7},
    )

    assert "Step 1 skipped" in log
    if recovers:
        first_loss, _, last_loss, _ = validation_scores(folder)
        assert last_loss < first_loss
    else:
        assert "12 steps in a row overflowed in fp16" in log
