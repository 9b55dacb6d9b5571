"""What all tasks share."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from llmsub.instance import Instance
from llmsub.substitute import Substitute
from llmsub_eval.formats.files import write_lines
from llmsub_eval.metrics.ratio import Metric
from llmsub_eval.result import Result

if TYPE_CHECKING:  # importing the model code would bring in torch
    from llmsub.substituter import Substituter

Answers = Sequence[tuple[Instance, list[Substitute]]]
Stages = list[list[Substitute]]


class Task(ABC):
    """Built before any model is loaded, so that a missing file costs no decoding."""

    list_length = 10

    def answer(self, substituter: Substituter, instances: Sequence[Instance]) -> Iterator[Stages]:
        return substituter.suggest_in_stages(instances, k=self.list_length)

    def scored_id(self, item: Instance, row: int) -> str:
        """What the scorer calls the item that was submitted in this row, counted from 1."""
        return item.id

    @abstractmethod
    def submit(self, answers: Answers, folder: Path) -> Result:
        """Write the answers in the benchmark's format, and score the files as any other system's."""


class Ranking(Task):
    """The benchmark gives the candidates, and the checkpoint only puts them in order."""

    def answer(self, substituter: Substituter, instances: Sequence[Instance]) -> Iterator[Stages]:
        return (
            [words]
            for words in substituter.rank_many((item, self.candidates_for(item)) for item in instances)
        )

    @abstractmethod
    def candidates_for(self, item: Instance) -> list[str]: ...


def write_ids(answers: Answers, folder: Path) -> Path:
    """List the answered items in the form that `--gold_ids_from` reads."""
    path = folder / "ids.tsv"
    write_lines(path, (f"{as_field(item.target)}\t{item.id}" for item, _ in answers))
    return path


def as_field(word: str) -> str:
    """The official formats have no quoting, so a separator inside an answer would split it in two."""
    return " ".join(word.replace(";", " ").split())


def distinct(words: Iterable[str], key: Callable[[str], str] = str) -> list[str]:
    """The first of the words that the scorer would take for the same, lest it be credited twice."""
    firsts: dict[str, str] = {}
    for word in filter(None, map(as_field, words)):
        firsts.setdefault(key(word), word)
    return list(firsts.values())


def renamed(result: Result, names: Mapping[str, str]) -> dict[str, Metric]:
    """The metrics that `names` maps to, under the names that the papers give them."""
    return {name: result.metrics[official] for name, official in names.items()}
