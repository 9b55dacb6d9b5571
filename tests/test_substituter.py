"""The Python API, on checkpoints that know their training data by heart."""

import json
import shutil
from pathlib import Path

import pytest
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer, BloomConfig, MistralConfig, MptConfig

from llmsub import Instance, Substituter, UserError
from llmsub.data import training_data
from llmsub.lexicon.target_word import TargetWord
from llmsub.manifest import Manifest
from llmsub.models import ModelSource
from llmsub.probe import check_forest_support
from llmsub.prompts import DEFAULT_TEMPLATE, Template
from tiny import FAMILIES, VOCABULARY, plain_score


@pytest.fixture(scope="module", params=FAMILIES)
def substituter(request, overfitted):
    return Substituter.from_pretrained(overfitted(request.param))


def test_an_overfitted_model_gives_its_answers_and_stops_unaided(substituter, tiny_data):
    instances = training_data([str(tiny_data)]).train
    for instance, found in zip(instances, substituter.suggest_many(instances, k=2), strict=True):
        assert set(instance.substitutes) <= {substitute.lemma for substitute in found}
        prompt = torch.tensor([substituter.encoder.prompt(instance)])
        assert substituter.model.generate(prompt, max_new_tokens=12)[0, -1] == substituter.encoder.end_token


@pytest.mark.parametrize("k", [1, 10, 60])
def test_k_distinct_substitutes_best_first(substituter, k):
    found = substituter.suggest("They started to close it.", "close", k)

    words = set(map(TargetWord(Instance("close", 0, 5), "en").identify, (each.text for each in found)))
    assert len(words - {None}) == len(found) == k
    assert [each.score for each in found] == sorted((each.score for each in found), reverse=True)


def test_text_is_inflected_and_the_lemma_is_not(substituter):
    (best,) = substituter.suggest("The children ran home.", "children", k=1)
    assert (best.text, best.lemma) == ("kids", "kid")


@pytest.mark.parametrize("token_budget", [1, 1024])
def test_candidates_get_the_plain_models_scores(substituter, token_budget, monkeypatch):
    monkeypatch.setattr(substituter, "token_budget", token_budget)
    tasks = [
        (Instance("Let me begin again.", 7, 12), ["banana", "start", "start out"]),
        (Instance("Let me begin again.", 13, 18), []),
        (Instance("The children ran home.", 4, 12), ["kid"]),
    ]

    for (instance, candidates), ranked in zip(tasks, substituter.rank_many(tasks), strict=True):
        pairs = substituter.encoder.pairs(instance, candidates)
        scores = [plain_score(substituter.model, *pair).item() for pair in pairs]
        expected = sorted(zip(scores, candidates, strict=True), reverse=True)
        assert [each.lemma for each in ranked] == [word for _, word in expected]
        assert [each.score for each in ranked] == pytest.approx([score for score, _ in expected], abs=1e-4)


def test_a_checkpoint_keeps_its_template_when_the_default_changes(checkpoint, tmp_path):
    manifest = shutil.copytree(checkpoint, tmp_path / "copy") / "llmsub.json"
    stored = json.loads(manifest.read_text())
    assert Template(**stored["template"]) == DEFAULT_TEMPLATE
    stored["template"]["prompt"] = "{target} in {text} is"
    manifest.write_text(json.dumps(stored))

    encoder = Substituter.from_pretrained(manifest.parent).encoder

    assert encoder.template.render_prompt(Instance("Go on.", 0, 2)) == "Go in Go on. is"


def test_a_manifest_of_format_1_opens_whole():
    manifest = Manifest.read(Path(__file__).with_name("stored"))

    assert manifest.template.render_prompt(Instance("Go on.", 0, 2)) == "Go on.\nIn this sentence, Go means"
    assert (manifest.language, manifest.max_length, manifest.writes_lemmas) == ("en", 128, False)
    assert (manifest.settings, manifest.train_fingerprints) == ({"seed": 42}, {"0123456789abcdef"})


@pytest.mark.parametrize(("content", "message"), [('{"format": 99}', "upgrade llmsub"), ("{", "damaged")])
def test_an_unreadable_manifest_is_named(checkpoint, tmp_path, content, message):
    (shutil.copytree(checkpoint, tmp_path / "copy") / "llmsub.json").write_text(content)
    with pytest.raises(UserError, match=message):
        Substituter.from_pretrained(tmp_path / "copy")


def test_a_model_that_was_never_fine_tuned_also_answers(pretrained):
    assert len(Substituter.from_pretrained(pretrained("gpt2")).suggest("Let me begin.", "begin", 3)) == 3


SMALL = {"vocab_size": VOCABULARY, "hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4}


@pytest.mark.parametrize(
    "config",
    [
        BloomConfig(**SMALL),
        MptConfig(**SMALL),
        MistralConfig(**SMALL, num_key_value_heads=4, intermediate_size=32, sliding_window=100),
    ],
    ids=lambda config: config.model_type,
)
def test_attention_that_cannot_take_a_forest_is_refused_by_name(config, pretrained):
    tokenizer = AutoTokenizer.from_pretrained(pretrained("gpt2"))
    torch.manual_seed(0)
    with pytest.raises(UserError, match=rf"\({config.model_type}\) cannot run token forests"):
        check_forest_support(AutoModelForCausalLM.from_config(config), tokenizer, 256, torch.float32)


def test_bfloat16_is_used_when_asked_for_and_finds_the_same_best_word(checkpoint):
    exact, rounded = (Substituter.from_pretrained(checkpoint, dtype=name) for name in (None, "bfloat16"))
    assert (exact.model.dtype, rounded.model.dtype) == (torch.float32, torch.bfloat16)
    (best,), (found,) = (each.suggest("Please shut the door.", "shut", 1) for each in (exact, rounded))
    assert found.text == best.text
    with pytest.raises(UserError, match="dtype must be one of"):
        Substituter.from_pretrained(checkpoint, dtype="int4")


def test_half_precision_keeps_the_scores_of_a_gpt2_whose_logits_lie_far_from_zero(pretrained, tmp_path):
    source = ModelSource(pretrained("gpt2"))
    model = source.load_model(torch.float32).requires_grad_(False)
    last_norm, embeddings = model.transformer.ln_f, model.transformer.wte
    last_norm.weight[0], last_norm.bias[0], embeddings.weight[:, 0] = 0, -1000, 0.1
    for part in (model, source.load_tokenizer()):
        part.save_pretrained(tmp_path)
    task = Instance("Let me begin again.", 7, 12), ["start", "commence", "go on"]

    def scores(dtype):
        (ranked,) = Substituter.from_pretrained(tmp_path, dtype=dtype).rank_many([task])
        return {word.lemma: word.score for word in ranked}

    assert scores("bfloat16") == pytest.approx(scores("float32"), abs=0.02)


def test_a_text_for_instances_or_a_string_for_candidates_is_named(substituter):
    with pytest.raises(UserError, match="marked_targets"):
        list(substituter.suggest_many(["a *big* dog"]))
    for candidates, message in [("huge, large", "a list of words"), (["huge", " "], "is empty")]:
        with pytest.raises(UserError, match=message):
            substituter.rank("a big dog", "big", candidates)
