"""One entry of a ranked list."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Substitute:
    text: str
    """Inflected and capitalised like the target."""
    lemma: str
    score: float
    """The model's log-probability."""
