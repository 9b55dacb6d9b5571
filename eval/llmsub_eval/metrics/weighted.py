"""The SemEval and PromptSub formulas on an instance's own weights, for data with no official scorer."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from unicodedata import normalize

from llmsub_eval.metrics import precision, semeval
from llmsub_eval.metrics.ratio import Ratio, share


def judge(gold: Mapping[str, float], answers: Iterable[Sequence[str]]) -> dict[str, Ratio]:
    """Each answer comes as its forms, inflected and lemma, since gold may be written in either."""
    weights: dict[str, float] = defaultdict(float)
    for word, weight in gold.items():
        weights[_fold(word)] += weight
    total = sum(weights.values())
    credit = {word: share(weight, total) for word, weight in weights.items()}
    mode = semeval.find_mode(sorted(weights.items(), key=lambda pair: -pair[1]))

    matches = _match(credit, answers)
    best = semeval.judge(semeval.Gold(credit, mode), matches[:1], "best")
    oot = semeval.judge(semeval.Gold(credit, mode), matches, "oot")
    return {
        "best": best["recall"],
        "best-m": best["mode_recall"],
        "oot": oot["recall"],
        "oot-m": oot["mode_recall"],
        **precision.judge_as_promptsub(credit, matches),
    }


def _match(credit: Mapping[str, float], answers: Iterable[Sequence[str]]) -> list[str]:
    """For each answer the best gold substitute among its forms that no earlier answer took, or ""."""
    unclaimed = dict(credit)
    matches = []
    for forms in answers:
        found = [form for form in map(_fold, forms) if form in unclaimed]
        matches.append(max(found, key=unclaimed.__getitem__, default=""))
        unclaimed.pop(matches[-1], None)
    return matches


def _fold(word: str) -> str:
    return " ".join(normalize("NFC", word).casefold().split())
