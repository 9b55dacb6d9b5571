"""What both commands share: results on standard output, logs and mistakes on standard error."""

import atexit
import gc
import json
import logging
import os
import sys
from collections.abc import Iterable, Sequence
from typing import Annotated, Any

import typer
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from llmsub.errors import UserError

JsonFlag = Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")]


def new_app(description: str) -> typer.Typer:
    return typer.Typer(
        help=description,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )


def run_app(app: typer.Typer, arguments: Sequence[str] | None = None) -> None:
    """Run a command; a user's mistake ends it with one message and exit status 2."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")  # torch takes huge pages, with fewer page faults
    # Full collections would walk all the objects of torch and transformers, on the way in and out.
    gc.set_threshold(*gc.get_threshold()[:2], 1000)
    atexit.register(gc.freeze)
    for package in ("llmsub", "llmsub_eval"):
        logger = logging.getLogger(package)
        logger.handlers = [logging.StreamHandler()]
        logger.setLevel(logging.INFO if is_first_rank() else logging.WARNING)
        logger.propagate = False
    try:
        app(arguments)
    except (UserError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)


def is_first_rank() -> bool:
    """In a distributed run, one process speaks for all."""
    return os.environ.get("RANK", "0") == "0"


def print_json(record: Any) -> None:
    print(json.dumps(record, ensure_ascii=False))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for title in header:
        table.add_column(Text(title), overflow="fold")
    for row in rows:
        table.add_row(*(Text(str(cell)) for cell in row))  # Text keeps "[bold]" from being read as markup
    Console().print(table)
