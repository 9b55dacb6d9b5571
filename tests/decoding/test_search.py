"""The search against exhaustive enumeration and against a plain beam search."""

from itertools import product

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from llmsub.decoding import search as search_module
from llmsub.decoding.search import Query, Search
from tiny import FAMILIES, plain_score, random_model

END = 0
PROMPTS = [(3, 1, 4), (3, 1, 4, 1, 2, 2, 2), (2,), (3, 1, 4), (4, 4, 4, 1, 2, 3, 1, 2, 3, 4, 1)]


def spell(tokens):
    return str(tokens) if tokens else None


def search(model, prompts, k, width, max_tokens, budget=1024, identify=spell):
    run = Search(model, [END], [], width, max_tokens, budget)
    return list(run((Query(prompt, identify) for prompt in prompts), k))


def assert_same(found, expected):
    assert [tokens for _, tokens in found] == [tokens for _, tokens in expected]
    assert [cost for cost, _ in found] == pytest.approx([cost for cost, _ in expected], abs=1e-4)


@torch.no_grad()
def plain_beam_search(model, prompt, width, max_tokens):
    """Every beam through the whole model at every step, with no cache and no bound."""
    beam, finished = [(0.0, ())], []
    for _ in range(max_tokens + 1):
        log_probs = model(torch.tensor([prompt + tokens for _, tokens in beam])).logits[:, -1].log_softmax(-1)
        children = [
            (cost - log_prob, (*tokens, token))
            for (cost, tokens), row in zip(beam, log_probs.tolist(), strict=True)
            for token, log_prob in enumerate(row)
        ]
        finished += [(cost, tokens[:-1]) for cost, tokens in children if tokens[-1] == END and tokens[:-1]]
        beam = sorted(child for child in children if child[1][-1] != END)[:width]
    return sorted(finished)


@pytest.fixture(scope="module", params=FAMILIES)
def model(request):
    return random_model(request.param, vocabulary=80, spread=0.5)


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("k", [1, 10, 84])
@torch.no_grad()
def test_unbounded_width_equals_exhaustive_enumeration(family, k):
    model = random_model(family, vocabulary=5, spread=0.3)
    everything = [tokens for length in (1, 2, 3) for tokens in product(range(1, 5), repeat=length)]

    for prompt, found in zip(PROMPTS, search(model, PROMPTS, k, 10**6, 3), strict=True):
        scored = [(-plain_score(model, prompt, (*tokens, END)).item(), tokens) for tokens in everything]
        assert_same(found, sorted(scored)[:k])


@pytest.mark.parametrize(("k", "width"), [(10, 50), (50, 50), (3, 3)])
def test_equals_a_plain_beam_search_at_every_rank(model, k, width):
    for prompt, found in zip(PROMPTS, search(model, PROMPTS, k, width, 12), strict=True):
        assert_same(found, plain_beam_search(model, prompt, width, 12)[:k])


@pytest.fixture(scope="module")
def one_at_a_time(model):
    return {prompt: search(model, [prompt], 5, 50, 4)[0] for prompt in PROMPTS}


@given(prompts=st.lists(st.sampled_from(PROMPTS), min_size=1, max_size=6), budget=st.integers(1, 200))
def test_results_do_not_depend_on_batch_size_or_order(model, one_at_a_time, prompts, budget):
    for prompt, found in zip(prompts, search(model, prompts, 5, 50, 4, budget), strict=True):
        assert_same(found, one_at_a_time[prompt])


def test_results_do_not_depend_on_blocks_or_on_starting_a_fresh_cache(model, one_at_a_time, monkeypatch):
    monkeypatch.setattr("llmsub.decoding.shared_cache._BLOCK", 3)
    monkeypatch.setattr(search_module, "_MOST_BUDGETS", 0.04)
    for prompt, found in zip(PROMPTS, search(model, PROMPTS, 5, 50, 4), strict=True):
        assert_same(found, one_at_a_time[prompt])


@pytest.mark.parametrize("width", [5, 50])
def test_the_prompt_is_run_once_whatever_the_width(model, width):
    positions = []
    hook = model.register_forward_pre_hook(
        lambda _, __, inputs: positions.extend(inputs["position_ids"].flatten().tolist()), with_kwargs=True
    )
    with hook:
        search(model, [(*range(1, 30), cue) for cue in (31, 32, 33)], 5, width, 4)
    assert sorted(position for position in positions if position < 30) == [*range(29), 29, 29, 29]


def test_goes_wider_when_the_filters_leave_too_few(model):
    def one_token_multiples_of_eight(tokens):
        return spell(tokens) if len(tokens) == 1 and tokens[0] % 8 == 0 else None

    (found,) = search(model, PROMPTS[:1], 9, 10, 2, identify=one_token_multiples_of_eight)

    assert sorted(tokens for _, tokens in found) == [(token,) for token in range(8, 80, 8)]


def test_reads_no_further_ahead_than_a_batch(model):
    prompts = iter([(token, 1, 2) for token in range(1, 80)])
    next(Search(model, [END], [], 5, 2, token_budget=40)((Query(each, spell) for each in prompts), 2))
    assert len(list(prompts)) > 70
