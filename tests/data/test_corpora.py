"""The published files."""

from functools import cache

import pytest

from llmsub.data import PROTOCOLS, count_overlap, load, protocols, sources, training_data
from llmsub.data.corpora import read_corpus
from llmsub.data.overlap import fingerprints_of_all

pytestmark = pytest.mark.usefixtures("corpora")

read_once = cache(read_corpus)

SIZES = {
    "semeval07:trial": 300,
    "semeval07:test": 1703,
    "coinco:dev": 5388,
    "coinco:test": 10027,
    "swords:dev": 370,
    "swords:test": 762,
    "twsi": 6165,
    "genesis:dev": 3095,
    "genesis:test": 2003,
    "tsar2022-en": 383,
    "tsar2022-es": 380,
    "benchls": 929,
    "nnseval": 239,
    "lexmturk": 500,
}


@pytest.fixture(autouse=True)
def read_each_corpus_once(monkeypatch):
    for module in (protocols, sources):
        monkeypatch.setattr(module, "read_corpus", read_once)


@pytest.mark.parametrize(("name", "size"), SIZES.items())
def test_a_corpus_is_whole_and_clean(name, size):
    instances = load(name)
    assert len(instances) == size
    for instance in instances:
        weights = list(instance.substitutes.values())
        assert weights == sorted(weights, reverse=True)
        assert all(weight > 0 for weight in weights)
        assert all(word and word == word.strip() for word in instance.substitutes)
        assert not {"pn", instance.target} & set(instance.substitutes)
        assert not instance.text[instance.start - 1 : instance.start].isalpha()


def test_wordnet_gives_examples_with_the_synonyms_of_their_own_sense(wordnet):
    instances = load("wordnet")
    assert 7000 < len(instances) < 9000
    assert all(len(each.substitutes) > 1 and each.lemma not in each.substitutes for each in instances)
    (fierce,) = (each for each in instances if (each.text, each.target) == ("fierce fighting", "fierce"))
    assert (fierce.pos, next(iter(fierce.substitutes))) == ("adjective", "furious")


@pytest.mark.parametrize(
    ("name", "file", "mangled"),
    [
        ("semeval07", "semeval07/lst_all.preprocessed", 0),
        ("coinco:test", "coinco/coinco_test.no_problematic.preprocessed", 1),
    ],
)
def test_the_cased_text_has_the_targets_of_the_tokenised_edition(corpora, name, file, mangled):
    tokenised = {instance.id: instance.target for instance in load(corpora / file)}
    assert sum(instance.target.lower() != tokenised[instance.id] for instance in load(name)) <= mangled


@pytest.mark.parametrize(
    ("file", "size"),
    [
        ("semeval07/lst_all.xml", 2010),
        ("coinco/coinco_patched.xml.gz", 15415),
        ("tsar2022/tsar2022_en_test_none.tsv", 373),
        ("lexmturk/lex.mturk.txt", 500),
    ],
)
def test_a_corpus_file_is_read_by_its_path(corpora, file, size):
    assert len(load(corpora / file)) == size


def test_lexmturk_has_the_occurrence_that_benchls_has():
    for ours, theirs in zip(load("lexmturk"), load("benchls")[:500], strict=True):
        assert abs(ours.start - theirs.start) < 6


@pytest.mark.parametrize(
    ("name", "other", "count"),
    [
        ("swords:test", "coinco:dev", 762),
        ("swords:dev", "coinco:test", 370),
        ("swords:test", "coinco:test", 3),
        ("coinco:dev", "swords:test", 4894),
        ("coinco:test", "swords:dev", 2540),
        ("coinco:test", "coinco:dev", 4),
        ("lexmturk", "benchls", 500),
        ("nnseval", "benchls", 239),
        ("nnseval", "lexmturk", 161),
        ("benchls", "semeval07", 428),
        ("genesis:dev", "swords:test", 373),
        ("genesis:dev", "twsi", 4),
        ("semeval07", "coinco", 0),
        ("semeval07", "genesis:dev", 0),
        ("twsi", "coinco", 0),
        ("tsar2022-en", "benchls", 0),
    ],
)
def test_overlap_between_corpora(name, other, count):
    assert count_overlap(load(name), fingerprints_of_all(load(other))) == count


@pytest.mark.parametrize("name", PROTOCOLS)
def test_a_protocol_has_no_leak(name):
    data = training_data([name])
    assert data.validation
    assert data.language == ("es" if name == "tsar-es" else "en")
    assert count_overlap(data.train, fingerprints_of_all(data.validation)) == 0
    assert count_overlap(load(name), fingerprints_of_all(data.train + data.validation)) == 0


def test_short_test_sentences_stay_out_of_a_source_with_no_sentence_ids(corpora):
    data = training_data(["ls21", str(corpora / "coinco/coinco_dev.no_problematic.preprocessed")])
    texts = {instance.text for instance in data.train + data.validation}
    assert not texts & {"he shrugged lightly .", "let me begin again ."}


def test_combined_protocols_respect_each_others_test_sets():
    data = training_data(["ls14", "ls21"])
    assert count_overlap(load("ls14") + load("ls21"), fingerprints_of_all(data.train + data.validation)) == 0
