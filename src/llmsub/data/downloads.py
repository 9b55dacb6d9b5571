"""The corpora's files: where they are kept, where they come from, and their checksums."""

import hashlib
import os
from functools import cache
from pathlib import Path
from typing import NamedTuple

import platformdirs

from llmsub.errors import UserError


class Download(NamedTuple):
    sha256: str
    url: str


@cache
def downloads() -> dict[str, Download]:
    """Every corpus file, by its path in the data folder."""
    lines = Path(__file__).with_name("corpus_files.txt").read_text(encoding="utf-8").splitlines()
    return {name: Download(sha256, url) for name, sha256, url in map(str.split, lines)}


def data_folder() -> Path:
    return Path(os.environ.get("LLMSUB_DATA") or platformdirs.user_cache_path("llmsub")).expanduser()


def corpus_file(relative_path: str) -> Path:
    """The verified file in the data folder, which is downloaded if it is not there."""
    download = downloads()[relative_path]
    path = data_folder() / relative_path
    if not path.exists():
        _fetch(download, path)
    elif hashlib.sha256(path.read_bytes()).hexdigest() != download.sha256:
        raise UserError(
            f"{path} differs from the published file (wrong checksum); "
            f"move it away to have it downloaded again from {download.url}"
        )
    return path


def fetch_wordnet() -> None:
    """Have WordNet where NLTK looks for it."""
    import nltk

    try:
        nltk.corpus.wordnet.ensure_loaded()
    except LookupError:
        if not nltk.download("wordnet", quiet=True):
            raise UserError(
                "could not download WordNet; run `python -m nltk.downloader wordnet` on a machine with "
                "a network, copy its nltk_data folder here and set NLTK_DATA to it"
            ) from None


def _fetch(download: Download, path: Path) -> None:
    import pooch

    cure = f"try again, or put {download.url} at {path}"
    try:
        pooch.retrieve(download.url, download.sha256, fname=path.name, path=path.parent)
    except OSError as error:
        raise UserError(f"could not download {path.name} ({error}); {cure}") from None
    except ValueError:
        raise UserError(f"the download of {path.name} has the wrong checksum; {cure}") from None
