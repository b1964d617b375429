"""What each rule of a set adds to the others."""

from dataclasses import dataclass
from typing import Any, ClassVar

import pandas as pd

from amlstats.results import plots
from amlstats.results.records import Estimate
from amlstats.results.result import Result, one_of
from amlstats.results.view import View
from amlstats.results.wording import overlap as wording

COUNTS = ("alerts", "caught", "only_alerts", "only_caught")


@dataclass(frozen=True)
class Rule:
    """One rule, or several as one. In a weighted sample, the counts are estimates for the population.

    Attributes
    ----------
    alerts, caught
        The cases that it flags, and the suspicious ones among them.
    only_alerts, only_caught
        Those of them that no other rule flags: what retiring it would save, and lose.
    recall_lost, alerts_saved
        The same two as shares, of all suspicious cases and of all the rules' alerts, with intervals.
    catches_lost
        The loss as a share of all the rules' catches, which needs no label on any non-alert.
    value_lost
        With ``amount``, the share of the suspicious money that only it flags.
    """

    detector: str
    alerts: float
    caught: float
    only_alerts: float
    only_caught: float
    recall: Estimate
    precision: Estimate
    recall_lost: Estimate
    catches_lost: Estimate
    alerts_saved: Estimate
    value_lost: Estimate | None = None

    @property
    def rates(self) -> list[Estimate]:
        return [value for value in vars(self).values() if isinstance(value, Estimate)]


@dataclass(frozen=True)
class Cover:
    """Two rules that stand in for each other, and the catches lost by retiring ``a``, ``b`` or both.

    Only the first few pairs have ``recall_lost`` and ``catches_lost``, which are those of retiring both.
    """

    a: str
    b: str
    lost_a: float
    lost_b: float
    lost_both: float
    recall_lost: Estimate | None = None
    catches_lost: Estimate | None = None

    derived: ClassVar = ("either",)

    @property
    def either(self) -> bool:
        """Whether each can be retired with no catch lost, though not both."""
        return self.lost_a == self.lost_b == 0


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Overlap(Result):
    """Each rule against the others. ``result["cash"]`` gives one rule's figures.

    Attributes
    ----------
    together
        The whole set as one rule, which flags a case if any rule does.
    recall_known
        Whether the cases show what all the rules miss. If not, the answer gives ``catches_lost``.
    spare, without_spare
        Rules that can all be retired with no catch lost in these cases, and their figures as one rule.
    """

    rules: tuple[Rule, ...]
    together: Rule
    covers: tuple[Cover, ...]
    recall_known: bool
    spare: tuple[str, ...]
    without_spare: Rule | None

    def __getitem__(self, detector: str) -> Rule:
        known = {rule.detector: rule for rule in self.rules}
        return known[one_of(known, "rule", detector)]

    def loss(self, rule: Rule) -> Estimate:
        """What retiring a rule loses: of all suspicious cases if they are known, or else of the catches."""
        return rule.recall_lost if self.recall_known else rule.catches_lost

    def parts(self) -> dict[str, Any]:
        names = "together", "covers", "recall_known", "spare", "without_spare"
        metrics = [row for rule in self.rules for row in rule.rates]
        return {"metrics": metrics, "overlap": self.rules} | self._parts(*names)

    def to_frame(self) -> pd.DataFrame:
        """A row for each rule: its counts, and each rate with its ``_low`` and ``_high``."""
        rows = [{name: getattr(rule, name) for name in ("detector", *COUNTS)} for rule in self.rules]
        for row, rule in zip(rows, self.rules, strict=True):
            for rate in rule.rates:
                name = rate.metric
                row |= {name: rate.estimate, f"{name}_low": rate.low, f"{name}_high": rate.high}
        return pd.DataFrame(rows)

    def own_view(self) -> View:
        return wording.view(self)

    def plot(self, *, ax: "plots.OnAxes" = None) -> "plots.Figure":
        """For each rule, the recall that retiring it would lose and the alerts that it would save."""
        rules = wording.cheapest_first(self.rules)
        rows = [self.loss(rule) for rule in rules] + [rule.alerts_saved for rule in rules]
        return plots.forest.estimates(self._canvas(ax), rows)
