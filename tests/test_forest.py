"""A forest gives the logits, loss and gradients of its separate sequences."""

from functools import cache
from unittest.mock import patch

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from llmsub.cpu_matmul import speed_up_linear_layers
from llmsub.forest import Forest, next_token_logits
from llmsub.training.collator import collate, summed_loss
from tiny import FAMILIES, plain_log_probs, plain_score, random_model

# With so few distinct tokens, sequences often share prefixes, repeat, or contain one another.
sequences = st.lists(st.integers(0, 2), min_size=1, max_size=6).map(tuple)
both_families = pytest.mark.parametrize("family", FAMILIES)


def speed_up_on(cpu_name, model):
    with patch("torch.cpu.get_capabilities", return_value={"cpu_name": cpu_name}):
        speed_up_linear_layers(model)


@cache
def plain_and_fast_models(family):
    plain, fast = (random_model(family, 16, spread=0.2) for _ in range(2))
    speed_up_on("AMD EPYC", fast)
    return plain, fast


@pytest.mark.parametrize(("cpu_name", "is_rerouted"), [("AMD EPYC", True), ("Intel Xeon 2.00GHz", False)])
def test_training_keeps_torchs_own_products_on_intel(cpu_name, is_rerouted, monkeypatch):
    monkeypatch.setattr("torch.backends.mkldnn.is_available", lambda: True)
    monkeypatch.setattr("torch.backends.cpu.get_cpu_capability", lambda: "AVX512")
    layer = torch.nn.Linear(2, 2)

    speed_up_on(cpu_name, layer)

    assert ("forward" in vars(layer)) == is_rerouted


@both_families
@given(added=st.lists(sequences, min_size=1, max_size=12), block=st.integers(1, 20))
def test_logits_equal_those_of_separate_sequences(family, added, block):
    plain, fast = plain_and_fast_models(family)
    forest = Forest()
    ends = list(map(forest.add, added))

    on_forest = next_token_logits(fast, forest.model_inputs(ends, block)).log_softmax(-1)

    separate = [plain_log_probs(plain, sequence)[-1] for sequence in added]
    torch.testing.assert_close(on_forest, torch.stack(separate), atol=1e-5, rtol=1e-5)


@both_families
@given(
    answers=st.lists(st.tuples(sequences, sequences, st.floats(0.125, 1, width=32)), min_size=1, max_size=8),
    block=st.sampled_from([4, 12, 512]),
)
def test_loss_and_gradients_equal_those_of_separate_sequences(family, answers, block):
    plain, fast = plain_and_fast_models(family)
    prompts, completions, weights = zip(*answers, strict=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("llmsub.likelihood._BLOCK", block)
        batch = collate([{"prompts": prompts, "completions": completions, "weights": weights}])

    loss = summed_loss(fast, batch)

    expected = -sum(weight * plain_score(plain, prompt, completion) for prompt, completion, weight in answers)
    torch.testing.assert_close(loss, expected)
    torch.testing.assert_close(
        torch.autograd.grad(loss, list(fast.parameters())),
        torch.autograd.grad(expected, list(plain.parameters())),
        atol=2e-4,
        rtol=1e-4,
    )


@both_families
def test_a_row_may_be_longer_than_the_models_positions(family):
    plain, fast = plain_and_fast_models(family)
    forest = Forest()
    last = [forest.add((first,) * 20) for first in range(16)][-1]
    assert len(forest) > plain.config.max_position_embeddings

    (on_forest,) = next_token_logits(fast, forest.model_inputs([last], 32)).log_softmax(-1)

    torch.testing.assert_close(on_forest, plain_log_probs(plain, (15,) * 20)[-1], atol=1e-5, rtol=1e-5)


@given(st.lists(sequences, min_size=1))
def test_each_distinct_prefix_is_one_node(added):
    forest = Forest()
    for sequence in added:
        forest.add(sequence)
    assert len(forest) == len({sequence[: end + 1] for sequence in added for end in range(len(sequence))})


def test_a_block_attends_only_to_its_own_trees_however_many_there_are():
    forest = Forest()
    last = [forest.add((text,) * 30) for text in range(300)]

    inputs = forest.model_inputs(last, block=32)

    assert inputs["input_ids"].shape == (1, 9000)
    assert inputs["keys"].shape[1] < 32 + 30


@both_families
def test_a_model_that_has_run_a_forest_still_takes_padded_batches_and_saves_as_before(family, tmp_path):
    plain, fast = plain_and_fast_models(family)
    summed_loss(fast, collate([]))
    batch = {"input_ids": torch.tensor([[0, 1, 2], [3, 4, 5]]), "attention_mask": torch.ones(2, 3).tril(2)}
    batch["attention_mask"][0, 0] = 0

    torch.testing.assert_close(fast(**batch).logits[:, 1:], plain(**batch).logits[:, 1:])
    fast.save_pretrained(tmp_path)
    assert "forest" not in (tmp_path / "config.json").read_text()
