"""A planned review: its sheet, its strata, and what it is expected to show."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar

import pandas as pd

from amlstats.data.review_sheet import Companion
from amlstats.data.sample_file import PLACEHOLDER
from amlstats.io.engine import Engine
from amlstats.io.export import export
from amlstats.io.sources import open_table
from amlstats.options import LoadOptions
from amlstats.results import plots
from amlstats.results.result import Result
from amlstats.results.view import View
from amlstats.results.wording import review as wording


@dataclass(frozen=True)
class Stratum:
    """The cases with these verdicts in one of so many bands, counted from the highest scores."""

    verdicts: Mapping[str, int]
    band: int
    bands: int
    cases: int
    labels: int


@dataclass(frozen=True)
class Outlook:
    """The interval to expect of a review, if the share ``precision`` of all alerts is suspicious.

    It is that of one detector's metric, or of the ratio of two detectors' recalls. ``found`` is the number
    of suspicious cases that the reviewers would then find. In a close race, a detector that catches the
    share ``gain`` more would win 4 times in 5.
    """

    precision: float
    found: float
    detectors: tuple[str, ...]
    estimate: float
    low: float
    high: float
    gain: float | None = None

    derived: ClassVar = ("margin",)

    @property
    def margin(self) -> float:
        """Half the interval's width; for a ratio, on the log scale, and so as a share of the ratio."""
        if len(self.detectors) > 1:
            return math.log(self.high / self.low) / 2 if self.low else math.inf
        return (self.high - self.low) / 2


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ReviewSheet(Result):
    """The cases to review, in the order in which to review them.

    Attributes
    ----------
    expected, otherwise
        The outlook under the plan's assumption, and under others.
    if_weak
        That of a comparison if the detectors are weak, which only earlier labels could rule out.
    earlier_labels
        The labels of an earlier month that guided the plan.
    left_out
        The cases that some detector left unanswered, and that were dropped.
    """

    strata: tuple[Stratum, ...]
    expected: Outlook
    otherwise: tuple[Outlook, ...]
    if_weak: Outlook | None
    earlier_labels: int | None
    left_out: int
    rows: pd.DataFrame
    companion: Companion

    @property
    def size(self) -> int:
        """The number of cases to review."""
        return len(self.rows)

    def __len__(self) -> int:
        return self.size

    @property
    def placeholder(self) -> bool:
        return PLACEHOLDER in self.companion.cases

    @property
    def provenance(self) -> dict[str, Any]:
        return super().provenance | {
            "placeholder": self.placeholder,
            "inputs": self.companion.design["source"],
        }

    def parts(self) -> dict[str, Any]:
        names = "size", "strata", "expected", "otherwise", "if_weak", "earlier_labels", "left_out"
        return {"metrics": [], "review": self._parts(*names)}

    def own_view(self) -> View:
        return wording.view(self)

    def plot(self, *, ax: "plots.OnAxes" = None) -> "plots.Figure":
        """How much of each stratum is reviewed."""
        return plots.review.strata(self._canvas(ax), self.strata)

    def to_frame(self) -> pd.DataFrame:
        """The sheet: ``id``, the cases' own columns, a blank ``label``, and ``review_order``."""
        return self.rows.copy()

    def save(self, path: str | PathLike[str]) -> Path:
        """Write the sheet as xlsx, CSV, TSV or Parquet, and its companion file beside it.

        A file with other content is never replaced: it may hold someone's labels.
        """
        saved = export(self.rows, path, replace=False)
        self.companion.save_beside(saved)
        return saved

    def filled(self, rows: Any) -> pd.DataFrame:
        """The rows of this sheet, with their labels filled in, as a table that any question takes."""
        return self.companion.sample(open_table(rows, Engine(), ["label"]), LoadOptions())
