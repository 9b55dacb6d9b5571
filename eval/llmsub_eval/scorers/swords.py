"""The scorer of SWORDS."""

from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from pathlib import Path

from llmsub.errors import UserError
from llmsub.lexicon.wordnet import wordnet
from llmsub_eval.formats.swords import read_gold, read_submission
from llmsub_eval.metrics import swords
from llmsub_eval.metrics.ratio import aggregate
from llmsub_eval.result import Result
from llmsub_eval.scorers.items import find_missing, note_unanswered, select, signed
from llmsub_eval.scorers.options import Options

WORDNET_TAGS = {"NOUN": "n", "VERB": "v", "ADJ": "a", "ADV": "r"}
UNANSWERED_EFFECT = (
    "f10a and f10c count each as ten wrong answers, but the official precisions and F scores"
    " (strict_*, lenient_*) count only the answers given, and can rise"
)


def score(gold_file: Path, predictions: Path, options: Options) -> Result:
    whole = read_gold(gold_file)
    gold = select(whole, gold_file, options)
    answers = read_submission(predictions)
    counts = {"missing": len(find_missing(gold, answers, predictions))}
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
    metrics = aggregate(judged, scale=100)
    taken = dict(zip(gold, metrics["strict_a_p@10"].possible, strict=True))  # the target itself is no answer
    notes = note_unanswered(gold, taken, predictions, UNANSWERED_EFFECT)
    return signed(gold, metrics, counts, k=swords.K, lemmatiser=f"nltk-{version('nltk')}", **notes)


def wordnet_lemmatiser() -> Callable[..., str]:
    from nltk.stem import WordNetLemmatizer  # slow to import, and no other scorer needs it

    wordnet()  # says how to get it, if it is missing
    return WordNetLemmatizer().lemmatize
