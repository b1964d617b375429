"""Scores that stay in their engine give the figures of scores in memory, from a bounded number of rows."""

import duckdb
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score, roc_auc_score

import amlstats as aml
from amlstats.data import engine_scores
from amlstats.io import sql
from amlstats.questions.steps import scores


def make(rows=3000, positive=0.3, seed=0):
    rng = np.random.default_rng(seed)
    label = rng.random(rows) < positive
    a, b = 1.5 * label + rng.normal(size=rows) + 0.5 * rng.normal(size=(2, rows))
    reviewed = rng.random(rows) < np.where(a >= 1, 0.9, 0.4)
    return pd.DataFrame(
        {
            "label": label,
            "partly": np.where(reviewed, np.where(label, "mule", "normal"), None),
            "a": a,
            "b": b.round(2),
            "narrow": a.astype(np.float32),
            "gappy": np.where(rng.random(rows) < 0.05, np.nan, b),
            "flag": a > 1.2,
            "w": rng.choice([1, 2.5, 7], rows),
            "month": rng.integers(3, size=rows),
        }
    )


@pytest.fixture(autouse=True)
def small_pieces(monkeypatch):
    monkeypatch.setattr(engine_scores, "PIECE", 500)


def numbers(result):
    found = result.to_dict()
    tables = [
        pd.DataFrame(found[key]) for key in ("counts", "metrics", "comparisons", "curve") if key in found
    ]
    return np.concatenate([table.select_dtypes("number").to_numpy(float).ravel() for table in tables])


@pytest.mark.parametrize("positive", [0.03, 0.4])
@pytest.mark.parametrize(
    "options",
    [
        {"score": ["a", "b"], "at_fpr": 0.05, "threshold": 1},
        {"score": "narrow", "by": "month", "budget": 400, "threshold": 0.1},
        {"score": ["a", "b"], "budget": 100, "budget_per": "month", "prevalence": 0.1},
        {"score": ["a", "gappy"], "unanswered": "drop", "weight": "w"},
        {"score": "gappy", "unanswered": "wrong", "method": "bca"},
        {"score": "a", "threshold": 1, "label": "partly", "unlabelled": "reweight"},
        {
            "score": "a",
            "predicted": "flag",
            "label": "partly",
            "unlabelled": "reweight",
            "strata": ["a", "month"],
        },
        {"score": ["a", "b"], "method": "delong"},
    ],
    ids=lambda options: "-".join(options),
)
def test_pieces_from_an_engine_give_the_figures_of_memory(options, positive):
    rows = make(positive=positive)
    ours, expected = (aml.evaluate(x, bootstrap=200, **options) for x in (duckdb.from_df(rows), rows))
    assert ours.source.rows().scores is not None
    np.testing.assert_allclose(numbers(ours), numbers(expected), rtol=1e-9, atol=1e-12)


@pytest.mark.parametrize("thresholds", [None, [0, 0.5, 2]])
def test_a_sweep_is_that_of_memory(thresholds):
    rows = make(positive=0.02)
    ours, expected = (
        aml.threshold_sweep(x, "a", thresholds=thresholds).curve for x in (duckdb.from_df(rows), rows)
    )
    pd.testing.assert_frame_equal(ours, expected)


@pytest.mark.parametrize("piece", [7, 300])
def test_estimates_from_pieces_are_scikit_learns(piece, monkeypatch):
    monkeypatch.setattr(engine_scores, "PIECE", piece)
    rows = make(2000, 0.5)
    result = aml.binary_eval(duckdb.from_df(rows), score="b", weight="w")
    for ours, theirs in (result.roc_auc, roc_auc_score), (result.average_precision, average_precision_score):
        assert ours.estimate == pytest.approx(theirs(rows.label, rows.b, sample_weight=rows.w), rel=1e-12)


def test_the_rows_held_at_once_do_not_grow_with_the_cases(monkeypatch):
    held, piece, collect = [], scores.Piece, sql.collect
    monkeypatch.setattr(engine_scores, "PIECE", 1000)
    monkeypatch.setattr(scores, "Piece", lambda *own: held.append(len(own[0])) or piece(*own))
    monkeypatch.setattr(sql, "collect", lambda query: held.append(len(rows := collect(query))) or rows)
    aml.evaluate(duckdb.from_df(make(50_000, 0.5)), score="a")
    assert len(held) > 10
    assert max(held) < 1010


def test_an_earlier_month_guides_a_plan_as_it_does_from_memory():
    month, earlier = make(seed=1).drop(columns=["label", "partly"]), make()
    options = {"score": "a", "threshold": 2, "goal": "recall", "size": 300}
    ours, expected = (
        aml.plan_review(month, earlier=x, **options) for x in (duckdb.from_df(earlier), earlier)
    )
    assert ours.strata == expected.strata
    assert ours.expected == expected.expected


def test_the_hash_of_the_input_follows_its_scores_and_not_the_question():
    rows = make()
    other = rows.assign(a=rows.a.mask(rows.index == 5, 0.123))
    first, by_month, changed = (
        aml.binary_eval(duckdb.from_df(table), score="a", by=by).source.inputs
        for table, by in ((rows, None), (rows, "month"), (other, None))
    )
    assert first == by_month != changed


def test_data_that_changes_between_passes_is_refused():
    rows = duckdb.sql("SELECT random() < 0.5 AS label, random() AS a FROM range(100000)")
    with pytest.raises(aml.InputError, match="read again"):
        aml.evaluate(rows, score="a")


def test_scores_that_change_after_loading_are_refused():
    with duckdb.connect() as connection:
        connection.from_df(make()).create("cases")
        cases = aml.load_cases(connection.table("cases"), score="a")
        connection.execute("UPDATE cases SET a = 1 - a")
        with pytest.raises(aml.InputError, match="read again"):
            aml.evaluate(cases)
    with pytest.raises(aml.InputError, match="closed"):
        aml.evaluate(cases)


def test_a_detector_with_no_answer_leaves_the_other_its_figures():
    rows = make().assign(blank=np.nan)
    ours, expected = (
        aml.binary_eval_with_ci(x, score="a,blank", unanswered="drop") for x in (duckdb.from_df(rows), rows)
    )
    np.testing.assert_allclose(numbers(ours), numbers(expected), rtol=1e-9)


def test_an_infinite_score_is_refused():
    rows = make().assign(a=lambda rows: rows.a.mask(rows.index == 5, -np.inf))
    with pytest.raises(aml.InputError, match="inf"):
        aml.evaluate(duckdb.from_df(rows), score="a")
