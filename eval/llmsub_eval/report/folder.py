"""Bring a report's files up to date, and leave the user's own files among them alone."""

import hashlib
import logging
from collections.abc import Mapping
from pathlib import Path

from llmsub_eval.formats.files import drafting

logger = logging.getLogger(__name__)

_RECORD = ".report-files"
"""The checksum and name of every file that a report has written here. An edited file is thus the user's."""
_SUBFOLDERS = ("figures", "tables")


def update(folder: Path, files: Mapping[str, bytes]) -> list[str]:
    """Write the files and remove those of earlier reports. Returns the names that the user's files hold."""
    folder.mkdir(parents=True, exist_ok=True)
    record = folder / _RECORD
    written = set(record.read_text(encoding="utf-8").splitlines()) if record.exists() else set()
    new = {_entry(name, content) for name, content in files.items()} - written
    with record.open("a", encoding="utf-8") as lines:  # first, so that an interruption disowns no file
        lines.write("".join(f"{entry}\n" for entry in sorted(new)))
    written |= new

    present = {f"{sub}/{path.name}" for sub in _SUBFOLDERS for path in (folder / sub).glob("*")}
    named = present & {entry.partition("  ")[2] for entry in written}
    ours = {
        name
        for name in named
        if (folder / name).is_file() and _entry(name, (folder / name).read_bytes()) in written
    }
    for name in ours - files.keys():
        (folder / name).unlink(missing_ok=True)
    taken = sorted((present - ours) & files.keys())
    for name in taken:
        logger.warning("warning: %s is your own or edited, so it stays; move it for a new one", folder / name)
    for name in files.keys() - taken:
        write_whole(folder / name, files[name])
    return taken


def write_whole(path: Path, content: bytes) -> None:
    path.parent.mkdir(exist_ok=True)
    with drafting(path) as draft:
        draft.write_bytes(content)


def _entry(name: str, content: bytes) -> str:
    return f"{hashlib.sha256(content).hexdigest()}  {name}"
