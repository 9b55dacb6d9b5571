import shutil
import subprocess
import sys

import pytest
import torch

import tiny
from llmsub.forest import next_token_logits
from llmsub.planning.batches import Batches, BatchSize
from llmsub.planning.footprint import Footprint
from llmsub.planning.hardware import CARDS, Card, Hardware
from llmsub.planning.job import Job
from llmsub.planning.memory import activation_memory, checkpoint_size, peak_memory
from llmsub.planning.sharding import Sharding
from llmsub.training.collator import collate
from llmsub.training.flags import read_settings
from llmsub.training.loading import load_for_training
from llmsub.training.run import train


@pytest.mark.parametrize(
    ("flags", "precision"),
    [([], "fp16"), (["--gpu", "a100-40"], "bf16"), (["--gpu", "cpu"], "fp32"), (["--fp16", "false"], "fp32")],
)
def test_precision_follows_the_card(plan, recipe, flags, precision):
    assert plan(recipe, *flags)["precision"] == precision


def test_flags_win_over_the_recipes_hardware_and_keep_the_global_batch(plan, recipe):
    record = plan(recipe, "--nodes", 2, "--per_device_train_batch_size", 1)
    assert [record[name] for name in ("gpu", "nodes", "global_batch", "passes")] == ["v100-32", 2, 4, 2]
    assert {each["device_batch"] for each in record["alternatives"]} == {1, 2}


def test_the_sites_model_replaces_the_recipes_and_a_flag_wins(plan, recipe, pretrained, monkeypatch):
    recipe = recipe.rename(recipe.with_name("my-7b.yaml"))
    monkeypatch.setenv("LLMSUB_MODEL_MY_7B", str(pretrained("gpt2")))
    assert plan(recipe)["model"] == str(pretrained("gpt2"))
    assert plan(recipe, "--model", pretrained("llama"))["model"] == str(pretrained("llama"))


def test_a_torch_without_kernels_for_the_card_is_found_before_the_queue(command, recipe, monkeypatch):
    monkeypatch.setattr(torch.backends.cuda, "is_built", lambda: True)
    monkeypatch.setattr(torch.cuda, "get_arch_list", lambda: ["sm_75", "sm_90"])
    status, _, errors = command("llmsub", "plan", recipe)
    assert status == 2 and "cu126" in errors


def test_the_output_folder_is_checked(command, recipe, monkeypatch):
    assert "cannot write" in command("llmsub", "plan", recipe, "--output_dir", recipe / "run")[2]
    monkeypatch.setattr(shutil, "disk_usage", lambda _, real=shutil.disk_usage: real("/")._replace(free=9))
    assert "Three checkpoints need" in command("llmsub", "plan", recipe)[2]


def test_a_recipe_that_does_not_fit_is_told_what_would(command, recipe, monkeypatch):
    monkeypatch.setitem(CARDS, "v100-32", Card("v100-32", 1.1, (7, 0)))
    status, output, _ = command("llmsub", "plan", recipe, "--deepspeed", "zero2")  # its buckets are too large
    assert status == 1
    assert "does not fit" in output and "Try --deepspeed none --per_device_train_batch_size 4" in output


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        (["--gpu", "v200"], "there is no card 'v200'"),
        (["--nodes", "0"], "nodes must be a whole number"),
        (["--nodes", "3"], "cannot be split"),
        (["--lerning_rate", "1"], "did you mean --learning_rate"),
        (["--packing"], "--packing does not apply"),
        (["--deepspeed", "zero4"], "--deepspeed takes"),
        (["--template", "none"], "template"),
        (["--max_length", "4"], "max_length is 4"),
        (["--data", "absent.jsonl"], "neither a file nor a registered name"),
        (["--model", "nobody/nothing"], "llmsub fetch"),
    ],
)
def test_mistakes_show_before_the_queue(command, recipe, flags, complaint):
    status, _, errors = command("llmsub", "plan", recipe, *flags)
    assert status == 2 and complaint in errors


@pytest.mark.parametrize("line", ["", "hardware: h100", "hardware: {gpu: h100, gpus: 2}"])
def test_missing_or_malformed_hardware_is_explained(command, recipe, line):
    recipe.write_text(recipe.read_text().replace("hardware:\n  gpu: v100-32", line))
    status, _, errors = command("llmsub", "plan", recipe)
    assert status == 2 and "hardware" in errors


def test_a_folders_weights_must_be_there_and_whole(command, recipe, pretrained, tmp_path):
    model = shutil.copytree(pretrained("llama"), tmp_path / "model")
    weights = model / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:-1])
    assert "is damaged" in command("llmsub", "plan", recipe, "--model", model)[2]
    weights.unlink()
    assert "lacks model.safetensors" in command("llmsub", "plan", recipe, "--model", model)[2]


@pytest.mark.parametrize("lora_rank", [0, 2])
def test_the_plan_agrees_with_the_run(command, plan, recipe, monkeypatch, lora_rank):
    flags = ["--lora_rank", str(lora_rank), "--per_device_train_batch_size", "2", "--use_cpu"]
    record = plan(recipe, *flags)
    batches = []
    monkeypatch.setattr(
        "llmsub.training.trainer.collate", lambda examples: batches.append(collate(examples)) or batches[-1]
    )
    folder = train(**read_settings(flags, recipe))

    assert record["steps"] * record["passes"] == len(batches)
    assert record["heaviest_batch_tokens"] == max(batch["input_ids"].numel() for batch in batches)
    assert record["trainable_parameters"] == sum(each.numel() for each in tiny.weights_of(folder).values())
    assert "already holds this run" in command("llmsub", "plan", recipe, *flags)[2]
    assert "holds a different run" in command("llmsub", "plan", recipe, *flags, "--seed", 1)[2]
    continued = plan(recipe, *flags, "--model", folder, "--output_dir", folder.with_name("next"))
    assert continued["trainable_parameters"] == record["trainable_parameters"]


@pytest.mark.parametrize("family", tiny.FAMILIES)
def test_traced_activations_are_those_of_a_real_pass(recipe, pretrained, family):
    job = Job.from_settings(read_settings(["--model", str(pretrained(family))], recipe), Hardware(None))
    model, _ = load_for_training(job.recipe, job.source, job.arguments)
    batch = collate(Batches(job).examples[:1])
    batch["outputs"] = batch["outputs"][:0]  # logits are estimated apart
    saved = set()
    with torch.autograd.graph.saved_tensors_hooks(lambda t: saved.add(t.untyped_storage()) or t, lambda t: t):
        next_token_logits(model.train(), batch)
    real = sum(each.nbytes() for each in saved - {each.untyped_storage() for each in model.parameters()})
    size = BatchSize(batch["input_ids"].numel(), batch["keys"].numel(), outputs=0)
    assert activation_memory(Footprint.of(job), size, checkpointing=False) == pytest.approx(real, rel=0.1)


def test_each_stage_partitions_what_it_should():
    billion = 10**9
    model = Footprint(billion, billion, 0, 1, 1, 1, bytes_a_number=2, saved_a_token=0, saved_a_key=0)

    def bytes_a_parameter(**zero):
        sharding = Sharding.from_config({"zero_optimization": zero}, ranks=4, hidden_size=1)
        parts = peak_memory(model, sharding, 0, Hardware(CARDS["h100"], 1, 4)).parts
        return [parts[name] / billion for name in ("weights", "gradients", "optimizer")]

    assert bytes_a_parameter(stage=1) == [2, 2.5, 3]
    assert bytes_a_parameter(stage=2) == [2, 1, 3]
    assert bytes_a_parameter(stage=3) == [0.5, 0.5, 3]
    assert bytes_a_parameter(stage=2, offload_optimizer={"device": "cpu"}) == [2, 0, 0]
    assert bytes_a_parameter(stage=3, offload_param={"device": "cpu"}) == [0, 0.5, 3]
    assert checkpoint_size(model, None) == 12 * billion


def test_help_imports_no_torch():
    script = "import sys, llmsub.cli.main; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
