"""Samples and review plans are drawn in the engine, which sends only counts and the drawn rows."""

from hashlib import md5

import duckdb
import narwhals as nw
import numpy as np
import pandas as pd
import pytest

import amlstats as aml

SCORES = {"score": ["old", "new"], "threshold": 1.5}
DRAWS = [
    ("balanced_sample", SCORES | {"cluster": "customer", "amount": "usd"}),
    ("sample_below_line", {"score": "new", "threshold": 9}),
    *(("plan_review", SCORES | {"goal": goal}) for goal in ("compare", "precision", "recall")),
]


def month(rows):
    rng = np.random.default_rng(0)
    old, new, usd = rng.normal(size=rows) + rng.normal(size=(3, rows)) / 2
    columns = {"label": old + new > 2, "old": old, "new": new, "usd": np.exp(usd)}
    return pd.DataFrame({"id": np.arange(rows), "customer": np.arange(rows) // 2, **columns})


def ids(function, source, **options):
    return getattr(aml, function)(source, size=60, **options).to_frame()["id"].tolist()


@pytest.mark.parametrize("opened", [str, lambda path: duckdb.connect().read_csv(str(path))])
@pytest.mark.parametrize(("function", "options"), DRAWS)
def test_what_leaves_the_engine_does_not_grow_with_the_data(function, options, opened, tmp_path, monkeypatch):
    (rows := month(30_000)).to_csv(path := tmp_path / "month.csv", index=False)
    expected, fetched, collect = ids(function, rows, **options), [], nw.LazyFrame.collect

    def counted(frame, **how):
        fetched.append(len(found := collect(frame, **how)))
        return found

    monkeypatch.setattr(nw.LazyFrame, "collect", counted)
    monkeypatch.setattr("amlstats.data.order_statistics.FEW_ROWS", 1000)
    # In DuckDB the ids are checked by their hashes, before any question. Spark groups them itself.
    monkeypatch.setattr("amlstats.data.ids._plainly_distinct", lambda table, id: False)
    assert ids(function, opened(path), **options) == expected
    assert 60 <= sum(fetched) < 400


@pytest.mark.parametrize("spare", [5, -0.5])
def test_the_cases_with_the_lowest_hashes_are_drawn_though_a_cut_leaves_too_few(spare, monkeypatch):
    monkeypatch.setattr("amlstats.data.drawing.SPARE", spare)
    rows = month(3000)
    for seed in range(3):
        hashed = rows.assign(hash=[md5(f"{seed}|{id}".encode()).hexdigest() for id in rows["id"]])
        lowest = hashed.sort_values("hash").groupby("label").head(30)
        shuffled = lowest.sort_values("hash", key=lambda all: all.map(lambda x: md5(x.encode()).hexdigest()))
        assert ids("balanced_sample", rows, seed=seed) == list(map(str, shuffled["id"]))


def test_words_and_names_stay_text():
    words = np.array(["it's {rows} \\ ${x}", "ok"])[np.arange(100) % 2]
    rows = pd.DataFrame({"id": range(100), 'a "{rows}".b': words, "{rows}'": [f"0,{n}" for n in range(100)]})
    options = {"predicted": 'a "{rows}".b', "score": "{rows}'", "normal_label": "ok"}
    sample = aml.sample_below_line(rows, size=10, **options).to_frame()
    assert sample.groupby("sample_stratum")[options["predicted"]].agg(list).to_dict() == {
        "alert": [words[0]] * 50,
        "non-alert": ["ok"] * 10,
    }


@pytest.mark.parametrize(("function", "options"), DRAWS[1:3])
def test_scores_are_read_however_they_were_saved(function, options, tmp_path):
    rows = month(500).assign(new=lambda rows: rows.new.mask(rows.id % 50 == 0))
    expected = ids(function, rows, unanswered="alert", **options)
    for at, saved in enumerate([{"na_rep": "Error 429"}, {"sep": ";", "decimal": ",", "na_rep": "-"}]):
        rows.to_csv(path := tmp_path / f"{at}.csv", index=False, **saved)
        assert ids(function, path, unanswered="alert", **options) == expected


@pytest.mark.parametrize("value", [np.inf, "high", "0.5x"])
def test_a_score_that_is_no_number_is_refused_though_its_case_is_not_drawn(value):
    rows = month(500)
    with pytest.raises(aml.InputError, match=f"'new' must hold finite numbers.*'{value}'"):
        aml.balanced_sample(rows.assign(new=[value, *rows.new[1:]]), size=2, **SCORES)


@pytest.mark.parametrize(
    ("option", "value", "message"), [("amount", -1, "negative amount"), ("cluster", None, "gives no cluster")]
)
def test_a_sample_that_could_not_be_graded_is_refused(option, value, message):
    with pytest.raises(aml.InputError, match=message):
        aml.balanced_sample(month(500).assign(x=value), size=20, **SCORES, **{option: "x"})


def test_one_column_may_be_both_verdict_and_score():
    rows = month(500).assign(old=lambda rows: (rows.old > 1) * 1)
    assert ids("plan_review", rows, predicted="old", score="old") == ids("plan_review", rows, predicted="old")


def test_a_refusal_of_scores_does_not_count_distinct_words_as_cases():
    month = {"score": [0.1, 0.9, "high"] * 30}
    with pytest.raises(aml.InputError, match="finite numbers only, but has 'high'"):
        aml.sample_below_line(month, score="score", threshold=0.5, size=5)
