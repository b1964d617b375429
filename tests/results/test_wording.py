"""The first screen says what a reader needs, in order, and nothing that would mislead."""

import re
from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup

import amlstats as aml
from amlstats.datasets import golden_months
from amlstats.results.wording.metrics import WORDS
from amlstats.stats.metrics import AGREEMENT, METRICS
from tests.results.examples import board

TRADE = {"careful": (233, 14), "eager": (249, 260), "forest": (233, 15)}


def said(result):
    return " ".join(repr(result.answer()).split())


def test_the_first_screen_has_the_verdict_what_was_tested_and_counts():
    result = board(TRADE, 262, 163_264, require="fpr <= 0.01%")
    page = BeautifulSoup(result.answer().dated(date(2026, 3, 9))._repr_html_(), "html.parser")
    verdict, tested, table, terms, *_ = page.div.find_all(recursive=False)
    assert verdict.strong.text == (
        "No detector is shown to meet the requirement that the false positive rate (FPR) be at most 0.01%: "
        "eager fails it, and the evidence on careful and forest is inconclusive."
    )
    assert tested.text == (
        "Tested: careful, eager and forest, on 163,526 labelled cases, 262 of them suspicious (0.16%). "
        "Run on 9 March 2026."
    )
    assert [[cell.get_text(" ") for cell in row.select("td")[:4]] for row in table.select("tbody tr")] == [
        ["careful", "233 of 262", "14", "Not shown to be met"],
        ["forest", "233 of 262", "15", "Not shown to be met"],
        ["eager", "249 of 262", "260", "Failed"],
    ]
    assert "share of normal cases that raise an alert" in terms.text
    text = said(result)
    assert text.startswith(verdict.text)
    assert result.to_dict()["summary"][0] == verdict.text
    assert (
        "FPR is 0.0086%, but could be as high as 0.014%, against a maximum of 0.01%. That counts as not met."
        in text
    )
    assert "eager catches 16 more suspicious cases than careful, at the cost of 246 more false alerts" in text
    assert "eager is clearly the worst" in text
    assert not re.search(r"\bp [=<]|bootstrap|McNemar", text)


@pytest.mark.parametrize(
    ("detectors", "require", "verdict"),
    [
        (
            {"a": (190, 5)},
            None,
            "The detector 'a' caught 190 of 200 suspicious cases, and raised 5 false alerts",
        ),
        (
            {"a": (190, 5)},
            "recall >= 80%",
            "The detector 'a' meets the requirement that the recall be at least 80%.",
        ),
        (
            {"a": (190, 5)},
            ["recall >= 99%", "fpr < 1%"],
            "'a' fails the requirement that the recall be at least 99%.",
        ),
        (
            {"a": (190, 5), "b": (100, 5)},
            "recall > 80%",
            "a meets the requirement that the recall be at least 80%; b fails it.",
        ),
        ({"a": (190, 5), "b": (180, 5)}, ["recall > 80%", "fpr < 1%"], "a and b meet every requirement."),
        ({"a": (190, 5), "b": (180, 5)}, "fpr < 0.001%", "No detector meets the requirement"),
        (
            {"a": (180, 5), "b": (190, 5)},
            "b.recall - a.recall >= -3%",
            "recall be at most 3 points below that of a.",
        ),
        ({"a": (180, 5), "b": (190, 5)}, "b.fpr - a.fpr <= 1%", "be at most 1 point above that of a."),
        ({"a": (150, 5), "b": (190, 5)}, None, "b comes out best: it beats a on recall"),
        (
            {"a": (150, 5), "b": (151, 5)},
            None,
            "There is no winner: the evidence does not tell a and b apart",
        ),
        ({"a": (150, 5), "b": (190, 90)}, None, "No detector is best on everything: b catches 40 more"),
    ],
)
def test_the_verdict(detectors, require, verdict):
    assert verdict in board(detectors, require=require).view().sentences[0]


def test_those_that_beat_the_baseline_are_named_when_the_leaders_tie():
    result = board({"x": (190, 9), "weak": (119, 9), "rules": (120, 9), "y": (191, 9)}, metrics="recall")
    assert "On recall, x and y lead, and cannot be told apart; x and y beat rules." in said(result)


def test_a_rule_that_never_fires_is_not_named_best():
    result = board({"never": (0, 0), "real": (150, 90), "noisy": (150, 400)})
    assert result.view().sentences[0].startswith("real comes out best")
    assert "never raises no alert at all" in said(result)
    assert "never is the best" not in said(result)
    assert r"\textbf{0\%}" not in result.to_latex()
    assert "Only real tells" in said(board({"never": (0, 0), "real": (150, 90)}))


def test_a_difference_keeps_one_direction():
    result = board({"old": (150, 20), "new": (170, 22)}, require="new.recall - old.recall >= -3%")
    text = " ".join(repr(result).split())
    assert "new minus old" in text
    assert "old minus new" not in text


def test_an_inconclusive_requirement_says_what_would_settle_it():
    result = board({"a": (170, 5)}, require="recall >= 80%")
    more = -(-result.requirements[0].more_needed // 10) * 10
    assert f"about {more} more suspicious cases would probably show it met" in said(result)
    assert "so near the limit" in said(board({"a": (160, 5)}, require="recall >= 80%"))


def test_a_bound_never_looks_like_the_limit_that_it_missed():
    low = board({"a": (170, 5)}).recall.low
    result = board({"a": (170, 5)}, require=f"recall >= {low + 1e-6:.7f}")
    printed = re.search(r"as low as ([\d.]+)%", said(result))[1]
    assert float(printed) / 100 < result.requirements[0].limit
    assert f"({printed}% to" in result.requirements[0].evidence
    assert f"{printed}% to" in said(result)
    rng = np.random.default_rng(0)
    for limit, gap in zip(
        rng.integers(1, 10_000, 500) / 10_000,
        rng.choice([-1, 1], 500) / 10.0 ** rng.integers(5, 12, 500),
        strict=True,
    ):
        assert np.sign(
            round(float(aml.number(limit + gap, limits=[limit])[:-1]) / 100 - limit, 14)
        ) == np.sign(gap)


def test_a_column_whose_name_says_nothing_is_shown_as_its_file(write):
    result = aml.evaluate(
        write("label,predicted_label\n1,1\n0,0\n", "XGBoost.csv"), predicted="predicted_label"
    )
    assert said(result).startswith("The detector 'XGBoost' caught 1 of 1")
    assert "Data: XGBoost.csv." in said(result)
    assert result.to_dict()["metrics"][0]["detector"] == "predicted_label"
    assert "'velocity'" in said(
        aml.evaluate(write("label,velocity\n1,1\n0,0\n", "a.csv"), predicted="velocity")
    )


def test_a_weighted_sample_s_counts_are_not_passed_off_as_the_rates():
    label = np.arange(200) < 100
    text = said(
        aml.evaluate(label, np.arange(200) % 100 < np.where(label, 80, 10), weight=np.where(label, 1, 50))
    )
    assert text.startswith("The detector catches an estimated 80.0% of suspicious cases")
    assert "caught in the sample" in text


def test_a_cluster_is_not_called_one_normal_case():
    frame = pd.DataFrame({"label": [1] * 20 + [0] * 100, "predicted": [1] * 20 + [0] * 100})
    frame["customer"] = [*range(20), *[99] * 100]
    assert "1 normal case" not in repr(aml.evaluate(frame, cluster="customer", prevalence=0.01))


def test_generated_months_are_not_called_the_golden_set():
    text = said(aml.trend(golden_months.generate().head(24_000), predicted="rule_set", by="month"))
    assert "Data: generated cases." in text
    assert "golden" not in text


def test_only_alerts_is_said_first():
    result = aml.evaluate([1] * 90 + [0] * 10, [1] * 100, require="recall >= 90%")
    assert said(result).startswith("Every case here is an alert")


def test_only_readings_that_are_not_obvious_are_noted():
    notes = aml.binary_eval(["normal", "layering", "normal"], [0, 1, 1]).view().notes
    assert notes == ["In the column 'label', these figures count 'layering' as suspicious."]


def test_another_encoding_is_named(write):
    path = write("label,predicted,region\n1,1,Zürich\n0,0,Genève\n".encode("cp1252"))
    assert "cases.csv was read as cp1252" in repr(aml.evaluate(path, encoding="cp1252"))


def test_a_figure_that_needs_no_label_is_said_to_be_of_all_cases():
    result = aml.evaluate({"label": [1, 0, None, None], "predicted": [1, 0, 1, 1]}, metrics="alert_rate")
    assert "on 4 cases" in said(result)
    assert "75.0%" in result.view().sentences[0]


@pytest.mark.parametrize("kind", ["float64", "float32"])
def test_a_printed_threshold_gives_the_same_counts_when_typed_back(kind):
    scores = (1 - np.arange(1, 9) * 1.3e-7).astype(kind)
    label = [1, 1, 1, 0, 1, 0, 0, 0]
    sweep = aml.threshold_sweep(label, scores, budget=3)
    printed = re.search(r"scores at least (\S+) raises 3 alerts", said(sweep))[1]
    listed = next(table for table in sweep.view().tables if table.caption.startswith("Some thresholds"))
    for threshold, alerts in [(printed, "3"), *((row[1].text, row[2].text) for row in listed.rows)]:
        again = aml.binary_eval(label, score=scores, threshold=threshold)
        assert again.tp + again.fp == int(alerts)
        assert aml.threshold_sweep(label, scores, thresholds=[float(threshold)]).curve["alerts"][0] == int(
            alerts
        )


def test_every_metric_has_its_words():
    assert WORDS.keys() >= METRICS.keys() | AGREEMENT.keys()


@pytest.mark.parametrize("seed", range(60))
def test_any_small_result_can_be_told(seed):
    rng = np.random.default_rng(seed)
    cases, names = rng.choice([1, 3, 40]), list("abcde")[: rng.integers(1, 6)]
    label = rng.random(cases) < rng.choice([0, 0.3, 0.3, 1])
    verdicts = {name: rng.random(cases) < rng.choice([0, 0.2, 0.8, 1], 2)[label * 1] for name in names}
    choices = {
        "metrics": ["fpr", "alert_rate", "mcc,f1,npv,accuracy,recall"],
        "require": ["recall >= 50%", ["a.fpr <= 0.5", "precision > 1%"], f"{names[-1]}.f1 > 0.1"],
        "by": [rng.integers(0, 2, cases)],
        "weight": [rng.integers(1, 4, cases)],
        "method": ["percentile"],
        "prevalence": [0.01],
    }
    options = {name: own[rng.integers(len(own))] for name, own in choices.items() if rng.random() < 0.4}
    result = aml.evaluate(label, verdicts, bootstrap=50, **options)
    for part in result, result["a"], result.defined(), *map(result.group, result.groups):
        text = repr(part) + part._repr_html_() + part.to_latex() + repr(part.methods())
        assert not re.search(r"\b(nan|None|inf)\b|\.\.| \.|\(\)", text)
        assert part.view().sentences[0].endswith(".")


def test_segments_are_only_named_where_all_cases_fail_too():
    result = board(
        {"a": (60, 5), "b": (62, 5)}, by=np.where(np.arange(5200) % 2, "x", "y"), require="recall > 90%"
    )
    assert "By segment, 'recall > 90%' fails for a and b in x and y." in said(result)
    assert "Beware" not in said(result)


def test_every_answer_warns_of_lopsided_labels_and_an_unfinished_review():
    cases = {"label": [0, 1, 1, 0] * 9, "predicted": [0, 1, 0, 0] * 9, "month": [1, 2, 3] * 12}
    for result in aml.evaluate(cases), aml.trend(cases, by="month"), aml.below_line(cases, non_alerts=99):
        warned = replace(result, source=replace(result.read, lopsided=("predicted",), planned=1000))
        for warning in "labelled at another rate", "review is not finished":
            assert warning in " ".join(warned.answer().sentences)
            assert warning not in " ".join(result.answer().sentences)
