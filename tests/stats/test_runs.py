"""Runs of ranks, and finding each score's run."""

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

import amlstats as aml
from amlstats.stats import runs
from amlstats.stats.arrays import reached


@pytest.mark.parametrize("seed", range(3))
def test_the_table_of_floors_finds_what_a_binary_search_does(seed):
    rng = np.random.default_rng(seed)
    odd = [0.0, -0.0, np.inf, -np.inf, 1e300, -1e300, 1e-310, -1e-310, 1.0]
    floors = np.unique([*rng.choice(odd, 5), *rng.normal(size=200), *(1 - 1e-9 * rng.random(20))])
    near = [np.nextafter(floors, side) for side in (-np.inf, np.inf)]
    values = np.concatenate([odd, floors, *near, rng.standard_cauchy(60_000)])
    assert (reached(floors, values) == np.searchsorted(floors, values, "right")).all()


@pytest.mark.parametrize("weighted", [False, True])
def test_batches_of_levels_change_no_figure(weighted, monkeypatch):
    rng = np.random.default_rng(0)
    gold = rng.random(4000) < 0.4
    score, weight = (gold + rng.normal(size=4000)).round(2), rng.lognormal(size=4000) if weighted else None

    def figures():
        rows = aml.evaluate(gold, score=score, weight=weight, at_fpr=0.1, budget=900, bootstrap=200).metrics
        return np.array([(row.estimate, row.low, row.high) for row in rows])

    whole = figures()
    monkeypatch.setattr(runs, "BATCH", 17)
    np.testing.assert_allclose(figures(), whole, rtol=1e-10)
    assert whole[0, 0] == pytest.approx(roc_auc_score(gold, score, sample_weight=weight), rel=1e-12)


@pytest.mark.parametrize(("cases", "budget"), [(180, 20), (5000, 500)])
def test_a_budget_that_is_spent_on_catches_alone_is_covered_from_both_sides(cases, budget):
    """The top scores are all suspicious, so the true recall is the budget over the expected positives."""
    rng, share, limits = np.random.default_rng(0), 0.95, []
    for _ in range(60):
        gold = rng.random(cases) < share
        score = rng.random(cases) + gold
        (row,) = aml.evaluate(
            gold, score=score, metrics="recall_at_budget", budget=budget, bootstrap=400
        ).metrics
        limits.append((row.low, row.high))
    low, high = np.array(limits).T
    truth = budget / (share * cases)
    assert np.count_nonzero((truth < low) | (high < truth)) <= 4
    error = truth * np.sqrt((1 - share) / (share * cases))
    assert np.mean(high) > truth + 1.7 * error
