"""Melamud's files for candidate ranking: the candidates of each lemma, and a system's scores for them."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from llmsub.data.formats.rows import numbered_lines
from llmsub_eval.formats.files import bad_line, by_falling_score, write_lines


def read_candidates(path: Path) -> dict[str, list[str]]:
    """Lines of `lemma.pos::a;b`."""
    rows = (line.partition("::") for _, line in numbered_lines(path))
    return {key: [word for word in words.split(";") if word.strip()] for key, _, words in rows}


def read_rankings(path: Path) -> dict[str, list[str]]:
    """Candidates, best first, by `KEY ID`. Lines that do not begin with RESULT are a system's log."""
    rankings = {}
    for number, line in numbered_lines(path):
        if line.startswith("RESULT\t"):
            name, *cells = line.removeprefix("RESULT\t").rstrip().split("\t")
            try:
                pairs = [cell.rsplit(" ", 1) for cell in cells if cell]
                rankings[name] = by_falling_score((word, float(score)) for word, score in pairs)
            except ValueError as error:
                problem = "each column after `KEY ID` must be a candidate, a space and a number like -0.5"
                raise bad_line(path, number, problem) from error
    return rankings


def write_rankings(path: Path, rankings: Mapping[str, Iterable[tuple[str, float]]]) -> None:
    rows = (["RESULT", name, *(f"{word} {score}" for word, score in rankings[name])] for name in rankings)
    write_lines(path, map("\t".join, rows))
