"""95% intervals and a paired test. They treat questions as independent draws."""

import math
from collections.abc import Sequence

import numpy as np

Interval = tuple[float, float]
_Z = 1.959964
_RESAMPLES = 2000


def wilson(hits: float, count: int) -> Interval:
    """Unlike the normal interval, it holds for few questions and for shares near 0 or 1."""
    centre = (hits + _Z**2 / 2) / (count + _Z**2)
    half = _Z * math.sqrt(hits * (count - hits) / count + _Z**2 / 4) / (count + _Z**2)
    return max(0.0, centre - half), min(1.0, centre + half)


def bootstrap(*groups: Sequence[float]) -> Interval:
    """For the mean of the groups' means, each resampled apart. It is seeded, and the values' order has no effect."""
    random, means = np.random.default_rng(0), np.zeros(_RESAMPLES)
    for group in groups:
        values, counts = np.unique(group, return_counts=True)
        means += random.multinomial(len(group), counts / len(group), _RESAMPLES) @ values / len(group)
    low, high = np.quantile(means / len(groups), [0.025, 0.975])
    return float(low), float(high)


def mcnemar(gained: int, lost: int) -> float:
    """The exact two-sided chance of so uneven a split of the flipped questions, if neither run is better."""
    flips = gained + lost
    return min(1.0, 2 * sum(math.comb(flips, k) for k in range(min(gained, lost) + 1)) / (1 << flips))
