"""P@1, P@3 and R@10 averaged over items, in the two forms that go by those names."""

from collections.abc import Collection, Sequence

from llmsub_eval.metrics.ratio import Ratio, share


def judge_as_promptsub(gold: Collection[str], answers: Sequence[str]) -> dict[str, Ratio]:
    """Neither a short list of answers nor a long list of gold is held against the system."""
    return {
        "p@1": Ratio(count_hits(gold, answers[:1])),
        "p@3": Ratio(share(count_hits(gold, answers[:3]), len(answers[:3]))),
        "r@10": Ratio(share(count_hits(gold, answers[:10]), min(10, len(gold)))),
    }


def judge_as_lexsubgen(gold: Collection[str], answers: Sequence[str]) -> dict[str, Ratio]:
    return {
        "p@1": Ratio(count_hits(gold, answers[:1])),
        "p@3": Ratio(count_hits(gold, answers[:3]) / 3),
        "r@10": Ratio(share(count_hits(gold, answers[:10]), len(gold))),
    }


def count_hits(gold: Collection[str], answers: Sequence[str]) -> int:
    return sum(answer in gold for answer in answers)
