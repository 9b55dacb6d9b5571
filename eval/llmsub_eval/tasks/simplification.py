"""TSAR-2022, BenchLS, NNSeval and LexMTurk, whose gold is inflected and in lower case."""

from dataclasses import replace
from pathlib import Path

from llmsub.data import corpus_file
from llmsub_eval.formats.simplification import read_gold, write_submission
from llmsub_eval.result import Result
from llmsub_eval.scorers import Options, score
from llmsub_eval.tasks.task import Answers, Task, distinct, write_ids


class Simplification(Task):
    def __init__(self, gold: str, on_poster: bool = False) -> None:
        self.gold_file = corpus_file(gold)
        self.gold = read_gold(self.gold_file)
        self.on_poster = on_poster

    def submit(self, answers: Answers, folder: Path) -> Result:
        path = folder / "predictions.tsv"
        forms = {item.id: distinct(word.text.lower() for word in words) for item, words in answers}
        write_submission(path, self.gold, forms)

        options = Options(gold_ids_from=write_ids(answers, folder))
        result = score("tsar2022", self.gold_file, path, options)
        if not self.on_poster:
            return result
        poster = score("lsllama", self.gold_file, path, options)
        metrics = result.metrics | {f"poster-{name}": metric for name, metric in poster.metrics.items()}
        return replace(result, metrics=metrics).noting(rule="tsar2022+lsllama")
