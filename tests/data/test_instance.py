import pytest

from llmsub import Instance, UserError
from llmsub.instance import locate


@pytest.mark.parametrize(
    ("text", "target", "start", "span"),
    [
        ("The children's toys", "children", None, (4, 12)),
        ("I can\u2019t go", "can't", None, (2, 7)),
        ("I can't go", "Can\u2019t", None, (2, 7)),
        ("I don't don hats", "don", None, (8, 11)),
        ("I don't do it", "do", None, (8, 10)),
        ("I don't do it", "do", 2, (2, 4)),
        ("l'homme", "homme", None, (2, 7)),
        ("这是大房子", "大", None, (2, 3)),
    ],
)
def test_a_word_is_found(text, target, start, span):
    assert locate(text, target, start) == span


@pytest.mark.parametrize(("target", "start"), [("don", None), ("don", 2), ("egin", 9)])
def test_part_of_a_word_is_no_target(target, start):
    with pytest.raises(UserError, match="not a word of the text"):
        locate("I don't begin", target, start)


@pytest.mark.parametrize("tag", ["verb", "v", "VERB", "VBD"])
def test_a_tag_becomes_the_name_of_its_part_of_speech(tag):
    assert Instance("Go", 0, 2, pos=tag).pos == "verb"


def test_an_unknown_tag_is_refused():
    with pytest.raises(UserError, match="'ADP' is not one of noun"):
        Instance("Up", 0, 2, pos="ADP")
