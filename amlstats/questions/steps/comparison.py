"""Two detectors on the same cases: a difference or a ratio, its interval and test, and the cases it needs."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from amlstats.questions.steps.graded import Graded, infer
from amlstats.results.findings import Catches
from amlstats.results.records import Comparison, Ratio
from amlstats.stats import intervals
from amlstats.stats.arrays import Ints
from amlstats.stats.design import Design
from amlstats.stats.inference import Inference, Target
from amlstats.stats.layout import paired_cells
from amlstats.stats.metrics import about
from amlstats.stats.targets import ratio_of

ONLY_B, ONLY_A, BOTH = 0b101, 0b110, 0b111
"""The joint cells of suspicious cases that some detector flags."""
_FALSE_OF_B, _FALSE_OF_A = 0b001, 0b010


def test(a: str, b: str, metric: str, inference: Inference, index: int, design: Design) -> Comparison:
    """One difference, by the exact test where that is valid and otherwise by the guarded bootstrap."""
    delta = inference.estimates[index]
    if math.isnan(delta):
        return Comparison(a, b, metric, delta, delta, delta, None, None, delta)
    cut, (name, p) = inference.interval(index), inference.test(index)
    if abs(delta) <= 1e-13 * inference.targets[index].bounds[1]:
        delta, p = 0.0, 1.0
    contradicted = (p < 1 - inference.options.confidence) != (cut.low > 0 or cut.high < 0)
    return Comparison(
        *(a, b, metric, delta, cut.low, cut.high, cut.method, name, p),
        interval_disagrees=contradicted and cut.method != "guarded",
        _reach=inference.reach(index).of(design, about(metric).needs),
    )


def differences(
    graded: Graded, a: str, b: str, metrics: Sequence[str], rows: Ints | None = None
) -> list[Comparison]:
    """Each metric of detector ``a`` minus that of ``b``, among some rows."""
    return [
        test(a, b, *found, graded.design) for found in graded.metrics(graded.answers(a, b), metrics, rows)
    ]


def ratio(graded: Graded, a: str, b: str, metric: str, rows: Ints | None = None) -> Ratio:
    """The metric of detector ``a`` over that of ``b``, among some rows."""
    ((_, inference, index),) = graded.metrics(graded.answers(a, b), [metric], rows, contrast=True)
    contrast, cut = inference.estimates[index], inference.interval(index)
    reach = None if math.isnan(contrast) else inference.reach(index).of(graded.design, about(metric).needs)
    estimate, low, high = map(ratio_of, (contrast, cut.low, cut.high))
    return Ratio(a, b, metric, estimate, low, high, cut.method, reach)


def extra_catches(graded: Graded, a: str, b: str) -> tuple[Catches, Comparison]:
    """What each of two detectors catches, and the test of that, as a comparison whose difference is in cases.

    It needs no label on a case that neither flags, and so stands in for an undefined difference in recall.
    """
    request, population, runs = graded.request, graded.design.population, graded.design.runs
    cases = graded.tabulator.tabulate([graded.axis(a), graded.axis(b)], paired_cells)
    extra = Target(lambda totals: (totals[ONLY_A] - totals[ONLY_B]) / runs, (-population, population))
    tested = test(a, b, "recall", infer(request, cases, [extra]), 0, graded.design)
    # The test is the one to believe, so the ratio's interval leaves 1 only where the test's leaves 0.
    found = ratio(graded, a, b, "recall")
    if tested.low <= 0 and found.low > 1:
        found = replace(found, low=1.0)
    if tested.high >= 0 and found.high < 1:
        found = replace(found, high=1.0)
    totals = (cases.tally.totals[:, 0] / runs).tolist()
    only_a, only_b = totals[ONLY_A], totals[ONLY_B]
    alerts = only_a + totals[_FALSE_OF_A] - only_b - totals[_FALSE_OF_B]
    return Catches(
        a, b, only_a, only_b, totals[BOTH], tested.delta, tested.low, tested.high, alerts, found
    ), tested


def decide(family: Sequence[Comparison], confidence: float) -> list[Comparison]:
    """Adjust one metric's p-values, name winners on the adjusted ones, and plan for the undecided pairs.

    The plan is for the strictest of Holm's steps, so it holds whatever becomes of the other pairs.
    """
    adjusted = intervals.holm(np.array([pair.p_value for pair in family]))
    alpha, tests = 1 - confidence, int((~np.isnan(adjusted)).sum())
    decided = []
    for pair, p in zip(family, adjusted.tolist(), strict=True):
        better, winner, plan = about(pair.metric).better, None, {}
        if p < alpha and better:
            winner = pair.a if (pair.delta > 0) == (better == "higher") else pair.b
        elif p >= alpha and pair.delta and pair._reach:
            plan = pair._reach.plan(0, alpha / tests)
        decided.append(replace(pair, p_adjusted=p, winner=winner, **plan))
    return decided
