"""Substitutes for a word in context, from fine-tuned causal language models."""

from llmsub.errors import UserError
from llmsub.instance import Instance

__all__ = ["Instance", "UserError"]
