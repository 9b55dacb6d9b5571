"""Precision by card, the split of the batch, and overflows in fp16."""

import logging
from types import SimpleNamespace

import pytest
import torch
from accelerate import Accelerator
from hypothesis import given
from hypothesis import strategies as st
from trl import SFTConfig

from llmsub import UserError
from llmsub.models import ModelSource
from llmsub.training import arguments
from llmsub.training.callbacks import OverflowWatch
from llmsub.training.loading import load_for_training
from llmsub.training.precision import choose_precision, compute_dtype
from llmsub.training.recipe import Recipe
from tiny import plain_log_probs


@pytest.fixture
def settings_on(monkeypatch):
    """What `SFTConfig` would be given on a card of some compute capability."""

    def settings_on(capability, built_for=("sm_70",), **given):
        monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
        monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda: True)  # as it also says on a V100
        monkeypatch.setattr(torch.cuda, "get_arch_list", lambda: list(built_for))
        monkeypatch.setattr(torch.cuda, "get_device_capability", lambda _: capability)
        monkeypatch.setattr(
            arguments, "SFTConfig", lambda _, **settings: SimpleNamespace(n_gpu=4, **settings)
        )
        return arguments.training_arguments(Recipe(model="m", data=["d"], output_dir="o"), given, 4096)

    return settings_on


@pytest.mark.parametrize(
    ("capability", "given", "dtype"),
    [
        ((7, 0), {}, torch.float16),
        ((7, 5), {}, torch.float16),
        ((8, 0), {}, torch.bfloat16),
        ((9, 0), {}, torch.bfloat16),
        ((8, 0), {"fp16": True}, torch.float16),
        ((7, 0), {"fp16": False}, torch.float32),
        ((8, 0), {"use_cpu": True}, torch.float32),
    ],
)
def test_precision_follows_the_card_unless_it_is_given(settings_on, capability, given, dtype):
    assert compute_dtype(settings_on(capability, **given)) == dtype


def test_a_build_of_torch_that_has_dropped_the_v100_is_named(settings_on):
    built_for = ["sm_75", "sm_90a", "sm_120", "compute_120"]
    assert settings_on((7, 5), built_for).fp16
    with pytest.raises(UserError, match="cu126"):
        settings_on((7, 0), built_for)


def test_a_job_that_cannot_use_its_gpus_does_not_fall_back_on_the_cpu(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "0,1")
    monkeypatch.setenv("SLURM_JOB_ID", "7")
    with pytest.raises(UserError, match="cannot use them"):
        choose_precision({})


def test_overflows_that_a_fused_optimiser_hides_are_seen():
    weight = torch.nn.Parameter(torch.ones(1))
    optimiser, scaler = torch.optim.AdamW([weight], fused=True), torch.amp.GradScaler("cpu")
    watch = OverflowWatch(SimpleNamespace(scaler=scaler, optimizer_step_was_skipped=False))

    with pytest.raises(UserError, match="12 steps in a row"):
        for step in range(13):
            scaler.scale(weight * torch.inf).backward()
            scaler.step(optimiser)
            scaler.update()
            watch.on_step_end(None, SimpleNamespace(global_step=step))


@given(devices=st.integers(1, 16), share=st.integers(1, 40), limit=st.none() | st.integers(1, 64))
def test_the_global_batch_is_the_same_on_any_number_of_devices(devices, share, limit):
    given = {"per_device_train_batch_size": limit} if limit else {}

    size, passes = arguments.split_batch(devices * share, given, devices, on_cpu=False).values()

    assert size * passes == share
    assert size <= (limit or size)


def test_overflows_are_reported_and_end_the_run_if_they_last(run, monkeypatch, caplog):
    skipped = iter([True] * 11 + [False] + [True] * 12)
    state = {}
    monkeypatch.setattr(
        "llmsub.training.trainer.ForestTrainer.floating_point_ops",
        lambda *_: state.update(now=next(skipped)) or 0,
    )
    monkeypatch.setattr(Accelerator, "optimizer_step_was_skipped", property(lambda _: state["now"]))
    monkeypatch.setattr(logging.getLogger("llmsub"), "handlers", [caplog.handler])

    with caplog.at_level(logging.INFO, "llmsub"), pytest.raises(UserError, match=r"12 steps in a row.*bf16"):
        run(max_steps=40)

    assert "Step 24 skipped" in caplog.text
    assert "Step 12 skipped" not in caplog.text


@pytest.mark.parametrize("lora_rank", [0, 2])
def test_gpt2_trains_in_half_precision_on_centred_logits(pretrained, tmp_path, lora_rank):
    source = ModelSource(pretrained("gpt2"))
    recipe = Recipe(model=source.name, data=[], output_dir=str(tmp_path), lora_rank=lora_rank)
    model, _ = load_for_training(recipe, source, SFTConfig(str(tmp_path), use_cpu=True, bf16=True))
    assert model.lm_head.weight is model.transformer.wte.weight
    assert model.lm_head.weight.float().mean(0).abs().max() < 1e-4
    plain = plain_log_probs(source.load_model(torch.float32), [5, 6, 7])
    torch.testing.assert_close(plain_log_probs(model.float(), [5, 6, 7]), plain, atol=0.01, rtol=0)
