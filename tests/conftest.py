"""Fixtures that the whole suite shares."""

import os
from pathlib import Path

import pytest
from hypothesis import settings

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
