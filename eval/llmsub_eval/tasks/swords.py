"""SWORDS, whose gold is lemmas."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import ClassVar

from llmsub.data import corpus_file
from llmsub.instance import Instance
from llmsub_eval.formats.swords import read_gold, write_submission
from llmsub_eval.metrics.swords import HEADLINES
from llmsub_eval.result import Result
from llmsub_eval.scorers import Options, score
from llmsub_eval.scorers.swords import wordnet_lemmatiser
from llmsub_eval.tasks.task import Answers, Ranking, Task, renamed, write_ids


class SwordsGeneration(Task):
    list_length = 50  # the lenient scores skip unjudged words before they take ten
    reported: ClassVar[Mapping[str, str]] = {name: name for name in (*HEADLINES, "p@1", "p@3", "r@10")}

    def __init__(self, gold: str) -> None:
        wordnet_lemmatiser()  # fails now rather than after the decoding
        self.gold_file = corpus_file(gold)
        self.gold = read_gold(self.gold_file)

    def submit(self, answers: Answers, folder: Path) -> Result:
        path = folder / "predictions.json"
        # The format sorts by score, and a reranked list is not in the order of the model's.
        by_rank = {
            item.id: [(word.lemma, -rank) for rank, word in enumerate(words)] for item, words in answers
        }
        write_submission(path, by_rank)
        result = score("swords", self.gold_file, path, Options(gold_ids_from=write_ids(answers, folder)))
        return replace(result, metrics=renamed(result, self.reported))


class SwordsRanking(Ranking, SwordsGeneration):
    reported: ClassVar[Mapping[str, str]] = {"gap": "gap", "gap-ratio": "gap_rat"}

    def candidates_for(self, item: Instance) -> list[str]:
        return [word for word, _ in self.gold[item.id].labelled]
