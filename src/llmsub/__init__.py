"""Substitutes for a word in context, from fine-tuned causal language models."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from llmsub.errors import UserError
from llmsub.instance import Instance, marked_targets
from llmsub.substitute import Substitute

if TYPE_CHECKING:
    from llmsub.substituter import Substituter

__all__ = ["Instance", "Substitute", "Substituter", "UserError", "marked_targets"]


def __getattr__(name: str) -> Any:
    # It needs torch, which takes seconds to import and which the data and scoring commands never use.
    if name == "Substituter":
        return import_module("llmsub.substituter").Substituter
    raise AttributeError(f"module 'llmsub' has no attribute {name!r}")
