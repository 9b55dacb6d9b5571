"""`llmsub.json`: what turns an ordinary Hugging Face folder into a checkpoint of ours."""

import json
import re
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

from llmsub.prompts import Template
from llmsub.versioned import read_versioned

MANIFEST_FILE = "llmsub.json"
FORMAT_VERSION = 2
FINGERPRINTS = ("train_fingerprints", "validation_fingerprints", "target_fingerprints")
BUNDLED = "bundled"
"""The name of the adapter inside the package."""
BUNDLED_FOLDER = Path(__file__).with_name(BUNDLED)


@dataclass(frozen=True)
class Manifest:
    template: Template
    language: str
    max_length: int
    settings: dict[str, Any] = field(default_factory=dict)
    """All that decided the weights, with a digest of the data."""
    train_fingerprints: frozenset[str] = frozenset()
    validation_fingerprints: frozenset[str] = frozenset()
    target_fingerprints: frozenset[str] = frozenset()
    train_targets: int = 0
    writes_lemmas: bool = True
    """False if the gold that it learnt from was inflected, as that of simplification is."""
    repetition_penalty: float = 1.0
    tidy: bool = False
    """Whether decoding leaves out antonyms, word fragments and the like."""
    step: int = 0
    """The step of training that these weights come from."""
    flops: float = 0
    """Up to that step, by Trainer's estimate: six for each token and weight outside the embeddings."""

    @classmethod
    def read(cls, checkpoint: str | Path) -> Self | None:
        """The manifest of a folder or hub repository, or None for a model that llmsub did not train."""
        path = find_file(checkpoint, MANIFEST_FILE)
        if path is None:
            return None
        return read_versioned(path, cls._from_fields, FORMAT_VERSION, "is damaged; restore it from a copy")

    @classmethod
    def _from_fields(cls, fields: dict[str, Any]) -> Self:
        fields |= {name: frozenset(fields.get(name, ())) for name in FINGERPRINTS}
        fields["template"] = Template(**fields["template"])
        return cls(**fields)

    def write(self, folder: Path) -> None:
        """Call this last: a folder counts as complete once the manifest is in it."""
        draft = folder / f"{MANIFEST_FILE}.partial"
        draft.write_text(json.dumps({"format": FORMAT_VERSION, **asdict(self)}, indent=1, default=sorted))
        draft.replace(folder / MANIFEST_FILE)


def saved_steps(run: Path) -> list[Path]:
    """A run's step folders in order, half-written ones too."""
    folders = [path for path in run.glob("checkpoint-*") if re.fullmatch(r"checkpoint-\d+", path.name)]
    return sorted(folders, key=lambda folder: int(folder.name.partition("-")[2]))


def complete_steps(run: Path) -> list[Path]:
    return [folder for folder in saved_steps(run) if (folder / MANIFEST_FILE).exists()]


def folder_of(checkpoint: str | Path) -> Path | None:
    """None for a name on the hub. A folder of the user's own wins over the bundled adapter."""
    if Path(checkpoint).is_dir():
        return Path(checkpoint)
    return BUNDLED_FOLDER if checkpoint == BUNDLED else None


def lasting_name(checkpoint: str | Path) -> str:
    """One that means the same from any working directory."""
    return str(folder.resolve() if (folder := folder_of(checkpoint)) else checkpoint)


def find_file(checkpoint: str | Path, name: str) -> Path | None:
    """A file of a model's folder or hub repository, if it has one."""
    if folder := folder_of(checkpoint):
        path = folder / name
        return path if path.is_file() else None

    from huggingface_hub import errors, hf_hub_download

    try:
        return Path(hf_hub_download(str(checkpoint), name))
    except (errors.EntryNotFoundError, errors.RepositoryNotFoundError, errors.HFValidationError):
        return None
