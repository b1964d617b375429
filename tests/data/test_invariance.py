"""Row order, file format, frame library and further detectors never change a result."""

import os

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import amlstats as aml

DESIGNS = [
    {},
    {"weight": "w", "method": "bca"},
    {"cluster": "customer", "by": "region"},
    {"strata": "region", "weight": "w", "cluster": "customer", "method": "percentile"},
    {"label": "partly", "unlabelled": "reweight", "strata": "region"},
]


def make(seed, n=300):
    rng = np.random.default_rng(seed)
    label = rng.random(n) < 0.3
    scores = (label + rng.normal(size=(2, n))).round(2)
    return pd.DataFrame(
        {
            "id": rng.permutation(n),
            "label": label,
            "partly": np.where(rng.random(n) < 0.7, np.where(label, "mule", "normal"), None),
            "a": (scores[0] > 0.5).astype(int),
            "b": np.where(scores[1] > 0.8, "suspicious", "normal"),
            "sa": scores[0],
            "sb": scores[1],
            "w": rng.lognormal(size=n).round(6),
            "region": rng.integers(8, 12, n),
            "customer": rng.integers(0, 60, n),
        }
    )


def figures(source, design):
    options = {"predicted": ["a", "b"], "score": ["sa", "sb"], "bootstrap": 200, "budget": 50}
    result = aml.leaderboard(source, **options, **design).to_dict()
    return [result[key] for key in ("counts", "metrics", "comparisons")]


@pytest.mark.parametrize(("seed", "design"), list(enumerate(DESIGNS)))
def test_every_source_gives_the_same_figures(seed, design, tmp_path):
    rows = make(seed)
    expected = figures(rows, design)
    rows = rows.sample(frac=1, random_state=seed).reset_index(drop=True)
    rows.to_csv(tmp_path / "a.csv", index=False)
    rows.to_csv(tmp_path / "b.csv.gz", sep=";", decimal=",")
    rows.to_parquet(tmp_path / "a.parquet")
    rows.to_json(tmp_path / "a.jsonl", orient="records", lines=True)
    rows.to_excel(tmp_path / "a.xlsx")
    halves = [rows.drop(columns=["b", "sb"]), rows[["id", "b", "sb"]].iloc[::-1]]
    sources = [
        *tmp_path.iterdir(),
        rows,
        rows.convert_dtypes(),
        rows.astype({"b": "category", "region": "category"}),
        rows.to_dict("records"),
        rows.to_dict("list"),
        pa.table(rows),
        pl.from_pandas(rows),
        pl.from_pandas(rows).lazy(),
        duckdb.from_df(rows),
        halves,
        [pl.from_pandas(half).lazy() for half in halves],
        [duckdb.from_arrow(pa.table(half)) for half in halves],
    ]
    for number, source in enumerate(sources):
        assert figures(source, design) == expected, number


@pytest.mark.parametrize(("seed", "design"), list(enumerate(DESIGNS)))
def test_another_detector_does_not_change_an_interval(seed, design):
    alone, beside = (
        aml.binary_eval_with_ci(make(seed), predicted=names, metrics="recall,f1", **design)["a"].metrics
        for names in (["a"], ["b", "a"])
    )
    assert alone == beside


@pytest.mark.parametrize("design", [{"unit": "customer,region"}, {"weight": "w"}, {"cluster": "customer"}])
def test_row_order_changes_no_digit_of_the_money(design):
    rows, design = make(0, 1500), design | {"amount": "usd", "by": "region", "metrics": "value_recall"}
    rows["usd"] = np.random.default_rng(0).lognormal(5, 1, len(rows)).round(2)
    expected = figures(rows, design)
    assert all(figures(rows.sample(frac=1, random_state=seed), design) == expected for seed in range(4))


def test_data_with_no_file_is_hashed_by_its_content():
    rows = make(0)
    first, shuffled, other = (
        aml.load_cases(frame, predicted="a").inputs for frame in (rows, rows.iloc[::-1], rows.iloc[1:])
    )
    assert first == shuffled != other


@pytest.fixture(scope="module")
def spark():
    from pyspark.sql import SparkSession

    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    builder = SparkSession.builder.master(os.environ.get("AMLSTATS_SPARK_MASTER", "local[2]"))
    settings = {"driver.host": "127.0.0.1", "driver.bindAddress": "127.0.0.1", "ui.enabled": "false"}
    session = builder.config(
        map={f"spark.{k}": v for k, v in (settings | {"sql.shuffle.partitions": 2}).items()}
    ).getOrCreate()
    yield session
    session.stop()


@pytest.mark.spark
@pytest.mark.parametrize(("seed", "design"), list(enumerate(DESIGNS)))
def test_spark_gives_the_figures_of_pandas(spark, seed, design):
    rows = make(seed)
    frame = spark.createDataFrame(pa.table(rows)).repartition(3)
    assert figures(frame, design) == figures(rows, design)
    assert figures([frame.drop("b", "sb"), frame.select("id", "b", "sb")], design) == figures(rows, design)


@pytest.mark.spark
def test_only_tallies_leave_spark(spark, monkeypatch):
    frame = spark.range(200_000).selectExpr(
        "id",
        "id % 1000 = 0 AS label",
        "id % 7 = 0 AS predicted",
        "id % 50021 AS customer",
        "hash(id) / 3e9 AS score",
    )
    sizes, fetch = [], type(frame).toArrow
    monkeypatch.setattr(type(frame), "toArrow", lambda self: sizes.append(len(rows := fetch(self))) or rows)
    result = aml.binary_eval([frame.select("id", "label"), frame.select("id", "predicted")])
    assert (result.tp, result.fn) == (29, 171)
    assert 0 < max(sizes) <= 4
    with pytest.raises(aml.InputError, match="more than once"):
        aml.load_cases(frame.union(frame.limit(1)), id="id")


@pytest.mark.spark
def test_scores_stay_in_spark(spark, monkeypatch):
    monkeypatch.setattr("amlstats.data.engine_scores.PIECE", 3000)
    rows = make(0, 20_000).assign(sa=lambda rows: (rows.sa + rows.w / 100).astype("float32"))
    frame = spark.createDataFrame(pa.table(rows)).repartition(3)
    sizes, fetch = [], type(frame).toArrow
    monkeypatch.setattr(type(frame), "toArrow", lambda self: sizes.append(len(rows := fetch(self))) or rows)
    ours, expected = (aml.evaluate(source, score="sa,sb", threshold=0.1) for source in (frame, rows))
    for own, other in zip(*((*x.metrics, *x.comparisons) for x in (ours, expected)), strict=True):
        assert (own.low, own.high) == pytest.approx((other.low, other.high), rel=1e-9)
    assert max(sizes[:3]) < 1000  # The last is the pair's, with a row for each two runs that meet.


@pytest.mark.spark
@pytest.mark.parametrize("stored", [lambda times: times, lambda times: times.strftime("%d.%m.%Y %H:%M")])
def test_spark_rolls_up_units_and_money_itself(spark, stored, monkeypatch):
    times = pd.date_range("2026-01-01", periods=3000, freq="47min")
    rows = make(0, 3000).assign(booked=stored(times), sa=lambda rows: rows.sa.astype("float32"))
    frame = spark.createDataFrame(pa.table(rows)).repartition(3)
    design = {
        "unit": ["customer", "booked:month"],
        "amount": "w",
        "by": "booked:month",
        "budget_per": "month",
    }
    sizes, fetch = [], type(frame).toArrow
    monkeypatch.setattr(type(frame), "toArrow", lambda self: sizes.append(len(rows := fetch(self))) or rows)
    assert figures(frame, design) == figures(rows, design)
    assert max(sizes) < 3000


@pytest.mark.spark
@pytest.mark.parametrize(
    ("function", "options"),
    [
        ("balanced_sample", {"predicted": "a", "cluster": "customer"}),
        ("sample_below_line", {"score": "sa", "threshold": 1.5}),
        ("plan_review", {"score": ["sa", "sb"], "threshold": 0.5, "goal": "compare"}),
        ("plan_review", {"predicted": "b", "score": "text", "goal": "recall", "unanswered": "drop"}),
        ("plan_review", {"score": "narrow", "threshold": 0.7, "goal": "precision"}),
    ],
)
def test_spark_draws_the_sample_that_pandas_does_and_sends_little_more(spark, function, options, monkeypatch):
    rows = make(0, 5000).rename(columns={"region": "home.region"})
    rows["sa"] += rows["id"] / 1e6
    rows["narrow"], rows["text"] = (
        rows["sa"].astype("float32"),
        rows["sb"].astype(str).mask(rows["id"] < 9, "n/a"),
    )
    frame, draw = spark.createDataFrame(pa.table(rows)).repartition(3), getattr(aml, function)
    expected = draw(rows, size=60, seed=3, **options)
    sizes, fetch = [], type(frame).toArrow
    monkeypatch.setattr(type(frame), "toArrow", lambda self: sizes.append(len(rows := fetch(self))) or rows)
    monkeypatch.setattr("amlstats.data.order_statistics.FEW_ROWS", 1000)
    ours = draw(frame, size=60, seed=3, **options).to_frame()
    assert ours.to_csv() == expected.to_frame().to_csv()
    assert len(ours) < sum(sizes) < len(ours) + 300
    with pytest.raises(aml.InputError, match=r"\bid"):
        draw(frame.drop("id"), size=60, **options)


@pytest.mark.spark
@pytest.mark.parametrize("design", [{"cluster": "customer"}, {"weight": "w"}])
def test_clusters_and_weights_are_reduced_in_spark(spark, design, monkeypatch):
    monkeypatch.setattr("amlstats.data.reduction.MANY_ROWS", 1000)
    monkeypatch.setattr("amlstats.data.engine_scores.PIECE", 3000)
    rows = make(0, 20_000).assign(customer=lambda rows: rows.id // 2)
    frame = spark.createDataFrame(pa.table(rows)).repartition(3)
    expected = aml.evaluate(rows, predicted="a", **design).metrics
    sizes, fetch = [], type(frame).toArrow
    monkeypatch.setattr(type(frame), "toArrow", lambda self: sizes.append(len(rows := fetch(self))) or rows)
    assert aml.evaluate(frame, predicted="a", **design).metrics == expected
    assert max(sizes) < 1500
