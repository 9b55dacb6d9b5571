"""Intervals and p-values against what theory gives for simple cases."""

import tracemalloc

import pytest

from llmsub_eval.metrics.ratio import Ratio, aggregate
from llmsub_eval.significance import confidence_intervals, paired_test


def accuracy(hits):
    return aggregate([{"acc": Ratio(hit)} for hit in hits], scale=100)


def test_the_interval_of_a_proportion_is_near_the_normal_one_and_repeats():
    metrics = accuracy([0, 1] * 200)
    assert confidence_intervals(metrics)["acc"] == pytest.approx((45.1, 54.9), abs=0.6)
    assert confidence_intervals(metrics) == confidence_intervals(metrics)


def test_a_metric_that_no_item_counts_towards_is_zero():
    assert confidence_intervals(aggregate([{"mode": Ratio(0, 0)}], scale=100)) == {"mode": (0, 0)}


def test_a_system_does_not_differ_from_itself():
    metrics = accuracy([0, 1, 1] * 20)
    assert paired_test(metrics, metrics)["acc"] == (0, (0, 0), 1)


@pytest.mark.parametrize("wins", [1, 3, 6])
def test_the_p_value_is_that_of_the_sign_test(wins):
    shared = [0, 1] * 47
    a, b = accuracy([0] * 6 + shared), accuracy([1] * wins + [0] * (6 - wins) + shared)
    forward, backward = paired_test(a, b)["acc"], paired_test(b, a)["acc"]
    assert forward.p_value == backward.p_value == pytest.approx(2 * 0.5**wins, rel=0.15)
    assert forward.difference == -backward.difference == pytest.approx(wins)
    assert 0 <= forward.interval[0] <= wins <= forward.interval[1]


def test_the_bootstrap_does_not_hold_all_resamples_at_once():
    metrics = accuracy([0, 1] * 15_000)  # all at once would take 240 MB an array
    tracemalloc.start()
    confidence_intervals(metrics)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 60e6
