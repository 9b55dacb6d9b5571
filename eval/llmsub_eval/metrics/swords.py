"""SWORDS precision, recall and F (Lee et al. 2021), whose counts are pooled over all targets."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from llmsub_eval.metrics.gap import gap
from llmsub_eval.metrics.precision import count_hits, judge_as_promptsub
from llmsub_eval.metrics.ratio import Ratio

K = 10
HEADLINES = {
    "f10a": "strict_a_f@10",
    "f10c": "strict_c_f@10",
    "f10a-lenient": "lenient_a_f@10",
    "f10c-lenient": "lenient_c_f@10",
}
"""The official F scores, except that a target with no answer counts as K wrong ones."""


def judge(
    target: str,
    labelled: Iterable[tuple[str, Sequence[str]]],
    answers: Iterable[str],
    lemmatise: Callable[[str], str],
) -> dict[str, Ratio]:
    def normalise(word: str) -> str:
        return lemmatise(word).lower().strip()  # in the official order, so "Dogs" stays a plural

    target = normalise(target)
    verdicts = defaultdict(list)
    for word, labels in labelled:
        if (word := normalise(word)) != target:
            for label in labels:
                if label != "UNSURE":
                    verdicts[word].append(label == "TRUE")
    approvals = {word: sum(votes) for word, votes in verdicts.items()}
    scores = {word: approvals[word] / len(votes) for word, votes in verdicts.items()}
    acceptable = {word for word, score in scores.items() if score > 0.5}
    conceivable = {word for word, score in scores.items() if score >= 0.1}

    ranking = [word for word in dict.fromkeys(map(normalise, answers)) if word != target]
    judged = [word for word in ranking if word in scores]
    ratios = {
        f"{setting}_{level}_{name}@{K}": ratio
        for setting, taken in (("strict", ranking[:K]), ("lenient", judged[:K]))
        for level, gold in (("a", acceptable), ("c", conceivable))
        for name, ratio in _pooled_counts(gold, taken).items()
    }
    forfeit = 0 if ranking else K  # pooled precision would reward skipping the hard targets
    return {
        **{name: Ratio(ratios[f].earned, ratios[f].possible + forfeit) for name, f in HEADLINES.items()},
        **ratios,
        "strict_c_p@1": Ratio(count_hits(conceivable, ranking[:1]), bool(ranking)),
        "gap": Ratio(gap(approvals, ranking)),
        "gap_rat": Ratio(gap(scores, ranking)),
        **judge_as_promptsub(conceivable, ranking),
    }


def _pooled_counts(gold: set[str], taken: Sequence[str]) -> dict[str, Ratio]:
    hits, reachable = count_hits(gold, taken), min(K, len(gold))
    return {
        "f": Ratio(2 * hits, len(taken) + reachable),  # the harmonic mean of H/P and H/G is 2H/(P+G)
        "fs": Ratio(2 * hits, len(taken) + len(gold)),
        "p": Ratio(hits, len(taken)),
        "r": Ratio(hits, reachable),
        "rs": Ratio(hits, len(gold)),
    }
