"""Scorers by name: a gold file and any system's predictions in, a signed result out."""

from collections.abc import Callable
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

from llmsub.errors import UserError
from llmsub_eval.result import Result
from llmsub_eval.scorers import semeval, simplification, swords, weighted
from llmsub_eval.scorers.options import Options

__all__ = ["SCORERS", "Options", "score"]

SCORERS: dict[str, tuple[Callable[[Path, Path, Options], Result], set[str]]] = {
    "semeval07": (semeval.score_best_or_oot, {"gold_ids_from", "mode"}),
    "gap": (semeval.score_gap, {"gold_ids_from", "no_mwe"}),
    "promptsub": (semeval.score_as_promptsub, {"gold_ids_from"}),
    "lexsubgen": (semeval.score_as_lexsubgen, {"gold_ids_from"}),
    "swords": (swords.score, {"gold_ids_from"}),
    "tsar2022": (
        simplification.score_as_tsar,
        {"gold_ids_from", "gold_format", "first_rows", "align", "allow_missing"},
    ),
    "lsllama": (simplification.score_as_poster, {"gold_ids_from", "gold_format", "first_rows"}),
    "weighted": (weighted.score, set()),
}
"""Each scorer with the options that it takes."""


def score(scorer: str, gold: Path, predictions: Path, options: Options | None = None) -> Result:
    if scorer not in SCORERS:
        raise UserError(f"there is no scorer {scorer!r}; choose from {', '.join(SCORERS)}")
    function, accepted = SCORERS[scorer]
    options = options or Options()
    if stray := sorted(options.given() - accepted):
        raise UserError(f"--{stray[0]} does not apply to the scorer {scorer}; leave it out")
    result = function(gold, predictions, options)
    settings = {"data": gold.name, "rule": scorer, **result.settings, "version": version("llmsub")}
    return replace(result, settings=settings)
