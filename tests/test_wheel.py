"""The wheel holds all that the commands need."""

import zipfile
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder

PROJECT = Path(__file__).parents[1]


def test_the_wheel_has_both_packages_their_data_and_the_zero_files(tmp_path):
    (wheel,) = WheelBuilder(str(PROJECT)).build(directory=str(tmp_path), versions=["standard"])

    zero_files = {f"llmsub/ds_configs/{path.name}" for path in (PROJECT / "ds_configs").iterdir()}
    others = {"llmsub/data/sample.jsonl", "llmsub/data/corpus_files.txt", "llmsub_eval/cli/run.py"}
    assert zero_files | others <= set(zipfile.ZipFile(wheel).namelist())
