"""Read a JSON file that llmsub wrote, in this release or an earlier one."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from llmsub.errors import UserError

Stored = TypeVar("Stored")


def read_versioned(
    path: Path, build: Callable[[dict[str, Any]], Stored], latest: int, complaint: str, key: str = "format"
) -> Stored:
    """`build` gets the fields without the version's `key`. `complaint` follows the name of a wrong file."""
    try:
        fields = json.loads(path.read_bytes())
        if (version := fields.pop(key)) <= latest:
            return build(fields)
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}") from error
    except UserError as error:
        raise UserError(f"{path}: {error}") from error
    except json.JSONDecodeError as error:
        raise UserError(f"{path} {complaint} (line {error.lineno} is not valid JSON)") from error
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise UserError(f"{path} {complaint}") from error
    raise UserError(f"{path} has format {version}, from a later release; upgrade llmsub")
