"""A built wheel, in a clean environment outside the checkout. It needs PyPI and the Hugging Face hub."""

import json
import os
import subprocess
import venv
import zipfile
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder

PROJECT = Path(__file__).parents[2]
NOT_ON_A_NEW_MACHINE = ("HF_HUB_OFFLINE", "LLMSUB_", "NLTK_DATA", "OMP_NUM_THREADS", "PYTHONPATH")


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    (path,) = WheelBuilder(str(PROJECT)).build(
        directory=str(tmp_path_factory.mktemp("dist")), versions=["standard"]
    )
    return path


@pytest.fixture(scope="module")
def installed(wheel, tmp_path_factory):
    """`installed(program, ...)` gives what it prints. LLMSUB_INSTALL may name a git URL to install."""
    home = tmp_path_factory.mktemp("elsewhere")
    venv.create(home / "env", with_pip=True)
    variables = {
        name: value for name, value in os.environ.items() if not name.startswith(NOT_ON_A_NEW_MACHINE)
    }

    def run(program, *arguments):
        command = [home / "env" / "bin" / program, *map(str, arguments)]
        done = subprocess.run(command, cwd=home, env=variables, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    run(
        "pip", "install", "--constraint", PROJECT / "constraints.txt", os.environ.get("LLMSUB_INSTALL", wheel)
    )
    return run


def test_the_wheel_has_the_zero_files_and_a_small_adapter_with_its_card(wheel):
    sizes = {each.filename: each.file_size for each in zipfile.ZipFile(wheel).infolist()}

    zero_files = {f"llmsub/ds_configs/{path.name}" for path in (PROJECT / "ds_configs").iterdir()}
    assert {*zero_files, "llmsub/data/corpus_files.txt", "llmsub/bundled/README.md"} <= set(sizes)
    assert sum(size for name, size in sizes.items() if name.startswith("llmsub/bundled/")) <= 15e6


def test_the_command_suggests_with_no_model_named(installed):
    text = "Let me *begin* again. *Children* sat on the *bank* of the river, and the show *began*."
    records = map(json.loads, installed("llmsub", "suggest", text, "--json").splitlines())

    begin, children, bank, began = ([each["text"] for each in record["substitutes"]] for record in records)
    assert (begin[0], children[0], began[0]) == ("start", "Kids", "started")
    assert "shore" in bank[:3]
    assert not {"end", "stop", "begin again", "start again"} & set(begin)


def test_python_simplifies_ranks_and_rewrites(installed):
    program = """
from llmsub import Substituter

substituter, text = Substituter.from_pretrained(), "It was an enormous relief."
print(substituter.rewrite(text, "enormous", substituter.suggest(text, "enormous", simpler=True)[0]))
print(*(each.text for each in substituter.rank("It began late.", "began", ["ate", "started"])))
"""
    rewritten, ranked = installed("python", "-c", program).splitlines()
    assert rewritten in {f"It was a {word} relief." for word in ("big", "great", "huge", "large")}
    assert ranked == "started ate"


def test_training_and_scoring_work(installed, pretrained):
    training = ["--data", "sample", "--max_steps", 2, "--validation_size", 4, "--output_dir", "run"]
    installed("llmsub", "train", "--model", pretrained("llama"), *training)
    scoring = ["--benchmark", "sample", "--limit", 3, "--output_dir", "results", "--json"]
    result = json.loads(installed("llmsub-eval", "run", "run", *scoring))

    files = [f"--{name}={result['folder']}/{name}.jsonl" for name in ("gold", "predictions")]
    rescored = json.loads(installed("llmsub-eval", "score", "--scorer", "weighted", *files, "--json"))
    assert rescored["oot"] == result["metrics"]["oot"]
