"""Substitutes for a word in context, from fine-tuned causal language models."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from llmsub.errors import UserError
from llmsub.instance import Instance

if TYPE_CHECKING:
    from llmsub.substituter import Substitute, Substituter

__all__ = ["Instance", "Substitute", "Substituter", "UserError"]


def __getattr__(name: str) -> Any:
    # These need torch, which takes seconds to import and which the data and scoring commands never use.
    if name in ("Substitute", "Substituter"):
        return getattr(import_module("llmsub.substituter"), name)
    raise AttributeError(f"module 'llmsub' has no attribute {name!r}")
