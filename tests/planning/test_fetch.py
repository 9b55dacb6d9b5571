"""Fetching, from a folder that stands in for the hub."""

import shutil

import pytest
from huggingface_hub import constants, hf_hub_download

import tiny
from llmsub.models import ModelSource

NAME = "somebody/tiny"
COMMIT = "0" * 40


@pytest.fixture
def hub(pretrained, tmp_path, monkeypatch):
    """The repository, and its snapshot in a cache that so far holds config and tokenizer."""
    cached = tmp_path / "cache" / "models--somebody--tiny"
    snapshot = cached / "snapshots" / COMMIT
    shutil.copytree(pretrained("gpt2"), snapshot, ignore=shutil.ignore_patterns("model.*", "generation*"))
    (cached / "refs").mkdir()
    (cached / "refs" / "main").write_text(COMMIT)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(cached.parent))

    repository = tmp_path / "repository"
    tiny.random_model("gpt2").save_pretrained(repository, max_shard_size="100KB")
    for spare in ("pytorch_model.bin", "tf_model.h5"):
        (repository / spare).touch()

    def download(name, file, local_files_only, **options):
        if not local_files_only and (repository / file).exists():
            shutil.copy(repository / file, snapshot)
        return hf_hub_download(name, file, local_files_only=True, **options)

    monkeypatch.setattr("llmsub.planning.model_files.hf_hub_download", download)
    return repository, snapshot


def test_fetch_brings_the_weights_in_one_format(command, plan, recipe, hub):
    _, snapshot = hub
    assert plan(recipe, "--model", NAME)["needs_fetch"]
    assert command("llmsub", "fetch", recipe, "--model", NAME)[0] == 0
    assert not plan(recipe, "--model", NAME)["needs_fetch"]
    assert not {"pytorch_model.bin", "tf_model.h5"} & {file.name for file in snapshot.iterdir()}
    assert ModelSource(NAME).load_model("float32").num_parameters() > 0


def test_one_missing_shard_is_noticed(command, plan, recipe, hub):
    repository, _ = hub
    max(repository.glob("model-*.safetensors")).unlink()
    status, _, errors = command("llmsub", "fetch", recipe, "--model", NAME)
    assert status == 2 and "cannot download the weights" in errors
    assert plan(recipe, "--model", NAME)["needs_fetch"]
