"""Ranks found in the engine are those of a sort."""

import numpy as np
import pandas as pd
import pytest

from amlstats.data.order_statistics import OrderStatistics
from amlstats.io.engine import Engine
from amlstats.io.frames import from_pandas
from amlstats.io.sql import Select

SHAPES = {
    "distinct": lambda x: x,
    "tied": lambda x: x.round(1),
    "within one bin": lambda x: 1 + x * 1e-14,
    "of every size": lambda x: np.sign(x) * 10.0 ** (200 * x).clip(-323, 308),
    "with infinities and zeros": lambda x: np.select(
        [x > 1, x < -1, abs(x) < 0.3], [np.inf, -np.inf, x * 0], x
    ),
    "constant": np.ones_like,
}


@pytest.mark.parametrize("few_rows", [0, 1000])
@pytest.mark.parametrize("shape", SHAPES)
def test_every_rank_and_cut_is_exact(shape, few_rows, monkeypatch):
    monkeypatch.setattr("amlstats.data.order_statistics.FEW_ROWS", few_rows)
    scores = SHAPES[shape](np.random.default_rng(0).normal(size=300))
    table = from_pandas(pd.DataFrame({"s": scores}), Engine())
    table = table.with_relation(table.relation)
    found = OrderStatistics(Select.of(table, table.data), "s", 300)
    ranked = enumerate(sorted(scores, reverse=True), 1)
    expected = {rank: (x, max(scores[scores < x], default=None)) for rank, x in ranked}
    assert found.at(range(1, 301)) == expected
    assert found.at([7, 300]) == {rank: expected[rank] for rank in (7, 300)}
    assert found.short_of(list(scores[:20])) == [(scores < cut).sum() for cut in scores[:20]]
    assert (found.at([]), found.short_of([])) == ({}, [])
