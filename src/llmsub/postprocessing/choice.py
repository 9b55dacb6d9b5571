"""Steps and evidence by name. This much needs no torch, so that a command can check its flags at once."""

from collections.abc import Iterable

from llmsub.errors import UserError

STEPS = ("lemmatise", "pos", "rerank", "simpler", "cut", "fallback")
"""In the order in which they run."""
DEFAULT_RERANKER = "sentence-transformers/all-MiniLM-L6-v2"

EVIDENCE = (
    *("score", "likelihood", "closeness", "frequency", "phrase", "echo"),
    *("sense", "looser", "neighbour", "definition", "antonym"),
)
"""What a fitted reranker weighs by default."""
_ON_REQUEST = ("fluency", "similarity", "synonym")
DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L12-v2"
DEFAULT_LANGUAGE_MODEL = "openai-community/gpt2"


def steps_named(names: str | Iterable[str]) -> tuple[str, ...]:
    return _named(names, STEPS, "post-processing step")


def evidence_named(names: str) -> tuple[str, ...]:
    """The model's own score always counts."""
    return _named(f"score,{names}", EVIDENCE + _ON_REQUEST, "evidence")


def _named(names: str | Iterable[str], known: tuple[str, ...], kind: str) -> tuple[str, ...]:
    """Commas may stand between names."""
    chosen = set((names if isinstance(names, str) else ",".join(names)).replace(",", " ").split())
    if unknown := chosen.difference(known):
        raise UserError(f"there is no {kind} {min(unknown)!r}; choose from {', '.join(known)}")
    return tuple(name for name in known if name in chosen)
