"""The choices that the official programs offer."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal

from llmsub_eval.formats.simplification import GoldFormat
from llmsub_eval.metrics.semeval import Mode

Alignment = Literal["pair", "row"]


@dataclass(frozen=True, slots=True)
class Options:
    """Each is explained with its flag in `llmsub-eval score --help`."""

    mode: Mode | None = None
    gold_ids_from: Path | None = None
    no_mwe: bool = False
    align: Alignment | None = None
    gold_format: GoldFormat | None = None
    first_rows: int | None = None
    allow_missing: bool = False

    def given(self) -> set[str]:
        return {name for name, value in asdict(self).items() if value}
