"""Seeded bootstrap intervals and a paired randomisation test over the items of a benchmark."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from llmsub_eval.metrics.ratio import Metric

SEED = 0
RESAMPLES = 1_000
SHUFFLES = 10_000
BLOCK_CELLS = 1_000_000
"""Rounds are drawn in blocks of about this many items, so memory does not grow with their number."""

Array = NDArray[np.float64]
Interval = tuple[float, float]


class Difference(NamedTuple):
    difference: float
    interval: Interval
    p_value: float


def confidence_intervals(metrics: Mapping[str, Metric]) -> dict[str, Interval]:
    """The central 95% of each metric over resampled items."""
    return dict(zip(metrics, _central_95(_bootstrap(_terms(metrics))), strict=True))


def paired_test(a: Mapping[str, Metric], b: Mapping[str, Metric]) -> dict[str, Difference]:
    """B minus A on the same items, with its bootstrap interval and a two-sided p-value."""
    first, second = _terms(a), _terms({name: b[name] for name in a})
    observed = _values(second.sum(axis=0)) - _values(first.sum(axis=0))
    intervals = _central_95(_bootstrap(second) - _bootstrap(first))  # one seed, so the same resamples
    as_extreme = np.abs(_shuffled_differences(first, second)) >= np.abs(observed) - 1e-9
    p_values = (as_extreme.sum(axis=0) + 1) / (SHUFFLES + 1)
    return dict(zip(a, map(Difference, observed.tolist(), intervals, p_values.tolist()), strict=True))


def _terms(metrics: Mapping[str, Metric]) -> Array:
    """Scaled numerators and denominators, shaped (items, 2, metrics)."""
    return np.array([(np.multiply(m.earned, m.scale), m.possible) for m in metrics.values()]).T.copy()


def _values(sums: Array) -> Array:
    earned, possible = sums[..., 0, :], sums[..., 1, :]
    return np.divide(earned, possible, out=np.zeros_like(earned), where=possible > 0)


def _bootstrap(terms: Array) -> Array:
    """The metrics on each resample, shaped (resamples, metrics)."""
    rng, items = np.random.default_rng(SEED), len(terms)
    sums = []
    for rounds in _blocks(RESAMPLES, items):
        drawn = rng.integers(items, size=(rounds, items)) + items * np.arange(rounds)[:, None]
        times_drawn = np.bincount(drawn.ravel(), minlength=drawn.size).reshape(rounds, items)
        sums.append(np.tensordot(times_drawn, terms, axes=1))
    return _values(np.concatenate(sums))


def _shuffled_differences(first: Array, second: Array) -> Array:
    """The differences that arise when a coin decides, item by item, which system is which."""
    rng, items, change = np.random.default_rng(SEED), len(first), second - first
    swaps = (rng.integers(2, size=(rounds, items), dtype=bool) for rounds in _blocks(SHUFFLES, items))
    moved = np.concatenate([np.tensordot(swapped, change, axes=1) for swapped in swaps])
    return _values(second.sum(axis=0) - moved) - _values(first.sum(axis=0) + moved)


def _blocks(rounds: int, items: int) -> Iterator[int]:
    size = max(1, BLOCK_CELLS // items)
    return (min(size, rounds - done) for done in range(0, rounds, size))


def _central_95(samples: Array) -> list[Interval]:
    return [(low, high) for low, high in np.percentile(samples, [2.5, 97.5], axis=0).T.tolist()]
