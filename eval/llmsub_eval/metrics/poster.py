"""The variant of the TSAR metrics behind the LSLlama poster's figures."""

from collections import Counter
from collections.abc import Mapping, Sequence

from llmsub_eval.metrics.ratio import Ratio
from llmsub_eval.metrics.tsar import judge_ranking


def judge(gold: Mapping[str, float], answers: Sequence[str]) -> dict[str, Ratio]:
    """Only the first of several tied substitutes is the top one, and a repeated answer moves to the front."""
    top = sorted(gold, key=lambda word: -gold[word])[:1]
    return judge_ranking(gold, top, [word for word, _ in Counter(answers).most_common()])
