"""Samples that tempt an interval or a p-value to claim more than they show."""

import math

import numpy as np
import pandas as pd
import pytest

import amlstats as aml
from amlstats.stats import inference


@pytest.mark.parametrize("population", [None, dict.fromkeys(range(12), 10_000)])
def test_strata_that_cut_across_clusters_do_not_shrink_the_cluster_that_was_missed(population):
    cluster, month = np.divmod(np.arange(30 * 12), 12)
    normal = np.zeros(len(cluster), int)
    result = aml.binary_eval_with_ci(normal, normal, cluster=cluster, strata=month, population=population)
    assert result.fpr.high == pytest.approx(1 - 0.025 ** (1 / 30), rel=0.15)


def test_a_class_seen_only_among_light_cases_may_hide_among_heavy_ones():
    weight = np.geomspace(1, 300, 400)
    gold = (np.arange(400) < 100) & (np.arange(400) % 2 == 0)
    assert aml.binary_eval_with_ci(gold, gold, weight=weight).recall.low < 0.2
    frame = pd.DataFrame({"label": gold, "predicted": gold, "w": np.where(gold, weight, 10 * weight)})
    assert aml.binary_eval_with_ci(frame, weight="w", strata="label").recall.low > 0.8


def balanced(misses):
    gold, verdict = np.repeat([[1, 1, 0], [1, 0, 0]], [150 - misses, misses, 150], axis=1)
    return pd.DataFrame({"label": gold, "predicted": verdict, "w": np.where(gold, 1, 100)})


def test_with_weights_alone_a_heavy_case_may_be_of_either_class_and_a_hint_says_so():
    alone, told = (
        aml.binary_eval_with_ci(balanced(10), weight="w", strata=s).recall for s in (None, "label")
    )
    assert alone.low < 0.3
    assert "strata" in alone.note
    assert (told.method, told.note) == ("exact", None)


@pytest.mark.parametrize("seed", range(5))
def test_the_better_detector_never_reads_worse(seed):
    rows = [aml.binary_eval_with_ci(balanced(n), weight="w", seed=seed).recall for n in (0, 1, 10)]
    assert rows[0].low > rows[1].low > rows[2].low
    assert rows[0].high >= rows[1].high > rows[2].high


def test_the_names_of_strata_change_nothing():
    frame = balanced(10)
    first, second = (
        aml.binary_eval_with_ci(frame.assign(s=np.where(frame.label, *names)), weight="w", strata="s").metrics
        for names in (("suspicious", "normal"), ("x", "y"))
    )
    assert first == second
    assert first[0].low < 0.3


def test_detectors_that_made_the_strata_and_never_differ_are_not_shown_equal():
    verdict = np.arange(100) % 2
    gold = np.where(np.arange(100) < 4, np.nan, np.arange(100) % 4 == 1)
    board = aml.leaderboard(gold, {"a": verdict, "b": verdict}, unlabelled="reweight")
    assert all(pair.low < 0 < pair.high for pair in board.comparisons)


def test_a_stratum_with_no_answer_leaves_the_population_unknown():
    result = aml.binary_eval_with_ci(
        [1] * 50 + [0] * 150,
        ["1"] * 80 + ["0"] * 20 + ["ERROR"] * 100,
        strata=["light"] * 100 + ["heavy"] * 100,
        population={"light": 100, "heavy": 100_000},
        unanswered="drop",
    )
    assert all(math.isnan(row.estimate) and "none that was graded" in row.note for row in result.metrics)


@pytest.mark.parametrize(("normal", "precision"), [(50, 300 / (300 + 3000)), (0, math.nan)])
def test_verdicts_on_part_of_a_sample_stand_for_the_whole_population(tmp_path, normal, precision):
    source = pd.DataFrame({"id": range(30_300), "label": np.arange(30_300) < 300})
    sample = aml.balanced_sample(source)
    frame = sample.to_frame()
    judged = pd.concat([frame[frame["label"]], frame[~frame["label"]][:normal]])[["id"]]
    judged.assign(llm=np.arange(len(judged)) < 155).to_csv(tmp_path / "llm.csv", index=False)
    paths = [sample.save(tmp_path / "sample.csv"), tmp_path / "llm.csv"]
    found = aml.binary_eval_with_ci(paths, predicted="llm", subset=True).precision
    assert found.estimate == pytest.approx(precision, nan_ok=True)


def test_scores_with_every_case_dropped_are_undefined():
    result = aml.binary_eval_with_ci([1, 0], ["ERROR", "ERROR"], score=[0.9, 0.1], unanswered="drop")
    assert math.isnan(result.average_precision.estimate)


@pytest.mark.parametrize(("positives", "negatives"), [(3000, 3000), (500, 20_000)])
def test_large_comparisons_keep_the_gain_of_pairing(monkeypatch, positives, negatives):
    gold = np.repeat([1, 0], [positives, negatives])
    noise = np.random.default_rng(0).normal(size=(3, len(gold)))
    scores = dict(zip("ab", 2 * gold + noise[0] + 0.15 * noise[1:], strict=True))

    def widths():
        return [
            pair.high - pair.low for pair in aml.leaderboard(gold, score=scores, bootstrap=400).comparisons
        ]

    found = widths()
    monkeypatch.setattr(inference, "MOST_UNITS", math.inf)
    assert found == pytest.approx(widths(), rel=0.2)


@pytest.mark.parametrize("clusters", [12, 14, 18])
def test_a_few_clusters_give_no_smaller_p_value_than_the_sign_test(clusters):
    cluster = np.repeat(np.arange(clusters), 5 + np.arange(clusters) % 2)
    gold = np.ones(len(cluster), int)
    for seed in range(5):
        board = aml.leaderboard(
            gold, {"a": gold, "b": 1 - gold}, cluster=cluster, metrics="recall", seed=seed
        )
        assert 2.0 ** (1 - clusters) <= board.comparisons[0].p_value < 0.01


def test_strata_of_tasks_are_not_taken_to_be_made_by_who_won():
    won = np.repeat([1, 0], 22)
    found = aml.paired_bootstrap(won, 0 * won, strata=won)
    assert found.low < 0.4
    assert found.high > 0.55


def test_one_tiny_difference_does_not_narrow_the_interval_of_a_tie():
    b = np.linspace(0, 1, 50)
    tie, nudged = (aml.paired_bootstrap(b + gap * (b == 0), b) for gap in (0, 1e-6))
    assert nudged.high > 0.4 * tie.high


def test_one_class_at_a_prevalence_gives_the_true_reason():
    precision = aml.binary_eval_with_ci([0, 0, 0], [0, 1, 0], prevalence=0.01).precision
    assert math.isnan(precision.estimate)
    assert "both suspicious and normal" in precision.note
