"""Repeated runs, and what calls cost."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import amlstats as aml
from tests.data.test_long_form import LONG, study


def runs_of(rng, chance, runs):
    """Suspicious cases, each caught with its own chance in every run."""
    caught = rng.random((runs, len(chance))) < chance
    trial, case = np.indices(caught.shape).reshape(2, -1)
    return pd.DataFrame({"id": case, "trial": trial, "label": 1, "predicted": caught.ravel()})


@pytest.mark.parametrize("seed", range(3))
def test_self_agreement_is_over_all_pairs_of_answered_runs(seed):
    rows = study(seed, runs=[("a", 4), ("b", 3), ("c", 1)]).astype({"predicted": float})
    rows.loc[rows.sample(15, random_state=seed).index, "predicted"] = np.nan
    result = aml.leaderboard(rows, unanswered="wrong", **LONG)
    assert [(own.detector, own.runs) for own in result.repeats] == [("a", 4), ("b", 3)]
    for own in result.repeats:
        cases = rows[rows.model == own.detector].dropna().groupby("id").predicted
        expected = np.mean([x == y for _, verdicts in cases for x, y in combinations(verdicts, 2)])
        assert own.agreement.low < own.agreement.estimate == pytest.approx(expected)
    assert result["b"].repeats == result.repeats[1:]
    assert result.defined().repeats == result.repeats


@pytest.mark.parametrize("shape", [0.02, 1, 1000])
def test_the_promised_narrowing_is_that_of_the_variance(shape):
    """Chances from Beta(s, s) have the variance 1 / (8s + 4), and the rest of 1/4 lies within a case."""
    rng, between = np.random.default_rng(0), 1 / (8 * shape + 4)
    found = aml.evaluate(runs_of(rng, rng.beta(shape, shape, 4000), 3), run="trial", metrics="recall")
    ratio = (between + (0.25 - between) / 6) / (between + (0.25 - between) / 3)
    assert found.repeats[0].narrowing_by_runs["recall"] == pytest.approx(1 - ratio**0.5, abs=0.02)
    assert ("more cases help more" in " ".join(found.answer().sentences)) == (shape < 1000)


def test_tokens_and_time_are_means_over_the_calls_that_have_them(write):
    rows = study().assign(prompt_tokens=lambda r: 100 + r.id, completion_tokens=7)
    rows["seconds"] = np.where(rows.model == "a", rows.s, np.nan)
    rows.loc[:9, "seconds"] = np.nan
    board = aml.leaderboard(write(rows.to_csv(index=False)), **LONG)
    assert board.to_dict()["costs"] == [
        {"detector": "a", "tokens": 136.5, "seconds": pytest.approx(rows.seconds.mean())},
        {"detector": "b", "tokens": 136.5, "seconds": None},
    ]
    assert "tokens per case" in repr(board.answer())


def test_a_bank_s_own_column_of_seconds_is_no_cost():
    rows = {"label": [0, 1], "predicted": [0, 1], "seconds": [5, 6]}
    assert aml.binary_eval(rows).costs == ()
    assert aml.binary_eval(rows | {"predicted_seconds": [1, 2]}).costs[0].seconds == 1.5
