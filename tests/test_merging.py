import pytest
import torch
from peft import AutoPeftModelForCausalLM
from transformers import AutoModelForCausalLM, AutoTokenizer

import tiny
from llmsub.manifest import Manifest
from llmsub.training.run import train

BRIEFLY = {"max_steps": 3, "learning_rate": 1e-2, "validation_size": 0}


@pytest.fixture(scope="module", params=tiny.FAMILIES)
def adapter(request, pretrained, tiny_data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("adapter")
    return train(model=pretrained(request.param), data=tiny_data, output_dir=folder, lora_rank=2, **BRIEFLY)


def test_merged_weights_load_plainly_and_predict_like_the_adapter(command, adapter, tmp_path):
    merged = tmp_path / "merged"
    assert command("llmsub", "merge", adapter, "--output_dir", merged)[:2] == (0, f"{merged}\n")
    assert not (merged / "adapter_config.json").exists()
    assert Manifest.read(merged) == Manifest.read(adapter)

    tokens = AutoTokenizer.from_pretrained(merged).encode("Let me begin again.")
    predicted = tiny.plain_log_probs(AutoModelForCausalLM.from_pretrained(merged), tokens)
    adapted = AutoPeftModelForCausalLM.from_pretrained(adapter)
    torch.testing.assert_close(predicted, tiny.plain_log_probs(adapted, tokens))
    with adapted.disable_adapter():
        assert not torch.allclose(predicted, tiny.plain_log_probs(adapted, tokens), atol=1e-3)


def test_weights_can_be_merged_in_half_precision(command, adapter, tmp_path):
    command("llmsub", "merge", adapter, "--output_dir", tmp_path, "--dtype", "float16")
    assert {weight.dtype for weight in tiny.weights_of(tmp_path).values()} == {torch.float16}


def test_checkpoints_are_averaged_and_keep_all_that_they_have_seen(command, pretrained, tmp_path):
    def trained_on(name, rows):
        data = tiny.write_data(tmp_path / f"{name}.jsonl", rows)
        return train(model=pretrained("gpt2"), data=data, output_dir=tmp_path / name, **BRIEFLY)

    parts = [trained_on("one", tiny.ROWS[:6]), trained_on("other", tiny.ROWS[6:]), pretrained("gpt2")]
    status, _, errors = command("llmsub", "merge", *parts, "--output_dir", tmp_path / "mean")
    assert status == 0 and f"{parts[2]} has no llmsub.json" in errors

    weights = list(map(tiny.weights_of, parts))
    for name, mean in tiny.weights_of(tmp_path / "mean").items():
        torch.testing.assert_close(mean, sum(each[name] for each in weights) / 3)
    one, other, joint = map(Manifest.read, [*parts[:2], tmp_path / "mean"])
    assert joint.train_fingerprints == one.train_fingerprints | other.train_fingerprints
    assert joint.train_fingerprints > other.train_fingerprints


def test_unlike_checkpoints_are_not_averaged(command, pretrained, tiny_data, tmp_path):
    runs = [
        train(model=pretrained("gpt2"), data=tiny_data, output_dir=tmp_path / name, template=name, **BRIEFLY)
        for name in ("default", "basep")
    ]
    for parts, cause in ((runs, "template"), (map(pretrained, tiny.FAMILIES), "model_type")):
        status, _, errors = command("llmsub", "merge", *parts, "--output_dir", tmp_path / "mean")
        assert status == 2 and f"differ in {cause}" in errors
    assert not (tmp_path / "mean").exists()


def test_nothing_is_overwritten(command, adapter, tmp_path):
    precious = tmp_path / "config.json"
    precious.write_text("mine")
    for target in (tmp_path, precious, adapter):
        status, _, errors = command("llmsub", "merge", adapter, "--output_dir", target)
        assert status == 2 and "choose a new --output_dir" in errors
    assert precious.read_text() == "mine"


def test_whole_weights_are_refused(command, pretrained, tmp_path):
    status, _, errors = command("llmsub", "merge", pretrained("gpt2"), "--output_dir", tmp_path / "merged")
    assert status == 2 and "not a LoRA adapter" in errors
    assert not (tmp_path / "merged").exists()
