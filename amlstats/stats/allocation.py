"""Strata for a review, made of verdicts and scores alone, and how many labels each stratum gets.

A case's *pattern* is its verdicts, read as a binary number. Its *level* says how high its scores rank: each
detector adds two for every halving of the case's rank, counted from 0 at that detector's last alert.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.special import expit

from amlstats.stats.arrays import Bools, Floats, Ints, share, total_by
from amlstats.stats.tabulate import THIN_STRATUM

SLOPE_ABOVE, SLOPE_BELOW = 0.9, 1.25
"""The odds of a suspicious case are taken to go as its rank to minus this power, on each side of the line.

That is near what normal scores give where 2% of cases alert and recall is 60%. It steers the labels, and no
estimate rests on it.
"""
WEAK = 0.5
"""The share of those slopes that fits weak detectors, which catch under a fifth of the suspicious cases."""
ASSUMED_RECALL = 0.75
"""The least that the detectors are taken to catch between them. Near this, recall is hardest to pin down."""
LOWEST_UNSCORED = -6
"""The least level of a detector's non-alerts, where it has no scores.

The non-alerts that matter are those that another detector flags, and they lie far nearer the line than most.
"""
MOST_EVENED = 4
"""The factor by which a pattern's odds may be moved toward those of a close race."""
PRIOR_FINDINGS = 2
"""Beside an earlier month's labels, that guess counts as the cases that would hold so many suspicious."""


@dataclass(frozen=True)
class Aim:
    """How a goal spends its labels.

    Attributes
    ----------
    shares
        Of the labels, for the cases that no detector flags, that only some flag, and that all flag.
        Where the last is None, all the alerts are one group.
    evenness
        Cases are drawn at Neyman's rate, the root of their variance, once this many times their group's
        mean variance is added. That keeps any one case from standing for very many, which widens the guard.
    least
        The labels that a stratum should have before the next is begun.
    """

    shares: tuple[float, float, float | None]
    evenness: float
    least: int


AIMS = {
    "compare": Aim((0, 0.95, 0.05), 0.5, 60),
    "precision": Aim((0, 1, None), 1, THIN_STRATUM),
    "recall": Aim((0.7, 0.3, None), 0.1, THIN_STRATUM),
}


def level_of_bands(cases: Ints, alerts: int, *, scored: bool) -> Ints:
    """What each of a detector's score bands adds to a case's level, given their sizes from the lowest up."""
    middle_rank = cases.sum() - np.cumsum(cases) + np.maximum(cases, 1) / 2
    levels: Ints = np.rint(2 * np.log2(max(alerts, 1) / middle_rank)).astype(np.int16)
    return levels if scored else levels.clip(LOWEST_UNSCORED)


@dataclass(frozen=True, eq=False)
class Groups:
    """Groups of a month's cases, in order of pattern and then of level, and the risk guessed for each."""

    detectors: int
    pattern: Ints
    cases: Ints
    risk: Floats

    @classmethod
    def guessed(
        cls, detectors: int, pattern: Ints, level: Ints, cases: Ints, precision: float, strength: float
    ) -> Self:
        """The groups with a risk that rises with the level, and is ``precision`` among the alerts.

        The detectors are taken to catch about as many, since only a close race needs many labels.
        ``strength`` scales the slopes.
        """
        halvings = strength * level / (2 * detectors)
        log_odds = np.log(2) * halvings * np.where(halvings > 0, SLOPE_ABOVE, SLOPE_BELOW)
        log_odds += _evening(detectors, pattern, cases * np.exp(log_odds))
        alerts = cases * (pattern > 0)
        shift = _solve(lambda x: alerts @ expit(log_odds + x), precision * alerts.sum(), -60, 60)
        missed = precision * alerts.sum() * (1 / ASSUMED_RECALL - 1)
        below = _solve(lambda x: (cases - alerts) @ expit(log_odds + x), missed, -60, shift)
        return cls(detectors, pattern, cases, expit(log_odds + np.where(pattern > 0, shift, below)))

    def merged(self, number: Ints) -> Self:
        """The groups that come of joining those with one number."""
        cases = total_by(number, self.cases)
        pattern = self.pattern[np.unique(number, return_index=True)[1]]
        risk = total_by(number, self.cases * self.risk) / cases
        return replace(self, pattern=pattern, cases=cases.astype(np.int64), risk=risk)

    def guided(self, labelled: Floats, found: Floats) -> Self:
        """The groups with risks that lean on the share ``found`` suspicious among some earlier labels."""
        guess = PRIOR_FINDINGS / np.minimum(self.risk, 1 - self.risk).clip(1e-9)
        return replace(self, risk=(labelled * found + guess * self.risk) / (labelled + guess))

    @cached_property
    def flagged_by(self) -> Ints:
        """0 where no detector flags the cases, 1 where only some do, and 2 where all do."""
        return np.where(self.pattern == 2**self.detectors - 1, 2, np.sign(self.pattern))

    def reviewable(self, aim: Aim) -> Bools:
        """The groups on which the aim spends any label."""
        return (self.pattern > 0) | bool(aim.shares[0])

    def rates(self, aim: Aim) -> Floats:
        """How densely to review each group, up to a common factor."""
        part = np.minimum(self.flagged_by, 1) if aim.shares[2] is None else self.flagged_by
        variance = self.risk * (1 - self.risk)
        mean = share(total_by(part, self.cases * variance, 3), total_by(part, self.cases, 3))
        rate = np.sqrt(variance + aim.evenness * mean[part]) + 1e-9
        shares = np.array([portion or 0.0 for portion in aim.shares])
        rates: Floats = rate * share(shares, total_by(part, self.cases * rate, 3))[part]
        return rates

    def strata(self, aim: Aim, size: int) -> Ints:
        """Each group's stratum: the levels of a pattern are joined, from the top, until they have enough."""
        labels = _spread(self.rates(aim), self.cases, size, 0)
        number = np.empty(len(labels), np.int64)
        strata = 0
        for pattern in np.unique(self.pattern)[::-1]:
            own, held = np.flatnonzero(self.pattern == pattern)[::-1], 0.0
            for group, left in zip(own, labels[own].sum() - np.cumsum(labels[own]), strict=True):
                number[group], held = strata, held + labels[group]
                if min(held, left) >= aim.least - 1e-6:
                    strata, held = strata + 1, 0.0
            strata += 1
        return number

    def allocate(self, aim: Aim, size: int) -> Ints:
        """The labels for each group. They add up to ``size``, unless there are fewer cases to review."""
        least = max(1, min(THIN_STRATUM, size // (2 * int(self.reviewable(aim).sum()))))
        labels = _spread(self.rates(aim), self.cases, size, least)
        whole: Ints = np.floor(labels + 1e-6).astype(np.int64)
        whole[np.argsort(whole - labels.round(6), kind="stable")[: round(labels.sum()) - whole.sum()]] += 1
        return whole


def _evening(detectors: int, pattern: Ints, suspicious: Floats) -> Floats:
    """What to add to each group's log odds, so that patterns with as many alerts hold as many suspicious."""
    held = total_by(pattern, suspicious, 2**detectors)
    alerts = np.array([number.bit_count() for number in range(len(held))])
    usual = share(total_by(alerts, held), total_by(alerts, np.sign(held)))[alerts]
    shift: Floats = np.log(share(usual, held)[pattern].clip(1 / MOST_EVENED, MOST_EVENED))
    return shift


def _spread(rate: Floats, cases: Ints, size: int, least: int) -> Floats:
    """Labels in proportion to cases times rate, but no more than the cases; none where the rate is 0."""

    def labels(log_scale: float) -> Floats:
        return np.where(rate > 0, np.minimum(cases, np.maximum(least, np.exp(log_scale) * rate * cases)), 0.0)

    return labels(_solve(lambda log_scale: labels(log_scale).sum(), size, -30, 90))


def _solve(rising: Callable[[float], float], wanted: float, low: float, high: float) -> float:
    """By bisection, where a rising function reaches a value; the nearer end, if it never does."""
    for _ in range(50):
        middle = (low + high) / 2
        low, high = (middle, high) if rising(middle) < wanted else (low, middle)
    return high
