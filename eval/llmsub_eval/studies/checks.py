"""Find, before the first cell trains, what would stop a study hours later."""

from functools import cache

from llmsub.data import training_data
from llmsub.data.overlap import fingerprints_of_all
from llmsub.manifest import Manifest, folder_of
from llmsub.postprocessing.mix import Mix
from llmsub.postprocessing.steps import Postprocessor
from llmsub_eval.benchmark import Benchmark
from llmsub_eval.studies.cell import Cell
from llmsub_eval.studies.scoring import parse_scoring

Words = tuple[str, ...]


def check_ahead(cells: list[Cell]) -> None:
    """Load, and so download, the data and the reranker; refuse a benchmark that its cell will have seen."""

    @cache
    def check(data: Words, leave_out: Words, base: str | None, scoring: Words, retrains: bool) -> None:
        seen, flags = training_data(data, leave_out), parse_scoring(scoring)
        steps = Postprocessor(flags["postprocess"] or (), flags["reranker"]).steps
        trained_on, validated_on = fingerprints_of_all(seen.train), fingerprints_of_all(seen.validation)
        trained_on |= Mix.for_steps(steps, flags["reranker"]).fingerprints
        if retrains:
            trained_on |= validated_on
        if earlier := base and Manifest.read(base):
            trained_on |= earlier.train_fingerprints
            validated_on |= earlier.validation_fingerprints
        for name in flags["data"]:
            benchmark = Benchmark.load(name, flags["limit"], flags["ranking"], flags["language"])
            if not flags["allow_overlap"]:
                benchmark.require_unseen(trained_on, validated_on, f"a model trained on {', '.join(data)}")

    for cell in cells:
        base = cell.recipe.model if folder_of(cell.recipe.model) else None
        data, leave_out = tuple(cell.recipe.data), tuple(cell.recipe.leave_out or ())
        check(data, leave_out, base, tuple(cell.scoring), cell.retrains)
