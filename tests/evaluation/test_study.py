"""Reading studies, and their job scripts. `tests/cluster/test_studies.py` runs them."""

import json
import os
import subprocess
from pathlib import Path

import pytest
import yaml

from llmsub_eval.studies.study import Study
from tiny import ROWS, write_data

STUDIES = Path(__file__).parents[2] / "launch" / "studies"
CELLS = {
    "smoke": 2,
    "capacity": 18,
    "capacity-cpu": 4,
    "data-size": 24,
    "promptsub-table2": 5,
    "promptsub-table3": 5,
    "promptsub-table4": 5,
    "promptsub-table5": 6,
    "promptsub-table6": 2,
    "promptsub-table7": 4,
    "lsllama": 3,
}


@pytest.fixture
def write(tmp_path, pretrained, tiny_data):
    def write(settings=None, **sections):
        usual = {"model": str(pretrained("gpt2")), "data": str(tiny_data)}
        (tmp_path / "study.yaml").write_text(
            yaml.safe_dump({"settings": usual | (settings or {}), **sections})
        )
        return tmp_path / "study.yaml"

    return write


@pytest.mark.parametrize("file", sorted(STUDIES.iterdir()), ids=lambda file: file.stem)
def test_a_dry_run_lists_a_shipped_study_and_writes_nothing(command, tmp_path, file):
    status, output, errors = command(
        "llmsub-eval", "study", file, "--output_dir", tmp_path, "--dry_run", "--json"
    )
    assert status == 0, errors
    assert [json.loads(line)["state"] for line in output.splitlines()] == ["waiting"] * CELLS[file.stem]
    assert not list(tmp_path.iterdir())


def test_a_grid_is_every_combination_over_the_settings_and_their_recipe(write, tmp_path):
    (tmp_path / "base.yaml").write_text("dropout: 0.2\nlora_rank: 1\noutput_dir: elsewhere\n")
    cases = [{"template": "augp", "lora_rank": 4}, {"template": "basep"}]

    study = Study.read(write({"recipe": "base.yaml"}, grid={"cases": cases, "seed": [0, 1, 1]}), tmp_path)

    described = [(cell.recipe.template, cell.recipe.lora_rank, cell.settings["seed"]) for cell in study.cells]
    assert described == [("augp", 4, 0), ("augp", 4, 1), ("basep", 1, 0), ("basep", 1, 1)]
    assert {cell.recipe.dropout for cell in study.cells} == {0.2}
    assert study.cells[-1].folder.name.startswith("basep-seed1-")


def test_only_what_decides_the_weights_makes_a_new_cell(write, tmp_path):
    data = write_data(tmp_path / "data.jsonl")

    def cell(settings=None, **sections):
        return Study.read(write({"data": str(data)} | (settings or {}), **sections), tmp_path).cells[0]

    first, rescored = cell(), cell(evaluate={"limit": 1})
    assert cell({"per_device_train_batch_size": 1, "save_steps": 9}).scores_file == first.scores_file
    assert rescored.folder == first.folder and rescored.scores_file != first.scores_file
    assert cell({"learning_rate": 0.1}).folder != first.folder
    write_data(data, ROWS[1:])
    assert cell().folder != first.folder


@pytest.mark.parametrize(
    ("sections", "message"),
    [
        ({"gird": {}}, "no section 'gird'"),
        ({"grid": ["seed"]}, "`grid` must be a mapping"),
        ({"grid": {"seed": 1}}, "must be a list"),
        ({"grid": {"learning_rat": [1]}}, "did you mean --learning_rate"),
        ({"grid": {"template": ["augp", "agup"]}}, "no template 'agup'"),
        (
            {"grid": {name: list(range(1, 100)) for name in ("seed", "lora_rank", "patience")}},
            "970,299 cells",
        ),
        ({"settings": {"output_dir": "x"}}, "sets `output_dir` itself"),
        ({"grid": {"seed": [0, 1], "cases": [{"seed": 2}]}}, "`seed` is both an axis and in `cases`"),
        ({"settings": {"learning_rate": [1e-4, 1e-3]}}, "`learning_rate` takes one value"),
        ({"settings": {"data": "absent.csv"}}, "absent.csv is neither a file"),
        ({"evaluate": {"limit": [3, 4]}}, "`limit` takes one value"),
        ({"evaluate": {"limt": 3}}, "--limit"),
        ({"evaluate": {"postprocess": ["stem"]}}, "no post-processing step"),
        ({"evaluate": {"benchmark": "ls15"}}, "neither a file nor"),
        ({"retrain": True}, "overlap with the training or validation sentences"),
    ],
)
def test_mistakes_are_found_before_any_training(command, write, tmp_path, sections, message):
    status, _, errors = command("llmsub-eval", "study", write(**sections), "--output_dir", tmp_path / "out")
    assert status == 2 and message in errors
    assert not (tmp_path / "out").exists()


def test_jobs_ask_for_resources_by_size_and_keep_awkward_paths_whole(command, write, tmp_path, monkeypatch):
    stubs, folder = tmp_path / "stubs", tmp_path / 'it\'s a "study" of $(touch x) 100%'
    stubs.mkdir()
    record = f'printf "%s\\n" "$@" >"{stubs}/call$(ls "{stubs}" | grep -c call)"; ls "{stubs}" | grep -c call'
    for name, script in {"sbatch": record, "squeue": "", "llmsub": "", "llmsub-eval": 'echo "$2"'}.items():
        (stubs / name).write_text(f"#!/bin/bash\n{script}\n")
        (stubs / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{stubs}:{os.defpath}")
    monkeypatch.setattr("llmsub_eval.studies.slurm._parameters_of", lambda _: 6.7e9)
    file = write(grid={"lora_rank": [0, 8], "seed": [0, 1]}, sbatch=["--qos=low"])

    status, _, errors = command("llmsub-eval", "study", file, "--output_dir", folder, "--slurm")

    assert status == 0, errors
    full, scoring, lora, _, report = (call.read_text().splitlines() for call in sorted(stubs.glob("call*")))
    assert {"--array=0-1", "--qos=low"} <= set(full) and "--dependency=aftercorr:1" in scoring
    assert "--dependency=afterany:2:4" in report and "100%%" in report[1]
    assert "--nodes=2" in Path(full[-1]).read_text() and "--nodes=1" in Path(lora[-1]).read_text()
    assert "--deepspeed=zero3" in Path(full[-1]).read_text()
    subprocess.run(["bash", scoring[-1]], env=os.environ | {"SLURM_ARRAY_TASK_ID": "1"}, check=True)
    cell = Study.read(file, folder).cells[1]
    assert cell.scores_file.read_text() == f"{cell.folder / 'run'}\n"
