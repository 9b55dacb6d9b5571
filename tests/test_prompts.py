"""Templates and the encoder, under byte-level BPE and SentencePiece."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from transformers import AutoTokenizer

from llmsub import Instance, UserError
from llmsub.instance import find_occurrences, locate
from llmsub.prompts import DEFAULT_TEMPLATE, Template
from llmsub.prompts.encoder import Encoder
from llmsub.training.collator import collate
from llmsub.training.examples import Examples
from tiny import FAMILIES

AWKWARD_WORDS = ['"quoted"', "3rd", "école", "{text}", "{0}", "it's", "<|endoftext|>", "</s>", "<s>", "日本"]


@pytest.fixture(scope="module", params=FAMILIES)
def encoder(request, pretrained):
    return Encoder(AutoTokenizer.from_pretrained(pretrained(request.param)), DEFAULT_TEMPLATE, 64)


def around(target, before="Say ", after=" now.", **known):
    return Instance(before + target + after, len(before), len(before) + len(target), **known)


@pytest.mark.parametrize("word", [*AWKWARD_WORDS, "start", "give up"])
def test_labels_are_exactly_the_completion_and_one_end_token(encoder, word):
    batch = collate(Examples([around("go", substitutes={word: 1})], encoder).whole)

    *answer, last = batch["labels"].tolist()
    assert last == encoder.end_token
    assert not set(answer) & set(encoder.tokenizer.all_special_ids)
    assert encoder.substitute(tuple(answer)) == word


@pytest.mark.parametrize("target", AWKWARD_WORDS)
def test_the_decoding_prompt_starts_the_training_row_and_text_stays_text(encoder, target):
    instance = around(target, substitutes={"start": 1})
    start, *prompt = encoder.prompt(instance)

    (row,) = collate(Examples([instance], encoder).whole)["input_ids"].tolist()

    assert row[: len(prompt) + 1] == [start, *prompt]
    assert start == encoder.tokenizer.bos_token_id
    assert not set(prompt) & set(encoder.tokenizer.all_special_ids)
    assert encoder.tokenizer.decode(prompt) == f"Say {target} now.\nIn this sentence, {target} means"


def test_tokens_are_those_of_the_joined_text(encoder):
    ((prompt, completion),) = encoder.pairs(around("go"), ["give up"])
    joined = encoder.tokenizer(
        "Say go now.\nIn this sentence, go means give up", add_special_tokens=False
    ).input_ids
    assert list(prompt + completion)[1:-1] == joined


def test_the_labels_are_each_completion_with_its_end_token_and_nothing_else(encoder):
    instances = [
        around("go", "Say " * (size % 9) + f"{size} ", substitutes={"start": 1}) for size in range(99)
    ]

    batch = collate(Examples(instances, encoder).whole)

    for pair in range(len(instances)):
        assert tuple(batch["labels"][batch["label_pairs"] == pair].tolist()) == encoder.completion("start")


@given(before=st.integers(0, 3000), after=st.integers(0, 3000), answer_words=st.integers(1, 9))
def test_a_long_context_is_cut_around_the_target(encoder, before, after, answer_words):
    answer = " ".join(["start"] * answer_words)

    ((prompt, completion),) = encoder.pairs(around("begin", "left " * before, " right" * after), [answer])

    context, cue = encoder.tokenizer.decode(prompt[1:]).split("\n")
    assert len(prompt + completion) <= 64
    assert cue == "In this sentence, begin means"
    assert set(context.split()) == {"begin", *["left"][:before], *["right"][:after]}
    assert encoder.substitute(completion[:-1]) == answer


def test_neighbours_in_a_long_document_share_their_context(encoder):
    words = [f"w{number}" for number in range(600)]
    text, roomy = " ".join(words), Encoder(encoder.tokenizer, DEFAULT_TEMPLATE, 256)

    prompts = [roomy.prompt(Instance(text, *locate(text, word))) for word in words[300:400]]

    contexts = [encoder.tokenizer.decode(prompt[1:]).split("\n")[0] for prompt in prompts]
    assert len(set(contexts)) <= 10
    assert all(" ".join(words[place - 3 : place + 4]) in each for place, each in enumerate(contexts, 300))


def test_a_space_in_chinese_does_not_cost_the_context():
    window = around("高兴", "天气很好" * 100 + " ", " " + "我们出门" * 100).in_shared_window(100)

    assert "天气很好 高兴 我们出门" in window.text and len(window.text) <= 200


def test_a_limit_that_cannot_hold_target_and_answer_is_an_error(encoder):
    with pytest.raises(UserError, match="max_length is 64"):
        encoder.pairs(around("begin"), ["very " * 80 + "long"])


@given(st.lists(st.sampled_from(["bank", "the", "a", "bank,"]), min_size=2, max_size=8).map(" ".join))
def test_each_occurrence_of_a_word_has_its_own_prompt(text):
    starts = find_occurrences(text, "bank")
    assert len({DEFAULT_TEMPLATE.render_prompt(Instance(text, at, at + 4)) for at in starts}) == len(starts)


@pytest.mark.parametrize(
    ("written", "parsed"),
    [
        (' "it\'s".', "it's"),
        (' "cut', None),
        ("", None),
        (' "".', None),
        (' "--".', None),
        (' "a\nb".', None),
    ],
)
def test_parsing_never_fails(written, parsed):
    assert Template("{text}", ' "{substitute}".').parse_completion(written) == parsed


def test_locating_a_target():
    assert locate("Then the cat ate.", "the") == (5, 8)
    assert locate("The cat ate.", "the") == (0, 3)
    assert locate("a cat, a dog", "a", 7) == (7, 8)
    for target, start, message in [
        ("a", None, "one of 0, 7"),
        ("at", None, "not a word"),
        ("a", 1, "at 0, 7"),
    ]:
        with pytest.raises(UserError, match=message):
            locate("a cat, a dog", target, start)
