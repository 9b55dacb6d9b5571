"""One checkpoint on one benchmark: its folder, the parts of its answers, and their scores."""

import json
from collections.abc import Iterator
from dataclasses import astuple, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from tqdm import tqdm

import llmsub
from llmsub.data.formats.record import to_record
from llmsub.data.overlap import target_fingerprint
from llmsub.errors import UserError
from llmsub.lexicon.tagging import tagged
from llmsub.substitute import Substitute
from llmsub_eval.batch.checkpoint import Checkpoint
from llmsub_eval.batch.decoding import Decoding
from llmsub_eval.benchmark import Benchmark
from llmsub_eval.formats.files import write_lines
from llmsub_eval.formats.suggestions import write_records
from llmsub_eval.keys import code_digest, folder_name
from llmsub_eval.significance import confidence_intervals
from llmsub_eval.stored import ITEMS_FILE, RESULT_FILE, StoredResult
from llmsub_eval.tasks.task import Answers

_PART_SIZE = 250
"""Targets. Parts are the same however many workers share them, and so are the batches within them."""
_ANSWERS_FORMAT = 1


class Evaluation:
    """Its folder is named after all that could change an answer, so whatever lies there is still right."""

    def __init__(
        self,
        checkpoint: Checkpoint,
        benchmark: Benchmark,
        decoding: Decoding,
        output_dir: Path,
        allow_overlap: bool,
    ) -> None:
        self.checkpoint, self._benchmark = checkpoint, benchmark
        overlap = checkpoint.overlap_with(benchmark, decoding.mix.fingerprints, allow_overlap)
        self._stages = [each | overlap for each in decoding.settings_by_stage(benchmark, checkpoint.manifest)]
        self._language = str(self._stages[0]["language"])

        self._decoding, self._output_dir = decoding, output_dir
        self.parts = range(0, len(benchmark.sample), _PART_SIZE)

    @cached_property
    def folder(self) -> Path:
        checkpoint, benchmark, path = self.checkpoint, self._benchmark, Path(self.checkpoint.source.name)
        label = f"{path.parent.name}-{path.name}" if checkpoint.is_step else path.name
        way = [self._stages, self._decoding.reranker_fingerprint, code_digest()]
        return (
            self._output_dir
            / folder_name(label, [checkpoint.source.name, checkpoint.fingerprint])
            / folder_name(Path(benchmark.name).name, [benchmark.name, benchmark.digest, way])
        )

    @property
    def _stage_folders(self) -> list[Path]:
        return [*(self.folder / f"before-{step}" for step in self._decoding.postprocess), self.folder]

    def lacks(self, part: int) -> bool:
        return not self._file_of(part).exists()

    def decode(self, substituter: "llmsub.Substituter", parts: list[int], show_progress: bool) -> None:
        substituter.language = self._language
        samples = {part: self._benchmark.sample[part : part + _PART_SIZE] for part in parts}
        total = sum(map(len, samples.values()))
        with tqdm(desc=self._benchmark.data, total=total, unit="target", disable=not show_progress) as bar:
            for part, sample in samples.items():
                answers = []
                for stages in self._benchmark.task.answer(substituter, sample):
                    answers.append([list(map(astuple, words)) for words in stages])
                    bar.update()
                self._file_of(part).parent.mkdir(parents=True, exist_ok=True)
                record = {"format_version": _ANSWERS_FORMAT, "answers": answers}
                write_lines(self._file_of(part), [json.dumps(record)])

    def results(self) -> list[StoredResult]:
        """One for each stage, scored now unless they were before. None while a part is missing."""
        if any(map(self.lacks, self.parts)):
            return []
        if not all((folder / RESULT_FILE).exists() for folder in self._stage_folders):
            self._score()  # two workers that finish together write the same files
        return [
            replace(StoredResult.read(each), checkpoint=self.checkpoint.name) for each in self._stage_folders
        ]

    def _score(self) -> None:
        lists = [stages for part in self.parts for stages in self._read(part)]
        facts = self.checkpoint.facts()
        for stage, (folder, settings) in enumerate(zip(self._stage_folders, self._stages, strict=True)):
            answers = [
                (item, stages[stage]) for item, stages in zip(self._benchmark.sample, lists, strict=True)
            ]
            folder.mkdir(exist_ok=True)
            result = self._benchmark.task.submit(answers, folder)
            result = replace(result, settings=settings | result.settings | settings)  # first, and prevailing
            is_last_stage = folder == self.folder
            if is_last_stage:
                write_records(folder / ITEMS_FILE, self._items(answers))
            intervals = confidence_intervals(result.metrics)
            StoredResult(
                folder, self.checkpoint.name, self._benchmark.name, is_last_stage, result, intervals, facts
            ).write()

    def _items(self, answers: Answers) -> Iterator[dict[str, Any]]:
        manifest = self.checkpoint.manifest
        seen = manifest.target_fingerprints if manifest else frozenset()
        for row, (item, words) in enumerate(answers, 1):
            yield to_record(item) | {
                "id": self._benchmark.task.scored_id(item, row),
                "pos": tagged(item).pos if self._language == "en" else item.pos,
                "seen": target_fingerprint(item) in seen if seen else None,
                "answers": [{"text": word.text, "lemma": word.lemma} for word in words[:10]],
            }

    def _read(self, part: int) -> list[list[list[Substitute]]]:
        file = self._file_of(part)
        try:
            answers = json.loads(file.read_bytes())["answers"]
            return [[[Substitute(*word) for word in words] for words in stages] for stages in answers]
        except (KeyError, TypeError, ValueError) as error:
            raise UserError(f"{file} is damaged; delete it, and the same command writes it again") from error

    def _file_of(self, part: int) -> Path:
        return self.folder / "answers" / f"{part:07}.json"
