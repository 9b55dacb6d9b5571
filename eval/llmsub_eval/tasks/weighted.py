"""Data with no official scorer: users' files, the sample, and training and validation splits."""

from dataclasses import asdict
from pathlib import Path

from llmsub.data.formats.record import to_record
from llmsub.instance import Instance
from llmsub_eval.formats.suggestions import write_records
from llmsub_eval.result import Result
from llmsub_eval.scorers import score
from llmsub_eval.tasks.task import Answers, Task


class Weighted(Task):
    def scored_id(self, item: Instance, row: int) -> str:
        return str(row)

    def submit(self, answers: Answers, folder: Path) -> Result:
        gold, predictions = folder / "gold.jsonl", folder / "predictions.jsonl"
        write_records(gold, (to_record(item) for item, _ in answers))
        write_records(
            predictions,
            (
                {"id": item.id, "target": item.target, "substitutes": [asdict(word) for word in words]}
                for item, words in answers
            ),
        )
        return score("weighted", gold, predictions)
