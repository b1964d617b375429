"""The counts and metrics of one or more detectors."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from amlstats.errors import InputError, some
from amlstats.results import plots
from amlstats.results.findings import Band
from amlstats.results.records import Contrast, Cost, Estimate, Gate, Repeats
from amlstats.results.result import Estimates, one_of
from amlstats.results.tables import Listing
from amlstats.results.view import View
from amlstats.results.wording import evaluation as wording
from amlstats.stats.metrics import METRICS

_CELLS = ("tp", "fp", "tn", "fn")
_OF_SEGMENTS, _IF_ANY = ("segments", "failing_segments"), ("bands", "repeats", "costs")
_ROWS = ("counts", "metrics", "requirements", *_OF_SEGMENTS)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Evaluation(Estimates):
    """Counts and metrics of one or more detectors.

    With one detector, each metric and count is an attribute: ``result.fpr.high``, ``result.tp``.
    With several, choose one first: ``result["llm"].fpr``. For a segment: ``result.group("retail").fpr``.
    """

    failing_segments: tuple[Gate, ...] = ()
    """Where a requirement on all cases together would fail in a segment. These do not decide `passed`."""
    segments: tuple[Contrast, ...] = ()
    """Each segment against the rest."""
    bands: tuple[Band, ...] = ()
    """Of a review that was planned with score bands, what each holds."""
    repeats: tuple[Repeats, ...] = ()
    costs: tuple[Cost, ...] = ()
    whole: bool = True
    """False for one detector's or one segment's part of a result."""

    @property
    def headline(self) -> list[Estimate]:
        """The rows for all cases or, in one segment's result, for that segment."""
        return [row for row in self.metrics if row.group == self.metrics[0].group]

    @property
    def passed(self) -> bool | None:
        """Whether every requirement passed; None for a detector or a segment on which none was judged."""
        return super().passed if self.whole or self.requirements else None

    def _part(self, field: str, value: str, known: list[str]) -> "Evaluation":
        """The rows of one detector or segment. A requirement on two detectors is its first one's."""
        one_of(known, field, value)

        def is_kept(row: object) -> bool:
            name = "subject" if field == "detector" and isinstance(row, Gate) else field
            return getattr(row, name, None) == value

        rows: dict[str, Any] = {
            name: tuple(filter(is_kept, own)) for name, own in self._parts(*_ROWS, *_IF_ANY).items()
        }
        return Evaluation(settings=self.settings, source=self.source, whole=False, **rows)

    def __getitem__(self, detector: str) -> "Evaluation":
        return self._part("detector", detector, self.detectors)

    def group(self, name: str) -> "Evaluation":
        """The result for one segment of ``by``."""
        return self._part("group", name, self.groups)

    def defined(self) -> "Evaluation":
        """The result without its undefined metrics, such as the recall of a segment of normal cases."""
        kept = tuple(row for row in self.metrics if not math.isnan(row.estimate)) or self.metrics
        return replace(
            Evaluation(**self._parts("settings", "source", "whole", *_ROWS, *_IF_ANY)), metrics=kept
        )

    def __getattr__(self, name: str) -> Any:
        if name not in METRICS and name not in _CELLS:
            raise AttributeError(f"{type(self).__name__} has no attribute {name!r}.")
        if len(self.detectors) > 1:
            raise AttributeError(f"Choose a detector first, as in result[{some(self.detectors[:1])}].{name}.")
        if name in _CELLS and self.counts:
            return getattr(self.counts[0], name)
        for row in self.headline:
            if row.metric == name:
                return row
        raise AttributeError(f"This result has no {name}. Ask for a metric with metrics=[...].")

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *_CELLS, *(row.metric for row in self.headline)]

    def resamples(self) -> pd.DataFrame:
        """The textbook bootstrap's resamples: a column for each metric, and detector if there are several."""
        several = len(self.detectors) > 1
        return pd.DataFrame(
            {f"{r.detector}.{r.metric}" if several else r.metric: r.resamples for r in self.headline}
        )

    def parts(self) -> dict[str, Any]:
        names = [name for name in _ROWS if self.groups or name not in _OF_SEGMENTS]
        return self._parts(*names, *(name for name in _IF_ANY if getattr(self, name)))

    def own_view(self) -> View:
        return wording.view(self)

    def paper_table(self) -> Listing:
        return wording.paper_table(self)

    def _chosen(self, metrics: Sequence[str] | str | None, ax: "plots.OnAxes") -> list[str]:
        """The metrics to plot, in the order in which they were asked for."""
        if metrics is None:
            return wording.metrics_shown(self)
        names = self.metrics_named(metrics)
        if not names or (ax is not None and len(self._canvas(ax).given) != len(names)):
            raise InputError("Name at least one metric to plot, and pass one of ax for each.")
        return names

    def plot(
        self, metrics: Sequence[str] | str | None = None, *, ax: "plots.OnAxes" = None
    ) -> "plots.Figure":
        """A forest plot: a panel for each metric, with its estimates, intervals and required limits."""
        rows = [row for name in self._chosen(metrics, ax) for row in self.metrics if row.metric == name]
        return plots.forest.estimates(self._canvas(ax), rows, self.requirements)

    def plot_confusion(self, *, ax: "plots.OnAxes" = None) -> "plots.Figure":
        """Each detector's confusion matrix, in labelled cases with no weights."""
        if not self.counts:
            raise InputError("A confusion matrix needs verdicts. Set threshold to get them from scores.")
        counts = {self.name(row.detector): row for row in self.counts if row.group == self.counts[0].group}
        return plots.matrix.confusion(self._canvas(ax), counts, self.weighted)

    def plot_resamples(self, *, ax: "plots.OnAxes" = None) -> "plots.Figure":
        """Each metric's resampled distribution, under its interval."""
        rows = [row for row in self.headline if not math.isnan(row.estimate)]
        return plots.curves.resamples(self._canvas(ax), rows)

    def plot_bands(self, *, ax: "plots.OnAxes" = None) -> "plots.Figure":
        """The share of suspicious cases in each score band of a review, and what a new threshold would do."""
        if not self.bands:
            raise InputError("Bands come from a review of scores, planned for the goal precision or recall.")
        return plots.review.bands(self._canvas(ax), self.bands)

    def pictures(self) -> list["plots.Figure"]:
        if self.bands:
            return [self.plot(), self.plot_bands()]
        if self.counts and len(self.detectors) == 1:
            return [self.plot(), self.plot_confusion()]
        return [self.plot()]


def plot_estimates(
    results: Mapping[str, Evaluation], metric: str | None = None, *, ax: "plots.OnAxes" = None
) -> "plots.Figure":
    """One forest plot of several results under the given names; of one metric only, if it is named.

    Returns
    -------
    Figure
        A Matplotlib figure; that of ``ax``, if it is given.

    Examples
    --------
    >>> january, february = (aml.binary_eval_with_ci(aml.from_counts(tp=tp, fn=10)) for tp in (40, 90))
    >>> figure = aml.plot_estimates({"January": january, "February": february}, "recall")
    """
    several = any(len(result.detectors) > 1 for result in results.values())
    rows = [
        replace(row, detector=str(name), group=row.detector if several else None)
        for name, result in results.items()
        for row in result.headline
        if metric is None or row.metric == metric.strip().casefold()
    ]
    levels = {result.settings.get("confidence") for result in results.values()} - {None}
    if len(levels) > 1 or not rows:
        raise InputError("The results need one confidence level, and a metric to show.")
    placeholder = all(result.placeholder for result in results.values())
    return plots.forest.estimates(plots.Canvas(ax, placeholder, next(iter(levels), None)), rows)
