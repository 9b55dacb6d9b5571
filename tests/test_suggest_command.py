"""`llmsub suggest`."""

import json
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture
def suggest(command, checkpoint):
    return lambda *arguments: command("llmsub", "suggest", "--model", checkpoint, *arguments)


def test_a_marked_target_gets_a_table(suggest):
    status, output, _ = suggest("Let me *begin* again.", "-k", 2)
    assert status == 0
    assert [line.split()[0] for line in output.strip().splitlines()[2:]] == ["start", "commence"]


def test_each_mark_is_a_target_and_other_asterisks_stay_text(suggest):
    _, output, _ = suggest("A bank by 2 * 3 or 4*5, the *bank* that *gave up*.", "--json", "-k", 3)

    records = list(map(json.loads, output.splitlines()))
    assert {record["text"] for record in records} == {"A bank by 2 * 3 or 4*5, the bank that gave up."}
    assert [(record["start"], record["target"]) for record in records] == [(28, "bank"), (38, "gave up")]
    assert [list(substitute) for substitute in records[0]["substitutes"]] == [["text", "lemma", "score"]] * 3


def test_a_files_good_rows_are_answered_and_its_bad_ones_reported(suggest, tmp_path):
    table = tmp_path / "rows.csv"
    table.write_text(
        "sentence,target\nLet me begin again.,begin\nNot here.,there\nPlease shut the door.,shut\n"
    )

    status, output, errors = suggest("--input", table, "-k", 1)

    assert [line.split("\t")[:2] for line in output.splitlines()] == [["2", "begin"], ["4", "shut"]]
    assert status == 2
    assert "rows.csv:3" in errors


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["Let me begin."], "marks no target"),
        (["Let me begin.", "--target", "end"], "'end' is not a word of the text"),
        (["a cat, a dog", "--target", "a"], "occurs 2 times; give its start, one of 0, 7"),
        (["--input", "absent.jsonl"], "absent.jsonl"),
        (["Let me *begin*.", "--model", "no/such-model"], "cannot load the model 'no/such-model'"),
        (["Let me *begin*.", "--device", "tpu9"], "tpu9"),
        ([], "give either a text"),
    ],
)
def test_a_mistake_gives_one_message(suggest, arguments, message):
    status, output, errors = suggest(*arguments)
    assert (status, output) == (2, "")
    assert message in errors
    assert errors.count("\n") == 1


def test_the_commands_start_without_torch():
    check = "import sys, llmsub.cli.main, llmsub_eval.cli; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0


def test_in_a_fresh_process_standard_output_holds_only_results(pretrained, tiny_data, tmp_path):
    def printed(*arguments):
        program = Path(sys.executable).with_name("llmsub")
        return json.loads(subprocess.run([program, *arguments, "--json"], capture_output=True).stdout)

    inputs = ["--model", pretrained("llama"), "--data", tiny_data, "--max_steps", "1", "--lora_rank", "2"]
    assert printed("train", *inputs, "--output_dir", tmp_path) == {"checkpoint": str(tmp_path)}
    assert printed("suggest", "Let me *begin*.", "--model", tmp_path)["target"] == "begin"


def test_own_candidates_are_ranked_in_any_form_and_the_text_is_rewritten(suggest):
    flags = ["--candidates", "oak, Kids,", "--rewrite", "--json"]
    found = json.loads(suggest("The *children* ran home.", *flags)[1])["substitutes"]
    assert [each["rewritten"] for each in found] == ["The Kids ran home.", "The oaks ran home."]
    assert found[0]["score"] > -1


def test_a_wrapped_document_in_any_encoding_gets_the_answers_of_its_text(suggest, tmp_path):
    document = tmp_path / "essay.txt"
    document.write_bytes("We met at\r\nthe  *café*.".encode("utf-16"))
    ways = ["--document", document], ["We met at the *café*."]
    wrapped, plain = (json.loads(suggest(*way, "--json")[1])["substitutes"] for way in ways)
    assert wrapped == plain


def test_the_table_shows_each_word_in_its_place_in_a_long_text(suggest):
    output = suggest("Well then. " * 9 + "Let me *begin* again.", "--candidates", "start")[1]
    assert "…Well then. Well then. Let me start again." in output
