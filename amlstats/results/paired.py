"""Two lists of per-task scores, compared."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from amlstats.results import plots
from amlstats.results.records import Comparison
from amlstats.results.result import Result, frame
from amlstats.results.view import View
from amlstats.results.wording import pairs


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Paired(Result):
    """The mean of a minus b. The fields of its `Comparison`, such as ``delta``, are attributes too."""

    comparison: Comparison
    tasks: int
    inputs: list[dict[str, str]]

    def __getattr__(self, name: str) -> Any:
        if name not in Comparison.__dataclass_fields__:
            raise AttributeError(f"Paired has no attribute {name!r}.")
        return getattr(self.comparison, name)

    @property
    def provenance(self) -> dict[str, Any]:
        return super().provenance | {"inputs": self.inputs, "cases": self.tasks}

    def parts(self) -> dict[str, Any]:
        return {"comparisons": [self.comparison]}

    def to_frame(self) -> "pd.DataFrame":
        """The one row of ``comparisons``."""
        return frame([self.comparison])

    def own_view(self) -> View:
        return pairs.view(self)

    def plot(self, *, ax: "plots.OnAxes" = None) -> "plots.Figure":
        return plots.forest.differences(self._canvas(ax), [self.comparison])
