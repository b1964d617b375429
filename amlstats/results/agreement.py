"""How far detectors flag the same cases."""

from collections.abc import Callable
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from amlstats.errors import InputError
from amlstats.results import plots
from amlstats.results.leaderboard import Leaderboard
from amlstats.results.records import Estimate
from amlstats.results.result import Result
from amlstats.results.view import View
from amlstats.results.wording import agreement as wording
from amlstats.stats.metrics import AGREEMENT


@dataclass(frozen=True)
class PairAgreement:
    """Two detectors' agreement, and the raw counts behind it."""

    a: str
    b: str
    both: int
    only_a: int
    only_b: int
    neither: int
    both_wrong: int
    agreement: Estimate
    kappa: Estimate
    positive_agreement: Estimate


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Agreement(Result):
    """Every pair's agreement. With two detectors, ``result.kappa`` and the like give their one pair's.

    ``board`` holds the detectors' own metrics and their differences.
    """

    pairs: tuple[PairAgreement, ...]
    board: Leaderboard
    _disagreements: Callable[[], pd.DataFrame] | None

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"_disagreements": None}

    def __getattr__(self, name: str) -> Any:
        if name not in PairAgreement.__dataclass_fields__ or len(self.pairs) > 1:
            raise AttributeError(f"Agreement has no attribute {name!r}. Each of its pairs has the figures.")
        return getattr(self.pairs[0], name)

    @property
    def metrics(self) -> list[Estimate]:
        return [getattr(pair, name) for pair in self.pairs for name in AGREEMENT]

    def disagreements(self) -> pd.DataFrame:
        """The cases on which the detectors differ: id (or row, from 0), label and verdicts."""
        if self._disagreements is None:
            raise InputError("A result that was pickled has no cases to list. Call agreement again.")
        return self._disagreements()

    def save_disagreements(self, path: str | PathLike[str]) -> Path:
        """Write `disagreements` as CSV, TSV or Parquet, as safely as `save` does."""
        return self._export(self.disagreements(), path)

    def parts(self) -> dict[str, Any]:
        return self.board.parts() | {"metrics": [*self.metrics, *self.board.metrics], "agreement": self.pairs}

    def own_view(self) -> View:
        return wording.view(self)

    def plot(self, *, ax: "plots.OnAxes" = None) -> "plots.Figure":
        return plots.forest.estimates(self._canvas(ax), self.metrics)
