"""Many real checkpoints: reruns, staleness, broken ones, and sharing the work."""

import json
import shutil
from pathlib import Path

import pytest
from safetensors.torch import save_file

from llmsub import Substituter
from llmsub.training.run import train
from llmsub_eval.stored import StoredResult, results_under
from tiny import weights_of, write_data


@pytest.fixture
def loaded(monkeypatch):
    names, original = [], Substituter.from_pretrained
    monkeypatch.setattr(
        Substituter,
        "from_pretrained",
        lambda name, **options: names.append(name) or original(name, **options),
    )
    monkeypatch.setattr("llmsub_eval.batch.evaluation._PART_SIZE", 2)
    return names


@pytest.fixture
def run(command, tmp_path, tiny_data, loaded):
    def run(*arguments, status=0, into="results"):
        loaded.clear()
        flags = ["--benchmark", tiny_data, "--allow_overlap", "--limit", 6, "--beam_width", 10, "--json"]
        got, output, errors = command(
            "llmsub-eval", "run", *flags, *arguments, "--output_dir", tmp_path / into
        )
        assert got == status, errors
        run.errors = errors
        return list(map(json.loads, output.splitlines()))

    return run


def damage(folder, change):
    weights = weights_of(folder)
    change(weights)
    save_file(weights, folder / "model.safetensors", {"format": "pt"})


def test_each_model_is_loaded_once_and_a_rerun_does_only_what_is_missing(run, loaded, checkpoint, tmp_path):
    also = ["--benchmark", write_data(tmp_path / "other.jsonl")]
    first = run(checkpoint, *also)
    assert (len(first), loaded) == (2, [str(checkpoint)])
    assert (run(checkpoint, *also), loaded) == (first, [])

    lost, *kept = sorted(Path(first[0]["folder"]).glob("answers/*"))
    times = [part.stat().st_mtime_ns for part in kept]
    lost.unlink()
    Path(first[1]["folder"], "result.json").unlink()

    assert run(checkpoint, *also) == first
    assert [part.stat().st_mtime_ns for part in kept] == times


def test_new_weights_settings_or_code_are_never_served_an_old_result(run, checkpoint, tmp_path, monkeypatch):
    copy = shutil.copytree(checkpoint, tmp_path / "copy")
    [before] = run(copy)
    damage(copy, lambda weights: weights["model.norm.weight"].neg_())
    [after] = run(copy)

    assert after["metrics"]["oot"] < before["metrics"]["oot"]
    assert [each.result.values for each in results_under(tmp_path / "results")] == [after["metrics"]]
    assert run(copy, "--beam_width", 11)[0]["folder"] != after["folder"]
    monkeypatch.setattr("llmsub_eval.batch.evaluation.code_digest", lambda: "another")
    assert run(copy)[0]["folder"] != after["folder"]


def test_an_adapter_is_scored_anew_when_its_base_changes(run, checkpoint, tiny_data, tmp_path):
    base = shutil.copytree(checkpoint, tmp_path / "base")
    adapter = train(
        model=base, data=tiny_data, output_dir=tmp_path / "lora", lora_rank=2, max_steps=1, validation_size=0
    )
    [before] = run(adapter)
    damage(base, lambda weights: weights["model.norm.weight"].neg_())
    assert run(adapter)[0]["metrics"]["oot"] < before["metrics"]["oot"]


@pytest.mark.parametrize("fault", ["absent", "cut off", "a weight is missing", "NaN"])
def test_a_broken_checkpoint_is_reported_and_the_rest_finish(run, checkpoint, tmp_path, fault):
    broken = tmp_path / "broken"
    if fault != "absent":
        shutil.copytree(checkpoint, broken)
    if fault == "cut off":
        (broken / "model.safetensors").write_bytes((broken / "model.safetensors").read_bytes()[:999])
    elif fault == "a weight is missing":
        damage(broken, lambda weights: weights.pop("model.norm.weight"))
    elif fault == "NaN":
        damage(broken, lambda weights: weights["model.norm.weight"].fill_(float("nan")))

    assert [each["checkpoint"] for each in run(broken, checkpoint, status=2)] == [str(checkpoint)]
    assert f"1 of the checkpoints could not be scored:\n  {broken}: " in run.errors


def test_a_run_with_all_its_steps_and_an_unfinished_one(run, checkpoint, tiny_data, tmp_path):
    settings = {
        "max_steps": 4,
        "save_steps": 2,
        "keep_checkpoints": True,
        "validation_size": 0,
        "logging_steps": 2,
    }
    folder = train(model=checkpoint, data=tiny_data, output_dir=tmp_path / "run", **settings)
    (folder / "checkpoint-5").mkdir()  # half-written

    facts = [StoredResult.read(Path(each["folder"])).model for each in run(folder, "--all_steps")]

    assert [(each.step, each.is_step, len(each.history)) for each in facts] == [
        (2, True, 0),
        (4, True, 0),
        (4, False, 2),
    ]
    assert {(each.run, each.train_targets) for each in facts} == {(str(folder), 13)}
    assert 0 < facts[0].flops < facts[1].flops
    assert facts[0].parameters == sum(weight.numel() for weight in weights_of(folder).values())
    (folder / "llmsub.json").unlink()
    assert len(run(folder)) == 2


def test_shards_share_the_work_and_the_last_gives_the_results_of_one_process(run, loaded, overfitted):
    models = overfitted("llama"), overfitted("gpt2")
    alone = run(*models, into="alone")

    assert (run(*models, "--shard", "3/3"), loaded) == ([], [str(models[1])])
    assert (run(*models, "--shard", "1/3"), loaded) == ([], [str(models[0])])
    shared = run(*models, "--shard", "2/3")

    for one, other in zip(alone, shared, strict=True):
        files = (Path(each["folder"], "predictions.jsonl").read_bytes() for each in (one, other))
        assert len(set(files)) == 1 and one["metrics"] == other["metrics"]


def test_items_name_their_scores_and_whether_their_word_was_seen(run, checkpoint, tmp_path):
    rows = [("We begin now.", "begin", {"start": 1}), ("A zebra ran.", "zebra", {"horse": 1})]
    stored = StoredResult.read(
        Path(run(checkpoint, "--benchmark", write_data(tmp_path / "two.jsonl", rows))[1]["folder"])
    )

    assert [(item["pos"], item["seen"]) for item in stored.items()] == [("verb", True), ("noun", False)]
    assert [item["id"] for item in stored.items()] == stored.result.items
