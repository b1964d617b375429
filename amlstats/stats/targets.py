"""Metrics as statistics of cells: one detector's, and the difference or the ratio between two."""

import math
from dataclasses import replace
from functools import partial

from amlstats.stats.arrays import Floats, Ints, Statistic, ratio
from amlstats.stats.inference import Target
from amlstats.stats.layout import OF_A, OF_B, margin
from amlstats.stats.metrics import Metric, Rate, at_prevalence


def of_counts(metric: Metric, prevalence: float | None = None) -> Target:
    """A metric of the four confusion cells."""
    statistic = metric.of_counts
    assert statistic is not None
    rate = statistic if isinstance(statistic, Rate) else None
    if prevalence and not (rate and len(rate.gold_classes) == 1):
        statistic, rate = at_prevalence(statistic, slice(2, 4), slice(0, 2), prevalence), None
    return Target(statistic, (metric.least, 1.0), rate)


def of_margin(one: Target, cell_of: Ints) -> Target:
    """A metric of four cells, read from the joint cells of two detectors."""
    rate = one.rate and one.rate.of_finer(cell_of)
    return Target(rate or (lambda totals: one.statistic(margin(cell_of, totals))), one.bounds, rate)


def difference_of(a: Target, b: Statistic) -> Target:
    reach = a.bounds[1] - a.bounds[0]
    return Target(lambda totals: a.statistic(totals) - b(totals), (-reach, reach))


def paired_difference(one: Target) -> Target:
    """A metric of confusion cells, as its difference between two detectors' joint cells."""
    of_a, of_b = of_margin(one, OF_A), of_margin(one, OF_B)
    target = difference_of(of_a, of_b.statistic)
    if one.rate is None or not one.rate.same_for_all_detectors:
        return target
    return replace(target, rate=of_a.rate, minus=of_b.rate)


def contrast_of(a: Target, b: Statistic) -> Target:
    """A ratio on a bounded scale: 0 where two figures are equal, and 1 where the second is nothing."""

    def statistic(totals: Floats) -> Floats:
        first, second = a.statistic(totals), b(totals)
        return ratio(first - second, first + second)

    return Target(statistic, (-1.0, 1.0))


def paired_contrast(one: Target) -> Target:
    """A metric's contrast between two detectors. A denominator that they share cancels, known or not."""
    shared = one.rate is not None and one.rate.same_for_all_detectors

    def of(cell_of: Ints, totals: Floats) -> Floats:
        own = margin(cell_of, totals)
        return own[list(one.rate.hits)].sum(0) if one.rate and shared else one.statistic(own)

    return contrast_of(Target(partial(of, OF_A)), partial(of, OF_B))


def ratio_of(value: float) -> float:
    """a / b, from their contrast, (a - b) / (a + b)."""
    return math.inf if value >= 1 else (1 + value) / (1 - value)
