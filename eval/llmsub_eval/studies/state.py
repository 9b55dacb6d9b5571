"""Where each cell of a study stands."""

from typing import NamedTuple

from llmsub_eval.studies.cell import Cell


class State(NamedTuple):
    name: str
    detail: str = ""


def state_of(cell: Cell, jobs: dict[str, str]) -> State:
    """`jobs` are the cell's own in SLURM's queue."""
    if not cell.remaining_stages():
        return State("done")
    if jobs:
        name = "running" if "RUNNING" in jobs.values() else "queued"
        return State(name, f"{cell.progress()}; job {next(iter(jobs))}")
    if not cell.log.exists():
        return State("waiting", cell.progress())
    with cell.lock_if_free() as is_free:
        if not is_free:
            return State("running", cell.progress())
    failure = cell.failure()
    return State("failed", failure) if failure else State("unfinished", cell.progress())
