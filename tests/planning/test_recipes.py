"""The shipped recipes, on models that have the published shapes and no weights."""

import shutil
from pathlib import Path

import pytest
from transformers import GPT2Config, LlamaConfig

from llmsub.planning.batches import Batches, BatchSize
from llmsub.training.flags import read_settings

RECIPES = Path(__file__).parents[2] / "launch" / "recipes"
LLAMA_7B = LlamaConfig(hidden_size=4096, intermediate_size=11008, num_hidden_layers=32), 6_738_415_616
OPEN_LLAMA_3B = LlamaConfig(hidden_size=3200, intermediate_size=8640, num_hidden_layers=26), 3_426_473_600
PUBLISHED = {
    "gpt2": (GPT2Config(n_embd=768, n_layer=12, n_head=12), 124_439_808),
    "gpt2-medium": (GPT2Config(n_embd=1024, n_layer=24, n_head=16), 354_823_168),
    "gpt2-large": (GPT2Config(n_embd=1280, n_layer=36, n_head=20), 774_030_080),
    "gpt2-xl": (GPT2Config(n_embd=1600, n_layer=48, n_head=25), 1_557_611_200),
    "llama3b": OPEN_LLAMA_3B,
    "llama7b": LLAMA_7B,
    "llama7b-lora": LLAMA_7B,
}
TOKENS_A_SENTENCE = 640  # more than the heaviest of ls14


@pytest.fixture
def plan_shipped(plan, pretrained, tiny_data, tmp_path, monkeypatch):
    def heaviest(_, sentences):
        tokens = sentences * TOKENS_A_SENTENCE
        return BatchSize(tokens, keys=3 * tokens, outputs=tokens)

    monkeypatch.setattr(Batches, "heaviest", heaviest)

    def run(name, *flags, recipe=None):
        model = shutil.copytree(pretrained("gpt2"), tmp_path / "model", dirs_exist_ok=True)
        PUBLISHED[name][0].save_pretrained(model)
        stand_ins = ["--model", model, "--data", tiny_data, "--output_dir", tmp_path / "run"]
        return plan(RECIPES / f"{recipe or name}.yaml", *stand_ins, *flags)

    return run


@pytest.mark.parametrize("name", PUBLISHED)
def test_a_recipe_fits_the_hardware_that_it_names(plan_shipped, name):
    record = plan_shipped(name)
    adapter = record["trainable_parameters"] if "lora" in name else 0
    assert record["parameters"] - adapter == PUBLISHED[name][1]
    assert record["fits"]


@pytest.mark.parametrize(("recipe", "size"), [("promptsub", "gpt2-large"), ("lsllama", "llama7b")])
def test_the_papers_recipes_fit_their_hardware(plan_shipped, recipe, size):
    assert plan_shipped(size, recipe=f"papers/{recipe}")["fits"]


def test_all_sizes_share_a_global_batch_that_splits_over_the_ranks():
    (batch,) = {read_settings([], RECIPES / f"{name}.yaml")["global_batch_size"] for name in PUBLISHED}
    assert batch % 8 == 0


def test_llama7b_on_one_node_needs_offloading(plan_shipped):
    record = plan_shipped("llama7b", "--nodes", 1)
    assert not record["fits"]
    assert {each["deepspeed"] for each in record["alternatives"] if each["fits"]} == {
        "zero2_offload",
        "zero3_offload",
    }
    assert record["checkpoint_bytes"] == pytest.approx(94e9, rel=0.01)
