import json
import subprocess
import sys

import pytest

from llmsub import UserError
from llmsub.data import count_overlap, load, split_named, training_data
from llmsub.data.formats.record import to_record
from llmsub.data.overlap import fingerprints_of_all


def table(sentences, substitutes="start"):
    return "sentence,target,substitutes\n" + "".join(
        f"Let {number} begin.,{target},{substitutes}\n"
        for number in range(sentences)
        for target in ("Let", "begin")
    )


@pytest.mark.parametrize(("sentences", "held_out"), [(1, 0), (2, 1), (50, 5)])
def test_a_file_is_split_by_sentence(write, sentences, held_out):
    data = training_data([str(write(table(sentences)))])
    assert (len(data.train), len(data.validation)) == (2 * (sentences - held_out), 2 * held_out)
    assert data.language is None


def test_the_parts_of_a_file_have_names(write):
    path = write(table(30) + "Let 0 begin.,begin,start\nNo gold.,gold,\n")
    data = training_data([str(path)])
    assert (load(f"{path}:train"), load(f"{path}:validation")) == (data.train, data.validation)
    assert [split_named(f"{path}{split}") for split in ("", ":train")] == [None, "train"]
    with pytest.raises(UserError, match="no split 'test'; it has train, validation"):
        load(f"{path}:test")


def test_a_file_wins_over_a_part_of_the_same_name(write):
    write(table(30))
    path = str(write(table(1), "data.txt:train"))
    assert (len(load(path)), split_named(path)) == (2, None)


def test_a_registered_name_may_name_a_split():
    assert list(map(split_named, ["ls14", "ls14:validation", "coinco:dev"])) == [None, "validation", "dev"]


def test_a_bare_protocol_gives_its_own_splits():
    data = training_data(["sample"])
    assert (data.train, data.validation, data.language) == (
        load("sample:train"),
        load("sample:validation"),
        "en",
    )
    assert load("sample") == load("sample:test")


def test_duplicates_count_once(write):
    one, copy = str(write(table(20))), str(write(table(20), "copy.csv"))
    assert training_data([one, copy]) == training_data([one])


@pytest.mark.parametrize("protocol", ["sample", "sample:train"])
def test_a_file_brings_in_no_test_or_validation_sentence(write, protocol):
    leaks = [to_record(instance) for instance in load("sample:test") + load("sample:validation")]
    data = training_data([str(write("\n".join(map(json.dumps, leaks)))), protocol])
    assert count_overlap(data.train + data.validation, fingerprints_of_all(load("sample:test"))) == 0
    assert count_overlap(data.train, fingerprints_of_all(data.validation)) == 0


def test_sentences_can_be_left_out(write):
    data = training_data([str(write(table(20)))], leave_out=[str(write(table(5, "open"), "test.csv"))])
    assert {each.text for each in data.train + data.validation} == {f"Let {n} begin." for n in range(5, 20)}


def test_a_test_set_can_be_trained_on_deliberately():
    data = training_data(["sample:test"])
    assert len(data.train) + len(data.validation) == len(load("sample:test"))


def test_training_needs_substitutes(write):
    with pytest.raises(UserError, match="needs instances that have `substitutes`"):
        training_data([str(write(table(5, substitutes="")))])


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("ls15", "ls15 is neither a file nor a registered name .*ls14"),
        ("absent.csv", "absent.csv is neither a file"),
        ("ls14:dev", "no split 'dev'; it has train, validation, test"),
        ("coinco:train", "no split 'train'; it has dev, test"),
    ],
)
def test_unknown_data_is_explained(data, message):
    with pytest.raises(UserError, match=message):
        load(data)


def test_the_import_is_light():
    code = "import sys, llmsub.data; print({'torch', 'datasets', 'pandas', 'nltk'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
