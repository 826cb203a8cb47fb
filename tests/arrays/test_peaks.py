import numpy as np
import pytest

from novinka.arrays import Peaks


@pytest.mark.parametrize("seed", range(5))
def test_each_floor_comes_with_exactly_the_values_that_reach_it(seed):
    rng, peaks = np.random.default_rng(seed), Peaks()
    values = np.full(int(rng.integers(1, 60_000)), -np.inf)
    for _ in range(4):
        risen = rng.integers(len(values), size=3_000)
        values[risen] = np.maximum(values[risen], rng.integers(500, size=len(risen)))
        peaks.note(values, risen)

    *some, (last, everything) = peaks.widening(values, above=20)
    for floor, places in some:
        assert places.tolist() == np.flatnonzero(values >= floor)[::-1].tolist()
    assert [floor for floor, _ in some] == sorted((floor for floor, _ in some), reverse=True)
    assert (last, everything.tolist()) == (20, np.flatnonzero(values > 20)[::-1].tolist())
