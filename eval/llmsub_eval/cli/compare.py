"""`llmsub-eval compare`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from llmsub.cli.shell import JsonFlag, print_json, print_table
from llmsub.errors import UserError
from llmsub_eval import comparison, scorers
from llmsub_eval.cli import flags
from llmsub_eval.cli.display import figure, span
from llmsub_eval.stored import StoredResult


def compare(
    a: Annotated[Path, Argument(help="A result of `run` (its file or folder), or a prediction file.")],
    b: Annotated[Path, Argument(help="The same for the other system.")],
    scorer: Annotated[str | None, flags.SCORER] = None,
    gold: Annotated[Path | None, flags.GOLD] = None,
    mode: flags.ModeFlag = None,
    gold_ids_from: flags.GoldIdsFlag = None,
    no_mwe: flags.NoMweFlag = False,
    align: flags.AlignFlag = None,
    gold_format: flags.GoldFormatFlag = None,
    first_rows: flags.FirstRowsFlag = None,
    allow_missing: flags.AllowMissingFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Test whether two systems differ on the same items. Prediction files need --scorer and --gold."""
    options = scorers.Options(mode, gold_ids_from, no_mwe, align, gold_format, first_rows, allow_missing)
    if scorer and gold:
        first, second = (scorers.score(scorer, gold, path, options) for path in (a, b))
    elif scorer or gold or options.given():
        raise UserError("prediction files need both --scorer and --gold; stored results take no scorer flags")
    else:
        first, second = StoredResult.read(a).result, StoredResult.read(b).result

    differences = comparison.compare(first, second)
    if as_json:
        metrics = {
            name: {"a": first.values[name], "b": second.values[name], **difference._asdict()}
            for name, difference in differences.items()
        }
        print_json({"metrics": metrics, "signatures": {"a": first.signature, "b": second.signature}})
        return
    rows = []
    for name, (difference, interval, p_value) in differences.items():
        scale = first.metrics[name].scale
        figures = (figure(value, scale) for value in (first.values[name], second.values[name], difference))
        rows.append((name, *figures, span(interval, scale), f"{p_value:.4f}"))
    print_table(("metric", "A", "B", "B - A", "95% interval", "p"), rows)
    print(f"A: {first.signature}\nB: {second.signature}")
