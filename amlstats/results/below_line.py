"""A review of non-alerts: its plan, and what it shows."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from amlstats.results import plots
from amlstats.results.records import Counts, Estimate
from amlstats.results.result import Result
from amlstats.results.tables import Listing
from amlstats.results.view import View
from amlstats.results.wording import below_line as wording


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ReviewPlan(Result):
    """How many non-alerts to review. ``bounds`` holds the miss rate's bound, by the size of the review."""

    size: int
    population: int | None
    bounds: Mapping[int, float]

    def parts(self) -> dict[str, Any]:
        return {"metrics": [], "size": self.size, "population": self.population}

    def own_view(self) -> View:
        return wording.plan_view(self)

    def paper_table(self) -> Listing:
        return wording.plan_table(self)

    def procedure(self) -> str:
        return wording.method(self.settings["confidence"], self.population)

    def plot(self, *, ax: "plots.OnAxes" = None) -> "plots.Figure":
        """The bound that a review of each size would give."""
        return plots.curves.review_bound(self._canvas(ax), self.bounds, self.settings["findings"], self.size)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class BelowLine(Result):
    """What a review of non-alerts shows. Its bounds are one-sided and exact.

    Attributes
    ----------
    most_missed
        The most suspicious non-alerts that the review allows, those that it found included.
    most_missed_binomial
        The same by the binomial bound, which takes no credit for drawing without replacement.
    recall
        From that many misses, to only those that were found; undefined without ``caught``.
    bounds
        The miss rate's bound for reviews of this and other sizes, with as many findings.
    """

    found: int
    reviewed: int
    non_alerts: int
    caught: int | None
    most_missed: int
    most_missed_binomial: int
    miss_rate: Estimate
    recall: Estimate
    bounds: Mapping[int, float]
    counts: tuple[Counts, ...] = ()

    def parts(self) -> dict[str, Any]:
        below = self._parts(
            "found", "reviewed", "non_alerts", "caught", "most_missed", "most_missed_binomial"
        )
        return {"counts": self.counts, "metrics": [self.miss_rate, self.recall], "below_line": below}

    def own_view(self) -> View:
        return wording.view(self)

    def procedure(self) -> str:
        return wording.method(self.settings["confidence"], self.non_alerts)

    def plot(self, *, ax: "plots.OnAxes" = None) -> "plots.Figure":
        """The bound on the miss rate, and what reviews of other sizes with as many findings would give."""
        return plots.curves.review_bound(self._canvas(ax), self.bounds, self.found, self.reviewed)
