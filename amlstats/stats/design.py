"""How the cases were sampled: weights, strata and clusters."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from amlstats.stats.arrays import Bools, Floats, Ints, distinct, total_by

UNLABELLED = -1
ALONE = -1
GOLD = ""
"""The name of the gold label, among the names of detectors."""


@dataclass(frozen=True, eq=False)
class Design:
    """Rows of identical cases.

    Attributes
    ----------
    gold
        1, 0 or `UNLABELLED`. The labelled cases of a stratum stand for its unlabelled ones.
    count
        The number of cases in each row.
    weight, stratum, cluster
        ``None`` where the design has none. A case in no cluster has `ALONE`.
    totals
        The size of each stratum in the population, where it is known and not just estimated.
    drawn_by
        `GOLD`, or the detectors, whose values are known to have made the strata.
    not_by_label
        The strata are named for something else. One that holds no suspicious case may do so by chance, as
        beside a stratum of known cases.
    """

    gold: Ints
    count: Ints
    weight: Floats | None = None
    stratum: Ints | None = None
    cluster: Ints | None = None
    totals: Floats | None = None
    drawn_by: frozenset[str] = frozenset()
    not_by_label: bool = False

    def take(self, rows: Bools | Ints) -> Self:
        """Some of the rows. Where totals are known, they stand for the rest."""
        arrays = {name: getattr(self, name) for name in ("gold", "count", "weight", "stratum", "cluster")}
        return replace(self, **{name: array[rows] for name, array in arrays.items() if array is not None})

    @cached_property
    def labelled(self) -> Bools:
        return self.gold > UNLABELLED

    @cached_property
    def reweighted(self) -> bool:
        return not self.labelled.all()

    @cached_property
    def weighted(self) -> bool:
        return self.weight is not None or self.totals is not None or self.reweighted

    def cases(self, rows: Bools) -> int:
        """The number of cases in some of the rows."""
        return int(self.count @ rows)

    @cached_property
    def kinds(self) -> "Kinds":
        return Kinds.of(self)


@dataclass(frozen=True, eq=False)
class Kinds:
    """The distinct combinations of stratum, weight and being labelled, sorted by those."""

    of_row: Ints
    stratum: Ints
    labelled: Bools
    count: Floats
    weight: Floats
    """What one case stands for: its own weight, times the factor of its stratum if it is labelled."""
    size: Floats
    """For each stratum, the cases in the population."""
    factor: Floats
    """For each stratum, its size over the weight of its labelled cases; infinite if it has none."""

    @property
    def lacks_stratum(self) -> bool:
        """Whether some stratum of the population has no case left here, so that nothing is known of it."""
        return bool(np.count_nonzero(self.size) > np.count_nonzero(np.bincount(self.stratum)))

    @classmethod
    def of(cls, design: Design) -> "Kinds":
        if not design.weighted and design.stratum is None:
            one, rows = np.ones(1), np.zeros(len(design.gold), np.int8)
            count = one * design.count.sum()
            return cls(rows, np.zeros(1, int), one > 0, count, one, count, one)
        level = None if design.weight is None else np.unique(design.weight, return_inverse=True)[1]
        of_row, example = distinct(design.stratum, level, design.labelled.view(np.int8))
        stratum = np.zeros_like(example) if design.stratum is None else design.stratum[example].astype(int)
        own = np.ones(len(example)) if design.weight is None else design.weight[example]
        labelled, count = design.labelled[example], total_by(of_row, design.count)
        size = total_by(stratum, own * count) if design.totals is None else design.totals
        seen = total_by(stratum, own * count * labelled, len(size))
        factor = np.divide(size, seen, out=np.where(size > 0, np.inf, 1.0), where=seen > 0)
        weight = np.where(labelled, own * factor[stratum], own)
        return cls(of_row, stratum, labelled, count, weight, size, factor)
