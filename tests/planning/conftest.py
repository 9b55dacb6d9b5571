import json

import pytest
import yaml


@pytest.fixture
def recipe(pretrained, tiny_data, tmp_path):
    settings = {
        "model": str(pretrained("llama")),
        "data": str(tiny_data),
        "output_dir": str(tmp_path / "run"),
        "global_batch_size": 4,
        "validation_size": 0,
        "hardware": {"gpu": "v100-32"},
    }
    path = tmp_path / "recipe.yaml"
    path.write_text(yaml.safe_dump(settings))
    return path


@pytest.fixture
def plan(command):
    """`plan(recipe, *flags)` is the JSON record, whose verdict the exit status must match."""

    def run(*arguments):
        status, output, errors = command("llmsub", "plan", *arguments, "--json")
        assert output, errors
        record = json.loads(output)
        assert status == (0 if record["fits"] else 1)
        return record

    return run
