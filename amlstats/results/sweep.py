"""Scores, with the figures at each threshold."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from amlstats.results import plots
from amlstats.results.evaluation import Evaluation
from amlstats.results.view import View
from amlstats.results.wording import sweep as wording


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Sweep(Evaluation):
    """An `Evaluation` of scores, with the figures at each threshold."""

    points: tuple[dict[str, Any], ...]

    @property
    def curve(self) -> pd.DataFrame:
        """A row for each detector and threshold: recall, precision, fpr and alerts, each with its band."""
        return pd.DataFrame(list(self.points))

    def parts(self) -> dict[str, Any]:
        return super().parts() | {"curve": self.points}

    def own_view(self) -> View:
        return wording.view(self)

    def plot(
        self, metrics: Sequence[str] | str | None = None, *, ax: "plots.OnAxes" = None
    ) -> "plots.Figure":
        """The ROC, precision-recall and workload curves; with ``metrics``, a forest plot of those."""
        if metrics:
            return super().plot(metrics, ax=ax)
        return plots.curves.sweep(self._canvas(ax), self.curve, self.settings)
