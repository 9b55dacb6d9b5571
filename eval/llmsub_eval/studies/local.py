"""Run a study's cells on this machine, one after another and each stage in a process of its own."""

import logging
import signal
import subprocess
import sys
from pathlib import Path

import torch

from llmsub_eval.formats.files import write_lines
from llmsub_eval.studies.cell import Cell, Stage

logger = logging.getLogger(__name__)


def run_locally(cells: list[Cell]) -> None:
    """A failed cell is left with the cause in its log. One that another process has taken is skipped."""
    for number, cell in enumerate(cells, 1):
        with cell.lock_if_free() as is_free:
            if not (is_free and cell.remaining_stages()):
                continue
            cell.prepare()
            for stage in cell.remaining_stages():
                logger.info("Cell %d of %d, %s: %s", number, len(cells), cell.folder.name, stage.name)
                if not _run(cell, stage):
                    break


def _run(cell: Cell, stage: Stage) -> bool:
    is_scoring = stage.name == "score"
    program = ["-m", "llmsub_eval", "run"] if is_scoring else [*_launcher(cell), "-m", "llmsub", "train"]
    output = cell.folder / "output"
    status = _logged([sys.executable, *program, *stage.arguments], output, cell.log)
    if status == 0 and is_scoring:
        write_lines(stage.sign, output.read_text(encoding="utf-8").splitlines())
    elif status and not cell.failure():  # killed for want of memory, say
        with cell.log.open("a") as log:
            print(f"\nerror: {stage.name} ended with status {status}", file=log)
    output.unlink()
    return status == 0


def _launcher(cell: Cell) -> list[str]:
    """A cell gets the GPUs that its `hardware` names, as far as there are any."""
    named = cell.settings.get("hardware") or {}
    ranks = min(torch.cuda.device_count(), named.get("nodes", 1) * named.get("gpus_per_node", 1))
    if ranks < 2 or cell.settings.get("use_cpu"):
        return []
    time_to_save = "--shutdown-timeout=3600"
    return ["-m", "torch.distributed.run", "--standalone", f"--nproc-per-node={ranks}", time_to_save]


def _logged(command: list[str], output: Path, log: Path) -> int:
    """Show the command's progress and keep it too. A request to stop is passed on, and waited out."""
    requests: list[int] = []

    def pass_on(number: int, _: object) -> None:
        requests.append(number)
        if number != signal.SIGINT:  # the terminal sends Ctrl-C to the child itself
            child.send_signal(number)

    with output.open("wb") as out, log.open("ab", buffering=0) as kept:
        child = subprocess.Popen(command, stdout=out, stderr=subprocess.PIPE, bufsize=0)
        earlier = {number: signal.signal(number, pass_on) for number in (signal.SIGINT, signal.SIGTERM)}
        with child:
            while child.stderr and (chunk := child.stderr.read(4096)):
                kept.write(chunk)
                print(chunk.decode(errors="replace"), end="", file=sys.stderr, flush=True)
        for number, handler in earlier.items():
            signal.signal(number, handler)
    if requests:
        raise SystemExit(128 + requests[0])
    return child.returncode
