"""Submit a study as job arrays: training by model size, then scoring, and last the report."""

import json
import logging
import re
import shlex
import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import llmsub
from llmsub.errors import UserError
from llmsub.models import ModelSource
from llmsub.planning.hardware import Hardware
from llmsub.planning.model_files import fetch_for
from llmsub.training.recipe import read_recipe_file
from llmsub_eval.formats.files import write_lines
from llmsub_eval.studies.cell import Cell, Stage
from llmsub_eval.studies.study import Study

logger = logging.getLogger(__name__)

_CHECKOUT = Path(llmsub.__file__).parents[2]
_JOBS_FILE = "jobs.json"
# A cell asks for what the shipped script of the first size that holds its model does.
_SIZES = {"gpt2": 0.2e9, "gpt2-medium": 0.5e9, "gpt2-large": 1e9, "gpt2-xl": 2e9, "llama3b": 4e9}
_ENTER = f"source {shlex.quote(str(_CHECKOUT / 'launch/common.sh'))}; enter_job_environment"


@dataclass(frozen=True)
class _Kind:
    """Cells of one kind share their job arrays."""

    size: str
    stages: tuple[str, ...]
    hardware: tuple[str, ...]
    needs_gpu: bool


def submit(study: Study, cells: list[Cell], also_wait_for: Sequence[str]) -> None:
    if not (_CHECKOUT / "slurm/job.sh").exists():
        raise UserError("--slurm uses the scripts of llmsub's checkout; install it there with `make install`")
    for recipe in {(cell.recipe.model, cell.recipe.template): cell.recipe for cell in cells}.values():
        fetch_for(recipe)  # the jobs run offline
    by_kind: dict[_Kind, list[Cell]] = {}
    for cell in cells:
        by_kind.setdefault(_kind_of(cell), []).append(cell)
    scripts = study.folder / "jobs" / time.strftime("%Y%m%d-%H%M%S")
    scripts.mkdir(parents=True, exist_ok=True)

    last_jobs = list(also_wait_for)
    for number, (kind, group) in enumerate(by_kind.items(), 1):
        for cell in group:
            cell.prepare()
        jobs: list[str] = []
        for stages in zip(*(cell.remaining_stages() for cell in group), strict=True):
            script = scripts / f"{number}-{kind.size}-{stages[0].name}.sh"
            write_lines(script, _array_script(kind, group, stages))
            after = [f"--dependency=aftercorr:{jobs[-1]}", "--kill-on-invalid-dep=yes"] if jobs else []
            hardware = () if stages[0].name == "score" else kind.hardware
            jobs.append(
                _sbatch(script, f"--array=0-{len(group) - 1}", *after, *hardware, *study.sbatch_options)
            )
            for task, cell in enumerate(group):
                write_lines(cell.folder / _JOBS_FILE, [json.dumps([f"{job}_{task}" for job in jobs])])
        last_jobs.append(jobs[-1])

    header = [
        "#!/bin/bash",
        "#SBATCH --job-name=llmsub-report --cpus-per-task=1 --mem=8G --time=30",
        "set -eu",
    ]
    report = shlex.join(["exec", "llmsub-eval", "report", str(study.folder)])
    write_lines(scripts / "report.sh", [*header, _ENTER, report])
    _sbatch(scripts / "report.sh", f"--dependency=afterany:{':'.join(last_jobs)}", *study.sbatch_options)


def jobs_in_queue(cells: list[Cell]) -> dict[Path, dict[str, str]]:
    """For each cell's folder that has jobs waiting or running, their states by id."""
    files = [
        file for cell in cells if (file := cell.folder / _JOBS_FILE).exists() and cell.remaining_stages()
    ]
    if not files:
        return {}
    try:
        listing = _output_of("squeue", "--me", "--noheader", "--array", "--format=%i %T")
    except FileNotFoundError:  # the study has been copied off the cluster
        return {}
    states = dict(map(str.split, listing.splitlines()))
    queued = {file.parent: [job for job in json.loads(file.read_bytes()) if job in states] for file in files}
    return {folder: {job: states[job] for job in jobs} for folder, jobs in queued.items() if jobs}


def _kind_of(cell: Cell) -> _Kind:
    parameters = _parameters_of(cell.recipe.model)
    largest = "llama7b-lora" if cell.recipe.lora_rank else "llama7b"
    size = next((name for name, most in _SIZES.items() if parameters <= most), largest)
    needs_gpu = not cell.settings.get("use_cpu")
    options: tuple[str, ...] = ()
    if "hardware" in cell.settings:
        named = Hardware.from_settings(cell.settings["hardware"])
        options = (f"--nodes={named.nodes}", *([f"--gres=gpu:{named.ranks_per_node}"] if needs_gpu else []))
    return _Kind(size, tuple(stage.name for stage in cell.remaining_stages()), options, needs_gpu)


@cache
def _parameters_of(model: str) -> int:
    return ModelSource(model).count_parameters()


def _array_script(kind: _Kind, cells: list[Cell], stages: Sequence[Stage]) -> list[str]:
    is_scoring = stages[0].name == "score"
    shipped = "evaluate.sh" if is_scoring else f"train_{kind.size.replace('-', '_')}.sh"
    requests = re.findall(r"^#SBATCH .*", (_CHECKOUT / "slurm" / shipped).read_text(), re.MULTILINE)
    lines = [
        "#!/bin/bash",
        *(line if kind.needs_gpu else re.sub(r" --gres=\S+", "", line) for line in requests),
    ]
    lines += ["set -eu", "case $SLURM_ARRAY_TASK_ID in"]
    for task, (cell, stage) in enumerate(zip(cells, stages, strict=True)):
        commands = _scoring(stage) if is_scoring else [_training(kind.size, cell, stage)]
        lines += [
            f"{task})",
            *(f"    {each}" for each in (f"exec >>{shlex.quote(str(cell.log))} 2>&1", *commands)),
            "    ;;",
        ]
    return [*lines, "esac"]


def _training(size: str, cell: Cell, stage: Stage) -> str:
    """A cell that does not say how to share its GPUs does it as the shipped recipe of its size."""
    shipped = read_recipe_file(_CHECKOUT / f"launch/recipes/{size}.yaml")
    hardware = Hardware.from_settings(cell.settings.get("hardware", shipped["hardware"]))
    is_shared = hardware.ranks > 1 and not cell.settings.get("use_cpu")
    unsaid = [name for name in ("deepspeed", "per_device_train_batch_size") if name not in cell.settings]
    fitting = [f"--{name}={shipped[name]}" for name in unsaid if is_shared and "deepspeed" in unsaid]
    return shlex.join(["exec", str(_CHECKOUT / "slurm/job.sh"), size, *stage.arguments, *fitting])


def _scoring(stage: Stage) -> list[str]:
    draft = f"{stage.sign}.partial"
    score = f"{shlex.join(['llmsub-eval', 'run', *stage.arguments])} >{shlex.quote(draft)}"
    return [_ENTER, score, shlex.join(["mv", draft, str(stage.sign)])]


def _sbatch(script: Path, *options: str) -> str:
    log = str(script.with_suffix("")).replace("%", "%%") + "-%j.out"
    submitted = _output_of(
        str(_CHECKOUT / "slurm/submit.sh"), "--parsable", f"--output={log}", *options, str(script)
    )
    job = submitted.strip().rpartition("\n")[2].partition(";")[0]  # a site file may print something first
    logger.info("Submitted %s as job %s", script.name, job)
    return job


def _output_of(*command: str) -> str:
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        raise UserError(f"SLURM refused ({done.stderr.strip()}); try again once no job of the study is left")
    return done.stdout
