"""What DATA stands for: a protocol, a corpus, a file, or a split of one of them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from llmsub.data.corpora import CORPORA, Corpus, read_corpus
from llmsub.data.formats import read_file
from llmsub.data.protocols import PROTOCOLS, fit_for_training, without_validation
from llmsub.data.splitting import VALIDATION_SHARE, split_by_sentence
from llmsub.errors import UserError
from llmsub.instance import Instance

_PROTOCOL_SPLITS = ("train", "validation", "test")
_FILE_SPLITS = ("train", "validation")


@dataclass(frozen=True)
class TrainingData:
    train: list[Instance]
    validation: list[Instance]
    language: str | None
    """That of the first source that has a registered name; files state none."""


def load(data: str | Path) -> list[Instance]:
    return list(stream(data))


def stream(data: str | Path) -> Iterator[Instance]:
    """The instances of `FILE[:SPLIT]` or `NAME[:SPLIT]`. A protocol's bare name means its test set.

    A file's good rows all come first, and then one error that lists the bad ones.
    """
    instances = iter(_read_registered(str(data)) if corpora_behind(data) else _read_own(data))
    if (first := next(instances, None)) is None:
        raise UserError(f"{data} holds no instances")
    yield first
    yield from instances


def training_data(sources: Sequence[str], leave_out: Sequence[str] | None = None) -> TrainingData:
    """The sources combined. A protocol's bare name brings its own split; the rest is split by sentence.

    Sentences of the data in `leave_out` go, as do those of a protocol's test set.
    """
    sources = list(dict.fromkeys(sources))
    languages = [corpus.language for source in sources for corpus in corpora_behind(source)]
    unseen = [*_protocols_to_respect(sources), *(leave_out or ())]
    test = [instance for name in unseen for instance in stream(name)]
    unsplit = [instance for source in sources if source not in PROTOCOLS for instance in stream(source)]
    splits = [PROTOCOLS[source].split(test) for source in sources if source in PROTOCOLS]
    splits.append(split_by_sentence(fit_for_training(unsplit, test), VALIDATION_SHARE))

    train, validation = (
        fit_for_training([instance for part in parts for instance in part], test=[])
        for parts in zip(*splits, strict=True)
    )
    train = without_validation(train, validation)
    if not train:
        raise UserError(
            f"nothing in {', '.join(sources)} is left to train on: training needs instances that have "
            "`substitutes` and whose sentences are not held out for validation or test"
        )
    return TrainingData(train, validation, languages[0] if languages else None)


def corpora_behind(data: str | Path) -> list[Corpus]:
    """The corpora that a registered name draws on; none for a file."""
    name, _, split = str(data).partition(":")
    if isinstance(data, Path) or not splits_of(name):
        if not Path(data).exists() and not _split_of_file(data):
            names = ", ".join(PROTOCOLS | CORPORA)
            raise UserError(f"{data} is neither a file nor a registered name ({names})")
        return []
    if split and split not in splits_of(name):
        raise UserError(f"{name} has no split {split!r}; it has {', '.join(splits_of(name))}")
    return PROTOCOLS[name].corpora if name in PROTOCOLS else [CORPORA[name]]


def split_named(data: str | Path) -> str | None:
    """The split that DATA spells out, as `ls14:train` and `words.csv:validation` do and `ls14` does not."""
    if corpora_behind(data):
        return str(data).partition(":")[2] or None
    return _split_of_file(data)


def splits_of(name: str) -> list[str]:
    of_protocol = _PROTOCOL_SPLITS if name in PROTOCOLS else ()
    of_corpus = CORPORA[name].parts if name in CORPORA else ()
    return list(dict.fromkeys([*of_protocol, *of_corpus]))


def _split_of_file(data: str | Path) -> str | None:
    file, _, split = str(data).rpartition(":")
    if Path(data).exists() or not Path(file).is_file():
        return None
    if split not in _FILE_SPLITS:
        raise UserError(f"{file} has no split {split!r}; it has {', '.join(_FILE_SPLITS)}")
    return split


def _read_own(data: str | Path) -> Iterable[Instance]:
    if (split := _split_of_file(data)) is None:
        return read_file(Path(data))
    labelled = fit_for_training(load(Path(str(data).removesuffix(f":{split}"))), test=[])
    train, validation = split_by_sentence(labelled, VALIDATION_SHARE)
    return train if split == "train" else validation


def _read_registered(data: str) -> Iterable[Instance]:
    name, _, split = data.partition(":")
    if name not in PROTOCOLS or split not in ("", *_PROTOCOL_SPLITS):
        return read_corpus(data)
    test = read_corpus(PROTOCOLS[name].test)
    if split in ("", "test"):
        return test
    train, validation = PROTOCOLS[name].split(test)
    return train if split == "train" else validation


def _protocols_to_respect(sources: Sequence[str]) -> list[str]:
    """The protocols named. Asking to train on a test set alone is deliberate, so that does not count."""
    named = (source.partition(":") for source in sources)
    return sorted({name for name, _, split in named if name in PROTOCOLS and split != "test"})
