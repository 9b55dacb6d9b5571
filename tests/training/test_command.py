"""`llmsub train`: flags, recipe files and mistakes."""

import re

import pytest

from llmsub.manifest import Manifest
from llmsub.training.flags import read_settings
from tiny import ROWS, write_data


@pytest.fixture
def train(command, pretrained, tiny_data, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    usual = ["--model", pretrained("gpt2"), "--data", tiny_data, "--output_dir", "run"]
    return lambda *flags: command("llmsub", "train", *usual, *flags)


def test_three_flags_suffice_and_only_the_result_is_on_standard_output(train):
    status, output, errors = train()
    assert (status, output) == (0, "run\n")
    assert "P@1" in errors
    assert "Training: 100%" in errors


def test_flags_win_over_the_recipe_file(train, tmp_path):
    recipe = "\ufefflearning_rate: 1e-4\r\nmax_steps: 9\r\nseed: 3\r\nbf16: false\r\nvalidation_size: 0\r\n"
    (tmp_path / "recipe.yaml").write_text(recipe, encoding="utf-8")

    train("--config", "recipe.yaml", "--max_steps=1")

    settings = Manifest.read("run").settings
    assert (settings["learning_rate"], settings["max_steps"], settings["seed"]) == (1e-4, 1, 3)


def test_repeated_leave_out_flags_add_up_in_either_spelling():
    flags = ["--leave_out", "ls07", "--leave-out", "ls14", "--leave-out", "ls21"]
    assert read_settings(flags) == {"leave_out": ["ls07", "ls14", "ls21"]}


def test_repeated_data_flags_add_up(train, tmp_path):
    write_data(tmp_path / "more.jsonl", [("Quite another line.", "line", {"row": 1})])
    train("--data", "more.jsonl", "--max_steps", 1)
    targets = Manifest.read("run").settings["data"].split()[0]
    assert sum(map(int, targets.split("+"))) == len(ROWS) + 1


def test_batch_size_and_accumulation_together_override_the_global_batch(train):
    _, _, errors = train(
        "--per_device_train_batch_size", 3, "--gradient_accumulation_steps", 2, "--max_steps", 1
    )
    assert "6 sentences a step" in errors


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--model", "no/such-model"], "cannot load the model 'no/such-model'"),
        (["--data", "absent.jsonl"], "absent.jsonl is neither a file"),
        (["--data", "empty.jsonl"], "empty.jsonl holds no instances"),
        (["--config", "absent.yaml"], "absent.yaml"),
        (
            ["--config", "typo.yaml"],
            "typo.yaml: there is no setting 'learnin_rate'; did you mean --learning_rate",
        ),
        (["--max_steps", "many"], "invalid int value: 'many'"),
        (["--template", "other"], "no template 'other'"),
        (["--deepspeed", "zero4"], "zero3, zero3_offload or none"),
        (["--packing"], "--packing does not apply"),
        (["--report_to", "wandbb"], "wandbb is not among those installed"),
        (["--language", "English"], "two-letter code"),
        (["--max_steps", 0], "--max_steps must be above 0"),
        (["--metric_for_best_model", "bleu"], "p@1 or loss"),
        (["--gradient_accumulation_steps", 5], "a --global_batch_size that 5 divides"),
        (["--learning_rate", "1e30", "--max_steps", 9], "--learning_rate below 1e+30"),
        (
            ["--learning_rate", "1e30", "--max_steps", 9, "--validation_size", 0],
            "the loss became nan at step",
        ),
    ],
)
def test_a_mistake_gives_one_message_and_no_model(train, tmp_path, flags, message):
    (tmp_path / "empty.jsonl").touch()
    (tmp_path / "typo.yaml").write_text("learnin_rate: 1")

    status, output, errors = train(*flags)

    assert (status, output) == (2, "")
    assert message in errors.splitlines()[-1]
    assert not (tmp_path / "run" / "llmsub.json").exists()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("seed: 0\nmodel: m\nseed: 1\n", 'line 3: found duplicate key "seed"'),
        ("template:\n\tprompt: a\n", "line 2.*indent with spaces"),
        ("template:\n  prompt: {text} {target}\n", "line 2.*double quotes"),
        ("template:\n  prompt: '{text}\\n{target}:'\n  completion: ' {substitute}'\n", "two characters"),
        ('template:\n  prompt: "{text} {target} means"\n  completion: "{substitute}"\n', "with a space"),
    ],
)
def test_a_recipe_that_would_not_mean_what_it_says_is_refused(command, tmp_path, text, message):
    (recipe := tmp_path / "recipe.yaml").write_text(text)
    status, _, errors = command("llmsub", "data", "show", "sample", "--template", recipe)
    assert status == 2 and re.search(message, errors)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_no_is_a_word_in_a_recipe_however_it_is_saved(tmp_path, encoding):
    (recipe := tmp_path / "recipe.yaml").write_text(
        "language: no\r\neval_strategy: no\r\nbf16: no\r\n", encoding
    )
    assert read_settings([], recipe) == {"language": "no", "eval_strategy": "no", "bf16": False}
