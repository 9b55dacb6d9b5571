"""A forest gives the logits, loss and gradients of its separate sequences."""

from functools import cache

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from llmsub import forest as forest_module
from llmsub.cpu_matmul import speed_up_linear_layers
from llmsub.forest import Forest, model_inputs, next_token_logits, split_into_rows
from llmsub.training.collator import collate, summed_loss
from tiny import FAMILIES, plain_log_probs, plain_score, random_model

# With so few distinct tokens, sequences often share prefixes, repeat, or contain one another.
sequences = st.lists(st.integers(0, 2), min_size=1, max_size=6).map(tuple)
both_families = pytest.mark.parametrize("family", FAMILIES)
both_attentions = pytest.mark.parametrize("attention", ["sdpa", "eager"])


@cache
def plain_and_fast_models(family, attention):
    plain, fast = (random_model(family, 16, attention, spread=0.2) for _ in range(2))
    speed_up_linear_layers(fast)
    return plain, fast


@both_families
@both_attentions
@given(rows=st.lists(st.lists(sequences, min_size=1, max_size=5), min_size=1, max_size=3))
def test_logits_equal_those_of_separate_sequences(family, attention, rows):
    plain, fast = plain_and_fast_models(family, attention)
    forests = [Forest() for _ in rows]
    ends = [{forest.add(each): each for each in row} for forest, row in zip(forests, rows, strict=True)]

    on_forest = next_token_logits(fast, model_inputs(forests, ends)).log_softmax(-1)

    separate = [plain_log_probs(plain, row[node])[-1] for row in ends for node in sorted(row)]
    torch.testing.assert_close(on_forest, torch.stack(separate), atol=1e-5, rtol=1e-5)


@both_families
@both_attentions
@given(
    answers=st.lists(st.tuples(sequences, sequences, st.floats(0.125, 1, width=32)), min_size=1, max_size=8),
    row_tokens=st.sampled_from([4, 12, 512]),
)
def test_loss_and_gradients_equal_those_of_separate_sequences(family, attention, answers, row_tokens):
    plain, fast = plain_and_fast_models(family, attention)
    prompts, completions, weights = zip(*answers, strict=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(forest_module, "ROW_TOKENS", row_tokens)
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
@both_attentions
def test_a_row_may_be_longer_than_the_models_positions(family, attention):
    plain, fast = plain_and_fast_models(family, attention)
    forest = Forest()
    last = [forest.add((first,) * 20) for first in range(16)][-1]
    assert len(forest) > plain.config.max_position_embeddings

    (on_forest,) = next_token_logits(fast, model_inputs([forest], [[last]])).log_softmax(-1)

    torch.testing.assert_close(on_forest, plain_log_probs(plain, (15,) * 20)[-1], atol=1e-5, rtol=1e-5)


@given(st.lists(sequences, min_size=1))
def test_each_distinct_prefix_is_one_node(added):
    forest = Forest()
    for sequence in added:
        forest.add(sequence)
    assert len(forest) == len({sequence[: end + 1] for sequence in added for end in range(len(sequence))})


def test_rows_are_even_and_bounded_and_keep_neighbours_together():
    prompts = [(text,) * 30 + (target,) for target in range(5) for text in range(100)]

    rows = split_into_rows(prompts)

    assert sorted(index for row in rows for index in row) == list(range(500))
    texts_per_row = [len({prompts[index][0] for index in row}) for row in rows]
    assert len(rows) == 10
    assert set(texts_per_row) <= {10, 11}
