import json
import os
import subprocess
import sys
from pathlib import Path

import pytest


def test_all_checks_pass_on_the_cpu_with_a_tiny_shape(tmp_path):
    pytest.importorskip("deepspeed")
    run = subprocess.run(
        [sys.executable, "-m", "benchmarks.gpu_check", "--shapes", "tiny", "--work_dir", tmp_path],
        cwd=Path(__file__).parents[1],
        env=os.environ | {"CUDA_VISIBLE_DEVICES": ""},
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stdout + run.stderr
    results = {result["check"]: result for result in map(json.loads, run.stdout.splitlines())}
    assert list(results) == ["forest", "training", "search"]
    assert results["training"]["deepspeed"] == "zero2"
    assert results["training"]["planned_gib"] > 0 and results["training"]["peak_gib"] > 0
    assert not any(tmp_path.iterdir())
