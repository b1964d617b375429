"""Every option that a public function accepts takes effect, or is refused."""

import inspect
import json
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest

import amlstats as aml

rng = np.random.default_rng(0)
GOLD = rng.random(240) < 0.3
ROWS = pd.DataFrame(
    {
        "label": GOLD.astype(int),
        "gold": rng.integers(0, 2, 240),
        **{name: (GOLD ^ (rng.random(240) < 0.2)).astype(int) for name in ("a", "b", "c")},
        **{name: (GOLD + rng.normal(size=240)).round(2) for name in ("sa", "sb")},
        "key": rng.permutation(240),
        "customer": rng.integers(0, 80, 240),
        "region": np.where(GOLD ^ (rng.random(240) < 0.3), "north", "south"),
        "w": rng.integers(1, 9, 240),
        "month": rng.integers(1, 4, 240),
        "kind": rng.choice(["mule", "cycle"], 240),
        "named": rng.choice(["mule", "cycle", "0"], 240),
    }
)
PROBES = {
    "label": "gold",
    "predicted": ["c", "a"],
    "threshold": 0.4,
    "only": "region=north",
    "subset": True,
    "dataset": "paysim",
    "patterns": "patterns.txt",
    "encoding": "utf-16",
    "sheet": "Cases",
    "records": "items",
    "by_position": True,
    "normal_label": 1,
    "positive_labels": 0,
    "missing_labels": 0,
    "unit": "customer",
    "amount": "w",
    "cluster": "customer",
    "strata": "region",
    "weight": "w",
    "population": {"north": 900, "south": 9000},
    "metrics": "f1",
    "by": "region",
    "prevalence": 0.01,
    "at_fpr": 0.1,
    "budget": 30,
    "budget_per": "region",
    "require": "recall >= 99%",
    "confidence": 0.8,
    "seed": 1,
    "bootstrap": 70,
    "method": "percentile",
    "size": 30,
}
"""A value of each option that should matter. Those for a blank or undefined value have tests of their own."""
USUAL = {
    "predicted": ["a", "b"],
    "score": ["sa", "sb"],
    "bootstrap": 50,
    "size": 20,
    "non_alerts": 900,
    "thresholds": [0.5],
}
DECLARED = [name for name in aml.__all__ if hasattr(getattr(aml, name), "__signature__")]
OF_NO_TABLE = {"coverage", "paired_bootstrap", "plan_below_line", "judge", "load_cases"}
"""Those that grade or sample no table of cases. Any other function is tried with every option."""
OWN = {
    "trend": {"by": "month"},
    "typologies": {"typology": "kind", "predicted": ["named", "b"]},
}
DESCRIPTIVE = {
    "overlap": {"strata", "seed", "bootstrap"},
    "binary_eval": {"cluster", "strata"},
    "below_line": {"strata", "threshold"},
    "typologies": {"threshold"},
}
"""Options that rightly move no figure here: no interval, an exact one, or not this detector's."""


def outcome(name, **options):
    """All that a call gives, but for its echo of the options."""
    function = getattr(aml, name)
    usual = {key: value for key, value in USUAL.items() if key in inspect.signature(function).parameters}
    found = function(ROWS, **usual | OWN.get(name, {}) | options)
    if name == "plan_review":
        return repr(found) + found.to_frame().to_csv() + json.dumps(vars(found.companion))
    if isinstance(found, aml.Cases):
        return found.to_frame().to_csv()
    figures = {
        k: v for k, v in found.to_dict().items() if k not in {"settings", "provenance", "summary", "notes"}
    }
    return json.dumps(figures)


@pytest.mark.parametrize("name", sorted(set(DECLARED) - OF_NO_TABLE))
def test_no_option_is_ignored(name):
    usual, ignored = outcome(name), set()
    for option, value in PROBES.items():
        with suppress(aml.InputError):
            ignored |= {option} if outcome(name, **{option: value}) == usual else set()
    assert ignored == DESCRIPTIVE.get(name, set())


@pytest.mark.parametrize("name", DECLARED)
def test_an_option_that_is_not_declared_is_refused(name):
    function = getattr(aml, name)
    undeclared = PROBES.keys() - inspect.signature(function).parameters.keys()
    assert undeclared
    for option in undeclared:
        with pytest.raises(aml.InputError, match=f"{name} takes no option '{option}'"):
            function(**{option: PROBES[option]})


def test_an_option_that_is_not_set_is_not_refused():
    assert aml.overlap(ROWS, predicted=["a", "b"], by=None, bootstrap=50).rules
