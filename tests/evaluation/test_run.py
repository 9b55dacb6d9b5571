"""`run`, mostly with a stand-in that knows the gold, so that any loss is the fault of the files between."""

import json
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import nltk
import pytest

import llmsub
from llmsub import Substitute
from llmsub.data import fingerprints, load, training_data
from llmsub.lexicon.wordnet import wordnet as load_wordnet
from llmsub.manifest import Manifest
from llmsub.prompts import DEFAULT_TEMPLATE
from llmsub_eval.benchmark import Benchmark

load_once = cache(load)


class Oracle:
    """Gives the gold substitutes in the form that the benchmark should use, and nonsense in the other."""

    def __init__(self):
        self.language, self.form = "en", "lemma"
        self.loaded, self.languages = [], []

    def from_pretrained(self, checkpoint, **settings):
        self.loaded.append(checkpoint)
        return self

    def suggest_many(self, instances, k):
        self.languages.append(self.language)
        return ([self.answer(item, word) for word in list(item.substitutes)[:k]] for item in instances)

    def suggest_in_stages(self, instances, k):
        return ([words] for words in self.suggest_many(instances, k))

    def rank_many(self, pairs):
        for item, candidates in pairs:
            yield sorted((self.answer(item, word) for word in candidates), key=lambda word: -word.score)

    def answer(self, item, word):
        text, lemma = ("zzz", word) if self.form == "lemma" else (word.capitalize(), "zzz")
        return Substitute(text, lemma, item.substitutes.get(word.strip(), 0))


@pytest.fixture
def oracle(monkeypatch):
    oracle = Oracle()
    monkeypatch.setitem(vars(llmsub), "Substituter", oracle)
    monkeypatch.setattr("llmsub_eval.benchmark.load", lambda name: (load if "/" in name else load_once)(name))
    return oracle


@pytest.fixture
def model(tmp_path):
    """Make a checkpoint folder that has seen the given instances."""

    def make(name="model", train=(), validation=(), **settings):
        folder = tmp_path / name
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "config.json").write_text('{"model_type": "gpt2"}')
        seen = (frozenset().union(*map(fingerprints, instances)) for instances in (train, validation))
        Manifest(DEFAULT_TEMPLATE, "en", 128, settings, *seen).write(folder)
        return folder

    return make


@pytest.fixture
def run(command, tmp_path):
    return lambda *arguments: command("llmsub-eval", "run", *arguments, "--output_dir", tmp_path / "results")


@pytest.fixture
def results(run):
    def parse(*arguments):
        status, output, errors = run(*arguments, "--json")
        assert status == 0, errors
        return [json.loads(line) for line in output.splitlines()]

    return parse


@pytest.fixture
def rescore(command):
    def score(result, scorer, gold, predictions, *flags):
        folder = Path(result["folder"])
        files = ["--gold", gold, "--predictions", folder / predictions]
        return json.loads(command("llmsub-eval", "score", "--scorer", scorer, *files, *flags, "--json")[1])

    return score


def test_ls07_is_submitted_as_lemmas_and_scored_on_all_items(oracle, model, results, rescore, corpora):
    [result] = results(model(), "--benchmark", "ls07")
    metrics, gold = result["metrics"], corpora / "semeval07/lst_all.gold"
    assert list(metrics) == ["best", "best-m", "oot", "oot-m", "p@1", "p@3", "r@10"]
    assert min(metrics["best-m"], metrics["oot"], metrics["p@1"]) > 97  # the official parser loses a few
    assert "|items:2003|" in result["signature"]
    best, oot = (rescore(result, "semeval07", gold, f"predictions.{mode}") for mode in ("best", "oot"))
    assert (best["recall"], best["mode_recall"], best["missing"]) == (metrics["best"], metrics["best-m"], 0)
    assert (oot["recall"], oot["lines_with_duplicates"]) == (metrics["oot"], 0)
    assert ";" not in Path(result["folder"], "predictions.best").read_text()


def test_a_limit_scores_one_seeded_sample_as_the_whole_set(oracle, model, results, rescore, corpora):
    first, second = results(model("a"), model("b"), "--benchmark", "ls14", "--limit", 30)
    assert first["metrics"]["best-m"] == 100
    assert first["signature"] == second["signature"]
    assert "data:ls14|split:test|limit:30|" in first["signature"]
    gold, ids = corpora / "coinco/coinco_all.no_problematic.gold", Path(first["folder"], "ids.tsv")
    oot = rescore(second, "semeval07", gold, "predictions.oot", "--gold_ids_from", ids)
    assert (oot["total"], oot["recall"]) == (30, first["metrics"]["oot"])


def test_ls21_gets_strict_and_lenient_scores(oracle, model, results, rescore, corpora, wordnet):
    [result] = results(model(), "--benchmark", "ls21", "--limit", 30)
    gold, ids = corpora / "swords/swords-v1.1_test.json.gz", Path(result["folder"], "ids.tsv")
    official = rescore(result, "swords", gold, "predictions.json", "--gold_ids_from", ids)
    assert result["metrics"]["f10c"] == official["strict_c_f@10"] > 97
    assert result["metrics"]["f10a-lenient"] == official["lenient_a_f@10"]
    assert result["metrics"]["p@1"] == 100


@pytest.mark.parametrize(
    ("name", "gold", "items"),
    [
        ("tsar-en", "tsar2022/tsar2022_en_test_gold.tsv", 373),
        ("tsar-es", "tsar2022/tsar2022_es_test_gold.tsv", 368),
        ("benchls", "benchls/BenchLS.txt", 929),
        ("nnseval", "nnseval/NNSeval.txt", 239),
        ("lexmturk", "lexmturk/lex.mturk.txt", 500),
    ],
)
def test_simplification_is_submitted_inflected(oracle, model, results, rescore, corpora, name, gold, items):
    oracle.form = "text"
    [result] = results(model(), "--benchmark", name)
    official = rescore(result, "tsar2022", corpora / gold, "predictions.tsv")
    perfect = 0.9978 if name == "benchls" else 1  # two of its rows have no gold but the marker "pn"
    assert result["metrics"]["acc@1@top1"] == perfect
    assert result["metrics"]["map@10"] == official["map@10"]
    assert result["metrics"].get("poster-acc@1") == (None if name.startswith("tsar") else perfect)
    assert f"|items:{items}|" in result["signature"]


@pytest.mark.parametrize(("name", "perfect"), [("ls07", 1), ("ls14", 1), ("ls21", 100)])
def test_ranking_by_the_gold_weights_is_nearly_perfect(
    oracle, model, results, corpora, wordnet, name, perfect
):
    [result] = results(model(), "--benchmark", name, "--ranking", "--limit", 50)
    assert result["metrics"]["gap"] == pytest.approx(perfect, rel=0.03)
    assert "|setting:ranking|" in result["signature"]


def test_ls07_items_with_two_tags_have_candidates(corpora):
    benchmark = Benchmark.load("ls07", limit=None, ranking=True, language=None)
    assert all(map(benchmark.task.candidates_for, benchmark.instances))


def test_two_spellings_of_one_answer_are_not_credited_twice(oracle, model, results, corpora):
    words = ["well-lit", "well lit", "a;b\tc"]
    oracle.suggest_many = lambda items, k: ([Substitute(word, word, 0) for word in words] for _ in items)
    [result] = results(model(), "--benchmark", "ls07", "--limit", 1)
    assert Path(result["folder"], "predictions.oot").read_text().endswith(" ::: well-lit;a b c\n")


def test_a_capital_that_only_starts_the_sentence_is_not_submitted(oracle, model, results, corpora):
    oracle.suggest_many = lambda items, k: ([Substitute("Word", "Word", 0)] for _ in items)
    [result] = results(model(), "--benchmark", "semeval07:trial")
    lines = Path(result["folder"], "predictions.best").read_text().splitlines()
    capitalised = [item.target[0].isupper() for item in load("semeval07:trial")]
    assert any(capitalised)
    assert [line.endswith(" word") for line in lines] == capitalised


def test_the_language_is_the_benchmarks_or_else_the_checkpoints(oracle, model, results, corpora, own_file):
    results(model(), "--benchmark", "tsar-es", "--benchmark", own_file(), "--limit", 1)
    results(model(), "--benchmark", own_file(), "--language", "fr")
    assert oracle.languages == ["es", "en", "fr"]


@pytest.fixture
def own_file(tmp_path):
    def write(name="words.jsonl", substitutes=("café", "pn", "a;b")):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        rows = [
            {"text": f"They met at bar {n}.", "target": "bar", "substitutes": substitutes} for n in range(3)
        ]
        path.write_text("".join(json.dumps(row) + "\n" for row in rows))
        return path

    return write


@pytest.mark.parametrize("form", ["lemma", "text"])
def test_a_users_file_is_scored_on_its_own_weights(oracle, model, results, rescore, own_file, form):
    oracle.form, data = form, own_file(substitutes={"café": 2, "pn": 1, "a;b": 1})
    [result] = results(model(), "--benchmark", data)
    assert result["metrics"] == {"best": 50} | dict.fromkeys(
        ["best-m", "oot", "oot-m", "p@1", "p@3", "r@10"], 100
    )
    assert "|rule:weighted|match:text-or-lemma|" in result["signature"]
    assert rescore(result, "weighted", data, "predictions.jsonl")["best"] == 50


def test_equal_names_do_not_share_a_folder(oracle, model, results, own_file):
    models = model("a/step-1"), model("b/step-1")
    found = results(*models, "--benchmark", own_file("x/dev.jsonl"), "--benchmark", own_file("y/dev.jsonl"))
    assert len({result["folder"] for result in found}) == 4
    assert oracle.loaded == list(map(str, models))
    for result in found:
        stored = json.loads(Path(result["folder"], "result.json").read_text())
        assert (stored["format_version"], stored["checkpoint"]) == (1, result["checkpoint"])


def test_only_a_repeat_of_the_same_evaluation_shares_its_folder(oracle, model, results, own_file):
    def folder(checkpoint, data):
        return results(checkpoint, "--benchmark", data)[0]["folder"]

    first = folder(model(seed=1), own_file())
    assert folder(model(seed=1), own_file()) == first
    assert folder(model(seed=2), own_file()) != first
    assert folder(model(seed=1), own_file(substitutes=["pub"])) != first


@pytest.mark.parametrize(
    ("name", "message"), [("ls14", "--benchmark ls14"), ("swords:dev", "repeat the flag")]
)
def test_data_in_a_checkpoints_place_is_named_before_any_model_is_loaded(oracle, model, run, name, message):
    status, _, errors = run(model(), "--benchmark", "sample", name)
    assert (status, oracle.loaded) == (2, [])
    assert message in errors


@pytest.mark.parametrize("flags", [[], ["--allow_overlap"]])
def test_a_model_without_a_manifest_is_marked_unchecked(oracle, model, run, own_file, flags):
    foreign = model("foreign")
    (foreign / "llmsub.json").unlink()
    _, output, errors = run(foreign, model(), "--benchmark", own_file(), "--benchmark", "sample", *flags)
    assert errors.count("has no llmsub.json") == 1
    assert output.count("|overlap:unchecked|") == 2
    assert output.count("|allow_overlap:0|") == (2 if flags else 0)


@pytest.mark.parametrize("role", ["train", "validation"])
def test_overlap_is_refused_before_any_model_is_loaded(oracle, model, run, results, own_file, role):
    data = own_file()
    leaky = model("leaky", **{role: load(data)[:2]})
    status, _, errors = run(model("clean"), leaky, "--benchmark", data, "--limit", 1)
    assert (status, oracle.loaded) == (2, [])
    assert "2 of the 3 targets" in errors
    assert "|allow_overlap:2|" in results(leaky, "--benchmark", data, "--allow_overlap")[0]["signature"]


def test_a_validation_split_may_have_been_used_for_validation_only(oracle, model, run):
    seen = load("sample:validation")
    assert run(model(validation=seen), "--benchmark", "sample:validation")[0] == 0
    assert run(model(train=seen), "--benchmark", "sample:validation")[0] == 2


def test_the_held_out_part_of_a_users_file_is_suggested_and_scored(oracle, model, run, results, tmp_path):
    file = tmp_path / "mine.csv"
    file.write_text("text,target,substitutes\n" + "".join(f"We met at bar {n}.,bar,pub\n" for n in range(20)))
    seen = training_data([str(file)])
    tuned, held_out = model(train=seen.train, validation=seen.validation), f"{file}:validation"
    for refused in (file, f"{file}:train"):
        assert f"--benchmark {held_out}," in run(tuned, "--benchmark", refused)[2]
    [result] = results(tuned, "--benchmark", held_out)
    assert result["signature"].startswith("data:mine.csv|split:validation|")
    assert "|items:2|" in result["signature"]

    status, _, errors = run(model("leaky", train=load(file)), "--benchmark", held_out)
    assert status == 2
    assert "--benchmark" not in errors


def test_missing_wordnet_is_reported_before_decoding(oracle, model, run, corpora, monkeypatch):
    def absent():
        raise LookupError

    monkeypatch.setitem(vars(nltk.corpus), "wordnet", SimpleNamespace(ensure_loaded=absent))
    load_wordnet.cache_clear()
    status, _, errors = run(model(), "--benchmark", "ls21")
    assert (status, oracle.loaded) == (2, [])
    assert "llmsub data fetch wordnet" in errors


def test_data_without_gold_or_candidates_is_refused(oracle, model, run, own_file):
    assert "no gold substitutes" in run(model(), "--benchmark", own_file(substitutes=[]))[2]
    assert "no candidates to rank" in run(model(), "--benchmark", "sample", "--ranking")[2]
    assert oracle.loaded == []


def test_stored_results_compare_only_on_the_same_items(oracle, model, results, command, own_file, tmp_path):
    [right] = results(model("right"), "--benchmark", own_file())
    oracle.answer = lambda item, word: Substitute("zzz", "zzz", 0)
    [wrong] = results(model("wrong"), "--benchmark", own_file())
    [other] = results(model("other"), "--benchmark", own_file(substitutes=["pub"]))

    _, output, _ = command("llmsub-eval", "compare", right["folder"], Path(wrong["folder"]).parent, "--json")
    assert json.loads(output)["metrics"]["oot"]["difference"] == pytest.approx(-100)
    assert "not on the same items" in command("llmsub-eval", "compare", right["folder"], other["folder"])[2]
    assert "holds 3 results" in command("llmsub-eval", "compare", tmp_path / "results", right["folder"])[2]


def test_a_real_checkpoint_is_decoded_and_guarded(checkpoint, tiny_data, run, results):
    assert run(checkpoint, "--benchmark", tiny_data)[0] == 2
    [result] = results(checkpoint, "--benchmark", tiny_data, "--allow_overlap", "--limit", 4)
    lines = Path(result["folder"], "predictions.jsonl").read_text().splitlines()
    assert [bool(json.loads(line)["substitutes"]) for line in lines] == [True] * 4
