"""A requirement is read as it was written, or refused."""

import random

import pandas as pd
import pytest

import amlstats as aml
from amlstats.questions.steps.requirement import Requirement
from amlstats.stats.metrics import METRICS

NAMES = ["llm", "gpt-4.1", "rules v2", "a-b", "模型", "x.y.z", "recall", "7"]


def test_what_is_written_is_read():
    rng = random.Random(0)
    for _ in range(2000):
        metric, sign = rng.choice(list(METRICS)), rng.choice(["<", "<=", "≤", ">", ">=", "≥"])
        names, gap = rng.sample(NAMES, rng.randrange(3)), " " * rng.randrange(3)
        terms = [f"{name}.{rng.choice([metric, metric.upper()])}" for name in names] or [metric]
        limit = rng.randrange(-9999 * (len(names) == 2), 10_000) / 10_000
        typed = rng.choice([f"{limit}", f"{100 * limit:.2f}{gap}%", f"{100 * limit:.2f} points"])
        rule = Requirement.parse(gap.join(["", f"{gap}-{gap}".join(terms), sign, typed, ""]))
        assert (rule.metric, rule.detector, rule.minus) == (metric, *names, *[None] * (2 - len(names)))
        assert (rule.at_most, rule.limit) == (sign[0] in "<≤", pytest.approx(limit))


def test_anything_else_is_refused_or_has_a_sane_limit():
    rng, read = random.Random(1), 0
    parts = [
        "fpr",
        "a.",
        "recall",
        "-",
        "<=",
        ">",
        "0.5",
        "5",
        "%",
        "e",
        "999",
        " ",
        ".",
        "nan",
        "\n",
        "٣",
        "=",
    ]
    for _ in range(5000):
        words = ["recall", ">=", "0.5"]
        for _ in range(rng.randrange(1, 4)):
            words.insert(rng.randrange(len(words) + 1), rng.choice(parts))
        try:
            rule = Requirement.parse("".join(words))
        except aml.InputError:
            continue
        read += 1
        assert rule.metric in METRICS
        assert abs(rule.limit) <= 1
    assert 100 < read < 4000


@pytest.mark.parametrize(
    "text", ["fpr <= " + "9" * 5000, "fpr <= 0." + "0" * 5000 + "1", "a.fpr -" * 50_000], ids=len
)
def test_a_huge_requirement_gets_a_short_refusal(text):
    with pytest.raises(aml.InputError, match=r"over \d00 (digits|characters)") as refusal:
        aml.binary_eval_with_ci([1, 0], [1, 0], require=text)
    assert len(str(refusal.value)) < 200


ALERTS = {"label": [1, 1, 0, 0] * 50, "old": [1] * 200, "new": [1, 0, 1, 0] * 50, "w": [1, 1, 9, 9] * 50}
DESIGNS = [
    {"weight": "none"},
    {"weight": "w"},
    {"weight": "w", "strata": "label"},
    {"strata": "new", "population": {"alert": 500, "non-alert": 900}},
]


@pytest.mark.parametrize("design", DESIGNS, ids=str)
@pytest.mark.parametrize(
    "rule",
    [
        "old.recall >= 50%",
        "each old.recall >= 20%",
        "old.recall / new.recall >= 0.95",
        "new.recall - old.recall >= -3%",
        "new.fpr - old.fpr <= 0",
    ],
)
def test_one_detectors_alerts_decide_nothing_of_its_misses(rule, design):
    cases = ALERTS | {"half": [0] * 100 + [1] * 100}
    board = aml.evaluate(cases, predicted=["old", "new"], require=rule, by="half", bootstrap=200, **design)
    assert {(gate.verdict, gate.only_alerts) for gate in board.requirements} == {("inconclusive", True)}
    assert "every case here is an alert of old" in " ".join(board.view().sentences)
    with pytest.raises(aml.InputError, match="'old' flags every case"):
        aml.overlap(cases, predicted=["old", "new"], **design)


def test_a_sample_of_alerts_is_still_only_alerts():
    sample = aml.balanced_sample(ALERTS, predicted="old", weight="none", size=100)
    result = aml.evaluate(sample, require=["recall >= 50%", "precision >= 20%"])
    assert [gate.verdict for gate in result.requirements] == ["inconclusive", "passed"]


def test_a_baseline_that_flags_everything_keeps_its_figures_and_changes_no_others_verdict():
    rules = ["recall >= 30%", "fpr <= 70%"]
    board = aml.evaluate(ALERTS, predicted=["old", "new"], require=rules)
    assert (board["old"].recall.estimate, board["old"].fpr.estimate, board["new"].passed) == (1, 1, True)
    assert [gate.verdict for gate in board["old"].requirements] == ["inconclusive", "failed"]


def test_a_review_of_alerts_knows_that_there_are_non_alerts(tmp_path):
    month = pd.DataFrame({"old": [1, 1, 0, 0] * 200, "new": [1, 0, 0, 0] * 200})
    path = aml.plan_review(month, predicted=["old", "new"], size=200).save(tmp_path / "review.csv")
    pd.read_csv(path).assign(label=[0, 1] * 100).to_csv(path, index=False)
    board = aml.evaluate(path, require="old.recall / new.recall >= 0.95")
    assert (board["old"].tn + board["old"].fn, board.passed) == (0, True)
