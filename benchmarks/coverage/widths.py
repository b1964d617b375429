"""What the default interval's coverage costs in width, on plain cases."""

import numpy as np
from scipy.stats import binom

import amlstats as aml

SIZES = (40, 150, 500)
RATES = np.linspace(0.01, 0.99, 99)
TABLES = [(501, 501, 501, 501), (2000, 501, 50_000, 501), (501, 5000, 100_000, 600)]
"""Counts of tp, fp, tn and fn."""


def against_wilson(cases):
    """The default's expected width over Wilson's, each averaged over `RATES`. Nothing is simulated."""
    chance = binom.pmf(np.arange(cases + 1)[:, None], cases, RATES).mean(1)
    tables = [aml.from_counts(fp=hits, tn=cases - hits) for hits in range(cases + 1)]
    default, wilson = (
        chance @ [aml.binary_eval_with_ci(table, metrics="fpr", method=method).fpr.width for table in tables]
        for method in ("auto", "wilson")
    )
    return default / wilson


def against_percentile(tp, fp, tn, fn):
    """For each count metric, the default's width over the percentile method's, from 100,000 resamples."""
    metrics = ["recall", "precision", "fpr", "npv", "accuracy", "alert_rate", "f1", "mcc"]
    cases = aml.from_counts(tp=tp, fp=fp, tn=tn, fn=fn)
    default, percentile = (
        aml.binary_eval_with_ci(cases, metrics=metrics, method=method, bootstrap=100_000).metrics
        for method in ("auto", "percentile")
    )
    return {own.metric: own.width / other.width for own, other in zip(default, percentile, strict=True)}
