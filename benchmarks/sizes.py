"""Every command, start-up included, and the Python API, on inputs of growing size."""

import json
import random
import re
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

from benchmarks.meters import host_peak_mib
from llmsub.cli.shell import print_table
from llmsub.data import load
from llmsub.data.formats.record import to_record
from llmsub.instance import Instance
from llmsub.postprocessing.choice import DEFAULT_ENCODER, DEFAULT_LANGUAGE_MODEL, EVIDENCE
from llmsub.postprocessing.mix import Mix
from llmsub_eval.formats.suggestions import write_records

_API = "-c 'from llmsub.data import load; from llmsub import Substituter; "
_GOLD = "--scorer weighted --gold long.jsonl"
_MOST_IN_A_DOCUMENT = 1000  # each line of the file repeats the text

WITHOUT_A_MODEL = {
    "--help": "-m llmsub --help",
    "data list": "-m llmsub data list",
    "data show": "-m llmsub data show long.jsonl --json",
    "score": f"-m llmsub_eval score {_GOLD} --predictions a.jsonl",
    "compare": f"-m llmsub_eval compare {_GOLD} a.jsonl b.jsonl",
    "overlap checks": '-c \'import llmsub.data as data; data.training_data(["long.jsonl", "ls21"])\'',
    "plan, which collates": "-m llmsub plan recipe.yaml --model {model} --data long.jsonl",
}
WITH_A_MODEL = {
    "suggest, long contexts": "-m llmsub suggest --model {model} --input long.jsonl",
    "suggest, Spanish": "-m llmsub suggest --model {model} --input spanish.jsonl --language es",
    "suggest, phrases": "-m llmsub suggest --model {model} --input phrases.jsonl",
    "suggest, one document": "-m llmsub suggest --model {model} --input document.jsonl",
    "suggest, reranked": "-m llmsub suggest --model {model} --input long.jsonl --postprocess rerank",
    "suggest, fitted reranker": "-m llmsub suggest --model {model} --input long.jsonl --postprocess rerank"
    " --reranker reranker.json",
    "suggest, bundled": "-m llmsub suggest --input long.jsonl",
    "suggest, lists": "-m llmsub suggest --model {list_model} --input long.jsonl",
    "rank_many": _API + 'import sys; tasks = [(each, list(each.substitutes)) for each in load("long.jsonl")];'
    " list(Substituter.from_pretrained(sys.argv[1]).rank_many(tasks))' {model}",
    "run": "-m llmsub_eval run {model} --benchmark long.jsonl --output_dir results --allow_overlap",
    "report": "-m llmsub_eval report results",
}
WITH_TRAINING = {
    "train, an epoch of LoRA": "-m llmsub train --config lora.yaml --model {model} --output_dir adapter",
    "merge": "-m llmsub merge adapter --output_dir merged",
    "study, of that one run": "-m llmsub_eval study study.yaml --output_dir study",
}


def time_commands(commands: dict[str, str], sizes: Sequence[int], **models: str) -> None:
    quoted = {name: shlex.quote(model) for name, model in models.items()}
    columns = []
    for size in sizes:
        with tempfile.TemporaryDirectory() as folder:
            _write_inputs(Path(folder), size)
            _write_recipes(Path(folder), models.get("model"))
            columns.append([_timed(command.format_map(quoted), folder) for command in commands.values()])
    print_table(("targets", *(f"{size:,}" for size in sizes)), zip(commands, *columns, strict=True))


def _timed(command: str, folder: str) -> str:
    start, peak = time.perf_counter(), 0.0
    with subprocess.Popen(
        [sys.executable, *shlex.split(command)], cwd=folder, stdout=subprocess.DEVNULL
    ) as run:
        while run.poll() is None:
            peak = max(peak, host_peak_mib(run.pid))
            time.sleep(0.02)
    cell = (
        f"status {run.returncode}"
        if run.returncode
        else f"{time.perf_counter() - start:.1f} s, {peak:.0f} MiB"
    )
    print(f"Finished {command}: {cell}", file=sys.stderr)
    return cell


def _write_inputs(folder: Path, size: int) -> None:
    swords = load("swords:dev")
    long = list(_stretched(swords, size))
    inputs = {
        "long": long,
        "spanish": _stretched(load("tsar2022-es:test"), size),
        "phrases": map(_as_a_phrase, long),
        "document": _long_words_of(" ".join(dict.fromkeys(each.text for each in swords)), size),
    }
    for name, instances in inputs.items():
        write_records(folder / f"{name}.jsonl", map(to_record, instances))
    for name in "ab":
        draw = random.Random(name).choices
        write_records(
            folder / f"{name}.jsonl", ({"substitutes": draw([*each.substitutes], k=10)} for each in long)
        )


def _write_recipes(folder: Path, model: str | None) -> None:
    lora = {"data": str(folder / "long.jsonl"), "lora_rank": 8, "num_train_epochs": 1, "validation_size": 0}
    scoring = {"benchmark": f"{lora['data']}:validation", "allow_overlap": True}
    recipes = {
        "recipe": {"output_dir": "run", "hardware": {"gpu": "a100-80"}},
        "lora": lora,
        "study": {"settings": lora, "grid": {"model": [model]}, "evaluate": scoring},
    }
    for name, recipe in recipes.items():
        (folder / f"{name}.yaml").write_text(json.dumps(recipe))
    Mix(dict.fromkeys(EVIDENCE, 1), 16, DEFAULT_ENCODER, DEFAULT_LANGUAGE_MODEL).write(
        folder / "reranker.json"
    )


def _stretched(instances: Iterable[Instance], size: int) -> Iterator[Instance]:
    """A number in front makes each text new, so that no cache or shared prefix helps."""
    for number, each in enumerate(islice(cycle(instances), size)):
        shift = len(lead := f"{number}. ")
        span = {"start": each.start + shift, "end": each.end + shift}
        yield replace(each, text=lead + each.text, **span, id=str(number), sentence_id=None)


def _long_words_of(text: str, size: int) -> list[Instance]:
    spans = [word.span() for word in re.finditer(r"(?<= )[a-z]{6,}(?= )", text)][
        : min(size, _MOST_IN_A_DOCUMENT)
    ]
    text = text[: spans[-1][1] + 1000]
    return [Instance(text, *span) for span in spans]


def _as_a_phrase(each: Instance) -> Instance:
    more = re.match(r"( \w+(?= )){,5}", each.text[each.end :])
    return replace(each, end=each.end + (more.end() if more else 0), lemma=None, pos=None)
