"""`study.json`: which results in a folder belong to the study as it was last run."""

import json
from pathlib import Path

from llmsub.errors import UserError
from llmsub_eval.formats.files import write_lines
from llmsub_eval.stored import StoredResult, results_under
from llmsub_eval.studies.cell import Cell, result_folders

_INDEX_FILE = "study.json"
_FORMAT_VERSION = 1


def write_index(folder: Path, title: str, cells: list[Cell]) -> None:
    scores = [str(cell.scores_file.relative_to(folder)) for cell in cells]
    folder.mkdir(parents=True, exist_ok=True)
    record = {"format_version": _FORMAT_VERSION, "title": title, "scores": scores}
    write_lines(folder / _INDEX_FILE, [json.dumps(record, indent=1)])


def report_on(folder: Path, title: str | None = None) -> Path:
    """On a study's cells, or on all that `llmsub-eval run` has stored in the folder."""
    from llmsub_eval.report import write_report  # brings in matplotlib

    missing = []
    if (folder / _INDEX_FILE).exists():
        index = json.loads((folder / _INDEX_FILE).read_bytes())
        by_cell = {Path(scores).parent.name: result_folders(folder / scores) for scores in index["scores"]}
        results = [StoredResult.read(each) for folders in by_cell.values() for each in folders]
        missing = [name for name, folders in by_cell.items() if not folders]
        title = title or index["title"]
    else:
        results = results_under(folder)
    if not results:
        raise UserError(f"{folder} holds no results; give the --output_dir of `llmsub-eval run` or `study`")
    return write_report(results, folder, title or folder.resolve().name, missing)
