"""`score` and `compare` on prediction files, as users save them and get them wrong."""

import gzip
import json
import subprocess
import sys
from pathlib import Path

import pytest

from llmsub_eval.stored import FORMAT_VERSION

STORED = Path(__file__).with_name("format1") / "result.json"
"""Stands for the results that users keep, so it is never written anew."""

SEMEVAL_GOLD = "bright.a 1 :: clever 3;smart 1;\nbig.a 2 :: large 2;huge 2;\n"
TSAR_GOLD = "Un niño listo.\tlisto\thábil\thábil\tsabio\nA vast sea.\tvast\tbig\thuge\n"
SWORDS_GOLD = json.dumps(
    {
        "targets": {"t:1": {"target": "cars", "pos": "NOUN"}},
        "substitutes": {"s:1": {"target_id": "t:1", "substitute": "vehicle"}},
        "substitute_labels": {"s:1": ["TRUE", "TRUE", "FALSE"]},
    }
)
OWN_GOLD = "sentence,target,substitutes\nUn niño listo.,listo,hábil:3;sabio:1\n"
GOLD = {"tsar2022": TSAR_GOLD, "lsllama": TSAR_GOLD, "swords": SWORDS_GOLD, "weighted": OWN_GOLD}

OOT = "bright.a 1 ::: smart;clever\nbig.a 2 ::: large\n"
TSAR = "Un niño listo.\tlisto\thábil\nA vast sea.\tvast\twide\tbig\n"
SUBMISSIONS = [
    ("semeval07", OOT, "recall", 75),
    ("promptsub", OOT, "r@10", 75),
    ("gap", "RESULT\tbright.a 1\tsmart -2\tclever -1\nRESULT\tbig.a 2\n", "mean_gap", 0.5),
    ("tsar2022", TSAR, "acc@1", 0.5),
    ("lsllama", TSAR, "acc@2@top1", 1),
    ("weighted", '{"substitutes": [{"text": "hábil", "lemma": "hábil"}]}\n', "best", 75),
    ("swords", '{"substitutes":\n{"t:1": ["car", ["vehicles", -1]]}}\n', "strict_a_f@10", 100),
]
SAVED_AS = {
    "clean": str.encode,
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "blank lines": lambda text: f"\n{text}\n \n".encode(),
    "utf-16": lambda text: text.encode("utf-16"),
    "windows": lambda text: text.encode("cp1252"),
    "gzip": lambda text: gzip.compress(text.encode()),
}


@pytest.fixture
def arguments(tmp_path, request):
    """Write the gold and one file a system; give the scorer's flags and the systems' paths."""

    def write(scorer, *submissions, save=str.encode, gold=None):
        if scorer == "swords":
            request.getfixturevalue("wordnet")
        (tmp_path / "gold").write_bytes((gold or GOLD.get(scorer, SEMEVAL_GOLD)).encode())
        paths = [tmp_path / f"system{number}" for number in range(len(submissions))]
        for path, text in zip(paths, submissions, strict=True):
            path.write_bytes(save(text))
        return ["--scorer", scorer, "--gold", tmp_path / "gold"], paths

    return write


@pytest.fixture
def score(command, arguments):
    def run(scorer, submission, *more, **how):
        flags, [path] = arguments(scorer, submission, **how)
        return command("llmsub-eval", "score", *flags, "--predictions", path, *more)

    return run


@pytest.mark.parametrize("saved_as", SAVED_AS)
@pytest.mark.parametrize(("scorer", "submission", "metric", "expected"), SUBMISSIONS)
def test_how_a_file_was_saved_does_not_matter(score, saved_as, scorer, submission, metric, expected):
    status, output, errors = score(scorer, submission, "--json", save=SAVED_AS[saved_as])
    assert (status, errors) == (0, "")
    assert json.loads(output)[metric] == expected


@pytest.mark.parametrize(
    ("scorer", "submission", "flags", "message"),
    [
        ("bleu", OOT, [], "choose from semeval07"),
        ("semeval07", OOT, ["--no_mwe"], "--no_mwe does not apply"),
        ("semeval07", "", [], "no line has the form"),
        ("semeval07", OOT, ["--mode", "best"], "best takes two colons"),
        ("semeval07", "bright.a 77 :: clever\n", [], "nothing matches the gold"),
        ("lexsubgen", OOT, [], "system0:1: lexsubgen needs ten answers"),
        ("gap", OOT, [], "nothing matches the gold"),
        ("gap", "RESULT\tbright.a 1\tclever 1\n", [], "omits 1 of the 2"),
        ("gap", "log\nRESULT\tbright.a 1\tclever 0,5\n", [], "system0:2: each column"),
        ("gap", "RESULT\tbright.a 1\tclever nan\n", [], "system0:1: each column"),
        ("tsar2022", "", ["--allow_missing"], "nothing matches the gold"),
        ("tsar2022", "A vast sea.\tvast\tbig\n", [], "omits 1 of the 2"),
        ("tsar2022", '"A vast sea."\tvast\tbig\n', [], "system0:1: no gold row"),
        ("tsar2022", "A vast sea.,vast,big\n", [], "system0:1: a row holds"),
        ("tsar2022", TSAR, ["--gold_format", "ranked"], "gold:1: this row holds votes"),
        ("lsllama", "A vast sea.\tvast\tbig\n", [], "system0:1: rows pair up by order"),
        ("lsllama", TSAR + TSAR, [], "has 4 rows for 2"),
        ("swords", '{"substitutes":\n{"t:1": [car]}}', [], "system0:2: this is not JSON"),
        ("swords", '{"t:1": ["car"]}', [], "must have the form"),
        ("swords", '{"substitutes": {"t:1": "car"}}', [], "target t:1: give a list"),
        ("swords", '{"substitutes": {"t:1": [], "t:2": []}}', [], "such as t:2"),
        ("weighted", '["hábil"]\n', [], "system0:1: a line has the form"),
        ("weighted", '{"target": "niño", "substitutes": []}\n', [], "system0:1: lines pair up by order"),
        ("weighted", "", [], "has 0 lines for 1"),
    ],
)
def test_a_mistake_is_named(score, scorer, submission, flags, message):
    status, output, errors = score(scorer, submission, *flags)
    assert (status, output) == (2, "")
    assert message in errors


def test_swapped_files_are_named(score):
    status, _, errors = score("semeval07", SEMEVAL_GOLD, gold=OOT)
    assert status == 2
    assert "gold:1: a gold line has the form" in errors


def test_an_omitted_item_lowers_recall_and_is_reported(score):
    _, output, errors = score("semeval07", "bright.a 1 :: clever\n", "--json")
    figures = json.loads(output)
    assert (figures["recall"], figures["precision"], figures["missing"]) == (37.5, 75, 1)
    assert "no answer for 1 of the 2" in errors
    assert "the precisions leave them out" in errors
    assert "|unanswered:1|" in figures["signature"]


@pytest.mark.parametrize("skipped", [{}, {"t:2": []}, {"t:2": ["dog"]}], ids=["omitted", "empty", "target"])
def test_skipping_a_swords_target_raises_only_the_official_figures(score, skipped):
    gold = json.loads(SWORDS_GOLD)
    gold["targets"]["t:2"] = {"target": "dogs", "pos": "NOUN"}

    def figures(second):
        submission = json.dumps({"substitutes": {"t:1": ["vehicle"], **second}})
        _, output, errors = score("swords", submission, "--json", gold=json.dumps(gold))
        return json.loads(output), errors

    (whole, silence), (part, warning) = figures({"t:2": ["cat", "cow"]}), figures(skipped)
    assert (whole["f10a"], whole["f10c"], whole["strict_a_f@10"], silence) == (50, 50, 50, "")
    assert part["strict_a_f@10"] == 100
    assert part["f10a"] == part["f10c"] == pytest.approx(100 * 2 / 12)
    assert "no answer for 1 of the 2" in warning
    assert "count only the answers given" in warning
    assert part["signature"] == whole["signature"].replace("|items:", "|unanswered:1|items:")


TEN_TIMES = f"bright.a 1 ::: {'clever;' * 10}\nbig.a 2 ::: {';'.join('abcdefghij')}\n"


@pytest.mark.parametrize(
    ("scorer", "submission", "metric", "official"),
    [
        ("semeval07", TEN_TIMES, "recall", 375),
        ("semeval07", "bright.a 1 ::: clever;cle'ver\nbig.a 2 ::: a\n", "recall", 75),
        ("promptsub", TEN_TIMES, "r@10", 250),
        ("lexsubgen", TEN_TIMES, "r@10", 250),
        ("gap", "RESULT\tbright.a 1" + "\tclever 1" * 10 + "\nRESULT\tbig.a 2\n", "mean_gap", 3),
    ],
)
def test_repeated_answers_are_credited_but_reported(score, scorer, submission, metric, official):
    _, output, errors = score(scorer, submission, "--json")
    assert json.loads(output)[metric] == official
    assert "|repeats:1|" in json.loads(output)["signature"]
    assert "repeats an answer for 1 of the 2" in errors


def test_an_empty_line_does_not_borrow_the_answers_before_it(score):
    _, output, _ = score("semeval07", "bright.a 1 :: large\nbig.a 2 ::  \n", "--json")
    assert (json.loads(output)["attempted"], json.loads(output)["recall"]) == (1, 0)


@pytest.mark.parametrize(
    ("submission", "warning"),
    [
        ("bright.a 1 ::: clever\nbig.a 2:::large\n", "system0:2: not in the oot format"),
        ("bright.a 1 ::: clever\nbig.a 2 ::: large; huge\n", "system0:2: an answer has spaces"),
        ("bright.a 1 ::: clever,smart\nbig.a 2 ::: large,huge\n", "check its separators"),
    ],
)
def test_slips_that_the_official_rule_punishes_in_silence_get_a_warning(score, submission, warning):
    status, _, errors = score("semeval07", submission)
    assert status == 0
    assert warning in errors


def test_allowing_missing_items_is_signed(score):
    _, output, _ = score("tsar2022", "sentence\tword\nA vast sea.\tvast\tbig\n", "--allow_missing", "--json")
    assert json.loads(output)["acc@1"] == 1
    assert "|allow_missing:1|" in json.loads(output)["signature"]


def test_the_table_has_intervals_and_the_signature(score):
    _, output, _ = score("semeval07", OOT)
    assert "50.00 to 100.00" in output
    assert "data:gold|rule:semeval07|mode:oot|k:10|items:2|" in output


def test_scoring_imports_no_torch(arguments):
    flags, [path] = arguments("semeval07", OOT)
    program = "import sys; sys.modules['torch'] = None; from llmsub_eval.cli import main; main()"
    done = subprocess.run(
        [sys.executable, "-c", program, "score", *flags, "--predictions", path], check=False
    )
    assert done.returncode == 0


def test_two_prediction_files_are_compared(command, arguments):
    flags, paths = arguments("semeval07", OOT, "bright.a 1 ::: smart\n")
    _, output, _ = command("llmsub-eval", "compare", *paths, *flags, "--json")
    recall = json.loads(output)["metrics"]["recall"]
    assert (recall["a"], recall["b"], recall["difference"]) == (75, 12.5, -62.5)
    assert recall["p_value"] == pytest.approx(0.5, abs=0.02)
    assert "-62.50" in command("llmsub-eval", "compare", *paths, *flags)[1]


@pytest.mark.parametrize(
    ("scorer", "submissions", "more", "message"),
    [
        ("semeval07", [OOT, OOT.replace(":::", "::")], [], "different rules"),
        ("tsar2022", TSAR.splitlines(), ["--allow_missing"], "not on the same items"),
    ],
)
def test_files_that_do_not_compare_are_refused(command, arguments, scorer, submissions, more, message):
    flags, paths = arguments(scorer, *submissions)
    status, _, errors = command("llmsub-eval", "compare", *paths, *flags, *more)
    assert status == 2
    assert message in errors


@pytest.mark.parametrize("release_format", [FORMAT_VERSION, FORMAT_VERSION + 1])
def test_a_result_of_the_first_format_opens_in_every_later_release(command, monkeypatch, release_format):
    monkeypatch.setattr("llmsub_eval.stored.FORMAT_VERSION", release_format)
    status, output, errors = command("llmsub-eval", "compare", STORED, STORED, "--json")
    assert status == 0, errors
    figures = {name: metric["a"] for name, metric in json.loads(output)["metrics"].items()}
    assert figures == json.loads(STORED.read_text())["metrics"]


def test_a_result_of_a_later_format_asks_for_an_upgrade(command, tmp_path):
    (tmp_path / "result.json").write_text(json.dumps({"format_version": FORMAT_VERSION + 1}))
    status, _, errors = command("llmsub-eval", "compare", STORED, tmp_path)
    assert status == 2
    assert "upgrade llmsub" in errors


def test_comparing_prediction_files_needs_the_scorer(command, arguments):
    status, _, errors = command("llmsub-eval", "compare", *arguments("semeval07", OOT, OOT)[1])
    assert status == 2
    assert "give --scorer and --gold" in errors
