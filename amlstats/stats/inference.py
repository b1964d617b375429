"""From sampling units and statistics to estimates with intervals and tests, by the method asked for."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, Literal

import numpy as np

from amlstats.options import IntervalOptions
from amlstats.stats import delong, intervals, power
from amlstats.stats.arrays import Floats, Statistic, nan_as_zero, total_by
from amlstats.stats.intervals import Interval
from amlstats.stats.metrics import Rate
from amlstats.stats.resample import Resampler
from amlstats.stats.tabulate import Tabulated
from amlstats.stats.tally import MOST_UNITS, Tally

Replayer = Callable[[Sequence[Statistic]], Floats]

TRIAL_AMOUNTS = np.array([0.001, 0.25, 1.0, 4.0])
"""Amounts at which each pseudo-observation is tried: a metric that moves in steps may ignore any one."""
MID_P = 0.5
"""The share of replicates in which a difference gets its pseudo-observation."""


@dataclass(frozen=True)
class Target:
    """A statistic of the cells' totals, which does not change if all are scaled alike.

    Attributes
    ----------
    bounds
        The values that it can take.
    rate, minus
        The rate that it is, if it is one; or the two rates among the same cases that it is the difference of.
    smooth
        It is a smooth function of ranks, as AUC is.
    step
        If it moves in steps, a weight that is enough to show its slope.
    eased
        What the guarded bootstrap draws in its place, if its steps would bias the replicates.
    beside
        The gradients of what makes it step, which pools must keep too.
    delong
        Its standard error by DeLong's method, where that was asked for and is above zero.
    """

    statistic: Statistic
    bounds: Interval = (0.0, 1.0)
    rate: Rate | None = None
    minus: Rate | None = None
    smooth: bool = False
    step: float | None = None
    eased: Statistic | None = None
    beside: Sequence[Floats] = ()
    delong: float | None = None

    @property
    def drawn(self) -> Statistic:
        return self.eased or self.statistic


@dataclass(frozen=True)
class ConfidenceInterval:
    """Two limits, and the method that they really got."""

    low: float = math.nan
    high: float = math.nan
    method: str | None = None
    undefined_resamples: int = 0


@dataclass(frozen=True, eq=False)
class _Limit:
    """A statistic's replicates with the pseudo-observation that works toward one limit, and its pull."""

    replicates: Floats
    pull: float


@cache
def _amounts(resamples: int, share: float) -> Floats:
    """Evenly spread quantiles of the exponential distribution, for this share of replicates; else zero."""
    return np.maximum(-np.log((np.arange(resamples) + 0.5) / resamples / share), 0)


class Inference:
    """Several statistics of the same cases. Draws are made only if they are needed."""

    def __init__(
        self,
        cases: Tabulated[Any],
        targets: Sequence[Target],
        options: IntervalOptions,
        zero_division: float | None = None,
        replayer: Replayer | None = None,
    ) -> None:
        self.tally, self.guard, self.layout = cases.tally, cases.guard, cases.layout
        self.targets, self.options = targets, options
        self.zero_division, self._replayer = zero_division, replayer
        nothing = not self.tally.value.any()
        self.estimates = [math.nan if nothing else float(t.statistic(self.tally.totals)[0]) for t in targets]
        self._share = 1.0 if self.guard.swap is None else MID_P
        self._plain = [self._plain_counts(target) for target in targets]
        self._gradients: dict[int, Floats] = {}
        self._pools: dict[int, Tally] = {}

    def plain(self, cells: Sequence[int]) -> Floats | None:
        """The cases in each cell, if those in ``cells`` are independent and, like the guard, equal."""
        found = self.tally.equal_cases(np.array(cells))
        return found[0] if found and self.guard.heaviest(np.array(cells)) <= found[1] * (1 + 1e-9) else None

    def _plain_counts(self, target: Target) -> tuple[int, int, int] | None:
        """Among plain cases, those that count for a rate, for the one that is taken from it, and all."""
        counts = None if target.rate is None else self.plain(target.rate.among)
        if counts is None or target.rate is None:
            return None
        hits, others = set(target.rate.hits), set(target.minus.hits if target.minus else ())
        wins, losses, cases = (
            round(sum(counts[cell] for cell in cells))
            for cells in (hits - others, others - hits, target.rate.among)
        )
        return wins, losses, cases

    def _gradient(self, index: int) -> Floats:
        """How a statistic moves with each cell's total."""
        if index not in self._gradients:
            target, totals, block = self.targets[index], self.tally.totals, self.layout.block
            scale = total_by(block, nan_as_zero(totals[:, 0]))[block]
            scale = np.maximum(scale, scale[scale > 0].min() if scale.any() else 1)
            step = 1e-6 * scale if target.step is None else np.minimum(target.step, scale / 20)
            moved = target.drawn(np.hstack([totals, totals + np.diag(step)]))
            self._gradients[index] = nan_as_zero((moved[1:] - moved[0]) / step)
        return self._gradients[index]

    def _pooled(self, index: int) -> Tally:
        if index not in self._pools:
            beside = self.targets[index].beside
            self._pools[index] = self.tally.pooled(self._gradient(index), self.layout.block, beside)
        return self._pools[index]

    def _resamplers(self, indices: Sequence[int]) -> list[tuple[Resampler, Sequence[int]]]:
        """One for all of these statistics or, where the units are many, one for each over its own pools."""
        draws = self.options.bootstrap, self.options.seed
        # Pools smooth a statistic's steps away, so they wait longer.
        if len(self.tally.count) <= MOST_UNITS * (10 if any(target.step for target in self.targets) else 1):
            return [(Resampler(self.tally, *draws), indices)] if indices else []
        return [(Resampler(self._pooled(i), *draws), [i]) for i in indices]

    @cached_property
    def ordinary(self) -> Floats:
        """The textbook bootstrap's replicates of each statistic, NaN where it is undefined."""
        found = np.full((len(self.targets), self.options.bootstrap), np.nan)
        if self._replayer and len(self.tally.count):
            return self._replayer([target.statistic for target in self.targets])
        for resampler, own in self._resamplers(
            [i for i, x in enumerate(self.estimates) if not math.isnan(x)]
        ):
            found[list(own)] = resampler.ordinary([self.targets[i].statistic for i in own])
        return found

    def _pseudo_observations(self, index: int) -> list[tuple[Floats, float]]:
        """The cells of the one that lowers a statistic most, and of the one that raises it; by how much."""
        target, tally = self.targets[index], self.tally
        if self.guard.covers_seen and not target.smooth:
            candidates = self.guard.cases * self.guard.weight
        else:
            candidates = self.guard.candidates(tally, self._gradient(index), smooth=target.smooth)
        observed = target.eased(tally.totals) if target.eased else self.estimates[index]
        tried = tally.totals + (candidates[:, :, None] * TRIAL_AMOUNTS).reshape(tally.width, -1)
        moved = nan_as_zero(target.drawn(tried).reshape(-1, len(TRIAL_AMOUNTS)) - observed)
        overall = (moved.sum(1) / target.bounds[1]).round(13)
        # A metric that one pseudo-observation takes to its bound is moved further by a small part of one.
        pull = np.maximum(
            np.abs(moved[:, 0]) / TRIAL_AMOUNTS[0] * (not target.step),
            np.abs(moved.sum(1)) / TRIAL_AMOUNTS.sum(),
        )
        return [(candidates[:, at], float(pull[at])) for at in (overall.argmin(), overall.argmax())]

    @cached_property
    def _guarded(self) -> dict[int, list[_Limit]]:
        """The lower and upper limit's replicates, for each defined statistic that is not of plain counts."""
        wanted = [i for i, x in enumerate(self.estimates) if not math.isnan(x) and self._plain[i] is None]
        amounts = _amounts(self.options.bootstrap, self._share)
        found: dict[int, list[_Limit]] = {i: [] for i in wanted}
        for resampler, own in self._resamplers(wanted):
            sides = [(i, *side) for i in own for side in self._pseudo_observations(i)]
            drawn = resampler.bayesian([(self.targets[i].drawn, cells, amounts) for i, cells, _ in sides])
            for (i, _, pull), replicates in zip(sides, drawn, strict=True):
                found[i].append(_Limit(replicates, pull))
        return found

    def resamples(self, index: int) -> Floats:
        values: Floats = self.ordinary[index].copy()
        if self.zero_division is not None:
            values[np.isnan(values)] = self.zero_division
        return values

    def interval(self, index: int) -> ConfidenceInterval:
        method, confidence = self.options.method, self.options.confidence
        target, estimate = self.targets[index], self.estimates[index]
        if math.isnan(estimate) and self.zero_division is None:
            return ConfidenceInterval()
        if method == "percentile" or (method == "bca" and not math.isnan(estimate)):
            resamples, undefined = self.resamples(index), int(np.isnan(self.ordinary[index]).sum())
            if method == "percentile":
                return ConfidenceInterval(
                    *intervals.percentile_interval(resamples, confidence), method, undefined
                )
            acceleration = self._resamplers([index])[0][0].acceleration(target.statistic)
            if cut := intervals.bca(resamples, estimate, acceleration, confidence):
                return ConfidenceInterval(*cut, method, undefined)
        if math.isnan(estimate):
            return ConfidenceInterval(*target.bounds, "exact")
        if target.delong:
            return ConfidenceInterval(
                *delong.interval(estimate, target.delong, confidence, target.bounds), method
            )
        plain = self._plain[index]
        if plain and target.minus is None:
            if method == "wilson":
                return ConfidenceInterval(*intervals.wilson(plain[0], plain[2], confidence), method)
            return ConfidenceInterval(*intervals.exact(plain[0], plain[2], confidence), "exact")
        if plain:
            (wins, losses, cases), draws = plain, (confidence, self.options.bootstrap, self.options.seed)
            low = target.bounds[1] * intervals.paired_rate_low(wins, losses, cases, *draws)
            high = -target.bounds[1] * intervals.paired_rate_low(losses, wins, cases, *draws)
        else:
            lower, upper = (limit.replicates for limit in self._guarded[index])
            low, high = intervals.guarded_interval(lower, upper, confidence, target.bounds)
        return ConfidenceInterval(min(low, estimate), max(high, estimate), "guarded")

    def test(self, index: int) -> tuple[Literal["mcnemar", "guarded", "delong"], float]:
        """A two-sided test of a difference, which agrees with its default interval, and the p-value."""
        if error := self.targets[index].delong:
            return "delong", delong.p_value(self.estimates[index], error)
        if plain := self._plain[index]:
            return "mcnemar", float(intervals.mcnemar(*plain[:2]))
        lower, upper = (limit.replicates for limit in self._guarded[index])
        against = lower if self.estimates[index] > 0 else -upper
        return "guarded", intervals.guarded_p_value(against, self.options.confidence)

    def reach(self, index: int) -> power.Reach:
        """What sets the width of a defined statistic's default interval."""
        target, estimate = self.targets[index], self.estimates[index]
        if plain := self._plain[index]:
            (wins, losses, cases), (least, most) = plain, target.bounds
            noise = most * math.sqrt(max((wins + losses) / cases - (estimate / most) ** 2, 0) / cases)
            pulls = (estimate - least) / cases, (most - estimate) / cases
            return power.Reach(estimate, noise, pulls, discordant=plain if target.minus else None)
        lower, upper = self._guarded[index]
        noise = float(np.std(lower.replicates + upper.replicates)) / 2
        return power.Reach(estimate, noise, (lower.pull, upper.pull), self._share)
