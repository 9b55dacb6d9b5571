"""The files that loading a model needs: whether they are on this machine, and fetching them."""

import json
from dataclasses import dataclass
from pathlib import Path

from huggingface_hub import errors, hf_hub_download, is_offline_mode
from peft import PeftConfig
from safetensors import SafetensorError, safe_open

from llmsub.data.downloads import fetch_wordnet
from llmsub.errors import UserError
from llmsub.manifest import Manifest
from llmsub.models import ModelSource
from llmsub.prompts import template_from
from llmsub.training.recipe import Recipe

# In the order in which transformers and PEFT look for them. A repository often holds several formats.
_WHOLE_WEIGHTS = (
    "model.safetensors",
    "model.safetensors.index.json",
    "pytorch_model.bin",
    "pytorch_model.bin.index.json",
)
_ADAPTER_WEIGHTS = ("adapter_model.safetensors", "adapter_model.bin")
_FETCH_ONLINE = "run `llmsub fetch` on a machine with a network, with HF_HUB_OFFLINE unset"


def open_model(name: str) -> ModelSource:
    """Online, this downloads the model's config."""
    try:
        return ModelSource(name)
    except UserError as error:
        if is_offline_mode() and not Path(name).exists():
            raise UserError(f"{name} is neither a folder nor in the cache; {_FETCH_ONLINE}") from error
        raise


def has_weights(source: ModelSource) -> bool:
    """False if they are still to be downloaded. A folder that lacks them is an error."""
    return all(repository.has_weights() for repository in _repositories(source, download=False))


def fetch_for(recipe: Recipe) -> None:
    """Download what training will open, apart from the data."""
    if template_from(recipe.template).needs_wordnet:
        fetch_wordnet()
    source = open_model(recipe.model)
    source.load_tokenizer()
    Manifest.read(source.name)
    for repository in _repositories(source, download=True):
        repository.find("generation_config.json")
        if not repository.has_weights():
            raise UserError(f"cannot download the weights of {repository.name}; {_FETCH_ONLINE}")


@dataclass(frozen=True)
class _Repository:
    """A folder, or a model on the hub."""

    name: str
    revision: str | None
    weight_names: tuple[str, ...]
    download: bool

    def has_weights(self) -> bool:
        first = next(filter(None, map(self.find, self.weight_names)), None)
        if first is None:
            missing = [self.weight_names[0]]
        else:
            missing = [name for name in _shards_of(first) if not self.find(name)]
        if missing and Path(self.name).is_dir():
            raise UserError(f"{self.name} lacks {missing[0]}; copy the model's weights there")
        return not missing

    def find(self, file: str) -> Path | None:
        path = Path(self.name, file) if Path(self.name).is_dir() else self._from_hub(file)
        if path is None or not path.is_file():
            return None
        if path.suffix == ".safetensors":
            _require_intact(path)
        return path

    def _from_hub(self, file: str) -> Path | None:
        try:
            return Path(
                hf_hub_download(self.name, file, revision=self.revision, local_files_only=not self.download)
            )
        except errors.EntryNotFoundError:
            return None


def _repositories(source: ModelSource, download: bool) -> list[_Repository]:
    if not source.is_adapter:
        return [_Repository(source.name, None, _WHOLE_WEIGHTS, download)]
    adapter = PeftConfig.from_pretrained(source.name)
    return [
        _Repository(source.name, None, _ADAPTER_WEIGHTS, download),
        _Repository(adapter.base_model_name_or_path, adapter.revision, _WHOLE_WEIGHTS, download),
    ]


def _shards_of(weights: Path) -> list[str]:
    """The files that an index names; none for weights in one file."""
    if weights.suffix != ".json":
        return []
    try:
        return sorted(set(json.loads(weights.read_bytes())["weight_map"].values()))
    except (KeyError, ValueError) as error:
        raise _damaged(weights, error) from error


def _require_intact(weights: Path) -> None:
    """The header states the file's length, so this catches an interrupted copy without reading it."""
    try:
        safe_open(weights, framework="np")
    except SafetensorError as error:
        raise _damaged(weights, error) from error


def _damaged(file: Path, error: Exception) -> UserError:
    return UserError(f"{file} is damaged ({error}); copy or download it again")
