import json

from llmsub.data import PROTOCOLS, load
from llmsub.prompts import template_from


def test_list_names_every_protocol_and_what_is_fetched(command, tmp_path, monkeypatch):
    monkeypatch.setenv("LLMSUB_DATA", str(tmp_path))
    records = [json.loads(line) for line in command("llmsub", "data", "list", "--json")[1].splitlines()]
    assert [record["protocol"] for record in records if "protocol" in record] == list(PROTOCOLS)
    assert [record["corpus"] for record in records if record.get("fetched")] == ["sample"]
    assert all(name in command("llmsub", "data", "list")[1] for name in ("ls14", "coinco"))


def test_shown_json_reads_back_equal(command, write):
    status, output, _ = command("llmsub", "data", "show", "sample", "--json")
    assert status == 0
    assert load(write(output)) == load("sample")


def test_show_adds_the_prompt_to_the_first_rows(command):
    _, output, _ = command(
        "llmsub", "data", "show", "sample", "--json", "--limit", 2, "--template", "default"
    )
    prompts = [template_from("default").render_prompt(instance) for instance in load("sample")[:2]]
    assert [json.loads(line)["prompt"] for line in output.splitlines()] == prompts


def test_show_prints_good_rows_and_fails_on_bad_ones(command, write):
    path = write("sentence,target,substitutes\nIt is big.,big,large;huge\nIt is.,big")
    status, output, errors = command("llmsub", "data", "show", path)
    assert (status, output) == (2, "2: It is *big*.\n    substitutes: large:1, huge:0.5\n")
    assert f"{path}:3: " in errors
