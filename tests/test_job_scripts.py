"""The scripts of launch/ and slurm/, with stubs for SLURM and the launchers."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

REPO = Path(__file__).parent.parent
RECIPES = sorted(path.stem for path in REPO.glob("launch/recipes/*.yaml") if "hardware" in path.read_text())
AWKWARD = ["--run_name", 'it\'s  a "run" of $HOME; *', "--deepspeed", '{"a": [1, 2]}', ""]

RECORD = f"""exec "{sys.executable}" -S -c '
import json, os, sys
print(json.dumps(dict(os.environ, arguments=sys.argv[1:])))' "$@"
"""
STUBS = {
    "llmsub": "",
    "deepspeed": RECORD,
    "sbatch": RECORD,
    "torchrun": RECORD,
    "srun": """
        echo "srun $*" >&2
        while [[ $1 == --* ]]; do shift; done
        export BATCH_SHELL=$PPID
        for ((node = 0; node < SLURM_JOB_NUM_NODES; node++)); do SLURM_NODEID=$node "$@" || exit; done
    """,
    "scontrol": r"""
        case "$1 $2" in
        "show job") printf 'JobId=%s\n   %s\n   Command=%s\n' "$3" "$JOB_FIELDS" "$JOB_COMMAND" ;;
        "show hostnames") printf 'gpu7\ngpu8\n' ;;
        requeue*) echo "scontrol $*" >&2; exit "${REQUEUE_STATUS:-0}" ;;
        esac
    """,
}
JOB = {
    "SLURM_JOB_ID": "41",
    "SLURM_JOB_NUM_NODES": "2",
    "SLURM_JOB_NODELIST": "gpu[7-8]",
    "SLURM_CPUS_PER_TASK": "16",
    "SLURM_NODEID": "0",  # as in every batch shell
    "JOB_FIELDS": "JobState=RUNNING PreemptTime=None",
}


def script_name(recipe):
    return f"train_{recipe.replace('-', '_')}.sh"


class Checkout:
    """A copy of the scripts under a path with spaces, used from another folder."""

    def __init__(self, home):
        self.home, self.path, self.stubs = home, home / "my llmsub", home / "stubs"
        for part in ("launch", "slurm"):
            shutil.copytree(REPO / part, self.path / part, ignore=shutil.ignore_patterns("site.sh"))
        self.stubs.mkdir()
        for name, script in STUBS.items():
            self.stub(name, script)

    def stub(self, name, script):
        (self.stubs / name).write_text(f"#!/bin/bash\n{script}\n")
        (self.stubs / name).chmod(0o755)

    def write_site(self, text):
        (self.path / "slurm/site.sh").write_text(text)

    def run(self, script, *arguments, **variables):
        environment = {"PATH": f"{self.stubs}:{os.defpath}", "TMPDIR": str(self.home)} | variables
        command = [self.path / script, *arguments]
        return subprocess.run(
            command, cwd=self.home, env=environment, capture_output=True, text=True, timeout=120
        )

    def job(self, *arguments, recipe="llama7b", **variables):
        """Run a copy of the job script, as sbatch does."""
        original = self.path / "slurm" / script_name(recipe)
        copy = shutil.copy(original, self.home / "slurm_script")
        return self.run(copy, *arguments, **JOB | {"JOB_COMMAND": str(original)} | variables)


@pytest.fixture
def checkout(tmp_path):
    return Checkout(tmp_path)


def calls(done):
    """The environment and `arguments` of each launcher that was started."""
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def flag(call, name):
    """Its last value, which is the one that counts."""
    backwards = call["arguments"][::-1]
    return backwards[backwards.index(name) - 1]


def requests_of(recipe):
    lines = re.findall(r"^#SBATCH .*", (REPO / "slurm" / script_name(recipe)).read_text(), re.MULTILINE)
    return dict(re.findall(r"--([\w-]+)=?(\S*)", " ".join(lines)))


@pytest.mark.parametrize("recipe", RECIPES)
def test_a_job_asks_for_the_hardware_that_its_recipe_names(recipe):
    hardware = yaml.safe_load((REPO / f"launch/recipes/{recipe}.yaml").read_text())["hardware"]

    requests = requests_of(recipe)

    assert requests["nodes"] == str(hardware["nodes"])
    assert requests["gres"] == f"gpu:{hardware['gpus_per_node']}"
    assert (requests["ntasks-per-node"], requests["open-mode"]) == ("1", "append")
    assert "requeue" in requests
    assert "/" not in requests["output"]  # SLURM makes no folders, and would drop the log


@pytest.mark.parametrize(
    ("recipe", "billions"),
    {"gpt2-medium": 0.36, "gpt2-large": 0.77, "gpt2-xl": 1.6, "llama3b": 3.4, "llama7b": 6.7}.items(),
)
def test_the_warning_leaves_two_minutes_and_the_time_to_save_at_100_megabytes_a_second(recipe, billions):
    seconds = int(requests_of(recipe)["signal"].removeprefix("B:USR1@"))

    assert seconds >= 120 + billions * 14 / 0.1  # 14 bytes a parameter


@pytest.mark.parametrize("recipe", RECIPES)
def test_both_scripts_pass_on_their_recipe_and_then_the_arguments_intact(checkout, recipe):
    launch = checkout.path / "launch"
    expected = [f"{launch}/train.py", "--config", f"{launch}/recipes/{recipe}.yaml", *AWKWARD]

    (alone,) = calls(checkout.run(f"launch/{script_name(recipe)}", *AWKWARD))
    _, second_node = calls(checkout.job(*AWKWARD, recipe=recipe))

    assert alone["arguments"][2:] == expected
    assert second_node["arguments"][-len(expected) - 2 : -2] == expected


def test_a_job_finds_the_checkout_where_slurm_lists_the_arguments_too(checkout):
    command = f"{checkout.path}/slurm/train_llama7b.sh --model /models/a.sh b/c"

    assert len(calls(checkout.job(JOB_COMMAND=command))) == 2


def test_each_node_has_one_launcher_with_a_rank_of_its_own(checkout):
    done = checkout.job()

    assert "srun --ntasks=2 --ntasks-per-node=1 --cpus-per-task=16" in done.stderr
    assert [flag(node, "--node-rank") for node in calls(done)] == ["0", "1"]
    assert {flag(node, "--master-addr") for node in calls(done)} == {"gpu7"}


@pytest.mark.parametrize(
    ("granted", "ranks", "threads"),
    [
        ({"CUDA_VISIBLE_DEVICES": "2,5", "SLURM_GPUS_ON_NODE": "4"}, "2", "8"),
        ({"SLURM_GPUS_ON_NODE": "4"}, "4", "4"),
        ({"SLURM_GPUS_ON_NODE": "4", "SLURM_CPUS_PER_TASK": "2"}, "4", "1"),
        ({}, "1", "16"),
    ],
)
def test_ranks_and_threads_follow_what_was_granted(checkout, granted, ranks, threads):
    node, _ = calls(checkout.job(**granted))

    assert (flag(node, "--nproc-per-node"), node["OMP_NUM_THREADS"]) == (ranks, threads)


def test_the_port_follows_the_job_id_unless_overridden(checkout):
    def ports(**variables):
        return [flag(node, "--master-port") for node in calls(checkout.job(**variables))]

    assert ports(SLURM_JOB_ID="41") == ["20041", "20041"]
    assert ports(SLURM_JOB_ID="66000042") == ["20042", "20042"]
    assert ports(MASTER_PORT="12345") == ["12345", "12345"]


@pytest.mark.parametrize("cache", ["TORCH_EXTENSIONS_DIR", "TRITON_CACHE_DIR"])
def test_each_job_has_caches_of_its_own_on_the_node_and_removes_them(checkout, cache):
    shared = {cache: "/home/me/.cache"}

    first, second = (Path(calls(checkout.job(SLURM_JOB_ID=job, **shared))[0][cache]) for job in "12")

    assert first != second
    assert first.is_relative_to(checkout.home)
    assert not first.parent.exists()


def test_jobs_run_offline_unless_told_otherwise(checkout):
    assert calls(checkout.job())[0]["HF_HUB_OFFLINE"] == "1"
    assert calls(checkout.job(HF_HUB_OFFLINE="0"))[0]["HF_HUB_OFFLINE"] == "0"


def test_the_site_file_gives_the_environment(checkout):
    checkout.write_site("HF_HOME=/scratch$UNSET\n")
    assert calls(checkout.job())[0]["HF_HOME"] == "/scratch"


def test_the_example_site_file_works_with_its_exports_switched_on(checkout):
    example = (REPO / "slurm/site.example.sh").read_text()
    checkout.write_site(example.replace("# export", "export"))

    (sbatch,) = calls(checkout.run("slurm/submit.sh", "--nodes=4", "train.sh", *AWKWARD))

    assert (sbatch["SBATCH_PARTITION"], sbatch["SBATCH_ACCOUNT"]) == ("gpu", "my-project")
    assert sbatch["arguments"] == ["--nodes=4", "train.sh", *AWKWARD]


def test_a_missing_site_file_or_a_failing_one_ends_the_job_before_training(checkout):
    checkout.write_site("echo 'no module cuda' >&2; false\ntrue\n")

    failing, missing = checkout.job(), checkout.job(LLMSUB_SITE="other.sh")

    assert (failing.returncode, failing.stderr) == (1, "no module cuda\n")
    assert (missing.returncode, missing.stdout) == (2, "")
    assert "other.sh" in missing.stderr


def test_without_an_active_environment_the_checkouts_own_is_used(checkout):
    (checkout.stubs / "llmsub").unlink()
    assert "llmsub is not on the PATH" in checkout.job().stderr

    checkout.stub("llmsub", "")
    (checkout.path / ".venv/bin").mkdir(parents=True)
    shutil.move(checkout.stubs / "llmsub", checkout.path / ".venv/bin")
    assert calls(checkout.job())[0]["PATH"].startswith(f"{checkout.path}/.venv/bin:")


WARN = 'kill -USR1 "$BATCH_SHELL"; until [[ -e ${!#} ]]; do sleep 0.01; done; '
SAVE = 'echo stopped >"${!#}"; '


@pytest.mark.parametrize(
    ("trainer", "fields", "status", "requeues"),
    [
        pytest.param("exit 0", "", 0, False, id="finished"),
        pytest.param("exit 7", "", 7, False, id="failed"),
        pytest.param(WARN + SAVE + "exit 0", "", 0, True, id="warned and saved"),
        pytest.param(WARN + "exit 0", "", 0, False, id="warned but finished"),
        pytest.param(WARN + "exit 7", "", 7, False, id="warned and failed to save"),
        pytest.param(WARN + SAVE + "exit 1", "JobState=COMPLETING", 1, False, id="warned and cancelled"),
        pytest.param("exit 1", "PreemptTime=2030-01-01T12:00:00", 0, True, id="preempted"),
        pytest.param("exit 0", "PreemptTime=2030-01-01T12:00:00", 0, False, id="preempted but finished"),
    ],
)
def test_only_a_run_that_was_cut_short_is_requeued(checkout, trainer, fields, status, requeues):
    checkout.stub("torchrun", trainer)
    (checkout.home / "llmsub-41.stop").write_text("left by a start that was killed")

    done = checkout.job(SLURM_JOB_NUM_NODES="1", JOB_FIELDS=fields or JOB["JOB_FIELDS"])

    assert (done.returncode, "scontrol requeue 41" in done.stderr) == (status, requeues), done.stderr
    assert not list(checkout.home.glob("*.stop"))


def test_a_task_of_an_array_requeues_only_itself(checkout):
    checkout.stub("torchrun", SAVE)
    assert "scontrol requeue 41_3\n" in checkout.job(SLURM_ARRAY_JOB_ID="41", SLURM_ARRAY_TASK_ID="3").stderr


@pytest.mark.parametrize(
    ("array", "shard"), [(None, "1/1"), ((0, 3, 4, 0), "1/4"), ((1, 4, 4, 4), "4/4"), ((1, 7, 3, 5), None)]
)
def test_each_task_of_an_evaluation_takes_its_own_shard(checkout, array, shard):
    checkout.stub("llmsub-eval", RECORD)
    script = checkout.path / "slurm/evaluate.sh"
    names = (f"SLURM_ARRAY_TASK_{name}" for name in ("MIN", "MAX", "COUNT", "ID"))
    job = JOB | {"JOB_COMMAND": str(script)} | dict(zip(names, map(str, array or ()), strict=False))

    done = checkout.run(shutil.copy(script, checkout.home / "slurm_script"), *AWKWARD, **job)

    if shard:
        assert calls(done)[0]["arguments"] == ["run", *AWKWARD, "--shard", shard]
    else:
        assert (done.returncode, "plain range" in done.stderr) == (2, True)


def test_a_refused_requeue_fails_the_job_and_says_how_to_continue(checkout):
    checkout.stub("torchrun", SAVE)

    done = checkout.job(REQUEUE_STATUS="1")

    assert done.returncode == 2
    assert "submit the same command" in done.stderr
