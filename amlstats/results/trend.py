"""Metrics over time, and whether the latest period has changed."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from amlstats.errors import InputError, some
from amlstats.results import plots
from amlstats.results.result import Estimates, one_of
from amlstats.results.view import View
from amlstats.results.wording import trend as wording


@dataclass(frozen=True)
class Change:
    """One metric in its latest period, against the earlier ones. What cannot be known is NaN.

    Attributes
    ----------
    earlier_periods
        How many earlier periods have a value.
    estimate, usual, delta
        The metric in ``period``, in the earlier periods together, and the first less the second.
    low, high
        The interval of ``delta``, which allows for the ordinary variation between periods.
    p_adjusted
        The p-value after Holm's correction for all detectors and metrics. It alone decides ``changed``.
    """

    detector: str
    metric: str
    period: str
    earlier_periods: int
    estimate: float = math.nan
    usual: float = math.nan
    delta: float = math.nan
    low: float = math.nan
    high: float = math.nan
    p_value: float = math.nan
    p_adjusted: float = math.nan
    changed: bool = False

    @property
    def tested(self) -> bool:
        return not math.isnan(self.p_value)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Trend(Estimates):
    """Each detector's metrics in each period, whose name is a row's ``group``, and their latest changes."""

    periods: tuple[str, ...]
    awaiting_labels: tuple[str, ...]
    changes: tuple[Change, ...]

    @property
    def detectors(self) -> list[str]:
        return list(dict.fromkeys(row.detector for row in self.changes))

    @property
    def metric_names(self) -> list[str]:
        return list(dict.fromkeys(row.metric for row in self.changes))

    @property
    def last_labelled(self) -> str | None:
        """The latest period that has labels."""
        waiting = self.awaiting_labels if self.needs_labels else self.periods
        return next((period for period in reversed(self.periods) if period not in waiting), None)

    @property
    def changed(self) -> bool:
        """Whether any metric of any detector raised an alarm. That has no bearing on `passed`."""
        return any(change.changed for change in self.changes)

    def change(self, metric: str, detector: str | None = None) -> Change:
        """The test of one metric. Name the detector if there are several."""
        if detector not in self.detectors and (detector is not None or len(self.detectors) > 1):
            raise InputError(f"Name one of the detectors {some(self.detectors)}.")
        own = {row.metric: row for row in self.changes if detector in (None, row.detector)}
        return own[one_of(own, "metric", metric.strip().casefold())]

    def parts(self) -> dict[str, Any]:
        return self._parts("periods", "awaiting_labels", "counts", "metrics", "changes", "requirements")

    def own_view(self) -> View:
        return wording.view(self)

    def plot(
        self, metrics: Sequence[str] | str | None = None, *, ax: "plots.OnAxes" = None
    ) -> "plots.Figure":
        """A panel for each metric: its estimate and interval in each period, with any alarm marked."""
        return plots.trend.over_time(self._canvas(ax), self, self.metrics_named(metrics or self.metric_names))
