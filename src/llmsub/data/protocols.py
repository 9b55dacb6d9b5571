"""What to train, validate and test on, for each benchmark."""

import logging
from dataclasses import dataclass

from llmsub.data.corpora import CORPORA, Corpus, read_corpus
from llmsub.data.overlap import without_overlap, without_test_text
from llmsub.data.splitting import VALIDATION_SHARE, split_by_sentence
from llmsub.instance import Instance

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Protocol:
    """Its sets are named as `CORPUS` or `CORPUS:PART`."""

    description: str
    test: str
    train: tuple[str, ...]
    validation: str | None = None
    """By default, a tenth of the training sentences."""

    @property
    def corpora(self) -> list[Corpus]:
        """Those that it draws on, with the test corpus first."""
        return [CORPORA[name.partition(":")[0]] for name in (self.test, *self.train, self.validation) if name]

    @property
    def language(self) -> str:
        return self.corpora[0].language

    def split(self, test: list[Instance]) -> tuple[list[Instance], list[Instance]]:
        """The training and validation sets, free of each other's sentences and of those in `test`."""
        train = fit_for_training([instance for name in self.train for instance in read_corpus(name)], test)
        if self.validation is None:
            return split_by_sentence(train, VALIDATION_SHARE)
        validation = fit_for_training(read_corpus(self.validation), test)
        return without_validation(train, validation), validation


def fit_for_training(instances: list[Instance], test: list[Instance]) -> list[Instance]:
    """Those that have substitutes and share no text with `test`, each once."""
    labelled = [instance for instance in instances if instance.substitutes]
    report_left_out(instances, labelled, "have no substitutes")
    unseen = without_test_text(labelled, test) if test else labelled
    report_left_out(labelled, unseen, "share a sentence with the test set")
    distinct = list({_content(instance): instance for instance in unseen}.values())
    report_left_out(unseen, distinct, "repeat another")
    return distinct


def without_validation(train: list[Instance], validation: list[Instance]) -> list[Instance]:
    kept = without_overlap(train, validation)
    report_left_out(train, kept, "share a sentence with the validation set")
    return kept


def _content(instance: Instance) -> object:
    return instance.text, instance.start, instance.end, frozenset(instance.substitutes.items())


def report_left_out(before: list[Instance], after: list[Instance], reason: str) -> None:
    if len(after) < len(before):
        logger.info(f"Left out {len(before) - len(after):,} of {len(before):,} instances that {reason}")


PROTOCOLS = {
    "sample": Protocol("The bundled sample; needs no download", test="sample:test", train=("sample:dev",)),
    "ls07": Protocol(
        "SemEval-2007 task 10, trial and test",
        test="semeval07",
        train=("coinco", "twsi"),
        validation="genesis:dev",
    ),
    # The names of the splits are crossed: SWORDS test lies inside CoInCo dev, SWORDS dev inside CoInCo test.
    "ls14": Protocol("CoInCo", test="coinco:test", train=("coinco:dev", "semeval07", "twsi", "swords:test")),
    "ls21": Protocol("SWORDS", test="swords:test", train=("swords:dev", "semeval07", "twsi", "coinco:test")),
    "tsar-en": Protocol("TSAR-2022 simplification, English", test="tsar2022-en:test", train=("benchls",)),
    "tsar-es": Protocol(
        "TSAR-2022 simplification, Spanish", test="tsar2022-es:test", train=("tsar2022-es:trial",)
    ),
    "benchls": Protocol("BenchLS simplification", test="benchls:test", train=("tsar2022-en",)),
    "nnseval": Protocol("NNSeval simplification", test="nnseval:test", train=("tsar2022-en",)),
    "lexmturk": Protocol("LexMTurk simplification", test="lexmturk:test", train=("tsar2022-en",)),
}
