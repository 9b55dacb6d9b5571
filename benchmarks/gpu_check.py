"""Check llmsub on this machine's GPU, on random weights of real shapes. Nothing is downloaded.

    python -m benchmarks.gpu_check [--shapes gpt2-large llama7b] [--work_dir DIR]
    python -m benchmarks.gpu_check --shapes tiny    # also runs without a GPU

Prints one JSON object for each check. The status is 1 if any failed.
"""

import argparse
import gc
import json
import math
import multiprocessing
import sys
import tempfile
import time
import traceback
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import torch

from benchmarks.meters import DEVICE, ON_GPU, host_peak_mib
from benchmarks.random_models import DATA, SHAPES, save_random_model
from llmsub.data import load
from llmsub.errors import UserError
from llmsub.likelihood import completion_batch, completion_log_probs
from llmsub.models import ModelSource
from llmsub.planning.hardware import GIB, Card, Hardware
from llmsub.planning.job import Job
from llmsub.planning.memory import Memory
from llmsub.planning.plan import make_plan
from llmsub.prompts import DEFAULT_TEMPLATE
from llmsub.prompts.encoder import DEFAULT_MAX_LENGTH, Encoder
from llmsub.substituter import Substituter
from llmsub.training.run import train

Result = dict[str, Any]

# The first of these that the plan finds to fit is trained.
WAYS_TO_TRAIN = (
    {"deepspeed": "zero2"},
    {"deepspeed": "zero3", "lora_rank": 16},
    {"deepspeed": "zero3_offload", "lora_rank": 16},
)
# The mean difference in a completion's log-probability that rounding can explain.
TOLERANCES = {torch.float16: 0.05, torch.bfloat16: 0.4}
TARGETS = 8
STEPS = 8


@torch.no_grad()
def forest(model_folder: Path) -> Result:
    """Completions get the same log-probabilities on forests as in separate sequences."""
    source = ModelSource(model_folder)
    encoder = Encoder(source.load_tokenizer(), DEFAULT_TEMPLATE, DEFAULT_MAX_LENGTH)
    pairs = [pair for each in load(DATA)[:TARGETS] for pair in encoder.pairs(each, each.substitutes)]

    def difference(dtype: torch.dtype) -> float:
        model = source.load_model(dtype).to(DEVICE).eval()
        plain = []
        for prompt, completion in pairs:
            logits = model(torch.tensor([prompt + completion[:-1]], device=DEVICE)).logits[0]
            log_probs = logits[len(prompt) - 1 :].float().log_softmax(-1)
            plain.append(log_probs[range(len(completion)), completion].sum())
        return (completion_log_probs(model, completion_batch(pairs)) - torch.stack(plain)).abs().mean().item()

    differences = {dtype: difference(dtype) for dtype in TOLERANCES}
    return {
        "passed": all(differences[dtype] <= limit for dtype, limit in TOLERANCES.items()),
        "mean_difference": {str(dtype): value for dtype, value in differences.items()},
    }


def training(model_folder: Path) -> Result:
    """A few steps of `train` under ZeRO, to a saved model."""
    settings = {
        "model": str(model_folder),
        "data": DATA,
        "output_dir": str(model_folder.with_name("run")),
        "max_steps": STEPS,
        "per_device_train_batch_size": 4,
        "validation_size": 0,
        "logging_steps": 1,
    }
    way, memory = first_that_fits(settings)
    # DeepSpeed's state and accelerate's choice of device last as long as their process.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        result = process.submit(train_and_measure, settings | way).result()
    planned = {"planned_gib": in_gib(memory.per_rank), "planned_host_gib": in_gib(memory.per_node)}
    return result | planned | way


def first_that_fits(settings: dict[str, Any]) -> tuple[dict[str, Any], Memory]:
    for way in WAYS_TO_TRAIN:
        planned = make_plan(Job.from_settings(settings | way, Hardware(this_card()))).as_given
        if planned.fits:
            return way, planned.memory
    raise UserError("no way of training this shape fits the device; choose a smaller one with --shapes")


def train_and_measure(settings: dict[str, Any]) -> Result:
    with redirect_stdout(sys.stderr):
        folder = train(**settings)
    *steps, totals = json.loads((folder / "trainer_state.json").read_bytes())["log_history"]
    return {
        "passed": len(steps) == STEPS and any(0 < step.get("grad_norm", 0) < math.inf for step in steps),
        "losses": [round(step["loss"], 2) for step in steps],
        "sentences_a_second": totals["train_samples_per_second"],  # with the time to save
        "peak_gib": in_gib(device_peak()),
        "peak_host_gib": in_gib(host_peak()),
    }


def search(model_folder: Path) -> Result:
    """Random weights are unsure of everything, so this is the search at its slowest."""
    substituter = Substituter.from_pretrained(model_folder)
    instances = load(DATA)[:TARGETS]
    start = time.perf_counter()
    lists = list(substituter.suggest_many(instances, k=10))
    seconds = time.perf_counter() - start
    scores = [[substitute.score for substitute in found] for found in lists]
    return {
        "passed": all(len(each) == 10 and each == sorted(each, reverse=True) for each in scores),
        "targets_a_second": round(len(instances) / seconds, 2),
        "peak_gib": in_gib(device_peak()),
    }


def this_card() -> Card | None:
    if not ON_GPU:
        return None
    card = torch.cuda.get_device_properties(DEVICE)
    return Card(card.name, card.total_memory / GIB, (card.major, card.minor))


def host_peak() -> int:
    return round(host_peak_mib() * 2**20)


def device_peak() -> int:
    return torch.cuda.max_memory_allocated() if ON_GPU else host_peak()


def in_gib(size: float) -> float:
    return round(size / GIB, 2)


def attempt(check: Callable[[Path], Result], model_folder: Path) -> Result:
    if ON_GPU:
        gc.collect()
        torch.cuda.empty_cache()
        torch.cuda.reset_peak_memory_stats()
    try:
        return check(model_folder)
    except Exception as error:  # time on a GPU is scarce, so the other checks still run
        traceback.print_exc()
        return {"passed": False, "error": repr(error)}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=["gpt2-large", "llama7b"])
    parser.add_argument("--work_dir", type=Path, help="Where up to 20 GB of temporary files go.")
    options = parser.parse_args()
    if not ON_GPU and options.shapes != ["tiny"]:
        parser.error("torch finds no GPU here; --shapes tiny runs on the CPU")

    device = card.name if (card := this_card()) else "cpu"
    passed = True
    report = sys.stdout  # kept clear of DeepSpeed's messages
    for shape in options.shapes:
        with tempfile.TemporaryDirectory(dir=options.work_dir) as work, redirect_stdout(sys.stderr):
            model_folder = Path(work, "model")
            save_random_model(shape, model_folder)
            for check in (forest, training, search):
                result = attempt(check, model_folder)
                passed &= result["passed"]
                record = {"device": device, "shape": shape, "check": check.__name__, **result}
                print(json.dumps(record), file=report, flush=True)
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
