"""Fold a LoRA adapter into its base model."""

from pathlib import Path

import torch

from llmsub.errors import UserError
from llmsub.manifest import Manifest
from llmsub.models import ModelSource


def merge_adapter(adapter: str | Path, output_dir: Path, dtype: torch.dtype = torch.float32) -> None:
    """Write whole weights that load without PEFT or the base model."""
    if output_dir.exists() and (output_dir.is_file() or any(output_dir.iterdir())):
        raise UserError(f"{output_dir} already exists and is not an empty folder; choose a new --output_dir")
    source = ModelSource(adapter)
    if not source.is_adapter:
        raise UserError(f"{adapter} holds whole weights, not a LoRA adapter; use it as it is")
    manifest = Manifest.read(source.name)
    tokenizer = source.load_tokenizer()
    output_dir.mkdir(parents=True, exist_ok=True)  # before the slow part, in case it cannot be made

    source.load_model(dtype, merge_adapter=True).save_pretrained(output_dir)
    tokenizer.save_pretrained(output_dir)
    if manifest:
        manifest.write(output_dir)
