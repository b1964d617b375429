"""Runs of ranks, and finding each score's run."""

import numpy as np
import pytest

from amlstats.stats.arrays import reached


@pytest.mark.parametrize("seed", range(3))
def test_the_table_of_floors_finds_what_a_binary_search_does(seed):
    rng = np.random.default_rng(seed)
    odd = [0.0, -0.0, np.inf, -np.inf, 1e300, -1e300, 1e-310, -1e-310, 1.0]
    floors = np.unique([*rng.choice(odd, 5), *rng.normal(size=200), *(1 - 1e-9 * rng.random(20))])
    near = [np.nextafter(floors, side) for side in (-np.inf, np.inf)]
    values = np.concatenate([odd, floors, *near, rng.standard_cauchy(60_000)])
    assert (reached(floors, values) == np.searchsorted(floors, values, "right")).all()
