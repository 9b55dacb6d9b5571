"""The corpora that have a name, and how each part is put together from their files."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from llmsub.data.downloads import corpus_file
from llmsub.data.formats import coinco, jsonl, lexmturk, melamud, read_file, semeval07
from llmsub.data.splitting import split_by_sentence
from llmsub.instance import Instance

Part = Callable[[], Iterable[Instance]]

_SAMPLE_TEST_SHARE = 0.2


@dataclass(frozen=True)
class Corpus:
    parts: Mapping[str, Part]
    folders: tuple[str, ...] | None
    """Where its files lie in the data folder; None for WordNet, which NLTK keeps."""
    credit: str
    licence: str
    language: str = "en"


def read_corpus(name: str) -> list[Instance]:
    """`CORPUS:PART`, or all parts of `CORPUS`."""
    corpus, _, part = name.partition(":")
    parts = CORPORA[corpus].parts
    return [instance for chosen in ([part] if part else parts) for instance in parts[chosen]()]


def _file(relative_path: str) -> Part:
    return lambda: read_file(corpus_file(relative_path))


def _coinco(part: str) -> Iterable[Instance]:
    ids = melamud.read_ids(corpus_file(f"coinco/coinco_{part}.no_problematic.preprocessed"))
    return coinco.read(corpus_file("coinco/coinco_patched.xml.gz"), ids)


def _semeval07(part: str) -> Iterable[Instance]:
    gold = melamud.read_gold(corpus_file(f"semeval07/lst_{part}.gold"))
    ids = melamud.read_ids(corpus_file(f"semeval07/lst_{part}.preprocessed"))
    return semeval07.read_part(corpus_file("semeval07/lst_all.xml"), gold, ids)


def _lexmturk() -> Iterable[Instance]:
    return lexmturk.read(corpus_file("lexmturk/lex.mturk.txt"), same_rows=read_corpus("benchls"))


def _wordnet() -> Iterable[Instance]:
    from llmsub.data import wordnet_examples  # its dictionaries are slow to import

    return wordnet_examples.read()


def _split_sample() -> tuple[list[Instance], list[Instance]]:
    return split_by_sentence(list(jsonl.read(Path(__file__).with_name("sample.jsonl"))), _SAMPLE_TEST_SHARE)


def _tsar2022(language: str) -> Corpus:
    return Corpus(
        {part: _file(f"tsar2022/tsar2022_{language}_{part}_gold.tsv") for part in ("trial", "test")},
        folders=("tsar2022",),
        credit="Štajner et al. 2022; Saggion et al. 2022",
        licence="CC BY-NC-SA 4.0",
        language=language,
    )


CORPORA = {
    "sample": Corpus(
        {"dev": lambda: _split_sample()[0], "test": lambda: _split_sample()[1]},
        folders=(),
        credit="Bundled with llmsub; model-labelled",
        licence="Apache-2.0",
    ),
    "semeval07": Corpus(
        {part: partial(_semeval07, part) for part in ("trial", "test")},
        folders=("semeval07",),
        credit="McCarthy and Navigli 2007",
        licence="not stated",
    ),
    "coinco": Corpus(
        {part: partial(_coinco, part) for part in ("dev", "test")},
        folders=("coinco",),
        credit="Kremer, Erk, Padó and Thater 2014",
        licence="CC BY 3.0 US",
    ),
    "swords": Corpus(
        {part: _file(f"swords/swords-v1.1_{part}.json.gz") for part in ("dev", "test")},
        folders=("swords",),
        credit="Lee, Donahue, Jia, Iyabor and Liang 2021",
        licence="CC BY 3.0 US",
    ),
    "twsi": Corpus(
        {"dev": _file("twsi/Dataset-TWSI-dev.csv.gz")},
        folders=("twsi",),
        credit="Biemann 2012",
        licence="CC BY-SA 3.0",
    ),
    "genesis": Corpus(
        {"dev": _file("genesis/coinco_twsi_dev.tsv"), "test": _file("genesis/lst_test.tsv")},
        folders=("genesis",),
        credit="Lacerra, Tripodi and Navigli 2021",
        licence="CC BY-NC-SA 4.0",
    ),
    "wordnet": Corpus(
        {"examples": _wordnet},
        folders=None,
        credit="Princeton University 2006",
        licence="WordNet 3.0 licence",
    ),
    "tsar2022-en": _tsar2022("en"),
    "tsar2022-es": _tsar2022("es"),
    "benchls": Corpus(
        {"test": _file("benchls/BenchLS.txt")},
        folders=("benchls",),
        credit="Paetzold and Specia 2016",
        licence="not stated",
    ),
    "nnseval": Corpus(
        {"test": _file("nnseval/NNSeval.txt")},
        folders=("nnseval",),
        credit="Paetzold and Specia 2016",
        licence="not stated",
    ),
    "lexmturk": Corpus(
        {"test": _lexmturk},
        folders=("lexmturk", "benchls"),
        credit="Horn, Manduca and Kauchak 2014",
        licence="not stated",
    ),
}
