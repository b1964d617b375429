"""One group of cases against the others: a segment against the rest, or a month against earlier ones.

Each group's own interval says how many independent cases it is worth (Korn and Graubard, 1998), so that
the design and the guard carry over. The groups are then compared as plain counts would be. Every figure
here is a share, from 0 to 1.
"""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy.special import betainc, betaincinv, expit, log_expit

from amlstats.stats.arrays import Floats, Ints, Statistic, distinct, ratio, total_by
from amlstats.stats.tally import Tally

FEWEST_CASES, MOST_CASES = 1e-3, 1e12
_STEPS = np.linspace(-3.2, 3.2, 49)
"""Nodes for integrating over a beta distribution, at sinh(step) standard deviations of the log odds."""


@dataclass(frozen=True, eq=False)
class Shares:
    """Estimates, and the independent cases that each is worth toward its lower and its upper limit."""

    estimate: Floats
    below: Floats
    above: Floats

    @classmethod
    def of(cls, estimate: Floats, low: Floats, high: Floats, confidence: float) -> "Shares":
        """From intervals. A limit that sits on its bound says nothing, and follows the other."""
        tail = (1 - confidence) / 2
        below, above = _effective_size(1 - estimate, 1 - low, tail), _effective_size(estimate, high, tail)
        return cls(estimate, np.where(estimate > 0, below, above), np.where(estimate < 1, above, below))

    def take(self, groups: Ints | slice) -> "Shares":
        return Shares(self.estimate[groups], self.below[groups], self.above[groups])

    def mirrored(self) -> "Shares":
        """The shares that are left over."""
        return Shares(1 - self.estimate, self.above, self.below)

    def discounted(self, design_effect: Floats | float) -> "Shares":
        return replace(self, below=self.below / design_effect, above=self.above / design_effect)

    def lower(self) -> tuple[Floats, Floats]:
        """The beta distribution whose quantile is Clopper and Pearson's lower limit."""
        return self.estimate * self.below, (1 - self.estimate) * self.below + 1

    def upper(self) -> tuple[Floats, Floats]:
        return self.estimate * self.above + 1, (1 - self.estimate) * self.above

    def others(self, weight: Floats) -> "Shares":
        """For each group, the mean of all the others by ``weight``."""
        total = _sum_of_others(weight)
        below, above = (total**2 / _sum_of_others(weight**2 / cases) for cases in (self.below, self.above))
        return Shares(np.minimum(_sum_of_others(weight * self.estimate) / total, 1), below, above)


def _sum_of_others(values: Floats) -> Floats:
    """Without subtracting, which would lose the others beside one large value."""
    before, after = np.cumsum(values[:-1]), np.cumsum(values[:0:-1])[::-1]
    return np.asarray(np.append(0, before) + np.append(after, 0), float)


def _effective_size(estimate: Floats, high: Floats, tail: float) -> Floats:
    """The independent cases at which the exact upper limit of ``estimate`` would be ``high``."""

    def log_reach(limit: Floats) -> Floats:
        """Falls by a half to a whole step, roughly, for each step in the logarithm of the cases."""
        share = np.clip(ratio(limit - estimate, 1 - estimate), 1e-15, 1 - 1e-15)
        return np.log(-np.log1p(-np.nan_to_num(share, nan=0.5)))

    def excess(log_cases: Floats) -> Floats:
        cases = np.exp(log_cases)
        return log_reach(betaincinv(estimate * cases + 1, (1 - estimate) * cases, 1 - tail)) - wanted

    wanted, bounds = log_reach(high), np.log([FEWEST_CASES, MOST_CASES])
    at, slope = np.clip(np.log(-np.log(tail)) - wanted, *bounds), np.ones(len(high))
    missed = excess(at)
    for _ in range(7):  # The secant method.
        step = np.clip(at + missed / slope, *bounds) - at
        at, before = at + step, missed
        missed = excess(at)
        slope = np.clip(np.nan_to_num(ratio(before - missed, step), nan=1), 0.4, 5)
    return np.where(high < 1, np.exp(at), FEWEST_CASES)


def chance_below(first: tuple[Floats, Floats], second: tuple[Floats, Floats], gap: float = 0) -> Floats:
    """The chance that a draw from one beta distribution, less one from another, is below ``gap``.

    From `Shares.lower` and `Shares.upper` of plain counts, it is the one-sided p-value of Fisher's exact
    test (Altham, 1969).
    """
    a, b, c, d = (np.maximum(shape, 1e-9) for shape in np.broadcast_arrays(*first, *second))
    # Integrate over the narrower of the two, against which the other's distribution function is smooth.
    swap = _variance(a, b) < _variance(c, d)
    a, b, c, d = (np.where(swap, *pair)[:, None] for pair in ((d, a), (c, b), (b, c), (a, d)))
    log_odds = np.log(c / d) + np.sqrt(1 / c + 1 / d) * np.sinh(_STEPS)
    density = c * log_expit(log_odds) + d * log_expit(-log_odds)
    mass = np.exp(density - density.max(1, keepdims=True)) * np.cosh(_STEPS)
    chance: Floats = (mass * betainc(a, b, np.clip(expit(log_odds) + gap, 0, 1))).sum(1) / mass.sum(1)
    return chance


def _variance(a: Floats, b: Floats) -> Floats:
    return a * b / (a + b) ** 2 / (a + b + 1)


def p_values(own: Shares, rest: Shares) -> Floats:
    """For each group, the two-sided p-value of its having the same share as its ``rest``."""
    higher = own.estimate > rest.estimate
    top, bottom = np.where(higher, own.lower(), rest.lower()), np.where(higher, rest.upper(), own.upper())
    return np.minimum(1, 2 * chance_below((top[0], top[1]), (bottom[0], bottom[1])))


class SharedClusters:
    """How the cells of groups vary together, in a tally that has ``cells`` cells for each group in turn."""

    def __init__(self, tally: Tally, cells: int) -> None:
        group, cell = np.divmod(tally.cell, cells)
        amount = tally.count[tally.unit] * tally.value

        def products(part: Ints) -> Floats:
            """For each group, the sums of its cells times those of the part of a unit in which they lie."""
            of_parts = (total_by(part, tally.value * (cell == other)) for other in range(cells))
            sums = [total_by(tally.cell, amount * own[part], tally.width) for own in of_parts]
            return np.transpose(sums).reshape(-1, cells, cells)

        self.totals = np.nan_to_num(tally.totals).reshape(-1, cells).T
        self.within, self.with_all = products(distinct(tally.unit, group)[0]), products(tally.unit)

    def effect(self, statistic: Statistic) -> Floats:
        """For each group, how many times more its difference from the rest varies as they share clusters.

        Sharing usually steadies a difference, but no credit is taken for that, as few clusters would
        overstate it: the effect is at least 1.
        """
        totals, within, with_all = self.totals, self.within, self.with_all
        own, rest = (_gradients(statistic, x) for x in (totals, totals.sum(1, keepdims=True) - totals))
        form = partial(np.einsum, "...i,...ij,...j->...")
        # A unit moves the difference by `own + rest` for its cells in the group, less `rest` for all of them.
        both = own + rest
        shared = form(both, within, both) - 2 * form(both, with_all, rest) + form(rest, with_all.sum(0), rest)
        apart = form(own, within, own) + form(rest, within.sum(0) - within, rest)
        effect: Floats = np.divide(shared, apart, out=np.ones(len(own)), where=apart > 1e-18)
        return np.maximum(1, effect)


def _gradients(statistic: Statistic, totals: Floats) -> Floats:
    """How a statistic moves with each cell, a row for each column of ``totals``."""
    step, at = 1e-7 * totals.sum(0), statistic(totals)
    moved = [statistic(totals + cell[:, None] * step) - at for cell in np.eye(len(totals))]
    return np.nan_to_num(ratio(np.array(moved), step).T)
