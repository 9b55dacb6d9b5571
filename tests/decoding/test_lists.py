"""Written lists against `generate`, and the papers' templates from training to suggestions."""

from dataclasses import replace

import pytest
import torch
from transformers import AutoTokenizer

from llmsub import Instance, Substituter
from llmsub.data import training_data
from llmsub.decoding.lists import Draft, ListWriter
from llmsub.lexicon.target_word import TargetWord
from llmsub.prompts import TEMPLATES
from llmsub.prompts.encoder import Encoder
from tiny import FAMILIES, random_model


@pytest.fixture(scope="module")
def known(tiny_data):
    return training_data([str(tiny_data)]).train


@pytest.fixture(scope="module", params=FAMILIES)
def lister(request, overfitted):
    return Substituter.from_pretrained(overfitted(request.param, template="lsllama", max_steps=200))


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("penalty", [1.0, 1.11, 3.0])
def test_a_batch_writes_what_generate_does_for_each_prompt(pretrained, known, family, penalty):
    encoder = Encoder(AutoTokenizer.from_pretrained(pretrained(family)), TEMPLATES["lsllama"], 256)
    model = random_model(family, spread=0.3, eos_token_id=encoder.end_token)
    drafts = [Draft(encoder.prompt(instance), lambda _: None) for instance in known]

    ListWriter(model, encoder, [], penalty).write(drafts, k=2)

    for draft in drafts:
        plain = model.generate(torch.tensor([draft.prompt]), max_new_tokens=24, repetition_penalty=penalty)
        assert list(draft.tokens) == [
            each for each in plain[0, len(draft.prompt) :] if each != encoder.end_token
        ]


def test_a_list_starts_with_what_the_model_writes(lister, known, monkeypatch):
    template = lister.encoder.template  # a tiny model knows only the very prompt that it was trained on
    monkeypatch.setattr(lister.encoder, "template", replace(template, prompt=template.list_prompt))
    for instance, found in zip(known, lister.suggest_many(known, k=3), strict=True):
        assert [word.lemma for word in found][: len(instance.substitutes)] == list(instance.substitutes)


@pytest.mark.parametrize("k", [1, 10, 30])
def test_asked_for_k_it_gives_k_distinct_words(lister, k):
    found = lister.suggest("They started to close it.", "close", k)

    names = set(map(TargetWord(Instance("close", 0, 5), "en").identify, (word.text for word in found)))
    assert len(names - {None}) == len(found) == k
    assert [word.score for word in found] == sorted((word.score for word in found), reverse=True)


def test_lists_do_not_depend_on_the_batch(lister, known, monkeypatch):
    together = [[word.text for word in found] for found in lister.suggest_many(known[:5], k=4)]
    monkeypatch.setattr(lister, "token_budget", 1)
    assert [[word.text for word in found] for found in lister.suggest_many(known[:5], k=4)] == together


def test_candidates_are_ranked_as_a_lists_first_word(lister):
    (ranked,) = lister.rank_many([(Instance("Let me begin again.", 7, 12), ["road", "start"])])
    assert [word.lemma for word in ranked] == ["start", "road"]


def test_augp_decodes_the_best_word_without_its_quotes(overfitted, known):
    substituter = Substituter.from_pretrained(overfitted("llama", template="augp", max_steps=200))
    for instance, found in zip(known, substituter.suggest_many(known, k=3), strict=True):
        assert found[0].lemma == next(iter(instance.substitutes))
        assert len(found) == 3 and not any('"' in word.text for word in found)
