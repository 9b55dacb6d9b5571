"""Evidence, fitted weights, and the preference for simpler words."""

import json
import os

import pytest
import torch

from llmsub import Instance, Substitute, Substituter, UserError
from llmsub.data import load
from llmsub.data.overlap import fingerprints_of_all
from llmsub.lexicon.target_word import TargetWord
from llmsub.lexicon.wordnet import sense_shares
from llmsub.postprocessing.choice import EVIDENCE
from llmsub.postprocessing.evidence import Evidence
from llmsub.postprocessing.fitting import likeliest_weights
from llmsub.postprocessing.fluency import Fluency
from llmsub.postprocessing.mix import _SIMPLER_WEIGHTS, Mix
from llmsub.postprocessing.steps import Postprocessor
from tiny import ROWS, plain_score, write_data

BEGAN = TargetWord(Instance("They began the work.", 5, 10), "en")
WORDS = [Substitute("commenced", "commence", -1), Substitute("started", "start", -1.5)]


def test_fitting_finds_the_weights_that_made_the_votes():
    tables = torch.randn(2000, 8, 3, generator=torch.Generator().manual_seed(0)) * torch.tensor([1, 10, 0])
    truth = torch.tensor([0.8, -0.05, 0])
    assert likeliest_weights(tables, (tables @ truth).softmax(1)).tolist() == pytest.approx(
        truth.tolist(), abs=0.01
    )


def test_fluency_is_the_plain_models_score_of_the_next_three_words(checkpoint):
    substituter = Substituter.from_pretrained(checkpoint)
    model, encoder = substituter.model, substituter.encoder
    evidence = Evidence(Mix({"fluency": 1}), Fluency(model, encoder))
    target = TargetWord(Instance("They began the work at noon.", 5, 10), "en")

    pairs = [encoder.running_text(f"They {word.text}", " the work at") for word in WORDS]
    assert encoder.tokenizer.decode([*pairs[1][0], *pairs[1][1]]).endswith("They started the work at")
    expected = [plain_score(model, *pair).item() for pair in pairs]
    assert evidence.table(["fluency"], target, WORDS)[:, 0].tolist() == pytest.approx(expected, abs=1e-4)
    assert not evidence.table(["fluency"], TargetWord(Instance("It began", 3, 8), "en"), WORDS).any()


def test_likelihood_is_another_models_score_of_the_word_and_the_next_three(pretrained):
    name = str(pretrained("gpt2"))
    plain = Substituter.from_pretrained(name)
    target = TargetWord(Instance("They began the work at noon.", 5, 10), "en")
    pairs = [plain.encoder.running_text("They", f" {word.text} the work at") for word in WORDS]
    found = Evidence(Mix({"likelihood": 1}, language_model=name)).table(["likelihood"], target, WORDS)
    expected = [plain_score(plain.model, *pair).item() for pair in pairs]
    assert found[:, 0].tolist() == pytest.approx(expected, abs=1e-4)


def test_likelihood_gives_each_word_its_article(pretrained):
    fluency = Fluency.from_pretrained(str(pretrained("gpt2")), torch.device("cpu"), torch.float32)
    pairs = [
        fluency.encoder.running_text("It is", rest) for rest in (" an enormous house.", " a huge house.")
    ]
    found = fluency.including(Instance("It is a big house.", 8, 11), ["enormous", "huge"])
    assert found == pytest.approx([plain_score(fluency.model, *pair).item() for pair in pairs], abs=1e-4)


@pytest.mark.parametrize(
    ("name", "higher", "lower"),
    [
        ("echo", "purchase outright", "buy"),
        ("synonym", "buy", "acquire"),
        ("sense", "buy", "acquire"),
        ("looser", "acquire", "sing"),
        ("neighbour", "subscribe", "sing"),
        ("definition", "obtain", "sing"),
        ("antonym", "sell", "buy"),
    ],
)
def test_evidence_of_how_words_relate(name, higher, lower, wordnet):
    target = TargetWord(Instance("They purchased a cake.", 5, 14), "en")
    words = [Substitute(word, word, 0) for word in (higher, lower)]
    first, second = Evidence(Mix({name: 1})).table([name], target, words)
    assert first > second == 0


def test_a_common_sense_counts_for_more_than_a_rare_one(wordnet):
    shares = sense_shares("car", "noun")
    assert 1 == shares["car"] > shares["automobile"] > 0.8 > 0.1 > shares["gondola"] > 0


def test_a_file_of_format_1_still_reranks(checkpoint, reranker, wordnet, tmp_path):
    weights = {"score": 0, "fluency": 0, "closeness": 0, "frequency": 1, "synonym": 0, "neighbour": 0}
    stored = {"format": 1, "weights": weights, "depth": 16, "encoder": reranker, "fingerprints": []}
    (file := tmp_path / "mix.json").write_text(json.dumps(stored))
    substituter = Substituter.from_pretrained(checkpoint, postprocess="rerank", reranker=file)
    assert substituter.postprocessor.stages(BEGAN, WORDS, 2)[1] == WORDS[::-1]


def test_the_target_itself_is_closest_to_the_target(reranker):
    words = [*WORDS, Substitute("began", "begin", -9)]
    mix = Mix({"closeness": 1}, 3, reranker)
    assert Evidence(mix).sort(mix, BEGAN, words)[0].text == "began"


def test_simpler_lifts_the_commoner_word(checkpoint, monkeypatch):
    assert Postprocessor("simpler").stages(BEGAN, WORDS, 2)[1] == WORDS[::-1]

    monkeypatch.setitem(_SIMPLER_WEIGHTS, "frequency", 1)  # the model knows no closer pair
    substituter = Substituter.from_pretrained(checkpoint)
    asked = "The film was awful.", "awful"
    assert substituter.suggest(*asked, k=1)[0].text == "terrible"
    assert substituter.suggest(*asked, k=1, simpler=True)[0].text == "bad"
    assert substituter.rank(*asked, ["terrible", "bad"], simpler=True)[0].text == "bad"


def test_a_fitted_reranker_serves_a_run_but_not_on_its_own_sentences(
    command, checkpoint, pretrained, reranker, wordnet, tmp_path
):
    rows = [(f"Truly now, {text[0].lower()}{text[1:-1]} today!", *rest) for text, *rest in ROWS[:6]]
    held_out, file = write_data(tmp_path / "held_out.jsonl", rows), tmp_path / "mix.json"
    fitting = ["--model", checkpoint, "--encoder", reranker, "--depth", 4, "--output_file", file]
    test = write_data(tmp_path / "test.jsonl", rows[:2])
    fitting += ["--language_model", pretrained("gpt2"), "--leave_out", test]

    status, _, errors = command("llmsub", "fit-reranker", "--data", held_out, *fitting)
    assert status == 0, errors
    weights = json.loads(file.read_text())["weights"]
    assert tuple(weights) == EVIDENCE and weights["score"] > 0

    run = ["run", checkpoint, "--postprocess", "rerank", "--reranker", file, "--output_dir", tmp_path / "out"]
    assert command("llmsub-eval", *run, "--benchmark", test)[0] == 0
    assert "of the reranker" in command("llmsub-eval", *run, "--benchmark", held_out)[2]
    assert "not exist yet" in command("llmsub", "fit-reranker", "--data", held_out, *fitting)[2]


def test_a_reranker_pools_its_data_and_works_from_another_folder(
    command, checkpoint, reranker, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    rows = [(f"Truly now, {text[0].lower()}{text[1:-1]} today!", *rest) for text, *rest in ROWS[:6]]
    one, other = write_data(tmp_path / "one.jsonl", rows[:3]), write_data(tmp_path / "other.jsonl", rows[3:])
    flags = ["--model", checkpoint, "--data", one, "--data", other, "--depth", 4, "--output_file", "mix.json"]
    command(
        "llmsub", "fit-reranker", *flags, "--evidence", "closeness", "--encoder", os.path.relpath(reranker)
    )

    mix = Mix.named("mix.json")
    assert mix.fingerprints == fingerprints_of_all([*load(str(one)), *load(str(other))])
    assert mix.encoder == os.path.realpath(reranker)


def test_fitting_on_training_sentences_is_refused(command, checkpoint, tiny_data, tmp_path):
    flags = ["--model", checkpoint, "--data", f"{tiny_data}:train", "--output_file", tmp_path / "mix.json"]
    status, _, errors = command("llmsub", "fit-reranker", *flags)
    assert status == 2 and "that the model was trained on" in errors and "is left to fit on" in errors


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("{\n,", r"is no file from .* \(line 2 "),
        ("[1]", "is no file from `llmsub fit-reranker`$"),
        ('{"format": 1, "weights": {"score": "high"}}', "is no file from"),
        ('{"format": 1, "weights": {"luck": 1}}', "mix.json: .*no evidence 'luck'"),
        ('{"format": 99}', "upgrade llmsub"),
    ],
)
def test_a_bad_file_is_named(content, message, tmp_path):
    (tmp_path / "mix.json").write_text(content)
    with pytest.raises(UserError, match=message):
        Postprocessor("rerank", str(tmp_path / "mix.json"))
