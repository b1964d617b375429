"""Planning a review, and reading it out."""

import math
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest

import amlstats as aml
from benchmarks.coverage.reviews import Months

rng = np.random.default_rng(0)
GOLD = rng.random(20_000) < 0.02
COMMON = rng.normal(size=20_000)
MONTH = pd.DataFrame(
    {
        name: gain * GOLD + 0.8 * COMMON + 0.6 * rng.normal(size=20_000)
        for name, gain in (("old", 1.8), ("new", 2.8), ("third", 1.8))
    }
).assign(region=rng.choice(["north", "south"], 20_000))
OLD, NEW = MONTH["old"] >= 2, MONTH["new"] >= 2


def plan(goal="compare", score=("old", "new"), **options):
    return aml.plan_review(MONTH, score=score, threshold=2, goal=goal, **options)


def filled(sheet, gold=GOLD):
    rows = sheet.to_frame()
    return sheet.filled(rows.assign(label=gold[rows["id"].astype(int)]))


def drawn(sheet):
    return MONTH.iloc[sheet.to_frame()["id"].astype(int)]


@pytest.fixture(scope="module")
def compared():
    return filled(plan(size=400))


def test_each_goal_spends_its_labels_where_they_tell():
    rows = drawn(plan(size=400))
    alerts = (rows["old"] >= 2).astype(int) + (rows["new"] >= 2)
    assert alerts.value_counts().to_dict() == {1: 380, 2: 20}
    assert (drawn(plan("precision", "new"))["new"] >= 2).all()
    below = [s.labels / s.cases for s in plan("recall", "new", size=1000).strata if not s.verdicts["new"]]
    assert below == sorted(below, reverse=True)
    assert below[0] > 3 * below[-1] > 0


@pytest.mark.parametrize("seed", range(12))
def test_any_month_gets_exactly_its_budget_and_every_needed_stratum_a_label(seed):
    own = np.random.default_rng(seed)
    names, goal = list("abc"[: 2 + seed % 2]), ("compare", "precision", "recall")[seed % 3]
    month = {name: own.normal(size=1500).round(own.integers(3)) for name in names}
    sheet = aml.plan_review(
        month, score=names, threshold=1, goal=goal, size=(size := int(own.integers(16, 900)))
    )
    needed = [s for s in sheet.strata if goal == "recall" or any(s.verdicts.values())]
    assert sum(s.cases for s in sheet.strata) == 1500
    assert all(0 < s.labels <= s.cases for s in needed)
    assert len(sheet.to_frame()) == sum(s.labels for s in needed) == min(size, sum(s.cases for s in needed))


def test_a_review_of_every_alert_gives_the_true_catches():
    result = aml.evaluate(filled(plan(size=5000)))
    catches = result.extra_catches("new", "old")
    truth = [(GOLD & flags).sum() for flags in (NEW & ~OLD, OLD & ~NEW, OLD & NEW)]
    assert [catches.only_a, catches.only_b, catches.both] == pytest.approx(truth)
    assert catches.extra_alerts == pytest.approx(NEW.sum() - OLD.sum())
    assert catches.ratio.estimate == pytest.approx(NEW[GOLD].mean() / OLD[GOLD].mean())
    # Two Poisson counts: the interval is of the process, so it does not close when all is reviewed.
    assert catches.high - catches.low == pytest.approx(2 * 1.96 * math.sqrt(sum(truth[:2])), rel=0.1)
    assert result["new"].precision.estimate == pytest.approx(GOLD[NEW].mean())


def test_a_comparison_names_the_winner_and_claims_no_recall(compared):
    result = aml.evaluate(compared, by="region", at_fpr=0.01, budget=500)
    assert result.winner("recall") == "new"
    assert result.view().sentences[0].startswith("new comes out best")
    assert math.isnan(result.comparison("new", "old", "recall").delta)
    assert {row.metric for row in result.metrics if not math.isnan(row.estimate)} == {"precision"}
    catches = result.extra_catches("new", "old")
    assert 0 < catches.low < (GOLD & NEW).sum() - (GOLD & OLD).sum() < catches.high
    assert catches.reversed().ratio.high == pytest.approx(1 / catches.ratio.low)


def test_a_ratio_can_be_required_and_a_difference_is_refused(compared):
    rules = [
        "new.recall / old.recall >= 0.95",
        "old.recall/new.recall >= 95%",
        "new.recall / old.recall >= 1.6",
    ]
    assert [g.verdict for g in aml.evaluate(compared, require=rules).requirements] == [
        "passed",
        "failed",
        "inconclusive",
    ]
    each = aml.evaluate(compared, by="region", require=f"each {rules[0]}")
    assert [(gate.group, gate.verdict) for gate in each.requirements] == [
        ("north", "passed"),
        ("south", "passed"),
    ]
    for prefix in "", "each ":
        with pytest.raises(aml.InputError, match=r"new\.recall / old\.recall >= 0\.95"):
            aml.evaluate(compared, by="region", require=f"{prefix}new.recall - old.recall >= -3%")


@pytest.mark.parametrize("metric", ["recall", "fpr", "precision", "roc_auc"])
def test_any_metric_has_a_ratio_where_all_is_labelled(metric):
    rule = f"new.{metric} / old.{metric} <= 5"
    result = aml.evaluate(
        MONTH.assign(label=GOLD), score=["old", "new"], threshold=2, metrics=metric, require=rule
    )
    (gate,) = result.requirements
    assert gate.estimate == pytest.approx(
        result["new"].metrics[0].estimate / result["old"].metrics[0].estimate
    )
    assert gate.low < gate.estimate < gate.high < 5


@pytest.mark.parametrize(
    "rule", ["a.mcc / b.mcc >= 1", "a.fpr / b.fpr <= 95", "a.fpr / b.fpr <= 3pt", "a.fpr / b.fpr > -1"]
)
def test_a_ratio_that_means_nothing_is_refused(rule):
    with pytest.raises(aml.InputError, match=r"no meaning|not a ratio"):
        aml.evaluate([1, 0], {"a": [1, 0], "b": [1, 1]}, require=rule)


def test_a_table_with_only_its_alerts_labelled_is_decided_the_same_way():
    rows = MONTH.assign(label=np.where(OLD | NEW, GOLD, np.nan))
    result = aml.evaluate(rows, score=["old", "new"], threshold=2, unlabelled="reweight")
    assert result.winner("recall") == "new"
    assert result.extra_catches("new", "old").extra == (GOLD & NEW).sum() - (GOLD & OLD).sum()


def test_another_threshold_or_detector_gets_no_figure_from_cases_that_were_not_reviewed(compared):
    lowered = aml.evaluate(compared, score=["old", "new"], threshold={"old": 2, "new": 1})
    assert lowered.winner("recall") is None
    assert math.isnan(lowered["new"].precision.estimate)
    assert not math.isnan(lowered["old"].precision.estimate)
    assert math.isnan(aml.evaluate(compared, score="third", threshold=2).precision.estimate)
    for option in {"strata": "region"}, {"weight": "third"}, {"population": {"stratum 1": 9000}}:
        with pytest.raises(aml.InputError):
            aml.evaluate(compared, **option)


def test_three_detectors_are_compared_pair_by_pair():
    result = aml.evaluate(filled(plan(score=["old", "new", "third"], size=900)))
    assert result.winner("recall") == "new"
    assert result.comparison("old", "third", "recall").winner is None


def test_a_detector_that_flags_all_the_reviewed_cases_can_win():
    sheet = aml.plan_review(MONTH.assign(old=MONTH["new"] - 0.7), score=["old", "new"], threshold=2)
    result = aml.evaluate(filled(sheet))
    assert result.best("recall") == "new"
    assert result.extra_catches("new", "old").only_b == 0


def test_bands_hold_the_months_counts_and_exact_shares():
    sheet = plan("recall", "new", size=1500)
    result, rows = aml.evaluate(filled(sheet)), drawn(sheet)
    assert sum(band.cases for band in result.bands) == 20_000
    for band in result.bands:
        inside = MONTH["new"].between(band.start or -np.inf, band.end or np.inf, "left")
        seen = GOLD[rows.index[inside[rows.index]]]
        assert (band.cases, band.reviewed, band.found) == (inside.sum(), len(seen), seen.sum())
        assert (band.low, band.high) == pytest.approx(binomtest(band.found, len(seen)).proportion_ci())
        if move := band.move:
            moved = (MONTH["new"] >= move.threshold).astype(int) - NEW
            assert move.alerts == moved.sum()
            assert move.low <= moved @ GOLD <= move.high
    assert result.recall.low < NEW[GOLD].mean() < result.recall.high


def test_a_review_of_alerts_says_nothing_below_the_line():
    result = aml.evaluate(filled(plan("precision", ["old", "new"])))
    for band in result.bands:
        assert math.isnan(band.share) != band.alerts
    assert math.isnan(result["new"].recall.estimate)


@pytest.mark.parametrize(
    ("goal", "score", "margin"), [("precision", "new", 0.06), ("compare", ["old", "third"], 0.25)]
)
def test_the_size_for_a_margin_gives_about_that_margin(goal, score, margin):
    sheet = plan(goal, score, margin=margin, assume_precision=0.35 if goal == "precision" else 0.2)
    assert 0.97 * margin < sheet.expected.margin <= margin
    result = aml.evaluate(filled(sheet))
    if goal == "compare":
        found = math.log(result.catches[0].ratio.high / result.catches[0].ratio.low) / 2
    else:
        found = result.precision.width / 2
    assert 0.5 * margin < found < 1.2 * margin


def test_an_earlier_month_guides_the_plan_and_is_not_pooled():
    earlier = MONTH.assign(label=(MONTH["old"] > 1) & NEW & ~OLD & (rng.random(20_000) < 0.5))
    blind, guided = plan(size=300), plan(size=300, earlier=earlier)
    of_new = [
        sum(s.labels for s in sheet.strata if s.verdicts == {"old": 0, "new": 1}) for sheet in (blind, guided)
    ]
    assert of_new[1] > 1.15 * of_new[0]
    assert guided.expected.precision == pytest.approx(earlier["label"][OLD | NEW].mean(), rel=0.15)
    assert aml.evaluate(filled(guided)).read.cases == 300


def test_an_earlier_review_can_guide_too(compared):
    assert plan(earlier=compared).earlier_labels == 400


def test_unanswered_cases_are_left_out_only_on_request():
    month = MONTH.assign(new=MONTH["new"].mask(MONTH.index < 50))
    with pytest.raises(aml.InputError, match="50 cases unanswered"):
        aml.plan_review(month, score=["old", "new"], threshold=2)
    for unanswered, cases in ("drop", 19_950), ("alert", 20_000):
        sheet = aml.plan_review(
            month, score=["old", "new"], threshold=2, goal="recall", unanswered=unanswered
        )
        assert aml.evaluate(filled(sheet), metrics="recall").read.population == cases


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"score": "new"}, "two or more detectors"),
        ({"threshold": None}, "Set threshold"),
        ({"threshold": 99}, "No detector flags"),
        ({"threshold": -99}, "very same cases"),
        ({"size": 3}, "at least 6"),
        ({"size": 50, "margin": 0.1}, "not both"),
        ({"margin": 0.001}, "No review of these cases"),
        ({"earlier": MONTH}, "no column 'label'"),
    ],
)
def test_a_plan_that_cannot_work_is_refused(options, message):
    with pytest.raises(aml.InputError, match=message):
        aml.plan_review(MONTH, **{"score": ["old", "new"], "threshold": 2, "goal": "compare"} | options)


@pytest.mark.skipif("AMLSTATS_DATA" not in os.environ, reason="AMLSTATS_DATA is not set")
def test_300_labels_show_which_amlnet_model_has_the_higher_recall():
    folder = Path(os.environ["AMLSTATS_DATA"], "amlnet-predictions")
    names = ["XGBoost_SMOTENC", "XGBoost_class_weight"]
    files = {name: pd.read_csv(folder / f"{name}.csv", index_col="row_index") for name in names}
    month = pd.DataFrame({name: rows["predicted_probability"] for name, rows in files.items()}).reset_index()
    won = 0
    for seed in range(10):
        sheet = aml.plan_review(month, score=names, threshold=0.5, id="row_index", size=300, seed=seed)
        rows = sheet.to_frame()
        labels = files[names[0]]["true_label"][rows["id"].astype(int)].to_numpy()
        won += aml.evaluate(sheet.filled(rows.assign(label=labels))).winner("recall") == names[1]
    assert won >= 9


def found_margins(month, chance, draws, runs, **options):
    """A plan's sheet, and the margins of the ratio that reviews by such plans give."""
    margins = []
    for seed in range(runs):
        sheet = aml.plan_review(month, seed=seed, **options)
        result = aml.evaluate(
            filled(sheet, draws.random(len(chance)) < chance), metrics="recall", bootstrap=400
        )
        margins.append(math.log(result.catches[0].ratio.high / result.catches[0].ratio.low) / 2)
    return sheet, margins


def test_weak_detectors_have_a_forecast_of_their_own():
    draws = np.random.default_rng(0)
    scores, chance = Months(40_000, 0.02, recalls=(0.12, 0.12)).draw(draws)
    precision = chance[(scores["old"] >= 0) | (scores["new"] >= 0)].mean()
    options = {"score": list(scores), "threshold": 0, "size": 400, "assume_precision": precision}
    sheet, margins = found_margins(scores, chance, draws, 15, **options)
    assert sheet.expected.margin < 0.95 * np.median(margins) < sheet.if_weak.margin < 1.4 * np.median(margins)
    assert f"under a fifth of the suspicious cases, the margin is ±{sheet.if_weak.margin:.0%}" in str(
        sheet.answer()
    )


@pytest.mark.parametrize("scored", [True, False])
def test_the_forecast_of_a_ratio_errs_on_the_wide_side(scored):
    months, draws = Months(40_000, 0.01), np.random.default_rng(0)
    scores, chance = months.draw(draws)
    verdicts = {name: score >= 0 for name, score in scores.items()}
    options = {"score": list(scores), "threshold": 0} if scored else {"predicted": list(scores)}
    precision = chance[verdicts["old"] | verdicts["new"]].mean()
    month = scores if scored else verdicts
    sheet, margins = found_margins(month, chance, draws, 25, size=400, assume_precision=precision, **options)
    assert 1 < sheet.expected.margin / np.median(margins) < 1.5


def test_a_sheet_of_ids_alone_says_so():
    sheet = aml.plan_review({"predicted": [1, 0] * 50}, size=10)
    assert "sees only the column 'id'" in " ".join(str(sheet).split())
