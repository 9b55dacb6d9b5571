"""`llmsub.json`: what turns an ordinary Hugging Face folder into a checkpoint of ours."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

from llmsub.errors import UserError
from llmsub.prompts import Template

MANIFEST_FILE = "llmsub.json"
FORMAT_VERSION = 1


@dataclass(frozen=True)
class Manifest:
    template: Template
    language: str
    max_length: int
    settings: dict[str, Any]
    """All that decided the weights, with a digest of the data."""
    train_fingerprints: frozenset[str]
    validation_fingerprints: frozenset[str]
    writes_lemmas: bool = True
    """False if the gold that it learnt from was inflected, as that of simplification is."""

    @classmethod
    def read(cls, checkpoint: str | Path) -> Self | None:
        """The manifest of a folder or hub repository, or None for a model that llmsub did not train."""
        path = find_file(checkpoint, MANIFEST_FILE)
        if path is None:
            return None
        try:
            stored = json.loads(path.read_bytes())
            if stored["format"] <= FORMAT_VERSION:
                return cls(
                    Template(**stored["template"]),
                    stored["language"],
                    stored["max_length"],
                    stored["settings"],
                    frozenset(stored["train_fingerprints"]),
                    frozenset(stored["validation_fingerprints"]),
                    stored["writes_lemmas"],
                )
        except (ValueError, KeyError, TypeError) as error:
            raise UserError(f"{path} is damaged ({error!r}); restore it from a copy") from error
        raise UserError(f"{path} has format {stored['format']}, from a later release; upgrade llmsub")

    def write(self, folder: Path) -> None:
        """Call this last: a folder counts as complete once the manifest is in it."""
        draft = folder / f"{MANIFEST_FILE}.partial"
        draft.write_text(json.dumps({"format": FORMAT_VERSION, **asdict(self)}, indent=1, default=sorted))
        draft.replace(folder / MANIFEST_FILE)


def find_file(checkpoint: str | Path, name: str) -> Path | None:
    """A file of a model's folder or hub repository, if it has one."""
    if Path(checkpoint).is_dir():
        path = Path(checkpoint, name)
        return path if path.is_file() else None

    from huggingface_hub import errors, hf_hub_download

    try:
        return Path(hf_hub_download(str(checkpoint), name))
    except (errors.EntryNotFoundError, errors.RepositoryNotFoundError, errors.HFValidationError):
        return None
