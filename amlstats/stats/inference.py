"""From a tally and statistics to estimates with intervals, by whichever method was asked for."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from amlstats.options import IntervalOptions
from amlstats.stats import intervals
from amlstats.stats.arrays import Floats, Statistic
from amlstats.stats.intervals import Interval
from amlstats.stats.metrics import Rate
from amlstats.stats.resample import Guarded, Resampler
from amlstats.stats.tally import Tally

Replayer = Callable[[Sequence[Statistic]], Floats]


@dataclass(frozen=True)
class Target:
    """A statistic, the values that it can take, and the rate that it is, if it is one."""

    statistic: Statistic
    bounds: Interval = (0.0, 1.0)
    rate: Rate | None = None


@dataclass(frozen=True)
class Inferred:
    """An interval, and the method that it really got."""

    low: float = math.nan
    high: float = math.nan
    method: str | None = None
    undefined_resamples: int = 0


class Inference:
    """Several statistics of one tally. They share their draws, which are made only if they are needed."""

    def __init__(
        self,
        tally: Tally,
        targets: Sequence[Target],
        options: IntervalOptions,
        zero_division: float | None = None,
        replayer: Replayer | None = None,
    ) -> None:
        self.tally, self.targets, self.options = tally, targets, options
        self.zero_division, self._replayer = zero_division, replayer
        self.estimates = [float(target.statistic(tally.totals)[0]) for target in targets]
        self._plain = cache(tally.plain_counts)

    @cached_property
    def _resampler(self) -> Resampler:
        return Resampler(self.tally, self.options.bootstrap, self.options.seed)

    @cached_property
    def ordinary(self) -> Floats:
        """The textbook bootstrap's replicates of each statistic, NaN where it is undefined."""
        if not len(self.tally.times):
            return np.full((len(self.targets), self.options.bootstrap), np.nan)
        return (self._replayer or self._resampler.ordinary)([target.statistic for target in self.targets])

    @cached_property
    def guarded(self) -> dict[int, Guarded]:
        """The guarded replicates of each defined statistic that is not a plain rate."""
        wanted = [i for i, x in enumerate(self.estimates) if not math.isnan(x) and not self._binomial(i)]
        found = self._resampler.guarded([self.targets[i].statistic for i in wanted])
        return dict(zip(wanted, found, strict=True))

    def resamples(self, index: int) -> Floats:
        values: Floats = self.ordinary[index].copy()
        if self.zero_division is not None:
            values[np.isnan(values)] = self.zero_division
        return values

    def _binomial(self, index: int) -> tuple[float, float] | None:
        """Hits and cases, if the statistic is a rate among independent cases of equal weight."""
        rate = self.targets[index].rate
        counts = None if rate is None else self._plain(rate.among)
        if rate is None or counts is None:
            return None
        return counts[list(rate.hits)].sum(), counts[list(rate.among)].sum()

    def interval(self, index: int) -> Inferred:
        method, confidence = self.options.method, self.options.confidence
        target, estimate = self.targets[index], self.estimates[index]
        if math.isnan(estimate) and self.zero_division is None:
            return Inferred()
        if method == "percentile" or (method == "bca" and not math.isnan(estimate)):
            resamples, undefined = self.resamples(index), int(np.isnan(self.ordinary[index]).sum())
            if method == "percentile":
                return Inferred(*intervals.percentile_interval(resamples, confidence), method, undefined)
            acceleration = self._resampler.acceleration(target.statistic)
            if cut := intervals.bca(resamples, estimate, acceleration, confidence):
                return Inferred(*cut, method, undefined)
        if math.isnan(estimate):
            return Inferred(*target.bounds, "exact")
        if binomial := self._binomial(index):
            if method == "wilson":
                return Inferred(*intervals.wilson(*binomial, confidence), method)
            return Inferred(*intervals.exact(*binomial, confidence), "exact")
        low, high = intervals.guarded_interval(self.guarded[index], confidence, target.bounds)
        return Inferred(min(low, estimate), max(high, estimate), "guarded")
