"""`llmsub-eval score`."""

import logging
from pathlib import Path
from typing import Annotated

from typer import Option

from llmsub.cli.shell import JsonFlag, print_json
from llmsub_eval import scorers
from llmsub_eval.cli import flags
from llmsub_eval.cli.display import print_result
from llmsub_eval.significance import confidence_intervals

logger = logging.getLogger(__name__)


def score(
    scorer: Annotated[str, flags.SCORER],
    gold: Annotated[Path, flags.GOLD],
    predictions: Annotated[
        Path, Option("--predictions", help="A file in the benchmark's submission format.")
    ],
    mode: flags.ModeFlag = None,
    gold_ids_from: flags.GoldIdsFlag = None,
    no_mwe: flags.NoMweFlag = False,
    align: flags.AlignFlag = None,
    gold_format: flags.GoldFormatFlag = None,
    first_rows: flags.FirstRowsFlag = None,
    allow_missing: flags.AllowMissingFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Score any system's predictions."""
    options = scorers.Options(mode, gold_ids_from, no_mwe, align, gold_format, first_rows, allow_missing)
    result = scorers.score(scorer, gold, predictions, options)
    if not any(result.values.values()):
        logger.warning("warning: no answer in %s is right; check its separators and its case", predictions)
    intervals = confidence_intervals(result.metrics)
    if as_json:
        print_json({**result.values, **result.counts, "intervals": intervals, "signature": result.signature})
    else:
        print_result(result, intervals)
