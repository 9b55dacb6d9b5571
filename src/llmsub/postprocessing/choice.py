"""The steps by name. This much needs no torch, so that a command can check its flags at once."""

from collections.abc import Iterable

from llmsub.errors import UserError

STEPS = ("lemmatise", "pos", "rerank", "cut", "fallback")
"""In the order in which they run."""
DEFAULT_RERANKER = "sentence-transformers/all-MiniLM-L6-v2"


def steps_named(names: str | Iterable[str]) -> tuple[str, ...]:
    """Commas may stand between names."""
    chosen = set((names if isinstance(names, str) else ",".join(names)).replace(",", " ").split())
    if unknown := chosen.difference(STEPS):
        raise UserError(f"there is no post-processing step {min(unknown)!r}; choose from {', '.join(STEPS)}")
    return tuple(step for step in STEPS if step in chosen)
