"""Fold a LoRA adapter into its base model, and average the weights of several checkpoints."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from transformers import PreTrainedModel

from llmsub.errors import UserError
from llmsub.manifest import FINGERPRINTS, Manifest
from llmsub.models import ModelSource
from llmsub.progress import bars_only_after

logger = logging.getLogger(__name__)

_SIZES = ("model_type", "vocab_size", "hidden_size", "num_hidden_layers", "num_attention_heads")
_DECODING_SETTINGS = ("template", "language", "writes_lemmas")


def merge(checkpoints: Sequence[str | Path], output_dir: Path, dtype: torch.dtype = torch.float32) -> None:
    """Write whole weights that load without PEFT or the base model."""
    if output_dir.exists() and (output_dir.is_file() or any(output_dir.iterdir())):
        raise UserError(f"{output_dir} already exists and is not an empty folder; choose a new --output_dir")
    first, *others = sources = list(map(ModelSource, checkpoints))
    if not (others or first.is_adapter):
        raise UserError(f"{checkpoints[0]} holds whole weights, not a LoRA adapter; use it as it is")
    _require_alike({source.name: source.config for source in sources}, _SIZES)
    manifest = _joint_manifest(sources)
    tokenizer = first.load_tokenizer()
    output_dir.mkdir(parents=True, exist_ok=True)  # before the slow part, in case it cannot be made

    model = _average(sources).to(dtype) if others else first.load_model(dtype)
    with bars_only_after():
        model.save_pretrained(output_dir)
    tokenizer.save_pretrained(output_dir)
    if manifest:
        manifest.write(output_dir)


@torch.no_grad()
def _average(sources: Sequence[ModelSource]) -> PreTrainedModel:
    """A running mean, so that no more than two models are in memory."""
    mean = sources[0].load_model(torch.float32)
    for count, source in enumerate(sources[1:], 2):
        _move_towards(mean, source, 1 / count)
    return mean


def _move_towards(mean: PreTrainedModel, source: ModelSource, share: float) -> None:
    own, added = (list(model.parameters()) for model in (mean, source.load_model(torch.float32)))
    if [weight.shape for weight in own] != [weight.shape for weight in added]:
        raise UserError(f"the weights of {source.name} have other shapes, so they cannot be averaged")
    for weight, other in zip(own, added, strict=True):
        weight.lerp_(other, share)


def _joint_manifest(sources: Sequence[ModelSource]) -> Manifest | None:
    """That of the last, but the average has seen whatever any of its parts has."""
    manifests = {source.name: found for source in sources if (found := Manifest.read(source.name))}
    if len(sources) == 1 or not manifests:
        return next(iter(manifests.values()), None)
    _require_alike(manifests, _DECODING_SETTINGS)
    if unknown := [source.name for source in sources if source.name not in manifests]:
        logger.warning("warning: %s has no llmsub.json, so overlap with its data goes unchecked", unknown[0])
    *_, last = parts = manifests.values()
    seen: dict[str, Any] = {
        name: frozenset().union(*(getattr(part, name) for part in parts)) for name in FINGERPRINTS
    }
    return replace(
        last,
        settings=last.settings | {"averaged": " + ".join(source.name for source in sources)},
        train_targets=max(part.train_targets for part in parts),
        **seen,
    )


def _require_alike(parts: Mapping[str, object], names: Sequence[str]) -> None:
    (first, wanted), *others = parts.items()
    for other, found in others:
        if unlike := [name for name in names if getattr(wanted, name, None) != getattr(found, name, None)]:
            raise UserError(f"{first} and {other} differ in {unlike[0]}, so they cannot be averaged")
