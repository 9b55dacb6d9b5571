"""LS07 and CoInCo, whose gold is lemmas."""

from dataclasses import replace
from pathlib import Path

from llmsub.data import corpus_file
from llmsub.instance import Instance
from llmsub_eval.formats.ranking import read_candidates, write_rankings
from llmsub_eval.formats.semeval import read_gold, write_submission
from llmsub_eval.metrics.semeval import normalise
from llmsub_eval.result import Result
from llmsub_eval.scorers import Options, score
from llmsub_eval.tasks.task import Answers, Ranking, Task, distinct, renamed, write_ids


class SemEvalGeneration(Task):
    def __init__(self, gold: str) -> None:
        self.gold_file = corpus_file(gold)
        self.gold = read_gold(self.gold_file)

    def submit(self, answers: Answers, folder: Path) -> Result:
        lemmas = {
            item.id: distinct((_cased_like_gold(word.lemma, item) for word in words), normalise)
            for item, words in answers
        }
        best_file, oot_file = folder / "predictions.best", folder / "predictions.oot"
        # best divides the credit by the number of answers, so the first alone is the best bet.
        write_submission(best_file, "best", self.gold, {id: words[:1] for id, words in lemmas.items()})
        write_submission(oot_file, "oot", self.gold, lemmas)

        options = Options(gold_ids_from=write_ids(answers, folder))
        best = score("semeval07", self.gold_file, best_file, options)
        oot = score("semeval07", self.gold_file, oot_file, options)
        precision = score("promptsub", self.gold_file, oot_file, options)
        metrics = {
            **renamed(best, {"best": "recall", "best-m": "mode_recall"}),
            **renamed(oot, {"oot": "recall", "oot-m": "mode_recall"}),
            **precision.metrics,
        }
        return replace(precision, metrics=metrics).noting(rule="semeval07+promptsub")


class SemEvalRanking(Ranking):
    def __init__(self, gold: str, candidates: str) -> None:
        self.gold_file = corpus_file(gold)
        self.gold = read_gold(self.gold_file)
        self.candidates = read_candidates(corpus_file(candidates))

    def submit(self, answers: Answers, folder: Path) -> Result:
        path = folder / "predictions.ranked"
        names = (f"{self.gold[item.id].key} {item.id}" for item, _ in answers)
        rankings = ([(word.lemma, word.score) for word in words] for _, words in answers)
        write_rankings(path, dict(zip(names, rankings, strict=True)))

        ids = write_ids(answers, folder)
        with_phrases = score("gap", self.gold_file, path, Options(gold_ids_from=ids))
        without = score("gap", self.gold_file, path, Options(gold_ids_from=ids, no_mwe=True))
        metrics = {
            **renamed(with_phrases, {"gap": "mean_gap"}),
            **renamed(without, {"gap-no-mwe": "mean_gap"}),
        }
        return replace(with_phrases, metrics=metrics).noting(mwe="both")

    def candidates_for(self, item: Instance) -> list[str]:
        key = self.gold[item.id].key
        first_tag_only = key.rpartition(".")[0]  # LS07 files the candidates of "stand.n.v" under "stand.n"
        return self.candidates.get(key) or self.candidates.get(first_tag_only, [])


def _cased_like_gold(lemma: str, item: Instance) -> str:
    """The gold keeps the capitals of names, but not one that only marks the start of a sentence."""
    return lemma.lower() if item.target[0].isupper() and (item.lemma or "").islower() else lemma
