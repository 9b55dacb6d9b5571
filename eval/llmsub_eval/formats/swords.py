"""The JSON files of SWORDS: the benchmark, and a system's scored substitutes for each target."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from llmsub.errors import UserError
from llmsub_eval.formats.files import by_falling_score, read_json, write_lines


class GoldItem(NamedTuple):
    target: str
    pos: str
    labelled: list[tuple[str, list[str]]]
    """Every substitute that was judged, accepted or not, with its labels."""


def read_gold(path: Path) -> dict[str, GoldItem]:
    document = read_json(path)
    try:
        gold = {id: GoldItem(item["target"], item["pos"], []) for id, item in document["targets"].items()}
        for id, item in document["substitutes"].items():
            gold[item["target_id"]].labelled.append((item["substitute"], document["substitute_labels"][id]))
    except (KeyError, TypeError, AttributeError) as error:
        raise UserError(f"{path} is not a SWORDS benchmark file such as swords-v1.1_test.json.gz") from error
    return gold


def read_submission(path: Path) -> dict[str, list[str]]:
    """Substitutes, best first, by target id."""
    match read_json(path):
        case {"substitutes": dict(lists)}:
            return {id: _ranked(entries, f"{path}, target {id}") for id, entries in lists.items()}
    raise UserError(f'{path} must have the form {{"substitutes": {{"TARGET ID": [["word", 0.5], ...]}}}}')


def write_submission(path: Path, scored: Mapping[str, Sequence[tuple[str, float]]]) -> None:
    write_lines(path, [json.dumps({"substitutes_lemmatized": True, "substitutes": scored})])


def _ranked(entries: Any, place: str) -> list[str]:
    try:
        if isinstance(entries, list):
            return by_falling_score(_scored(entry, index) for index, entry in enumerate(entries))
    except (TypeError, ValueError):
        pass
    raise UserError(f'{place}: give a list of words, or of pairs like ["word", 0.5]')


def _scored(entry: Any, index: int) -> tuple[str, float]:
    match entry:
        case str(word):
            return word, -index
        case [str(word), score]:
            return word, float(score)
    raise ValueError(entry)
