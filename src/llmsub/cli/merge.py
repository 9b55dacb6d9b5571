"""`llmsub merge`."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated, Literal

import typer


def merge(
    checkpoints: Annotated[
        list[str], typer.Argument(help="An adapter, or several checkpoints of one base model to average.")
    ],
    output_dir: Annotated[Path, typer.Option("--output_dir", help="A new or empty folder.")],
    dtype: Annotated[
        Literal["float32", "float16", "bfloat16"],
        typer.Option(help="16 bits halve memory and disk, but round the adapter's changes."),
    ] = "float32",
) -> None:
    """Fold a LoRA adapter into its base model, or average checkpoints, giving whole weights."""
    import torch

    from llmsub import merging

    with redirect_stdout(sys.stderr):  # saving imports DeepSpeed, which logs to standard output
        merging.merge(checkpoints, output_dir, getattr(torch, dtype))
    print(output_dir)
