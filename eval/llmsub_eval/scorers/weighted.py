"""The scorer of any data that llmsub reads, against the output of `llmsub suggest --json`."""

import logging
from pathlib import Path

from llmsub.data import load
from llmsub.errors import UserError
from llmsub_eval.formats.files import bad_line
from llmsub_eval.formats.suggestions import read_suggestions
from llmsub_eval.metrics import semeval, weighted
from llmsub_eval.metrics.ratio import aggregate
from llmsub_eval.result import Result
from llmsub_eval.scorers.items import signed
from llmsub_eval.scorers.options import Options

logger = logging.getLogger(__name__)


def score(gold_file: Path, predictions: Path, options: Options) -> Result:
    instances, answers = load(gold_file), read_suggestions(predictions)
    if len(answers) != len(instances):
        raise UserError(
            f"{predictions} has {len(answers)} lines for {len(instances)} targets, and they pair up by order"
        )
    gold, judged = {}, []
    for row, (instance, (line, target, forms)) in enumerate(zip(instances, answers, strict=True), 1):
        if target not in (None, instance.target):
            problem = f"lines pair up by order, but the gold has {instance.target!r} here and not {target!r}"
            raise bad_line(predictions, line, problem)
        if instance.substitutes:
            weights = {word: float(weight) for word, weight in instance.substitutes.items()}
            gold[str(row)] = (instance.text, instance.start, instance.end, weights)
            judged.append(weighted.judge(weights, forms))
    if not gold:
        raise UserError(f"{gold_file} has no gold substitutes to score against")
    if ignored := len(instances) - len(gold):
        logger.warning("warning: %d targets have no gold substitutes and are not scored", ignored)
    metrics = aggregate(judged, scale=100, rounding=semeval.round_half_up)
    return signed(gold, metrics, {"ignored": ignored}, match="text-or-lemma", case="folded", k=10)
