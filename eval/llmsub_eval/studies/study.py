"""Read a study's file, and expand its grid into cells."""

import hashlib
import math
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any, Self

from llmsub.data import PROTOCOLS
from llmsub.errors import UserError
from llmsub.manifest import MANIFEST_FILE
from llmsub.training.arguments import check_settings
from llmsub.training.flags import parse_recipe
from llmsub.training.identity import is_incidental
from llmsub.training.recipe import Recipe, read_recipe_file, read_yaml
from llmsub.training.zero import zero_config, zero_stage
from llmsub_eval.keys import code_digest, digest, folder_name
from llmsub_eval.studies.cell import Cell
from llmsub_eval.studies.scoring import scoring_flags

_MOST_CELLS = 1000
_SECTIONS: dict[str, Any] = {
    "title": "",
    "settings": {},
    "grid": {},
    "retrain": False,
    "evaluate": {},
    "sbatch": [],
}
_KINDS = {str: "text", dict: "a mapping of `name: value`", bool: "true or false", list: "a list"}


@dataclass(frozen=True)
class Study:
    title: str
    folder: Path
    cells: list[Cell]
    sbatch_options: list[str]

    @classmethod
    def read(cls, file: Path, output_dir: Path) -> Self:
        """With every cell's settings checked, but no model or data opened."""
        written = read_yaml(file)
        try:
            sections = _sections(written)
            folder = output_dir.resolve()
            cells = [_cell(point, sections, file, folder) for point in _points(sections["grid"])]
        except UserError as error:
            raise UserError(f"{file}: {error}") from error
        distinct = list({cell.folder: cell for cell in cells}.values())
        return cls(sections["title"] or file.stem, folder, distinct, list(map(str, sections["sbatch"])))


def _sections(written: dict[str, Any]) -> dict[str, Any]:
    for name, value in written.items():
        if name not in _SECTIONS:
            raise UserError(f"a study has no section {name!r}; it has {', '.join(_SECTIONS)}")
        if value is not None and not isinstance(value, kind := type(_SECTIONS[name])):
            raise UserError(f"`{name}` must be {_KINDS[kind]}")
    return {name: written.get(name) or default for name, default in _SECTIONS.items()}


def _points(grid: dict[str, Any]) -> list[dict[str, Any]]:
    """Every combination. The axis `cases` holds settings that vary together."""
    axes = []
    for name, values in grid.items():
        if not (isinstance(values, list) and values):
            raise UserError(f"the axis `{name}` must be a list of values, as in `seed: [0, 1]`")
        if name == "cases" and not all(isinstance(case, dict) for case in values):
            raise UserError("each of the `cases` must be a mapping, as in `{model: gpt2, lora_rank: 16}`")
        if name == "cases" and (both := grid.keys() & {setting for case in values for setting in case}):
            raise UserError(f"`{min(both)}` is both an axis and in `cases`; keep it in one of them")
        axes.append(values if name == "cases" else [{name: value} for value in values])
    if (size := math.prod(map(len, axes))) > _MOST_CELLS:
        raise UserError(f"the grid has {size:,} cells, and a study may have {_MOST_CELLS:,}; split it")
    return [{name: value for part in parts for name, value in part.items()} for parts in product(*axes)]


def _cell(point: dict[str, Any], sections: dict[str, Any], file: Path, folder: Path) -> Cell:
    settings = sections["settings"] | point
    if own := settings.keys() & {"output_dir", "retrain_from", "stop_file"}:
        raise UserError(f"a study sets `{min(own)}` itself; leave it out")
    if base := settings.pop("recipe", None):
        settings = read_recipe_file(file.parent / str(base)) | settings
    if sections["evaluate"].get("all_steps"):
        settings.setdefault("keep_checkpoints", True)
    settings.pop("output_dir", None)  # the base recipe's
    typed = parse_recipe(settings)
    recipe, given = Recipe.split_from(typed | {"output_dir": str(folder)})
    check_settings(given)

    files = [*recipe.data, *(recipe.leave_out or ()), f"{recipe.model}/{MANIFEST_FILE}"]
    cell = (
        folder / "cells" / folder_name(_label(point), [str(_decisive(typed)), str(point), _contents(files)])
    )
    evaluate = {"benchmark": _own_benchmarks(recipe.data)} | sections["evaluate"]
    if not evaluate["benchmark"]:
        raise UserError(
            f"the data {', '.join(recipe.data)} is neither a file nor a protocol with a test set;"
            " correct it, or name a `benchmark` in `evaluate`"
        )
    flags = scoring_flags(evaluate | ({"device": "cpu"} if given.get("use_cpu") else {}))
    key = digest([flags, sections["retrain"], _contents(evaluate["benchmark"]), code_digest()])
    return Cell(cell, point, settings, recipe, sections["retrain"], flags, cell / f"scores-{key}.jsonl")


def _decisive(settings: dict[str, Any]) -> dict[str, Any]:
    """What a run cannot be continued without. The device batch, say, may change."""
    kept = {
        name: settings[name] for name in sorted(settings) if name != "hardware" and not is_incidental(name)
    }
    zero = zero_stage(zero_config(settings.get("deepspeed")))
    return kept | {"zero_stage": zero, "bf16": settings.get("bf16"), "fp16": settings.get("fp16")}


def _label(point: dict[str, Any]) -> str:
    """As in "gpt2-augp-seed0": a name speaks for itself, and a number does not."""
    parts = []
    for name, given in point.items():
        value = given.get("name", given) if isinstance(given, dict) else given  # as a template may have
        is_name = isinstance(value, str) and not value[:1].isdigit()
        if not isinstance(value, dict):
            parts.append(Path(value).name.removesuffix(".yaml") if is_name else f"{name}{value}")
    return "-".join(parts) or "cell"


def _own_benchmarks(data: list[str]) -> list[str]:
    """A protocol's test set, or the part of a file that training holds out."""
    protocols = [name for name in data if name in PROTOCOLS]
    return protocols or [f"{name}:validation" for name in data if Path(name).is_file()]


def _contents(names: list[str] | str) -> list[str]:
    """Digests of the users' files among them. Corpora have fixed checksums."""
    listed = map(str, names if isinstance(names, list) else [names])
    files = (Path(name.removesuffix(":validation").removesuffix(":train")) for name in listed)
    return [hashlib.sha256(file.read_bytes()).hexdigest() for file in files if file.is_file()]
