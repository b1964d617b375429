"""A rule set's overlap, against pandas and against counts that were set by hand."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import amlstats as aml


def rule_set(seed, rules=6, cases=2000):
    rng = np.random.default_rng(seed)
    label = rng.random(cases) < 0.03
    flags = rng.random((rules, cases)) < np.where(label, rng.uniform(0, 0.9, (rules, 1)), 0.02)
    table = {"label": label, "w": rng.lognormal(size=cases), "customer": rng.integers(0, 300, cases)}
    return pd.DataFrame(table | {f"r{at}": own for at, own in enumerate(flags)})


def from_patterns(**cases):
    """``ab=(3, 5)`` is 3 suspicious and 5 normal cases that only the rules a and b flag."""
    rules = sorted(set("".join(cases)))
    rows = [
        {"label": label} | {rule: rule in flagged for rule in rules}
        for flagged, counts in (cases | {"": (10, 500)}).items()
        for label, count in zip((1, 0), counts, strict=True)
        for _ in range(count)
    ]
    return aml.overlap(pd.DataFrame(rows), predicted=rules)


def told(result):
    return " ".join(result.to_dict()["summary"])


@pytest.mark.parametrize("design", [{}, {"weight": "w"}, {"weight": "w", "cluster": "customer"}])
@pytest.mark.parametrize("seed", range(3))
def test_every_figure_is_that_of_pandas(seed, design):
    rows = rule_set(seed)
    flags = rows.filter(regex=r"^r\d")
    result = aml.overlap(rows, predicted=list(flags), **design)
    w = rows.w if design else pd.Series(1, rows.index)

    def lost(names):
        return flags[list(names)].any(axis=1) & ~flags.drop(columns=list(names)).any(axis=1)

    for found in result.to_dict()["overlap"]:
        own, only = flags[found["detector"]], lost([found["detector"]])
        wanted = [w[these].sum() for these in (own, own & rows.label, only, only & rows.label)]
        assert [found[name] for name in ("alerts", "caught", "only_alerts", "only_caught")] == pytest.approx(
            wanted
        )
        assert found["recall_lost"]["estimate"] == pytest.approx(wanted[3] / w[rows.label].sum())
        assert found["alerts_saved"]["estimate"] == pytest.approx(wanted[2] / w[flags.any(axis=1)].sum())
    for cover in result.covers:
        assert cover.lost_both == pytest.approx(w[lost([cover.a, cover.b]) & rows.label].sum())
    assert not (lost(result.spare) & rows.label).any()
    for name in set(flags) - set(result.spare):
        assert (lost([*result.spare, name]) & rows.label).any()


def test_plain_cases_have_whole_counts_and_exact_intervals():
    rule = from_patterns(a=(4, 20), ab=(6, 1), b=(10, 9))["a"]
    assert repr((rule.alerts, rule.caught, rule.only_alerts, rule.only_caught)) == "(31, 10, 24, 4)"
    for found, counts in (rule.recall_lost, (4, 30)), (rule.alerts_saved, (24, 50)):
        assert (found.low, found.high) == pytest.approx(tuple(stats.binomtest(*counts).proportion_ci()))


def test_two_rules_can_each_be_retired_but_not_both():
    result = from_patterns(ab=(12, 0), a=(0, 5), b=(0, 40), c=(7, 3))
    assert "a and b can each be retired, but not both: that would lose 12 suspicious cases" in told(result)
    assert (result.spare, result.without_spare.only_alerts) == (("b",), 40)


def test_of_three_copies_one_must_stay():
    result = from_patterns(abc=(12, 3), d=(7, 3))
    assert (result.spare, result.covers) == (("a", "b"), ())
    assert "c could be retired alone, but not as well as a and b" in told(result)


def test_with_no_suspicious_case_or_no_catch_no_rule_is_called_spare():
    for label in [0, 0, 0, 0], [0, 0, 0, 1]:
        result = aml.overlap(label, {"a": [1, 0, 0, 0], "b": [0, 1, 0, 0]})
        assert result.spare == ()
        assert "can be retired" not in told(result)


def test_a_review_of_all_alerts_and_a_few_others_counts_the_alerts_exactly():
    rows = rule_set(0, rules=2, cases=20_000)
    whole = aml.overlap(rows, predicted=["r0", "r1"])
    rows["label"] = rows.label.where(rows.r0 | rows.r1 | (rows.index % 10 == 0))
    reviewed = aml.overlap(rows, predicted=["r0", "r1"], unlabelled="reweight")
    for rule in whole.rules:
        found = reviewed[rule.detector]
        assert (found.only_alerts, found.only_caught) == pytest.approx((rule.only_alerts, rule.only_caught))
        assert found.alerts_saved.width < 1.2 * rule.alerts_saved.width
        assert found.recall_lost.low < rule.recall_lost.estimate < found.recall_lost.high


@pytest.mark.parametrize("form", ["no non-alerts", "non-alerts unlabelled"])
def test_with_labels_on_alerts_alone_the_loss_is_a_share_of_the_catches(form):
    rows = rule_set(1, rules=3)
    flagged = rows.r0 | rows.r1 | rows.r2
    given = rows[flagged] if form == "no non-alerts" else rows.assign(label=rows.label.where(flagged))
    result = aml.overlap(given, predicted=["r0", "r1", "r2"], unlabelled="reweight")
    only = rows.label & rows.r0 & ~rows.r1 & ~rows.r2
    assert result.loss(result["r0"]).estimate == pytest.approx(only.sum() / (rows.label & flagged).sum())
    assert "What they all miss is not known" in told(result)
    assert "recall" not in told(result)


def test_with_amounts_it_gives_the_money_that_would_be_lost():
    rows = rule_set(1, rules=3)
    result = aml.overlap(rows, predicted=["r0", "r1", "r2"], amount="w")
    only = rows.label & rows.r0 & ~rows.r1 & ~rows.r2
    assert result["r0"].value_lost.estimate == pytest.approx(rows.w[only].sum() / rows.w[rows.label].sum())


def test_a_hundred_rules():
    rows = rule_set(0, rules=100, cases=500)
    frame = aml.overlap(rows, predicted=[f"r{at}" for at in range(100)]).to_frame()
    assert frame.alerts.tolist() == rows.filter(regex=r"^r\d").sum().tolist()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"predicted": "r0"}, "two or more"),
        ({"score": ["w", "customer"]}, "Set threshold"),
        ({"predicted": ["r0", "r1"], "by": "customer"}, "takes no option 'by'"),
        ({"predicted": ["r0", "r1"], "require": "recall >= 5%"}, "takes no option 'require'"),
    ],
)
def test_what_cannot_take_effect_is_refused(options, message):
    with pytest.raises(aml.InputError, match=message):
        aml.overlap(rule_set(0), **options)


def test_no_pair_is_named_where_some_alerts_have_no_label():
    rows = rule_set(0, rules=2).assign(r1=lambda rows: rows.r1 | rows.r0)
    rows = rows.assign(label=rows.label.astype(float).where(rows.r0))[["label", "r0", "r1"]]
    result = aml.overlap(rows, predicted=["r0", "r1"], unlabelled="reweight")
    assert not result.covers
    assert "cannot show" in str(result.answer())
