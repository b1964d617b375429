"""A table that its engine has shrunk gives the figures of the whole one."""

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pytest

import amlstats as aml
from amlstats.data import reduction


def make(n=6000):
    rng = np.random.default_rng(0)
    label = rng.random(n) < 0.2
    rows = pd.DataFrame({"label": label, "customer": rng.integers(0, n // 2, n), "w": rng.lognormal(size=n)})
    rows["a"], rows["b"] = rng.random((2, n)) < 0.1 + 0.6 * label
    rows["region"] = np.where(rows.customer % 3, "north", "south")
    rows["booked"] = pd.Timestamp("2026-01-01") + pd.to_timedelta(rng.integers(0, 24 * 59, n), "h")
    partly = rows.label.astype(float).mask(rng.random(n) < 0.3)
    return rows.assign(step=1 + 9 * (rows.region == "north"), partly=partly)


def figures(source, **options):
    board = aml.leaderboard(source, predicted="a,b", bootstrap=200, **options)
    found = board.to_dict()
    return (
        [found[key] for key in ("counts", "metrics", "comparisons")],
        found["provenance"]["clusters"],
        board,
    )


@pytest.mark.parametrize(
    "design",
    [
        {"metrics": "recall,f1,scheme_recall"},
        {"by": "booked:month"},
        {"by": "region", "weight": "step", "strata": "region"},
        {"label": "partly", "unlabelled": "reweight"},
    ],
)
def test_like_clusters_are_counted_once_and_change_no_figure(design):
    rows = make()
    spelt = rows.assign(customer=[f"{' ' * (at % 2)}c{number}" for at, number in enumerate(rows.customer)])
    *expected, _ = figures(rows, cluster="customer", **design)
    for source in rows, spelt:
        *found, _ = figures(duckdb.from_df(source), cluster="customer", **design)
        assert found == expected
    assert (
        len(aml.load_cases(duckdb.from_df(rows), predicted="a", cluster="customer").rows().design.gold) < 400
    )


def test_a_blank_cluster_is_still_refused():
    rows = make().assign(customer=lambda rows: rows.customer.mask(rows.index < 3))
    with pytest.raises(aml.InputError, match="no cluster for 3 cases"):
        figures(duckdb.from_df(rows), cluster="customer")


def test_many_weights_keep_their_totals_in_every_engine(monkeypatch, tmp_path):
    rows = make().assign(w=lambda rows: rows.w.mask(rows.index < 5, 0))
    whole = figures(rows, weight="w")[2]
    monkeypatch.setattr(reduction, "MANY_ROWS", 1000)
    *expected, banded = figures(rows, weight="w")
    assert len(banded.source.rows().design.gold) < 2000
    assert banded.counts == whole.counts
    for row, exact in zip(banded.metrics, whole.metrics, strict=True):
        assert row.estimate == pytest.approx(exact.estimate, rel=1e-13)
        assert row.width == pytest.approx(exact.width, rel=0.2)
    rows = rows.sample(frac=1, random_state=0)
    rows.to_csv(tmp_path / "a.csv", sep=";", decimal=",", index=False)
    rows.to_parquet(tmp_path / "a.parquet")
    for source in *tmp_path.iterdir(), pl.from_pandas(rows).lazy():
        assert list(figures(source, weight="w")[:2]) == expected
    scaled = figures(rows.assign(w=rows.w * 7.3), weight="w")[2]
    assert [row.low for row in scaled.metrics] == pytest.approx([row.low for row in banded.metrics])


@pytest.mark.parametrize(("bad", "message"), [(-1, "1 negative weight"), (np.nan, "finite numbers")])
def test_a_bad_weight_among_many_is_still_refused(monkeypatch, bad, message):
    monkeypatch.setattr(reduction, "MANY_ROWS", 1000)
    with pytest.raises(aml.InputError, match=message):
        figures(make().assign(w=lambda rows: rows.w.mask(rows.index == 7, bad)), weight="w")


def test_many_amounts_keep_their_totals_in_every_engine(monkeypatch):
    rows = make(20_000)
    whole = figures(rows, amount="w")[2]["a"].value_recall
    monkeypatch.setattr(reduction, "MANY_ROWS", 1000)
    *expected, banded = figures(rows, amount="w")
    assert len(banded.source.rows().design.gold) < 2500
    assert list(figures(duckdb.from_df(rows), amount="w")[:2]) == expected
    caught = rows.w[rows.label & rows.a].sum() / rows.w[rows.label].sum()
    assert banded["a"].value_recall.estimate == pytest.approx(caught, rel=1e-13)
    assert banded["a"].value_recall.width == pytest.approx(whole.width, rel=0.2)
