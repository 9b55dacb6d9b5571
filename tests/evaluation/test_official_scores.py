"""Agreement with the stored outputs of the official scorers, through the command line."""

import json
import os
from pathlib import Path

import pytest

from llmsub_eval.scorers import score

TOLERANCE = {"gap": 1e-11, "swords": 1e-9, "promptsub": 1e-3}
NEEDS_ALLOW_MISSING = "tsar.en.quirks"


def stored_cases():
    """Without the files, one placeholder case, which the fixtures then skip with their reason."""
    path = Path(os.environ.get("LLMSUB_GOLDEN", "")) / "expected.json"
    return json.loads(path.read_text()) if path.is_file() else [{"name": "all"}]


@pytest.mark.parametrize(
    ("mode", "expected"), [("best", [40.38, 40.0, 46.15, 46.15]), ("oot", [58.75, 53.33, 67.14, 61.54])]
)
def test_each_quirk_of_the_perl_script_is_kept(mode, expected):
    """One quirk a line, in files small enough to be checked without the corpora."""
    folder = Path(__file__).with_name("semeval")
    result = score("semeval07", folder / "tiny.gold", folder / f"tiny.{mode}")
    assert [
        result.values[name] for name in ("recall", "mode_recall", "precision", "mode_precision")
    ] == expected


@pytest.mark.parametrize("case", stored_cases(), ids=lambda case: case["name"])
def test_the_official_figures_are_reproduced(case, command, corpora, golden, wordnet):
    def locate(path):
        root, _, rest = path.partition("/")
        return {"data": corpora, "golden": golden}[root] / rest

    flags = ["--allow_missing"] if case["name"] == NEEDS_ALLOW_MISSING else []
    for option, value in case["options"].items():
        if value is True:
            flags += [f"--{option}"]
        elif value:
            flags += [f"--{option}", locate(value) if option == "gold_ids_from" else value]
    files = ["--gold", locate(case["gold"]), "--predictions", locate(case["predictions"])]

    status, output, errors = command(
        "llmsub-eval", "score", "--scorer", case["scorer"], *files, *flags, "--json"
    )

    assert status == 0, errors
    figures = {name: json.loads(output)[name] for name in case["metrics"]}
    assert figures == pytest.approx(case["metrics"], rel=0, abs=TOLERANCE.get(case["scorer"], 0))
