import numpy as np
import pytest

from amlstats.stats.arrays import distinct


@pytest.mark.parametrize("rows", [0, 1, 3000])
@pytest.mark.parametrize("step", [1, 10**6, 10**15], ids=["table", "packed sort", "argsort"])
def test_distinct_rows_are_numbered_as_numpy_numbers_them(rows, step):
    columns = np.random.default_rng(0).integers(0, [40, 30], (rows, 2)) * [step, 1]
    values, expected = np.unique(columns, axis=0, return_inverse=True)
    number, example = distinct(*columns.T)
    assert np.array_equal(number, expected.ravel())
    assert np.array_equal(columns[example], values)
