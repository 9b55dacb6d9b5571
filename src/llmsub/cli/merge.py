"""`llmsub merge`."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated, Literal

import typer


def merge(
    adapter: Annotated[str, typer.Argument(help="A folder from `llmsub train --lora_rank N`.")],
    output_dir: Annotated[Path, typer.Option("--output_dir", help="A new or empty folder.")],
    dtype: Annotated[
        Literal["float32", "float16", "bfloat16"],
        typer.Option(help="16 bits halve memory and disk, but round the adapter's changes."),
    ] = "float32",
) -> None:
    """Fold a LoRA adapter into its base model, giving whole weights."""
    import torch

    from llmsub.merging import merge_adapter

    with redirect_stdout(sys.stderr):  # saving imports DeepSpeed, which logs to standard output
        merge_adapter(adapter, output_dir, getattr(torch, dtype))
    print(output_dir)
