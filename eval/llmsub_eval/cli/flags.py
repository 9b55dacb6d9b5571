"""The scorers' flags, which `score` and `compare` share."""

from pathlib import Path
from typing import Annotated

from typer import Option

from llmsub_eval.formats.simplification import GoldFormat
from llmsub_eval.metrics.semeval import Mode
from llmsub_eval.scorers import SCORERS
from llmsub_eval.scorers.options import Alignment

SCORER = Option("--scorer", metavar="NAME", help=f"One of {', '.join(SCORERS)}.")
GOLD = Option("--gold", help="The benchmark's gold file.")

ModeFlag = Annotated[
    Mode | None, Option("--mode", help="semeval07: by default best for `::` lines and oot for `:::` lines.")
]
GoldIdsFlag = Annotated[
    Path | None, Option("--gold_ids_from", help="Score only the items whose id is in column 2 of this file.")
]
NoMweFlag = Annotated[bool, Option("--no_mwe", help="gap: leave out words with a space or a hyphen.")]
AlignFlag = Annotated[
    Alignment | None,
    Option("--align", help="tsar2022: match rows by their pair of sentence and word (default) or by order."),
]
GoldFormatFlag = Annotated[
    GoldFormat | None,
    Option("--gold_format", help="tsar2022, lsllama: by default told from the first row of the gold."),
]
FirstRowsFlag = Annotated[
    int | None, Option("--first_rows", min=1, help="tsar2022, lsllama: score only this many gold rows.")
]
AllowMissingFlag = Annotated[
    bool, Option("--allow_missing", help="tsar2022: average over the predicted items, as the original does.")
]
