"""The pseudo-observation: there when the sample shows nothing, and gone when it shows enough."""

import numpy as np
import pytest
from scipy.stats import beta, binomtest, gamma

import amlstats as aml
from amlstats.stats import inference, runs


def test_a_flawless_weighted_sample_allows_for_one_miss():
    """The limit is nearly that of Fay and Feuer: 3.69 cases of the size-biased weight."""
    weight = np.tile([1.0, 3.0], 2000)
    recall = aml.binary_eval_with_ci(np.ones(4000, int), np.ones(4000, int), weight=weight).recall
    assert 1 - recall.low == pytest.approx(gamma.ppf(0.975, 1) * 2.5 / 8000, rel=0.03)


def test_flawless_clusters_count_as_so_many_cases():
    cluster = np.repeat(np.arange(40), 50 + np.arange(40) % 2)
    fpr = aml.binary_eval_with_ci(0 * cluster, 0 * cluster, cluster=cluster).fpr
    assert fpr.high == pytest.approx(beta.ppf(0.975, 1, 40), rel=0.06)


def test_the_whole_cluster_fades_once_every_cluster_has_a_few_events():
    month = np.repeat(np.arange(20), 2000)
    alert = np.random.default_rng(0).random(len(month)) < 0.01
    independent = np.ptp(binomtest(alert.sum(), len(alert)).proportion_ci())
    assert aml.binary_eval_with_ci(0 * month, alert, cluster=month).fpr.width < 2 * independent


def test_perfect_and_identical_rankings_claim_no_certainty():
    gold = np.arange(300) < 100
    board = aml.leaderboard(gold, score={"a": -np.arange(300), "b": -np.arange(300)})
    assert board["a"].roc_auc.low == pytest.approx(0.025 ** (1 / 100), abs=0.004)
    assert all(pair.low < -0.01 and pair.high > 0.01 for pair in board.comparisons)


@pytest.mark.parametrize("seed", range(4))
def test_by_default_an_interval_and_its_p_value_agree(seed):
    rng, near = np.random.default_rng(seed), 0
    for _ in range(25):
        gold = rng.random(200) < 0.5
        found = {name: gold ^ (rng.random(200) < wrong) for name, wrong in (("a", 0.1), ("b", 0.2))}
        design = [{}, {}, {"weight": rng.lognormal(0, 0.3, 200)}, {"cluster": np.arange(200) // 4}][seed]
        for pair in aml.leaderboard(gold, found, bootstrap=[2000, 199][seed % 2], **design).comparisons:
            assert (pair.p_value < 0.05) == (pair.low > 0 or pair.high < 0)
            near += 0.02 < pair.p_value < 0.1
    assert near > 5


def test_another_method_that_contradicts_the_test_is_marked():
    board = aml.leaderboard(
        [1] * 30, {"a": [1] * 30, "b": [0] * 5 + [1] * 25}, method="percentile", metrics="recall"
    )
    (pair,) = board.comparisons
    assert (pair.low > 0, pair.p_value, pair.winner, pair.interval_disagrees) == (True, 0.0625, None, True)


def test_rounding_is_no_difference():
    assert aml.paired_bootstrap([0.1 + 0.2] * 200, [0.3] * 200).winner is None


@pytest.mark.parametrize("design", ["weight", "cluster", "scores"])
def test_pools_and_runs_of_ranks_give_the_interval_of_the_full_draw(monkeypatch, design):
    rng = np.random.default_rng(1)
    gold, noise = rng.random(2000) < 0.3, rng.normal(size=(3, 2000))
    scores = dict(zip("ab", 1.5 * gold + noise[0] + 0.5 * noise[1:], strict=True))
    given = {"score": scores} if design == "scores" else {"predicted": {k: x > 1 for k, x in scores.items()}}
    given |= {} if design == "scores" else {"weight": rng.lognormal(0, 1, 2000)}
    given |= {"cluster": rng.integers(800, size=2000)} if design == "cluster" else {}

    def limits():
        board = aml.leaderboard(gold, bootstrap=6000, **given)
        return np.array([(row.low, row.high) for row in (*board.metrics, *board.comparisons)])

    pooled = limits()
    monkeypatch.setattr(inference, "MOST_UNITS", 10**6)
    monkeypatch.setattr(runs, "MOST_LEVELS", 10**6)
    full = limits()
    assert (pooled != full).any()
    assert (np.abs(pooled - full) < 0.06 * np.ptp(full, axis=1, keepdims=True)).all()


@pytest.mark.parametrize("design", ["ties", "strata"])
def test_pools_keep_the_noise_of_a_threshold(monkeypatch, design):
    rng = np.random.default_rng(0)
    gold = np.arange(12_000) < 1000
    score, given = 2 * gold + rng.normal(size=len(gold)), {"cluster": rng.integers(3000, size=len(gold))}
    if design == "ties":
        score = np.floor((score - np.quantile(score[~gold], 0.9905)) * 2)
    else:
        given = {"strata": rng.integers(3, size=len(gold)), "weight": rng.lognormal(5, 0.5, len(gold))}

    def width(most):
        monkeypatch.setattr(inference, "MOST_UNITS", most)
        return aml.evaluate(gold, score=score, metrics="recall_at_fpr", at_fpr=0.01, **given).metrics[0].width

    assert width(2) == pytest.approx(width(10**6), rel=0.15)


def test_few_resamples_do_not_part_the_exact_test_from_its_interval():
    board = aml.leaderboard([1] * 50, {"a": [1] * 50, "b": [0, 1] * 25}, metrics="recall", bootstrap=30)
    assert board.comparisons[0].low > 0.3


def test_a_segment_of_small_amounts_fears_no_large_one():
    rows = {"label": [1] * 600, "predicted": [1, 1, 0] * 200, "usd": np.repeat([100, 1e6], 300)}
    cash = aml.evaluate(rows, amount="usd", by="usd").group("100")
    assert cash.value_recall.width == pytest.approx(cash.recall.width)
