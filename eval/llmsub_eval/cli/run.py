"""`llmsub-eval run`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from llmsub.cli import decoding_flags as flags
from llmsub.cli.shell import JsonFlag
from llmsub.errors import UserError
from llmsub.postprocessing.choice import DEFAULT_RERANKER, steps_named
from llmsub_eval.benchmark import Benchmark
from llmsub_eval.cli.display import print_stored


def run(
    checkpoints: Annotated[
        list[str], Argument(metavar="CHECKPOINT...", help="Trained folders, or pretrained models' names.")
    ],
    data: Annotated[
        list[str], Option("--benchmark", metavar="DATA", help="A file, NAME or NAME:SPLIT; may be repeated.")
    ],
    output_dir: Annotated[Path, Option("--output_dir", help="Where predictions and results are kept.")],
    all_steps: Annotated[bool, Option("--all_steps", help="Score each run's saved steps too.")] = False,
    limit: Annotated[
        int | None, Option("--limit", min=1, help="Score a seeded sample of this many targets.")
    ] = None,
    ranking: Annotated[
        bool, Option("--ranking", help="Rank the benchmark's own candidates, and report GAP.")
    ] = False,
    allow_overlap: Annotated[
        bool, Option("--allow_overlap", help="Score a checkpoint on sentences that it has seen.")
    ] = False,
    language: Annotated[
        str | None, Option("--language", help="Of your own files, such as es; by default the checkpoint's.")
    ] = None,
    beam_width: flags.BeamWidthFlag = 50,
    repetition_penalty: flags.RepetitionPenaltyFlag = None,
    postprocess: flags.PostprocessFlag = None,
    reranker: flags.RerankerFlag = DEFAULT_RERANKER,
    device: flags.DeviceFlag = None,
    dtype: flags.DtypeFlag = None,
    shard: Annotated[
        str, Option("--shard", metavar="I/N", help="Do the I-th of N shares of the work.")
    ] = "1/1",
    as_json: JsonFlag = False,
) -> None:
    """Decode benchmarks with checkpoints, and score the answers. A rerun does only what is missing."""
    steps = postprocess_steps(postprocess, ranking)
    benchmarks = [Benchmark.load(name, limit, ranking, language) for name in dict.fromkeys(data)]

    from llmsub_eval.batch.decoding import Decoding  # these bring in torch, which `score` does without
    from llmsub_eval.batch.run import evaluate

    decoding = Decoding(beam_width, repetition_penalty, steps, reranker, device, dtype)
    for stored in evaluate(
        checkpoints,
        benchmarks,
        output_dir,
        decoding,
        all_steps=all_steps,
        allow_overlap=allow_overlap,
        shard=shard,
    ):
        print_stored(stored, as_json)


def postprocess_steps(names: list[str] | None, ranking: bool) -> tuple[str, ...]:
    if names and ranking:
        raise UserError("--ranking keeps all the given candidates, so it takes no --postprocess")
    return steps_named(names or ())
