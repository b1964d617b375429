"""The verdicts at the threshold that a budget gives all cases together, or those of each period."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from amlstats.options import EvalOptions
from amlstats.questions.steps.scores import Scores, Split
from amlstats.stats.arrays import Floats, Ints, share
from amlstats.stats.layout import Axis
from amlstats.stats.scores import ROUNDING


class Budget:
    """Finds each detector's thresholds once, for its own metric, every segment and every pair."""

    def __init__(self, options: EvalOptions, scores: Scores, period: Ints | None) -> None:
        design = scores.tabulator.design
        self.scores, self.alerts = scores, (options.budget or 0) * design.runs
        self.period = np.zeros(len(design.gold), np.int8) if period is None else period
        self._cost = np.ones(2)
        if prevalence := options.prevalence:
            (classes,) = scores.classes()
            self._cost = share(classes.sum() * np.array([1 - prevalence, prevalence]), classes)
        self._thresholds: dict[str, Floats] = {}

    def verdicts(self, axes: Sequence[Axis]) -> Split:
        for axis in axes:
            if axis.name not in self._thresholds:
                self._thresholds[axis.name] = self._lowest_caught(axis)
        thresholds = [self._thresholds[axis.name] for axis in axes]
        split = self.scores.split(axes, [list(own[:, None]) for own in thresholds], self.period)
        period = self.period if split.row is None else self.period[split.row]
        verdicts = [
            Axis(f"{axis.name} within the budget", (axis.values >= own[period]).view(np.int8))
            for axis, own in zip(split.axes, thresholds, strict=True)
        ]
        return replace(split, axes=verdicts)

    def _lowest_caught(self, axis: Axis) -> Floats:
        """For each period, the lowest suspicious score among the alerts; NaN if none is. Ties go together."""
        periods, (per_normal, per_suspicious) = int(self.period.max(initial=0)) + 1, self._cost
        lowest, spent = np.full(periods, np.nan), np.zeros(periods)
        for period, piece in self.scores.pieces(axis, self.period):
            for levels, suspicious, normal in piece.by_level():
                used = (
                    spent[period]
                    + per_normal * np.cumsum(normal)[1::2]
                    + per_suspicious * np.cumsum(suspicious)
                )
                lowest[period] = np.append(lowest[period], levels[used <= self.alerts * ROUNDING])[-1]
                spent[period] += per_normal * normal.sum() + per_suspicious * suspicious.sum()
        return lowest
