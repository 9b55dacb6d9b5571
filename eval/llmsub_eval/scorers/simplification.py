"""The scorers of the simplification sets: the TSAR-2022 shared task's and the LSLlama poster's."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

from llmsub.errors import UserError
from llmsub_eval.formats.files import bad_line
from llmsub_eval.formats.simplification import GoldItem, read_gold, read_rows
from llmsub_eval.metrics import poster, tsar
from llmsub_eval.metrics.ratio import aggregate
from llmsub_eval.result import Result
from llmsub_eval.scorers.items import describe_missing, find_missing, select, signed
from llmsub_eval.scorers.options import Options


def score_as_tsar(gold_file: Path, predictions: Path, options: Options) -> Result:
    whole = read_gold(gold_file, options.gold_format)
    if options.align == "row":
        gold = select(whole, gold_file, options)
        answers = _answers_by_row(gold, predictions, options.first_rows)
    else:
        ids = {(item.sentence, item.word): id for id, item in whole.items()}  # a later row replaces its twin
        gold = select({id: whole[id] for id in ids.values()}, gold_file, options)
        answers = _answers_by_pair(ids, predictions)

    missing = find_missing(gold, answers, predictions)
    if missing and not options.allow_missing:
        raise UserError(
            f"{describe_missing(missing, gold, predictions)}. The official rule would not count them, which"
            " can raise the score: add their rows, with no answers if need be, or pass --allow_missing"
        )
    scored = {id: item for id, item in gold.items() if id in answers}
    judged = [tsar.judge(item.word, item.weights, answers[id]) for id, item in scored.items()]
    metrics = aggregate(judged, scale=1, rounding=tsar.floor)
    allowed = {"allow_missing": len(missing)} if options.allow_missing else {}
    return signed(scored, metrics, {"missing": len(missing)}, align=options.align or "pair", k=10, **allowed)


def score_as_poster(gold_file: Path, predictions: Path, options: Options) -> Result:
    gold = select(read_gold(gold_file, options.gold_format), gold_file, options)
    answers = _answers_by_row(gold, predictions, options.first_rows)
    judged = [poster.judge(item.weights, answers[id]) for id, item in gold.items()]
    return signed(gold, aggregate(judged, scale=1, rounding=partial(round, ndigits=4)), {}, k=10)


def _answers_by_pair(ids: Mapping[tuple[str, str], str], predictions: Path) -> dict[str, list[str]]:
    answers = {}
    for line, sentence, word, words in read_rows(predictions):
        if (sentence, word) not in ids:
            problem = (
                f"no gold row has this sentence with the word {word!r}; copy both exactly, with no added"
                " quotation marks, or pass --align row to pair the rows by their order"
            )
            raise bad_line(predictions, line, problem)
        answers[ids[sentence, word]] = words
    return answers


def _answers_by_row(
    gold: Mapping[str, GoldItem], predictions: Path, first_rows: int | None
) -> dict[str, list[str]]:
    rows = read_rows(predictions)[:first_rows]
    for item, row in zip(gold.values(), rows, strict=False):
        if row.word.strip().lower() != item.word.strip().lower():
            problem = f"rows pair up by order, but the gold has {item.word!r} here and not {row.word!r}"
            raise bad_line(predictions, row.line, problem)
    if len(rows) != len(gold):
        raise UserError(
            f"{predictions} has {len(rows)} rows for {len(gold)} gold rows, and they pair up by order;"
            " --first_rows scores only the first ones"
        )
    return {id: row.answers for id, row in zip(gold, rows, strict=True)}
