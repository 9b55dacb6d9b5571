"""Studies and batch evaluation with real processes: killed and rerun, under `torchrun`, and on SLURM."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import torch
import yaml
from slurm_cluster import two_node_slurm, wait_until

from llmsub.training.run import train
from tiny import FAMILIES, weights_of

REPO = Path(__file__).parents[2]
BIN = Path(sys.executable).parent


@pytest.fixture
def smoke(pretrained, tmp_path):
    """The shipped smoke study, with tiny random models in the place of those from the hub."""

    def write(settings=None, models=None, **sections):
        study = yaml.safe_load((REPO / "launch/studies/smoke.yaml").read_text())
        study["grid"]["model"] = list(map(str, models or map(pretrained, FAMILIES)))
        study["settings"] |= {"use_cpu": True, "validation_size": 2} | (settings or {})
        study["evaluate"] |= {"limit": 3, "beam_width": 10}
        (tmp_path / "smoke.yaml").write_text(yaml.safe_dump(study | sections))
        return ["study", tmp_path / "smoke.yaml", "--output_dir", tmp_path / 'it\'s a "study"', "--json"]

    return write


@pytest.fixture(scope="module")
def cluster():
    with two_node_slurm() as cluster:
        yield cluster


@pytest.fixture
def on_login_node(cluster, tmp_path):
    """The start of a command that has llmsub on its path, as its jobs then do."""
    yield ["env", f"PATH={BIN}:/usr/bin:/bin", "HF_HUB_OFFLINE=1", "OMP_NUM_THREADS=1", f"TMPDIR={tmp_path}"]
    cluster.cancel_jobs()


def records(output):
    return list(map(json.loads, output.splitlines()))


def states(output):
    return [record["state"] for record in records(output) if "state" in record]


def wait_for_empty_queue(cluster):
    wait_until(
        lambda: not cluster.run("squeue", "--noheader"), lambda: cluster.run("squeue") + cluster.logs()
    )


def test_a_study_killed_halfway_continues_to_the_same_weights(smoke, command, pretrained, tmp_path):
    study = smoke({"max_steps": 60, "eval_steps": 20, "save_steps": 5})
    first, second = (Path(each["cell"]) for each in records(command("llmsub-eval", *study, "--dry_run")[1]))
    with subprocess.Popen([BIN / "llmsub-eval", *study], start_new_session=True) as process:
        wait_until(lambda: list(second.glob("run/checkpoint-*/llmsub.json")) or process.poll(), str)
        os.killpg(process.pid, signal.SIGKILL)
    assert states(command("llmsub-eval", *study, "--status")[1]) == ["done", "unfinished"]
    finished = {file: file.stat().st_mtime_ns for file in first.rglob("*")}

    status, output, errors = command("llmsub-eval", *study)

    assert (status, states(output)) == (0, ["done", "done"]), errors
    assert "Continuing from" in errors
    assert {file: file.stat().st_mtime_ns for file in first.rglob("*")} == finished
    settings = yaml.safe_load((second / "recipe.yaml").read_text())
    expected = weights_of(train(**settings, output_dir=tmp_path / "uninterrupted"))
    torch.testing.assert_close(weights_of(second / "run"), expected, atol=0, rtol=0)
    assert "Smoke test" in Path(records(output)[-1]["report"]).read_text()


def test_a_failed_cell_is_named_and_the_rest_are_retrained_and_reported(smoke, command, pretrained, tmp_path):
    study = smoke(models=[tmp_path / "absent", pretrained("gpt2")], retrain=True)

    status, output, errors = command("llmsub-eval", *study)

    failed, done, _ = records(output)
    assert (status, failed["state"], done["state"]) == (2, "failed", "done")
    assert "cannot load the model" in failed["detail"] and "1 of 2 cells failed" in errors
    assert len(list(Path(done["cell"]).rglob("result.json"))) == 2
    moved = study[3].rename(tmp_path / "moved")
    assert command("llmsub-eval", "report", moved)[0] == 0
    assert Path(failed["cell"]).name in (moved / "report.html").read_text()


def test_the_smoke_study_runs_on_slurm_and_a_failed_cell_holds_up_nothing(
    smoke, cluster, on_login_node, pretrained, tmp_path
):
    (broken := tmp_path / "broken").mkdir()
    for file in pretrained("gpt2").iterdir():
        (broken / file.name).write_bytes(file.read_bytes().replace(b'"n_layer": 2', b'"n_layer": 3'))
    study = smoke(models=[pretrained("gpt2"), broken, pretrained("llama")])

    def submit(*flags):
        return states(cluster.run(*on_login_node, "llmsub-eval", *study, *flags, cwd=tmp_path))

    assert set(submit("--slurm")) <= {"queued", "running"}
    wait_for_empty_queue(cluster)

    logs = "".join(
        file.read_text() for pattern in ("cells/*/log", "jobs/*/*.out") for file in study[3].glob(pattern)
    )
    assert submit("--status") == ["done", "failed", "done"], logs
    assert "Smoke test" in (study[3] / "report.html").read_text()


def test_ranks_and_array_tasks_give_the_results_of_one_process(
    cluster, on_login_node, command, overfitted, tiny_data, tmp_path
):
    checkpoints = [*map(overfitted, FAMILIES)]

    def arguments(name):
        flags = ["--benchmark", tiny_data, "--allow_overlap", "--beam_width", 10, "--json"]
        return list(map(str, [*checkpoints, *flags, "--output_dir", tmp_path / name]))

    def predictions(name):
        return {
            file.relative_to(tmp_path / name): file.read_bytes() for file in (tmp_path / name).rglob("pred*")
        }

    alone = records(command("llmsub-eval", "run", *arguments("alone"))[1])

    torchrun = [BIN / "torchrun", "--standalone", "--nproc-per-node=2", "-m", "llmsub_eval", "run", "absent"]
    ranks = subprocess.run([*torchrun, *arguments("ranks")], capture_output=True, text=True, timeout=600)
    assert ranks.returncode and "could not be scored:\n  absent" in ranks.stderr
    assert [each["metrics"] for each in records(ranks.stdout)] == [each["metrics"] for each in alone]

    sbatch = ["sbatch", "--array=1-2", REPO / "slurm/evaluate.sh", *arguments("array")]
    cluster.run(*on_login_node, *sbatch, cwd=tmp_path)
    wait_for_empty_queue(cluster)
    logs = "".join(file.read_text() for file in tmp_path.glob("*.out"))
    assert len(predictions("alone")) == 2
    assert predictions("array") == predictions("ranks") == predictions("alone"), logs
