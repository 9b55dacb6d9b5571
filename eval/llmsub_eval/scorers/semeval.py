"""The four scorers of SemEval-style gold files, which LS07 and CoInCo have."""

import logging
from collections.abc import Collection, Mapping, Sequence
from functools import partial
from itertools import compress
from pathlib import Path

from llmsub.errors import UserError
from llmsub_eval.formats.files import bad_line
from llmsub_eval.formats.ranking import read_rankings
from llmsub_eval.formats.semeval import Submission, read_gold, read_submission
from llmsub_eval.metrics import gap, precision, semeval
from llmsub_eval.metrics.ratio import aggregate
from llmsub_eval.result import Result
from llmsub_eval.scorers.items import (
    describe_missing,
    find_missing,
    note_repeats,
    note_unanswered,
    select,
    signed,
)
from llmsub_eval.scorers.options import Options

logger = logging.getLogger(__name__)

COUNTED_BY = {
    "total": "recall",
    "attempted": "precision",
    "mode_total": "mode_recall",
    "mode_attempted": "mode_precision",
}


def score_best_or_oot(gold_file: Path, predictions: Path, options: Options) -> Result:
    gold = select(read_gold(gold_file), gold_file, options)
    submission = _read_with_warnings(predictions, options)
    missing = len(find_missing(gold, submission.answers, predictions))
    parsed = [semeval.parse_gold(item.entries) for item in gold.values()]
    answers = {id: list(map(semeval.normalise, submission.answers.get(id, []))) for id in gold}
    judged = list(map(partial(semeval.judge, mode=submission.mode), parsed, answers.values()))
    effect = "the recalls count them as wrong, but the precisions leave them out, and can rise"
    notes = _notes(gold, answers, predictions, effect)

    metrics = aggregate(judged, scale=100, rounding=semeval.round_half_up)
    counts = {name: int(sum(metrics[metric].possible)) for name, metric in COUNTED_BY.items()}
    counts |= {"missing": missing, "malformed_lines": len(submission.malformed_lines)}
    if submission.mode == "best":
        return signed(gold, metrics, counts, mode="best", k="all", **notes)
    attempts = compress(answers.values(), metrics["precision"].possible)
    counts["lines_with_duplicates"] = sum(len(set(words)) < len(words) for words in attempts)
    return signed(gold, metrics, counts, mode="oot", k=semeval.OOT_ANSWERS, **notes)


def score_gap(gold_file: Path, predictions: Path, options: Options) -> Result:
    gold = select(read_gold(gold_file), gold_file, options)
    named = {f"{item.key} {id}": item for id, item in gold.items()}
    rankings = read_rankings(predictions)
    if missing := find_missing(named, rankings, predictions):
        cure = "GAP needs a RESULT line for each, even an empty one; --gold_ids_from scores a part"
        raise UserError(f"{describe_missing(missing, gold, predictions)}; {cure}")
    ratios = [gap.judge(item.counts(), rankings[name], options.no_mwe) for name, item in named.items()]
    scored = int(sum(ratio.possible for ratio in ratios))
    metrics = aggregate([{"mean_gap": ratio} for ratio in ratios], scale=1)
    counts = {"scored": scored, "ignored": len(gold) - scored}
    notes = note_repeats(named, rankings, predictions)
    return signed(gold, metrics, counts, mwe="no" if options.no_mwe else "yes", k="all", **notes)


def score_as_promptsub(gold_file: Path, predictions: Path, options: Options) -> Result:
    gold = select(read_gold(gold_file), gold_file, options)
    answers = _read_with_warnings(predictions, options).answers
    counts = {"missing": len(find_missing(gold, answers, predictions))}
    judged = [precision.judge_as_promptsub(item.counts(), answers.get(id, [])) for id, item in gold.items()]
    return signed(gold, aggregate(judged, scale=100), counts, k=10, **_notes(gold, answers, predictions))


def score_as_lexsubgen(gold_file: Path, predictions: Path, options: Options) -> Result:
    gold = select(read_gold(gold_file), gold_file, options)
    _, answers, line_numbers, _ = _read_with_warnings(predictions, options)
    counts = {"missing": len(find_missing(gold, answers, predictions))}
    for id, words in answers.items():
        if id in gold and len(words) < 10:
            problem = f"lexsubgen needs ten answers, not {len(words)}; the scorer promptsub allows fewer"
            raise bad_line(predictions, line_numbers[id], problem)
    judged = [precision.judge_as_lexsubgen(item.counts(), answers.get(id, [])) for id, item in gold.items()]
    metrics = aggregate(judged, scale=100, rounding=partial(round, ndigits=2))
    return signed(gold, metrics, counts, k=10, **_notes(gold, answers, predictions))


def _notes(
    gold: Collection[str],
    answers: Mapping[str, Sequence[str]],
    predictions: Path,
    unanswered_effect: str = "they count as wrong",
) -> dict[str, int]:
    unanswered = note_unanswered(gold, answers, predictions, unanswered_effect)
    return unanswered | note_repeats(gold, answers, predictions)


def _read_with_warnings(path: Path, options: Options) -> Submission:
    """The official programs pass over these slips in silence, and the score just comes out lower."""
    submission = read_submission(path, options.mode)
    padded = [
        submission.line_numbers[id]
        for id, answers in submission.answers.items()
        if any(answer != answer.strip() for answer in answers)
    ]
    for lines, slip in (
        (submission.malformed_lines, f"not in the {submission.mode} format, so skipped"),
        (padded, "an answer has spaces around it, which the official rule does not trim"),
    ):
        if lines:
            logger.warning("warning: %s:%d: %s (%d such lines)", path, lines[0], slip, len(lines))
    return submission
