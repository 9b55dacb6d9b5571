"""Which items are scored, and what to say when predictions skip some or repeat an answer."""

import logging
from collections.abc import Collection, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import TypeVar

from llmsub.data.formats.rows import numbered_lines
from llmsub.errors import UserError
from llmsub_eval.formats.files import bad_line
from llmsub_eval.keys import digest
from llmsub_eval.metrics.ratio import Metric
from llmsub_eval.result import Result
from llmsub_eval.scorers.options import Options

logger = logging.getLogger(__name__)
Item = TypeVar("Item")


def select(gold: Mapping[str, Item], path: Path, options: Options) -> dict[str, Item]:
    """The gold items that the options keep, in file order."""
    wanted = _second_column(options.gold_ids_from) if options.gold_ids_from else gold
    selected = {id: item for id, item in islice(gold.items(), options.first_rows) if id in wanted}
    if not selected:
        listed = f" with an id from column 2 of {options.gold_ids_from}" if options.gold_ids_from else ""
        raise UserError(f"{path} holds no gold item{listed}")
    return selected


def find_missing(gold: Collection[str], answered: Collection[str], predictions: Path) -> list[str]:
    missing = [id for id in gold if id not in answered]
    if len(missing) == len(gold):
        raise UserError(
            f"{predictions}: nothing matches the gold, whose first item is {missing[0]!r};"
            " check that both files are of one benchmark and split, and suit the scorer"
        )
    return missing


def describe_missing(missing: list[str], gold: Collection[str], predictions: Path) -> str:
    return f"{predictions} omits {len(missing)} of the {len(gold)} gold items (the first is {missing[0]})"


def note_unanswered(
    gold: Collection[str], answers: Mapping[str, object], predictions: Path, effect: str
) -> dict[str, int]:
    """Warn, and give the signature's entry. An empty list is no more of an answer than an omitted one."""
    ids = [id for id in gold if not answers.get(id)]
    return _note("unanswered", ids, gold, f"{predictions} has no answer", effect)


def note_repeats(
    gold: Collection[str], answers: Mapping[str, Sequence[str]], predictions: Path
) -> dict[str, int]:
    """Likewise, for the rules that credit an answer as often as it is given."""
    ids = [id for id in gold if (words := answers.get(id)) and len(set(words)) < len(words)]
    effect = "the official rule credits it each time, which can inflate the scores, even past their maximum"
    return _note("repeats", ids, gold, f"{predictions} repeats an answer", effect)


def signed(
    gold: Mapping[str, object], metrics: dict[str, Metric], counts: dict[str, int], **settings: str | int
) -> Result:
    settings |= {"items": len(gold), "gold": digest(list(gold.values()))}
    return Result(settings, list(gold), metrics, counts)


def _note(name: str, ids: list[str], gold: Collection[str], finding: str, effect: str) -> dict[str, int]:
    if not ids:
        return {}
    extent = f"{len(ids)} of the {len(gold)} gold items (the first is {ids[0]})"
    logger.warning("warning: %s for %s; %s", finding, extent, effect)
    return {name: len(ids)}


def _second_column(path: Path) -> set[str]:
    ids = set()
    for number, line in numbered_lines(path):
        if "\t" not in line:
            raise bad_line(path, number, "the id must stand in the second of the tab-separated columns")
        ids.add(line.split("\t")[1].strip())
    return ids
