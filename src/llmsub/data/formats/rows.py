"""What all readers share: rows become clean instances, and the bad ones are reported together."""

import logging
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from llmsub.data.lines import read_lines
from llmsub.errors import UserError
from llmsub.instance import Instance

logger = logging.getLogger(__name__)

Row = TypeVar("Row")


def parse_rows(
    path: Path, rows: Iterable[tuple[int | str, Row]], parse: Callable[[Row], Instance]
) -> Iterator[Instance]:
    """Parse rows, each given with its line number or, in a nested format, with its id."""
    problems = []
    useless_substitutes = 0
    try:
        for place, row in rows:
            try:
                instance = parse(row)
            except ValueError as error:
                problems.append(f"{path}:{place}: {error}")
                continue
            substitutes = _useful_substitutes(instance)
            useless_substitutes += len(instance.substitutes) - len(substitutes)
            yield replace(instance, id=instance.id or str(place), substitutes=substitutes)
    except UserError as unreadable_rest:
        problems.append(str(unreadable_rest))
    report_left_out(path, useless_substitutes, "substitutes that are the target itself, empty or of weight 0")
    if len(problems) > 1:
        problems.insert(0, f"{len(problems):,} rows cannot be read:")
    if problems:
        raise UserError("\n".join(problems))


def numbered_lines(path: Path, *, skip_bad_bytes: bool = False) -> Iterator[tuple[int, str]]:
    """The lines that are not blank."""
    lines = read_lines(path, skip_bad_bytes=skip_bad_bytes)
    return ((number, line) for number, line in enumerate(lines, 1) if line.strip())


def tab_separated(line: str, *names: str) -> list[str]:
    """The cells of a line that must begin with those named."""
    cells = [cell.strip() for cell in line.split("\t")]
    if len(cells) < len(names):
        raise UserError(f"expected {', '.join(names)}, separated by tabs")
    return cells


def report_left_out(path: Path, count: int, what: str) -> None:
    if count:
        logger.info(f"{path.name}: left out {count:,} {what}")


def _useful_substitutes(instance: Instance) -> dict[str, float]:
    useless = {"", instance.target.casefold(), (instance.lemma or "").casefold()}
    return {
        word: weight
        for word, weight in instance.substitutes.items()
        if weight > 0 and word.casefold() not in useless
    }
