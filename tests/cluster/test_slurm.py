"""The shipped job script, unedited, on a real SLURM: whatever interrupts it, the weights are the same."""

import os
import shlex
import shutil
import signal
import sys
from pathlib import Path

import pytest
import torch
from slurm_cluster import two_node_slurm

from llmsub.training.run import train
from tiny import weights_of

pytest.importorskip("deepspeed", reason="needs DeepSpeed: pip install '.[deepspeed]'")

REPO = Path(__file__).parents[2]

# With its usual epsilon, Adam would blow up the rounding errors of gradients that are almost zero.
SETTINGS = {
    "global_batch_size": 8,
    "max_steps": 6,
    "learning_rate": 3e-3,
    "adam_epsilon": 1e-3,
    "validation_size": 0,
    "use_cpu": True,  # the cluster's GPUs are dummies
    "save_steps": 3,  # the middle of the second epoch, where the order of the data is easiest to lose
}

# Each rank halts in the middle of step 4 for as long as the gate exists, so no run can outrun its test.
SITECUSTOMIZE = """\
import os, pathlib, time

gate = pathlib.Path("gate")
if "RANK" in os.environ and gate.exists():
    from llmsub.training.trainer import ForestTrainer

    def gated(trainer, *arguments, compute_loss=ForestTrainer.compute_loss, **options):
        if trainer.state.global_step == 3 and gate.exists():
            (gate / f"{os.environ['SLURMD_NODENAME']}.{os.getpid()}").touch()
            while gate.exists():
                time.sleep(0.1)
        return compute_loss(trainer, *arguments, **options)

    ForestTrainer.compute_loss = gated
"""


@pytest.fixture(scope="module")
def cluster():
    with two_node_slurm() as cluster:
        yield cluster


@pytest.fixture(scope="module")
def uninterrupted(pretrained, tiny_data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("plain")
    return weights_of(train(model=pretrained("llama"), data=tiny_data, output_dir=folder, **SETTINGS))


class User:
    """Has a checkout with a site file, and submits from another folder. Both have a space in their name."""

    def __init__(self, cluster, home, model, data):
        self.cluster, self._data = cluster, data
        self.checkout, self.folder, self._hooks = home / "my llmsub", home / "my work", home / "hooks"
        self._gate = self.folder / "gate"
        for part in ("launch", "slurm"):
            shutil.copytree(REPO / part, self.checkout / part)
        self._gate.mkdir(parents=True)
        self._hooks.mkdir()
        (self._hooks / "sitecustomize.py").write_text(SITECUSTOMIZE)
        site = {
            "SBATCH_PARTITION": "graceful",
            "SBATCH_ACCOUNT": "linguistics",
            "LLMSUB_MODEL_LLAMA7B": model,
            "PATH": f"{self._hooks}:{Path(sys.executable).parent}:/usr/bin:/bin",
            "PYTHONPATH": self._hooks,
            "TMPDIR": home,
            "OMP_NUM_THREADS": 1,
        }
        lines = (f"export {name}={shlex.quote(str(value))}\n" for name, value in site.items())
        (self.checkout / "slurm/site.sh").write_text("".join(lines))

    def submit(self, *options, with_site=False):
        flags = (f"--{name}={value}" for name, value in (SETTINGS | {"data": self._data}).items())
        sbatch = self.checkout / "slurm/submit.sh" if with_site else "sbatch"
        script = "../my llmsub/slurm/train_llama7b.sh"
        return self.cluster.submit(*options, script, *flags, cwd=self.folder, sbatch=sbatch)

    def replace_torchrun(self, script):
        """For the tests of SLURM's part alone, which then take a few seconds."""
        (self._hooks / "torchrun").write_text(f"#!/bin/bash\n{script}\n")
        (self._hooks / "torchrun").chmod(0o755)

    def ranks_at_gate(self, job):
        """Wait for both nodes' ranks, and give their process ids."""
        job.wait_until(lambda: len(list(self._gate.iterdir())) == 2)
        return {file.stem: int(file.suffix[1:]) for file in self._gate.iterdir()}

    def open_gate(self):
        shutil.rmtree(self._gate)

    def preempt(self):
        return self.cluster.submit("--nodes=2", "--exclusive", "--wrap=true", cwd=self.folder)

    def weights(self):
        return weights_of(self.folder / "runs/llama7b")


@pytest.fixture
def user(cluster, tmp_path, pretrained, tiny_data):
    yield User(cluster, tmp_path, pretrained("llama"), tiny_data)
    cluster.cancel_jobs()


def assert_continued(job, step, weights, expected):
    assert job.final_state() == "COMPLETED", job.log
    assert "2 cpu x 2 passes x 2; DeepSpeedEngine, ZeRO-3" in job.log
    assert f"Continuing from runs/llama7b/checkpoint-{step}" in job.log
    torch.testing.assert_close(weights(), expected, atol=1e-5, rtol=0)


def test_near_its_time_limit_the_job_saves_requeues_and_ends_right(user, uninterrupted):
    job = user.submit("--gres=gpu:1")
    user.ranks_at_gate(job)

    job.update("TimeLimit=19")  # minutes, so the warning is due
    job.wait_until(lambda: "the ranks will save and stop" in job.log)
    job.update("TimeLimit=60")
    user.open_gate()
    job.restart_once_requeued()

    assert_continued(job, 4, user.weights, uninterrupted)
    assert "Stopped and saved at step 4" in job.log
    assert job["Restarts"] == "1"
    assert not list(user.folder.glob("*.stop"))


def test_a_preempted_job_saves_comes_back_and_ends_right(user, uninterrupted):
    job = user.submit("--gres=gpu:1", with_site=True)
    user.ranks_at_gate(job)

    urgent = user.preempt()
    job.wait_until(lambda: "Saving after this step" in job.log)
    user.open_gate()
    assert urgent.final_state() == "COMPLETED"
    job.restart_once_requeued()

    assert_continued(job, 4, user.weights, uninterrupted)
    assert (job["Partition"], job["Account"], job["Restarts"]) == ("graceful", "linguistics", "1")


def test_a_killed_rank_fails_the_job_and_a_new_job_ends_right(user, uninterrupted):
    job = user.submit("--gres=gpu:1")

    os.kill(user.ranks_at_gate(job)["n2"], signal.SIGKILL)

    assert job.final_state() == "FAILED"  # although the other rank, still at the gate, never noticed
    assert job["Restarts"] == "0"
    assert "SIGKILL" in job.log
    user.open_gate()
    assert_continued(user.submit("--gres=gpu:1"), 3, user.weights, uninterrupted)


@pytest.mark.parametrize(("options", "ranks"), [([], 4), (["--gres=gpu:v100:2", "--export=NONE"], 2)])
def test_each_node_starts_a_rank_for_each_gpu_granted(user, options, ranks):
    user.replace_torchrun('echo "$SLURMD_NODENAME: $*"')

    job = user.submit(*options)

    assert job.final_state() == "COMPLETED", job.log
    for rank, node in enumerate(["n1", "n2"]):
        assert f"{node}: --nnodes 2 --node-rank {rank} --nproc-per-node {ranks} --master-addr n1" in job.log


def test_a_job_submitted_from_the_checkout_may_work_elsewhere(user):
    user.replace_torchrun('echo "working in $PWD"')

    job = user.cluster.submit(f"--chdir={user.folder}", "slurm/train_gpt2.sh", cwd=user.checkout)

    assert job.final_state() == "COMPLETED", job.log
    assert f"working in {user.folder}" in job.log


def test_a_cancelled_job_stays_cancelled_even_with_its_checkpoint_saved(user):
    user.replace_torchrun('echo saved >"${!#}"; touch "gate/$SLURMD_NODENAME.$$"; sleep infinity')
    job = user.submit()
    user.ranks_at_gate(job)

    user.cluster.run("scancel", job.id)

    job.wait_until(lambda: job["JobState"] not in ("RUNNING", "COMPLETING"))
    assert (job["JobState"], job["Restarts"]) == ("CANCELLED", "0")


@pytest.mark.parametrize("partition", ["graceful", "abrupt"])
def test_a_job_preempted_before_it_could_save_comes_back_but_not_again_after_a_failure(user, partition):
    user.replace_torchrun('[[ -d gate ]] || exit 7; touch "gate/$SLURMD_NODENAME.$$"; sleep infinity')
    job = user.submit(f"--partition={partition}")
    user.ranks_at_gate(job)
    user.open_gate()

    assert user.preempt().final_state() == "COMPLETED"
    job.restart_once_requeued()

    job.wait_until(lambda: "start 2" in job.log and job["JobState"] not in ("RUNNING", "COMPLETING"))
    assert (job["JobState"], job["Restarts"]) == ("FAILED", "1")
