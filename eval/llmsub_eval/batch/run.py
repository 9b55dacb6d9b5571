"""The batch itself. Every pair is checked before the first model is loaded, and each model is loaded once."""

import gc
import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from pathlib import Path

from llmsub.data.sources import splits_of
from llmsub.errors import UserError
from llmsub_eval.batch.checkpoint import Checkpoint, with_steps
from llmsub_eval.batch.decoding import Decoding
from llmsub_eval.batch.evaluation import Evaluation
from llmsub_eval.batch.workers import Worker
from llmsub_eval.benchmark import Benchmark
from llmsub_eval.stored import StoredResult

logger = logging.getLogger(__name__)
Failures = dict[str, str]


def evaluate(
    names: Sequence[str],
    benchmarks: Sequence[Benchmark],
    output_dir: Path,
    decoding: Decoding,
    *,
    all_steps: bool = False,
    allow_overlap: bool = False,
    shard: str = "1/1",
) -> Iterator[StoredResult]:
    """The results that are complete once this worker has done its share, and then an error if any failed."""
    worker = Worker(shard)
    decoding = replace(decoding, device=decoding.device or worker.own_gpu)
    failures: Failures = {}
    by_checkpoint = {
        checkpoint.name: [
            Evaluation(checkpoint, each, decoding, output_dir, allow_overlap) for each in benchmarks
        ]
        for checkpoint in _open(names, all_steps, failures)
    }
    evaluations = [evaluation for group in by_checkpoint.values() for evaluation in group]
    share = set(worker.share([(evaluation, part) for evaluation in evaluations for part in evaluation.parts]))
    output_dir.mkdir(parents=True, exist_ok=True)

    shared = []
    for name, group in by_checkpoint.items():
        load = cache(decoding.load)
        with _noting_failure(name, failures):
            for evaluation in group:
                parts = [part for part in evaluation.parts if (evaluation, part) in share]
                if missing := list(filter(evaluation.lacks, parts)):
                    evaluation.decode(load(name), missing, show_progress=worker.speaks)
                if len(parts) == len(evaluation.parts) and not worker.has_fellow_ranks:
                    yield from evaluation.results()
                elif parts or worker.has_fellow_ranks:
                    shared.append(evaluation)
        load.cache_clear()
        gc.collect()  # two large models need not fit in memory together

    if worker.has_fellow_ranks:
        failures = worker.meet(failures)
    if worker.speaks:
        yield from _results_of_shared(shared, failures)
        if failures:
            reasons = "".join(f"\n  {name}: {reason}" for name, reason in failures.items())
            raise UserError(f"{len(failures)} of the checkpoints could not be scored:{reasons}")


def _open(names: Sequence[str], all_steps: bool, failures: Failures) -> list[Checkpoint]:
    for name in names:
        if splits_of(name.partition(":")[0]) and not Path(name).exists():
            raise UserError(f"{name} names data, not a model; repeat the flag for each: --benchmark {name}")
    checkpoints = []
    for name in dict.fromkeys(step for run in names for step in with_steps(run, all_steps)):
        with _noting_failure(name, failures):
            checkpoints.append(Checkpoint.open(name))
    return checkpoints


def _results_of_shared(evaluations: list[Evaluation], failures: Failures) -> Iterator[StoredResult]:
    waiting = 0
    for evaluation in evaluations:
        with _noting_failure(evaluation.checkpoint.name, failures):
            results = evaluation.results()
            waiting += not results and evaluation.checkpoint.name not in failures
            yield from results
    if waiting:
        logger.info("%d results wait for other shards; the last to finish scores them", waiting)


@contextmanager
def _noting_failure(name: str, failures: Failures) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # whatever is wrong with this checkpoint, the others may be sound
        failures[name] = str(error) if isinstance(error, UserError) else f"{type(error).__name__}: {error}"
        logger.warning("warning: leaving out %s, which failed; the cause follows at the end", name)
