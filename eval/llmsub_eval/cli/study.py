"""`llmsub-eval study` and `llmsub-eval report`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from llmsub.cli.shell import JsonFlag, print_json, print_table
from llmsub.errors import UserError

if TYPE_CHECKING:
    from llmsub_eval.studies.cell import Cell
    from llmsub_eval.studies.state import State


def study(
    file: Annotated[Path, Argument(metavar="STUDY", help="A YAML file with a grid of settings.")],
    output_dir: Annotated[Path, Option("--output_dir", help="For the cells and the report.")],
    slurm: Annotated[bool, Option("--slurm", help="Submit job arrays, and return at once.")] = False,
    dry_run: Annotated[
        bool, Option("--dry_run", "--status", help="Only list the cells, each with its state.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Train and score every cell of a grid, and write the report. The same command again continues."""
    from llmsub_eval.studies import checks, index, local
    from llmsub_eval.studies.slurm import jobs_in_queue, submit
    from llmsub_eval.studies.state import state_of
    from llmsub_eval.studies.study import Study

    whole = Study.read(file, output_dir)

    def states() -> "list[tuple[Cell, State]]":
        queue = jobs_in_queue(whole.cells)
        return [(cell, state_of(cell, queue.get(cell.folder, {}))) for cell in whole.cells]

    if dry_run:
        _print_states(states(), as_json)
        return
    to_do = [cell for cell, state in states() if state.name not in ("done", "queued", "running")]
    checks.check_ahead(to_do)
    index.write_index(whole.folder, whole.title, whole.cells)
    if not slurm:
        local.run_locally(to_do)
    elif to_do:
        submit(whole, to_do, [job for jobs in jobs_in_queue(whole.cells).values() for job in jobs])
    _print_states(now := states(), as_json)
    names = [state.name for _, state in now]
    if "done" in names:
        _print_report(index.report_on(whole.folder), as_json)
    if "failed" in names:
        raise UserError(
            f"{names.count('failed')} of {len(names)} cells failed; the same command tries them again"
        )


def report(
    folder: Annotated[Path, Argument(metavar="DIR", help="The --output_dir of `study` or `run`.")],
    title: Annotated[str | None, Option(help="By default the study's, or the folder's name.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Write DIR/report.html, with its figures and tables as files beside it."""
    from llmsub_eval.studies.index import report_on

    _print_report(report_on(folder, title), as_json)


def _print_states(states: "list[tuple[Cell, State]]", as_json: bool) -> None:
    if not as_json:
        print_table(
            ("cell", "state", "next, or cause"), ((cell.folder.name, *state) for cell, state in states)
        )
        return
    for cell, (name, detail) in states:
        print_json({"cell": str(cell.folder), "point": cell.point, "state": name, "detail": detail})


def _print_report(page: Path, as_json: bool) -> None:
    if as_json:
        print_json({"report": str(page)})
    else:
        print(page)
