"""How well detectors tell kinds of laundering apart."""

from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from amlstats.data.labels import word
from amlstats.errors import InputError, suggest
from amlstats.results import plots
from amlstats.results.records import Estimate
from amlstats.results.result import Estimates, one_of
from amlstats.results.view import View
from amlstats.results.wording import typologies as wording
from amlstats.results.wording.typologies import NORMAL as NORMAL
from amlstats.results.wording.typologies import UNNAMED as UNNAMED


@dataclass(frozen=True)
class Confusion:
    """The cases of one true typology that a detector gave one name, with no weights."""

    detector: str
    label: str
    predicted: str
    cases: int


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Typologies(Estimates):
    """Each typology's metrics, with its name as their ``group``, and the macro averages, with no group.

    With several detectors, choose one first: ``result["llm"].macro_f1``.
    """

    confusion: tuple[Confusion, ...]

    def __getitem__(self, detector: str) -> "Typologies":
        one_of(self.detectors, "detector", detector)
        return replace(
            self,
            confusion=tuple(cell for cell in self.confusion if cell.detector == detector),
            metrics=tuple(row for row in self.metrics if row.detector == detector),
        )

    def _need_one(self) -> None:
        if len(self.detectors) > 1:
            raise InputError(f"Choose a detector first, as in result[{self.detectors[0]!r}].")

    def of(self, typology: str, metric: str) -> Estimate:
        """One typology's ``recall``, ``precision`` or ``f1``."""
        self._need_one()
        rows = {row.metric: row for row in self.metrics if row.group and word(row.group) == word(typology)}
        if not rows:
            raise InputError(f"This result has no typology {typology!r}. {suggest(typology, self.groups)}")
        if metric.casefold() not in rows:
            raise InputError(f"A typology has no metric {metric!r}. {suggest(metric, rows)}")
        return rows[metric.casefold()]

    def __getattr__(self, name: str) -> Estimate:
        for row in self.metrics if name.startswith("macro_") else ():
            if row.metric == name:
                self._need_one()
                return row
        raise AttributeError(f"Typologies has no attribute {name!r}.")

    def matrix(self) -> pd.DataFrame:
        """Cases, with no weights: a row for each true typology, and a column for each one named."""
        self._need_one()
        counts = pd.DataFrame(self.confusion).pivot(index="label", columns="predicted", values="cases")

        def in_order(names: "pd.Index[str]") -> list[str]:
            return list(dict.fromkeys([*self.groups, *sorted(set(names) - {NORMAL}), *{NORMAL} & set(names)]))

        return (
            counts.reindex(index=in_order(counts.index), columns=in_order(counts.columns))
            .fillna(0)
            .astype(int)
        )

    def parts(self) -> dict[str, Any]:
        return self._parts("metrics", "confusion")

    def own_view(self) -> View:
        return wording.view(self)

    def plot(self, *, ax: "plots.OnAxes" = None) -> "plots.Figure":
        """Each detector's confusion matrix."""
        matrices = {self.name(detector): self[detector].matrix() for detector in self.detectors}
        return plots.matrix.among_typologies(self._canvas(ax), matrices, self.weighted)

    def plot_estimates(self, *, ax: "plots.OnAxes" = None) -> "plots.Figure":
        """Each typology's recall and precision, with their intervals."""
        rows = [row for row in self.metrics if row.metric in ("recall", "precision")]
        return plots.forest.estimates(self._canvas(ax), rows)

    def pictures(self) -> list["plots.Figure"]:
        return [self.plot(), self.plot_estimates()]
