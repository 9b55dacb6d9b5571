"""Fixtures that the whole suite shares."""

import os
from functools import cache
from pathlib import Path

import pytest
from hypothesis import settings

os.environ.setdefault("OMP_NUM_THREADS", "1")  # tiny models only lose by threads
os.environ["HF_HUB_OFFLINE"] = "1"

settings.register_profile("quick", max_examples=40, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


def folder_named_by(variable, content):
    folder = os.environ.get(variable)
    if not folder or not Path(folder).is_dir():
        pytest.skip(f"needs {content}: set {variable} to their folder")
    return Path(folder)


@pytest.fixture(scope="session")
def corpora():
    return folder_named_by("LLMSUB_DATA", "the corpora")


@pytest.fixture(scope="session")
def golden():
    return folder_named_by("LLMSUB_GOLDEN", "the official scorers' outputs")


@pytest.fixture(scope="session")
def wordnet():
    return folder_named_by("NLTK_DATA", "the WordNet files")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("LLMSUB_NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"LLMSUB_NO_SKIPS is set. {report.longrepr[-1]}"
    return report


@pytest.fixture
def command(capsys):
    """Run `command("llmsub", ...)` or `command("llmsub-eval", ...)` here; give status, output and errors."""
    from importlib import import_module

    from llmsub.cli.shell import run_app

    def run(program, *arguments):
        module = {"llmsub": "llmsub.cli.main", "llmsub-eval": "llmsub_eval.cli"}[program]
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            run_app(import_module(module).app, [str(argument) for argument in arguments])
        return stop.value.code, *capsys.readouterr()

    return run


@pytest.fixture(scope="session")
def pretrained(tmp_path_factory):
    """`pretrained(family)` is the folder of a tiny random model with its tokenizer."""
    import tiny

    return cache(lambda family: tiny.save_pretrained(family, tmp_path_factory.mktemp(family)))


@pytest.fixture(scope="session")
def tiny_data(tmp_path_factory):
    import tiny

    return tiny.write_data(tmp_path_factory.mktemp("data") / "tiny.jsonl")


@pytest.fixture(scope="session")
def overfitted(pretrained, tiny_data, tmp_path_factory):
    """`overfitted(family, **settings)` knows the training part of `tiny_data` by heart."""
    from llmsub.training.run import train

    settings = {"data": tiny_data, "max_steps": 150, "learning_rate": 1e-2, "validation_size": 0}

    @cache
    def overfitted(family, **others):
        return train(model=pretrained(family), output_dir=tmp_path_factory.mktemp("run"), **settings | others)

    return overfitted


@pytest.fixture(scope="session")
def checkpoint(overfitted):
    return overfitted("llama")


@pytest.fixture(scope="session")
def reranker(pretrained, tmp_path_factory):
    """The folder of a tiny random encoder."""
    import tiny

    return tiny.save_encoder(pretrained("gpt2"), tmp_path_factory.mktemp("encoder"))
