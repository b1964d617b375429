"""Grading the kind of laundering that a detector names."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest
from sklearn import metrics as sk

import amlstats as aml
from amlstats.errors import InputError

KINDS = ["cycle", "fan in", "layering", "mule", "structuring"]


def cases(seed, size=120):
    rng = np.random.default_rng(seed)
    names = ["normal", *KINDS[: rng.integers(2, 6)]]
    label = np.append(names, rng.choice(names, size - len(names)))
    guess = rng.choice([*names[: len(names) - seed % 2], "stack", "suspicious"], size)
    predicted = np.where((rng.random(size) < 0.6) & np.isin(label, guess), label, guess)
    return pd.DataFrame({"label": label, "predicted": predicted, "w": rng.lognormal(0, 1, size)})


@pytest.mark.parametrize("seed", range(12))
def test_the_figures_are_scikit_learn_s(seed):
    rows, weighted = cases(seed), seed % 3 == 0
    result = aml.typologies(rows, weight="w" if weighted else None, bootstrap=100)
    kinds = sorted(set(rows.label) - {"normal"})
    options = {"labels": kinds, "sample_weight": rows.w if weighted else None}
    each = sk.precision_recall_fscore_support(rows.label, rows.predicted, zero_division=np.nan, **options)
    macro = sk.precision_recall_fscore_support(
        rows.label, rows.predicted, average="macro", zero_division=0, **options
    )
    for metric, values, mean in zip(["precision", "recall", "f1"], each, macro, strict=False):
        assert [result.of(kind, metric).estimate for kind in kinds] == pytest.approx(values, nan_ok=True)
        row = getattr(result, f"macro_{metric}")
        assert row.low <= row.estimate == pytest.approx(mean)
        assert row.estimate <= row.high
    matrix = result.matrix().rename(columns={"(no typology)": "suspicious"})
    expected = pd.crosstab(rows.label, rows.predicted).reindex_like(matrix).fillna(0)
    assert (matrix.to_numpy().tolist(), matrix.to_numpy().sum()) == (expected.to_numpy().tolist(), len(rows))


def test_plain_cases_get_exact_intervals():
    rows = cases(0)
    found, own = aml.typologies(rows).of("Cycle", "recall"), rows[rows.label == "cycle"]
    expected = binomtest(int((own.predicted == "cycle").sum()), len(own)).proportion_ci()
    assert (found.low, found.high) == pytest.approx(expected)


def test_the_wrong_typology_every_time():
    label, predicted = ["mule", "layering", "normal"] * 20, ["layering", "mule", "normal"] * 20
    assert aml.binary_eval(label, predicted, metrics="accuracy").accuracy.estimate == 1
    found = aml.typologies(label, predicted).macro_recall
    assert found.estimate == 0 < found.high < 0.15
    assert 0.85 < aml.typologies(label, label).macro_recall.low < 1


def test_columns_of_their_own_spellings_and_cases_of_no_known_kind():
    rows = {
        "label": [1, 1, 1, 1, 0, 0],
        "kind": ["FAN-OUT", "fan_out", "Round trip", "", "Normal_Fan_Out", ""],
        "llm": ["suspicious", "normal", "suspicious", "suspicious", "suspicious", "normal"],
        "llm_typology": ["fan out", "fan out", None, "fan out", "fan out", None],
        "old": [1, 0, 1, 0, 1, 0],
    }
    result = aml.evaluate(rows, predicted="llm,old", typology="kind")
    assert (result.detectors, result.groups) == (["llm"], ["FAN-OUT", "Round trip"])
    assert [result.of("fan-out", metric).estimate for metric in ("recall", "precision")] == [0.5, 0.5]
    assert (result.macro_recall.estimate, result.macro_precision.estimate) == (0.25, 0.25)


def test_copies_of_a_run_add_no_certainty():
    once = cases(2, 300).rename_axis("id").reset_index()
    copies = pd.concat([once.assign(trial=trial) for trial in range(5)])
    one, five = aml.typologies(once).macro_f1, aml.typologies(copies, run="trial").macro_f1
    assert (five.estimate, five.low, five.high) == pytest.approx((one.estimate, one.low, one.high), abs=0.01)


@pytest.mark.parametrize(
    ("change", "options", "cause"),
    [
        ({"label": [0, 1] * 60}, {}, "0 typologies"),
        ({"predicted": [0, 1] * 60}, {}, "No detector names a typology"),
        ({"label": 1, "typology": [f"k{n}" for n in range(120)]}, {}, "120 typologies"),
        ({}, {"by": "label"}, "takes no option 'by'"),
        ({}, {"require": "recall >= 5%"}, "takes no option 'require'"),
    ],
)
def test_refusals(change, options, cause):
    with pytest.raises(InputError, match=cause):
        aml.typologies(cases(0).assign(**change), **options)
