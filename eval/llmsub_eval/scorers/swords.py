"""The scorer of SWORDS."""

from collections.abc import Callable
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path

from llmsub.errors import UserError
from llmsub_eval.formats.swords import read_gold, read_submission
from llmsub_eval.metrics import swords
from llmsub_eval.metrics.ratio import aggregate
from llmsub_eval.result import Result
from llmsub_eval.scorers.items import select, signed, warn_of_missing
from llmsub_eval.scorers.options import Options

WORDNET_TAGS = {"NOUN": "n", "VERB": "v", "ADJ": "a", "ADV": "r"}


def score(gold_file: Path, predictions: Path, options: Options) -> Result:
    whole = read_gold(gold_file)
    gold = select(whole, gold_file, options)
    answers = read_submission(predictions)
    counts = {"missing": warn_of_missing(gold, answers, predictions)}
    if unknown := [id for id in answers if id not in whole]:
        raise UserError(
            f"{predictions}: {len(unknown)} target ids, such as {unknown[0]}, are not in the gold"
        )
    lemmatise = wordnet_lemmatiser()
    judged = [
        swords.judge(
            target, labelled, answers.get(id, []), partial(lemmatise, pos=WORDNET_TAGS.get(pos, "n"))
        )
        for id, (target, pos, labelled) in gold.items()
    ]
    lemmatiser = f"nltk-{version('nltk')}"
    return signed(gold, aggregate(judged, scale=100), counts, k=swords.K, lemmatiser=lemmatiser)


@cache
def wordnet_lemmatiser() -> Callable[..., str]:
    from nltk.stem import WordNetLemmatizer  # slow to import, and no other scorer needs it

    lemmatise = WordNetLemmatizer().lemmatize
    try:
        lemmatise("dogs")
    except LookupError as error:
        raise UserError("scoring SWORDS needs WordNet; run `llmsub data fetch wordnet`") from error
    return lemmatise
