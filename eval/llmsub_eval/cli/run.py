"""`llmsub-eval run`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from llmsub.cli.shell import JsonFlag, print_json
from llmsub_eval.benchmark import Benchmark
from llmsub_eval.cli.display import print_result
from llmsub_eval.evaluation import evaluate


def run(
    checkpoints: Annotated[
        list[str], Argument(metavar="CHECKPOINT...", help="Trained folders, or pretrained models' names.")
    ],
    data: Annotated[
        list[str], Option("--benchmark", metavar="DATA", help="A file, NAME or NAME:SPLIT; may be repeated.")
    ],
    output_dir: Annotated[Path, Option("--output_dir", help="Where predictions and results are kept.")],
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
    beam_width: Annotated[int, Option("--beam_width", min=1, help="Hypotheses kept by the search.")] = 50,
    device: Annotated[str | None, Option("--device", help="By default a GPU if there is one.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Decode benchmarks with checkpoints, and score the answers."""
    benchmarks = [Benchmark.load(name, limit, ranking, language) for name in dict.fromkeys(data)]
    for evaluation in evaluate(
        checkpoints, benchmarks, output_dir, allow_overlap=allow_overlap, beam_width=beam_width, device=device
    ):
        if as_json:
            print_json({**evaluation.summary(), "folder": str(evaluation.folder)})
        else:
            print(f"\n{evaluation.checkpoint} on {evaluation.benchmark}")
            print_result(evaluation.result, evaluation.intervals)
            print(f"stored in {evaluation.folder}")
