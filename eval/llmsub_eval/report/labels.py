"""Short names for rows, made of the settings that tell them apart."""

import json
import re
from collections.abc import Iterable, Sequence

from llmsub_eval.keys import digest

Settings = dict[str, str]

# Named wherever they vary. Any other setting is named only if it parts rows that these do not.
_CHOICES = ("model", "untrained", "template", "sampling", "train_size", "lora_rank", "retrained", "post")
_ALWAYS = ("model", "untrained", "retrained", "allow_overlap", "step")
# These tend to follow from another setting, so they are tried last.
_FOLLOWERS = ("learning_rate", "zero_stage", "precision", "dtype", "penalty", "data", "version", "run")

_WORDING = {
    "model": "{}",
    "untrained": "untrained",
    "template": "{}",
    "sampling": "{}",
    "retrained": "retrained",
    "post": "after {}",
    "allow_overlap": "overlap {}",
}
_PATH_SEPARATORS = {"model": "/", "run": "/", "reranker": "/", "post": "+"}
_LONGEST_VALUE = 60


def phrases_for(rows: Sequence[Settings]) -> list[Settings]:
    """For each row, the words for each setting that belongs in its label."""
    words = {name: _words_for(name, values_of(name, rows)) for name in _telling_names(rows)}
    return [{name: words[name][row[name]] for name in words if name in row} for row in rows]


def values_of(name: str, rows: Iterable[Settings]) -> set[str]:
    return {row[name] for row in rows if name in row}


def numbered(names: Iterable[str], pattern: str = "{} ({})") -> list[str]:
    """With a number after each name that is taken."""
    distinct: list[str] = []
    for name in names:
        free, number = name, 1
        while free in distinct:
            number += 1
            free = pattern.format(name, number)
        distinct.append(free)
    return distinct


def one_line(text: str) -> str:
    """Without line breaks and control characters, which no table or legend can hold."""
    return re.sub(r"[\s\x00-\x1f\x7f-\x9f\ud800-\udfff]", " ", text)


def _telling_names(rows: Sequence[Settings]) -> list[str]:
    def kinds(names: list[str]) -> int:
        return len({tuple(map(row.get, names)) for row in rows})

    others = sorted({name for row in rows for name in row} - {*_CHOICES, *_ALWAYS, *_FOLLOWERS})
    order = list(dict.fromkeys([*_CHOICES, *others, *_FOLLOWERS, *_ALWAYS]))
    chosen = [*_ALWAYS, *(name for name in _CHOICES if len(values_of(name, rows)) > 1)]
    for name in order:
        if kinds([*chosen, name]) > kinds(chosen):
            chosen.append(name)
    return [name for name in order if name in chosen]


def _words_for(name: str, values: set[str]) -> dict[str, str]:
    words = {}
    for value, short in _shortest_ends(values, _PATH_SEPARATORS.get(name)).items():
        if name == "template" and value.startswith("{"):
            words[value] = one_line(str(json.loads(value).get("name") or f"template {digest(value)[:4]}"))
        elif value == "as-written":
            words[value] = "as written"
        else:
            short = short if len(short) <= _LONGEST_VALUE else f"…{short[-_LONGEST_VALUE:]}"
            words[value] = one_line(_WORDING[name].format(short) if name in _WORDING else f"{name} {short}")
    return words


def _shortest_ends(values: set[str], separator: str | None) -> dict[str, str]:
    """`gpt2` for `openai-community/gpt2`, unless another value ends in the same way."""

    def end(value: str) -> str:
        if separator is None:
            return value
        parts = value.split(separator)
        ends = (separator.join(parts[-length:]) for length in range(1, len(parts)))
        rivals = [separator + other for other in values - {value}]
        return next((end for end in ends if not any(r.endswith(separator + end) for r in rivals)), value)

    return {value: end(value) for value in values}
