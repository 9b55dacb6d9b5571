import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from llmsub import Instance
from llmsub.data import count_overlap, fingerprints
from llmsub.data.overlap import fingerprints_of_all, without_test_text
from llmsub.data.splitting import split_by_sentence
from llmsub.instance import locate

SENTENCE = "The café didn't open until late in the morning."


def at(target, text, sentence_id=None):
    return Instance(text, *locate(text, target), sentence_id=sentence_id)


def test_fingerprints_never_change():
    assert fingerprints(at("open", f"We waited. {SENTENCE}", "story.txt:s-r3")) == {
        "02407b3397cf8070",
        "441e9c20d8171904",
        "e652a615e26201d4",
    }
    assert fingerprints(at("waited", "We waited.")) == {"44d7380b297ba7bd", "5acf66362f536879"}


@pytest.mark.parametrize(
    "text",
    [
        "the café did n't open until late in the morning .",
        "THE CAFE\u0301 DIDN\u2019T OPEN UNTIL LATE IN THE MORNING",
        f"“Where is everyone?” {SENTENCE} We left.",
    ],
)
def test_a_sentence_is_recognised_in_another_dress(text):
    assert fingerprints(at("late", text)) & fingerprints(at("open", SENTENCE))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (at("большой", "Это большой дом."), at("большой", "Там большой сад.")),
        (at("said", "It grew, Acme Inc. said."), at("said", "Sales fell, Apex Corp. said.")),
        (at("open", SENTENCE), at("left", f"{SENTENCE} We left and went somewhere else.")),
        (at("!", "!"), at("?", "?")),
    ],
)
def test_different_sentences_do_not_overlap(one, other):
    assert not fingerprints(one) & fingerprints(other)


def test_a_short_sentence_is_recognised_by_its_target():
    known = fingerprints(at("lightly", "We waited. He shrugged lightly. We left."))
    assert known & fingerprints(at("lightly", "he shrugged lightly ."))
    assert not known & fingerprints(at("shrugged", "So? He shrugged lightly."))


def test_abbreviations_do_not_hide_a_sentence():
    sentence = "Analysts said Mr. Lee owns 2.7 million shares."
    assert fingerprints(at("said", sentence)) & fingerprints(at("shares", f"It fell. {sentence} It rose."))


def test_an_id_matches_where_the_text_cannot():
    known = fingerprints(at("said", 'We ran. "No," I said.', "story:1 + story:2"))
    assert count_overlap([at("said", "I said", f"story:{number}") for number in (1, 2, 3)], known) == 2


def test_one_long_text_with_many_targets_takes_linear_time():
    text = "".join(f"This is the sentence numbered {number:06}. " for number in range(20_000))
    started = time.process_time()
    marks = fingerprints_of_all(Instance(text, start, start + 4) for start in range(0, len(text), 38))
    assert len(marks) > 20_000
    assert time.process_time() - started < 5


def test_no_part_of_a_test_context_is_kept():
    test = [at("left", f"A headline with no full stop {SENTENCE} We left and went somewhere else.")]
    unrelated = at("open", "The shop didn't open until late in the morning.")
    quoting = at("rained", f"It rained all day long in town. {SENTENCE}")
    short = at("went", "Went somewhere.")
    assert without_test_text([at("open", SENTENCE), unrelated, quoting, short], test) == [unrelated]


@given(st.lists(st.tuples(st.integers(0, 30), st.none() | st.sampled_from("abc")), min_size=1), st.randoms())
def test_a_split_keeps_sentences_together_in_any_order(rows, random):
    instances = [at("Row", f"Row {number}", sentence_id) for number, sentence_id in rows]
    kept, held_out = split_by_sentence(instances, 0.1)
    assert kept
    assert len(kept) + len(held_out) == len(instances)
    assert count_overlap(kept, fingerprints_of_all(held_out)) == 0
    random.shuffle(instances)
    assert {row.text for row in split_by_sentence(instances, 0.1)[1]} == {row.text for row in held_out}
