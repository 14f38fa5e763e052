"""Which things are joined, directly or through others. SciPy has this, but is slow to import."""

import numpy as np

from castle_sim.arrays import Ints


def lowest_joined(count: int, first: Ints, second: Ints) -> Ints:
    """For each of `count` things, the lowest that the pairs (`first`, `second`) link it to, or itself."""
    lowest = np.arange(count)
    while True:
        ends = lowest[first], lowest[second]
        if np.array_equal(*ends):
            return lowest
        np.minimum.at(lowest, np.maximum(*ends), np.minimum(*ends))
        while not np.array_equal(lowest[lowest], lowest):
            lowest = lowest[lowest]
