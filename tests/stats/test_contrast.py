import numpy as np
import pytest

from amlstats.stats.contrast import SharedClusters
from amlstats.stats.metrics import FN, METRICS, TP
from amlstats.stats.tally import Tally


def test_the_effect_of_shared_clusters_is_the_ratio_of_two_linearised_variances():
    rng, groups = np.random.default_rng(0), 3
    table, count = rng.random((40, groups, 4)), rng.integers(1, 4, 40).astype(float)
    table[::2, 0, TP] += 5  # A cluster that is caught in the first group is missed in the second.
    table[::2, 1, FN] += 5
    unit, cell = np.indices((40, 4 * groups)).reshape(2, -1)
    tally = Tally(4 * groups, count, unit, 0 * unit, cell, table.ravel(), None, np.zeros(1), unit[:0])

    def on_recall(cells, of):
        caught, suspicious = count @ of[:, TP], count @ (of[:, TP] + of[:, FN])
        return (cells[:, TP] - caught / suspicious * (cells[:, TP] + cells[:, FN])) / suspicious

    expected = []
    for group in range(groups):
        own, others = table[:, group], np.delete(table, group, axis=1)
        inside = on_recall(own, own)
        outside = np.array([on_recall(others[:, at], others.sum(1)) for at in range(groups - 1)])
        shared, apart = (inside - outside.sum(0)) ** 2, inside**2 + (outside**2).sum(0)
        expected.append(max(1, count @ shared / (count @ apart)))
    assert expected[0] > 1.2
    assert SharedClusters(tally, 4).effect(METRICS["recall"].of_counts) == pytest.approx(expected, rel=1e-5)
