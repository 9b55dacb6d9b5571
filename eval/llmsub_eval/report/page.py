"""What the report shows, in which order, and its page."""

from base64 import b64encode
from collections.abc import Iterable, Sequence
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from llmsub_eval.report.breakdown import breakdown_table
from llmsub_eval.report.chapters import Chapter, chapters_of
from llmsub_eval.report.examples import examples_table
from llmsub_eval.report.folder import update, write_whole
from llmsub_eval.report.formats import FORMATS
from llmsub_eval.report.learning import learning_plot
from llmsub_eval.report.plotting import Plot
from llmsub_eval.report.scaling import scaling_exhibits, step_plot
from llmsub_eval.report.scores import score_tables, settings_table, step_table
from llmsub_eval.report.table import Score, Table
from llmsub_eval.stored import StoredResult

Exhibit = Plot | Table


def write_report(
    results: Sequence[StoredResult], folder: Path, title: str, missing: Sequence[str] = ()
) -> Path:
    """Write the page, which needs no other file, with `figures/` and `tables/` beside it.

    `missing` names the cells of a study that have no result.
    """
    chapters = [(chapter, _parts_of(chapter)) for chapter in chapters_of(results)]
    exhibits = [exhibit for _, parts in chapters for part in parts.values() for exhibit in part]
    files = {exhibit.name: _files_of(exhibit) for exhibit in exhibits}
    taken = update(folder, {name: content for own in files.values() for name, content in own.items()})

    environment = Environment(
        loader=PackageLoader(__package__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["base64"] = lambda content: b64encode(content).decode()
    environment.tests["plot"] = lambda exhibit: isinstance(exhibit, Plot)
    environment.tests["score"] = lambda cell: isinstance(cell, Score)
    html = environment.get_template("page.html.jinja").render(
        title=title, missing=missing, chapters=chapters, files=files, taken=taken
    )
    page = folder / "report.html"
    write_whole(page, html.encode(errors="replace"))
    return page


def _parts_of(chapter: Chapter) -> dict[str, list[Exhibit]]:
    parts: dict[str, Iterable[Exhibit | None]] = {
        "Scores": score_tables(chapter),
        "Scaling": scaling_exhibits(chapter),
        "Training": [learning_plot(chapter), step_plot(chapter), step_table(chapter)],
        "Errors": [breakdown_table(chapter), examples_table(chapter)],
        "Settings": [settings_table(chapter)],
    }
    return {heading: found for heading, part in parts.items() if (found := list(filter(None, part)))}


def _files_of(exhibit: Exhibit) -> dict[str, bytes]:
    if isinstance(exhibit, Plot):
        return {f"figures/{exhibit.name}.pdf": exhibit.pdf, f"figures/{exhibit.name}.png": exhibit.png}
    return {f"tables/{exhibit.name}.{suffix}": write(exhibit).encode() for suffix, write in FORMATS.items()}
