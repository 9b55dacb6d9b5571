"""What the readers and writers of all formats share."""

import json
import math
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from llmsub.data import read_lines
from llmsub.errors import UserError


def read_json(path: Path) -> Any:
    try:
        return json.loads("\n".join(read_lines(path)))
    except json.JSONDecodeError as error:
        raise bad_line(path, error.lineno, f"this is not JSON ({error.msg})") from error


def bad_line(path: Path, number: int, problem: str) -> UserError:
    return UserError(f"{path}:{number}: {problem}")


def by_falling_score(scored: Iterable[tuple[str, float]]) -> list[str]:
    """Ties keep their order in the file."""
    scored = list(scored)
    if any(math.isnan(score) for _, score in scored):
        raise ValueError("NaN has no place in a ranking")
    return [word for word, _ in sorted(scored, key=lambda pair: -pair[1])]


def write_lines(path: Path, lines: Iterable[str]) -> None:
    with drafting(path) as draft, draft.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(f"{line}\n" for line in lines)


@contextmanager
def drafting(path: Path) -> Iterator[Path]:
    """A path to write to, so that the file appears whole or not at all."""
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex}")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
