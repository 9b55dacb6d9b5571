"""Substitutes as targets."""

from llmsub import Instance
from llmsub.data import load
from llmsub.training.swapping import swapped_copies


def test_each_swapped_word_fits_its_place_and_is_answered_by_the_former_target():
    text = "An old dog quits."
    golds = {(3, 6): {"senior": 2}, (7, 10): {"hound": 1}, (11, 16): {"give up": 3, "stop": 1e-9}}
    instances = [Instance(text, *span, substitutes=gold) for span, gold in golds.items()]

    swaps = list(swapped_copies(instances, 1, "en", gold_is_lemmas=True))

    assert {each.text for each in swaps} == {"A senior hound gives up."}
    assert [each.target for each in swaps] == ["senior", "hound", "gives up"]
    assert [list(each.substitutes) for each in swaps] == [["old"], ["dog"], ["quit", "stop"]]


def test_about_the_share_is_swapped_and_alike_in_every_run():
    instances = load("sample:train")
    swaps = list(swapped_copies(instances, 0.5, "en", gold_is_lemmas=True))
    assert 0.4 < len(swaps) / len(instances) < 0.6
    assert swaps == list(swapped_copies(instances, 0.5, "en", gold_is_lemmas=True))
