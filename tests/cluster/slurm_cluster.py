"""A real two-node SLURM on this host, in network namespaces of its own: nothing listens on the host."""

import os
import re
import shutil
import signal
import stat
import subprocess
import tempfile
import time
import uuid
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import pytest

PACKAGES = "slurmctld slurmd slurm-client munge iproute2"
PROGRAMS = ("slurmctld", "slurmd", "sbatch", "munged", "ip", "unshare")
ADDRESSES = {"ctl": "10.0.0.1", "n1": "10.0.0.2", "n2": "10.0.0.3"}
NODES = ("n1", "n2")
GPUS_A_NODE = 4
PATIENCE_SECONDS = 600
SYSTEM_PATH = "/usr/sbin:/usr/bin:/sbin:/bin"

SLURM_CONF = """\
ClusterName=test
SlurmctldHost=ctl
SlurmUser=root
AuthType=auth/munge
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/%n
SlurmdPidFile={folder}/%n.pid
SlurmctldPidFile={folder}/ctl.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/none
MpiDefault=none
MailProg=/bin/true
MessageTimeout=60
MinJobAge=0
ReturnToService=2
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
DefMemPerCPU=500
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
PreemptType=preempt/partition_prio
PreemptMode=REQUEUE
GresTypes=gpu
NodeName=n[1-2] CPUs=16 RealMemory=192000 Gres=gpu:v100:{gpus}
PartitionName=DEFAULT Nodes=n[1-2] MaxTime=INFINITE State=UP
PartitionName=main Default=YES PriorityTier=2
PartitionName=graceful PriorityTier=1 GraceTime={patience}
PartitionName=abrupt PriorityTier=1 GraceTime=0
"""


@contextmanager
def two_node_slurm():
    """Jobs of the default partition, `main`, preempt those of `graceful` and `abrupt`."""
    if os.geteuid() or not all(shutil.which(program, path=SYSTEM_PATH) for program in PROGRAMS):
        pytest.skip(f"needs root, and SLURM: apt-get install --no-install-recommends {PACKAGES}")
    with ExitStack() as cleanup:
        # Not under pytest's folder: munge wants a short path that everyone may enter.
        folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="slurm-", dir="/tmp")))
        folder.chmod(0o755)
        yield Cluster(folder, cleanup)


class Cluster:
    def __init__(self, folder, cleanup):
        self._folder = folder
        self._cleanup = cleanup
        self._prefix = f"llmsub-{uuid.uuid4().hex[:8]}"
        self._environment = {"PATH": SYSTEM_PATH, "HOME": str(folder), "SLURM_CONF": f"{folder}/slurm.conf"}
        self._configure()
        self._connect_hosts()
        self._start_daemons()

    def run(self, *command, cwd=None):
        """Run a command on the login node, and give its output."""
        return self._run(*self._on("ctl"), *command, cwd=cwd)

    def submit(self, *arguments, cwd, sbatch="sbatch"):
        return Job(self, self.run(sbatch, "--parsable", *arguments, cwd=cwd))

    def cancel_jobs(self):
        self.run("scancel", "--user=root")
        wait_until(lambda: not self.run("squeue", "--noheader"), self.logs)

    def logs(self):
        return "\n".join(f"{log.name}:\n{log.read_text()[-3000:]}" for log in self._folder.glob("*.log"))

    def _configure(self):
        files = {
            "slurm.conf": SLURM_CONF.format(folder=self._folder, gpus=GPUS_A_NODE, patience=PATIENCE_SECONDS),
            "gres.conf": f"Name=gpu Type=v100 File={self._folder}/gpu[0-{GPUS_A_NODE - 1}]\n",
            "cgroup.conf": "CgroupPlugin=cgroup/v1\n",  # slurmd's own search finds no cgroups in a namespace
            "hosts": "127.0.0.1 localhost\n" + "".join(f"{ip} {host}\n" for host, ip in ADDRESSES.items()),
        }
        for name, text in files.items():
            (self._folder / name).write_text(text)
        for gpu in range(GPUS_A_NODE):  # any device will do, and these are /dev/null
            os.mknod(self._folder / f"gpu{gpu}", stat.S_IFCHR | 0o600, os.makedev(1, 3))
        self._run("mungekey", "--create", f"--keyfile={self._folder}/munge.key")

    def _connect_hosts(self):
        for host in ADDRESSES:
            try:
                self._run("ip", "netns", "add", self._namespace(host))
            except RuntimeError as error:
                pytest.skip(f"needs the right to make network namespaces ({error})")
            self._cleanup.callback(self._remove_host, host)
        self._ip("ctl", "link add eth0 type bridge")
        for node in NODES:
            self._ip("ctl", f"link add to-{node} type veth peer name eth0 netns {self._namespace(node)}")
            self._ip("ctl", f"link set to-{node} master eth0 up")
        for host, address in ADDRESSES.items():
            self._ip(host, f"address add {address}/24 dev eth0")
            self._ip(host, "link set eth0 up")
            self._ip(host, "link set lo up")

    def _start_daemons(self):
        files = (f"--{name}-file={self._folder}/munge.{name}" for name in ("key", "pid", "seed"))
        socket = self._folder / "munge.socket"
        self._start("ctl", "munged", "--foreground", f"--socket={socket}", *files)
        wait_until(socket.exists, self.logs)
        self._start("ctl", "slurmctld", "-D")
        for node in NODES:
            self._start(node, "slurmd", "-D")
        wait_until(lambda: self.run("sinfo", "-h", "-p", "main", "-o", "%D %t") == "2 idle", self.logs)

    def _start(self, host, daemon, *options):
        with (self._folder / f"{host}-{daemon}.log").open("w") as log:
            command = [*self._on(host), daemon, *options]
            process = subprocess.Popen(command, env=self._environment, stdout=log, stderr=log)
        self._cleanup.callback(process.wait)
        self._cleanup.callback(process.kill)

    def _remove_host(self, host):
        while pids := self._run("ip", "netns", "pids", self._namespace(host)).split():
            for pid in pids:
                with suppress(ProcessLookupError):
                    os.kill(int(pid), signal.SIGKILL)
        self._run("ip", "netns", "delete", self._namespace(host))

    def _on(self, host):
        """The start of a command that runs with the host's network, its name, and the cluster's names."""
        become = f'hostname {host} && mount --bind {self._folder}/hosts /etc/hosts && exec "$@"'
        isolate = ["ip", "netns", "exec", self._namespace(host), "unshare", "--uts", "--mount"]
        return [*isolate, "sh", "-c", become, host]

    def _namespace(self, host):
        return f"{self._prefix}-{host}"

    def _ip(self, host, command):
        self._run("ip", "-netns", self._namespace(host), *command.split())

    def _run(self, *command, cwd=None):
        done = subprocess.run(
            command, cwd=cwd, env=self._environment, capture_output=True, text=True, timeout=PATIENCE_SECONDS
        )
        if done.returncode:
            raise RuntimeError(done.stderr.strip())
        return done.stdout.strip()


class Job:
    def __init__(self, cluster, number):
        self.id = number
        self._cluster = cluster

    def __getitem__(self, field):
        """A field of `scontrol show job`."""
        report = self._cluster.run("scontrol", "show", "job", self.id)
        return re.search(rf"\s{field}=(.*?)( +[\w/:]+=|\s*$)", report, re.MULTILINE)[1]

    @property
    def log(self):
        file = Path(self["StdOut"].replace("%x", self["JobName"]))
        return file.read_text(errors="replace") if file.exists() else ""

    def update(self, setting):
        self._cluster.run("scontrol", "update", f"JobId={self.id}", setting)

    def wait_until(self, condition):
        def holds():
            has_ended = self._has_ended()
            is_met = condition()
            assert is_met or not has_ended, f"the job ended too soon, as {self['JobState']}:\n{self.log}"
            return is_met

        wait_until(holds, lambda: self.log + self._cluster.logs())

    def restart_once_requeued(self):
        self.wait_until(lambda: self["JobState"] == "PENDING")
        # SLURM would hold it for two minutes. A start in the second of the requeue fails as "revoked".
        self.update("StartTime=now+2")

    def final_state(self):
        self.wait_until(self._has_ended)
        return self["JobState"]

    def _has_ended(self):
        return self["JobState"] in ("COMPLETED", "FAILED", "CANCELLED", "TIMEOUT", "PREEMPTED", "NODE_FAIL")


def wait_until(condition, evidence):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < deadline, f"waited {PATIENCE_SECONDS} s in vain:\n{evidence()}"
        time.sleep(0.5)
