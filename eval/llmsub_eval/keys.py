"""Names for stored work, which change whenever the work would."""

import hashlib
import json
import re
from functools import cache
from pathlib import Path

import llmsub


def digest(content: object) -> str:
    """A short, stable name for anything that JSON can hold."""
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:10]


def folder_name(label: str, content: object) -> str:
    """Readable by the label, and unique by the content."""
    readable = re.sub(r"[^\w.]+", "-", label, flags=re.ASCII).strip("-.")[:80]
    return f"{readable or 'unnamed'}-{digest(content)}"


@cache
def code_digest() -> str:
    """Of the code that answers and scores pass through, which may change with no change of version."""
    unrelated = {"cli", "planning", "training", "report", "studies"}
    return digest(
        [
            file.read_text(encoding="utf-8")
            for package in (Path(llmsub.__file__).parent, Path(__file__).parent)
            for file in sorted(package.rglob("*.py"))
            if file.relative_to(package).parts[0] not in unrelated
        ]
    )
