"""A name or a file given to `run`, resolved into its targets and its task."""

from collections.abc import Set
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

from llmsub.data import PROTOCOLS, count_overlap, load, split_named
from llmsub.data.formats.record import to_record
from llmsub.data.sources import corpora_behind
from llmsub.data.splitting import seeded_sample
from llmsub.errors import UserError
from llmsub.instance import Instance
from llmsub.lexicon.language import language_code
from llmsub_eval.keys import digest
from llmsub_eval.tasks.semeval import SemEvalGeneration, SemEvalRanking
from llmsub_eval.tasks.simplification import Simplification
from llmsub_eval.tasks.swords import SwordsGeneration, SwordsRanking
from llmsub_eval.tasks.task import Ranking, Task
from llmsub_eval.tasks.weighted import Weighted

GOLD_AND_CANDIDATES = {
    "semeval07": ("semeval07/lst_all.gold", "semeval07/lst.gold.candidates"),
    "coinco": ("coinco/coinco_all.no_problematic.gold", "coinco/coinco.no_problematic.candidates"),
}
POSTER_GOLD = {
    "benchls": "benchls/BenchLS.txt",
    "nnseval": "nnseval/NNSeval.txt",
    "lexmturk": "lexmturk/lex.mturk.txt",
}


@dataclass(frozen=True)
class Benchmark:
    name: str
    """As the user gave it."""
    data: str
    split: str
    instances: list[Instance]
    sample: list[Instance]
    """The instances to score: all, unless a limit was set."""
    task: Task
    language: str | None
    file: str | None
    """The user's own file, unless the name is a registered one."""

    @cached_property
    def digest(self) -> str:
        return digest(list(map(to_record, self.instances)))

    def overlap(self, trained_on: Set[str], validated_on: Set[str]) -> int:
        """Counted on all instances, so that a small sample cannot hide a leak."""
        return count_overlap(
            self.instances, trained_on if self.split == "validation" else trained_on | validated_on
        )

    def require_unseen(self, trained_on: Set[str], validated_on: Set[str], model: str) -> None:
        if count := self.overlap(trained_on, validated_on):
            cure = "choose another benchmark"
            if validated_on and self.file and self.split != "validation":
                cure = f"score only the held-out part with --benchmark {self.file}:validation, {cure}"
            raise UserError(
                f"{count} of the {len(self.instances)} targets of {self.name} overlap with the training or"
                f" validation sentences of {model}, which would inflate the scores;"
                f" {cure}, or pass --allow_overlap"
            )

    @classmethod
    def load(cls, name: str, limit: int | None, ranking: bool, language: str | None) -> Self:
        instances = load(name)
        if not any(instance.substitutes for instance in instances):
            raise UserError(f"{name} has no gold substitutes to score against; `llmsub suggest` needs none")
        task: Task
        split = split_named(name)
        if corpora := corpora_behind(name):
            data, file = name.partition(":")[0], None
            split = split or ("test" if data in PROTOCOLS else "all")
            task = _task_for(PROTOCOLS[data].test if data in PROTOCOLS and split == "test" else name, ranking)
            language = corpora[0].language
        else:
            file = name.removesuffix(f":{split}") if split else name
            data, split, task = Path(file).name, split or "all", Weighted()
            language = language and language_code(language)
        if ranking and not isinstance(task, Ranking):
            raise UserError(f"{name} has no candidates to rank; --ranking takes ls07, ls14 and ls21")
        return cls(name, data, split, instances, seeded_sample(instances, limit), task, language, file)


def _task_for(name: str, ranking: bool) -> Task:
    """The official task of `CORPUS[:PART]`, where one gold file covers it."""
    corpus, _, part = name.partition(":")
    if corpus in GOLD_AND_CANDIDATES:
        gold, candidates = GOLD_AND_CANDIDATES[corpus]
        return SemEvalRanking(gold, candidates) if ranking else SemEvalGeneration(gold)
    if corpus == "swords" and part:
        return (SwordsRanking if ranking else SwordsGeneration)(f"swords/swords-v1.1_{part}.json.gz")
    if corpus.startswith("tsar2022") and part:
        return Simplification(f"tsar2022/{corpus.replace('-', '_')}_{part}_gold.tsv")
    if corpus in POSTER_GOLD and part == "test":
        return Simplification(POSTER_GOLD[corpus], on_poster=True)
    return Weighted()
