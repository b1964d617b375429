"""Segments of one or several columns, and the month of a date."""

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pytest

import amlstats as aml


@pytest.mark.parametrize("by", [["region", "booked:month"], "region,booked:month"])
@pytest.mark.parametrize("seed", range(3))
def test_segments_of_several_columns_match_pandas(seed, by):
    rng = np.random.default_rng(seed)
    rows = pd.DataFrame(rng.random((200, 2)) < 0.5, columns=["label", "predicted"])
    rows["region"] = rng.choice(["north", "south"], 200)
    rows["booked"] = pd.Timestamp("2026-01-01") + pd.to_timedelta(rng.integers(0, 2000, 200), "h")
    result = aml.binary_eval(rows, by=by)
    caught = rows[rows.label].groupby(["region", rows.booked.dt.strftime("%Y-%m")]).predicted.mean()
    assert {name: result.group(name).recall.estimate for name in result.groups} == pytest.approx(
        {" / ".join(key): share for key, share in caught.items()}
    )


def test_values_that_hold_the_separator_stay_apart():
    rows = {"label": [1, 1], "predicted": [1, 0], "a": ["x / y", "x"], "b": ["z", "y / z"]}
    assert len(set(aml.binary_eval(rows, by=["a", "b"]).groups)) == 2


def sizes(result):
    return {name: result.group(name).tp for name in result.groups}


@pytest.mark.parametrize(
    "dates",
    [
        [45323, 45351.99, 45352],
        ["45323", "45351,5", "45352"],
        [202402, 202402, 202403],
        ["2024-02-01T00:10:00+08:00", "2024-02-29T23:50:00-05:00", "2024-03-01T00:00:00Z"],
        ["1 Feb 2024 9:30 PM", "Thu Feb 29 23:50:00 2024", "1 Mar 2024"],
        ["01.02.2024 09:30", "29.02.2024 23:59:59", "01.03.2024"],
        pd.to_datetime(["2024-02-01", "2024-02-29", "2024-03-01"]).date,
    ],
)
@pytest.mark.parametrize(
    "engine", [lambda rows: rows, duckdb.from_df, lambda rows: pl.from_pandas(rows).lazy()]
)
def test_every_engine_reads_the_same_months(dates, engine):
    rows = pd.DataFrame({"label": 1, "predicted": 1, "booked": dates})
    assert sizes(aml.binary_eval(engine(rows), by="booked:month")) == {"2024-02": 2, "2024-03": 1}


@pytest.mark.parametrize("zone", ["UTC", "America/New_York", "Pacific/Kiritimati", "+05:45"])
@pytest.mark.parametrize("unit", ["us", "ns"])
def test_zoned_times_are_cut_in_their_own_zone_which_is_named(zone, unit, tmp_path, monkeypatch):
    monkeypatch.setenv("TZ", "Asia/Tokyo")
    times = pd.date_range("2026-01-20", "2026-04-05", freq="47min", tz=zone, unit=unit)
    rows = pd.DataFrame({"id": range(len(times)), "label": 1, "predicted": 1, "booked": times})
    rows.to_parquet(tmp_path / "a.parquet")
    halves = [rows[["id", "label"]], rows.drop(columns="label")]
    for source in rows, tmp_path / "a.parquet", halves:
        result = aml.binary_eval(source, by="booked:month")
        assert sizes(result) == times.strftime("%Y-%m").value_counts().to_dict()
        assert result.provenance["time_zone"].endswith(zone)


@pytest.mark.parametrize("zone", [None, "America/New_York"])
def test_the_last_nanosecond_of_a_month_stays_in_it(zone, tmp_path):
    times = pd.to_datetime(["2026-01-31 23:59:59.999999999"]).tz_localize(zone)
    pd.DataFrame({"label": 1, "predicted": 1, "booked": times}).to_parquet(tmp_path / "a.parquet")
    assert sizes(aml.binary_eval(tmp_path / "a.parquet", by="booked:month")) == {"2026-01": 1}


def test_only_reaches_into_a_record_as_by_does():
    cases = [{"label": 1, "predicted": flag, "case": {"region": name}} for flag, name in enumerate("sn")]
    result = aml.binary_eval(cases, only="case.region=n")
    assert (result.tp, result.fn) == (1, 0)
