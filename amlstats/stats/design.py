"""How the cases were sampled, as it was declared: weights, strata and clusters."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from amlstats.stats.arrays import Bools, Floats, Ints, Weights, bands, distinct, share

UNLABELLED = -1
ALONE = -1
GOLD = ""
"""The name of the gold label, among the names of detectors."""
BANDS_PER_DOUBLING = 32
"""Units that differ only in size, and by under 2.2%, are drawn as one kind at their mean size.

Totals stay exact and a variance changes by about 0.01% at most, while a million different weights cost
no more than a few hundred.
"""


@dataclass(frozen=True, eq=False)
class Design:
    """Rows of identical cases, and how they were sampled.

    Attributes
    ----------
    gold
        1, 0 or `UNLABELLED`. The labelled cases of a stratum stand for its unlabelled ones.
    count
        The number of cases in each row.
    weight, stratum, cluster
        ``None`` where the design has none. A case in no cluster has `ALONE`.
    totals
        The size of each stratum in the population, where it was given.
    drawn_by
        `GOLD`, or the detectors, whose values are declared to have made the strata.
    unseen
        For each stratum of ``totals`` that has no row, the verdicts that all its cases are known to have.
    runs
        The times that each case is here, in one cluster. ``count`` and ``totals`` count every one of them.
    multiplicity
        How many identical clusters the row's cluster stands for, if not 1. ``count`` covers them all.
    """

    gold: Ints
    count: Ints
    weight: Floats | None = None
    stratum: Ints | None = None
    cluster: Ints | None = None
    totals: Floats | None = None
    drawn_by: frozenset[str] = frozenset()
    unseen: tuple[Mapping[str, int], ...] = ()
    runs: int = 1
    multiplicity: Ints | None = None

    def take(self, rows: Bools | Ints) -> Self:
        """Some of the rows. Where totals are known, they stand for the rest."""
        names = "gold", "count", "weight", "stratum", "cluster", "multiplicity"
        arrays = {name: getattr(self, name) for name in names}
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
        return -(-int(self.count @ rows) // self.runs)

    def alike(self, rows: Ints) -> Ints:
        """For each of some rows, the clusters that its own stands for."""
        return np.ones(len(rows), np.int64) if self.multiplicity is None else self.multiplicity[rows]

    @cached_property
    def classes(self) -> tuple[int, int]:
        """The numbers of normal and of suspicious cases."""
        return self.cases(self.gold == 0), self.cases(self.gold == 1)

    @cached_property
    def label_may_be_undeclared(self) -> bool:
        """Whether one class is absent from the heavy cases, as in a sample by label that did not say so."""
        if not self.weighted or self.drawn_by or not all(self.classes):
            return False
        normal, suspicious = (self.stands_for[self.gold == gold] for gold in (0, 1))
        return bool(suspicious.max() < normal.min() or normal.max() < suspicious.min())

    @cached_property
    def stratum_of(self) -> Ints:
        """Each row's stratum. A design with none has one."""
        return np.zeros(len(self.gold), np.int8) if self.stratum is None else self.stratum

    def _by_stratum(self, per_case: Floats | None) -> Floats:
        length = int(self.stratum_of.max(initial=0)) + 1 if self.totals is None else len(self.totals)
        return Weights(self.count, per_case).by(self.stratum_of, length)

    @cached_property
    def sizes(self) -> Floats:
        """For each stratum, the cases in the population."""
        return self._by_stratum(self.weight) if self.totals is None else self.totals

    @cached_property
    def population(self) -> float:
        return float(self.sizes.sum() if self.weighted else self.count.sum()) / self.runs

    @cached_property
    def reviewed(self) -> Floats:
        """For each stratum, the labelled cases."""
        return self._by_stratum(self.labelled.astype(float) if self.reweighted else None)

    @cached_property
    def stands_for(self) -> Floats:
        """How many cases of the population one case of each row stands for; none, if it is unlabelled."""
        if not self.reweighted and self.totals is None:
            return np.ones(len(self.gold)) if self.weight is None else self.weight
        own = np.where(self.labelled, 1.0 if self.weight is None else self.weight, 0.0)
        seen = self._by_stratum(own)
        return own * share(self.sizes, seen)[self.stratum_of]

    @cached_property
    def weights(self) -> Weights:
        return Weights(self.count, self.stands_for if self.weighted else None)

    def typical_among(self, rows: Ints | slice) -> Floats:
        """For each stratum, the weight of a case that some rows may have missed."""
        if not self.weighted:
            return np.ones(1 if self.stratum is None else len(self.sizes))
        weights, stratum, strata = self.weights.take(rows), self.stratum_of[rows], len(self.sizes)
        return share(weights.times(self.stands_for[rows]).by(stratum, strata), weights.by(stratum, strata))

    @cached_property
    def typical_weight(self) -> Floats:
        return self.typical_among(slice(None))

    @cached_property
    def kind(self) -> Ints | None:
        """A number that rows share if their cases are in one stratum and of like weight."""
        if self.weight is None:
            return self.stratum
        return distinct(self.stratum, bands(self.weight, BANDS_PER_DOUBLING))[0]

    @cached_property
    def drawn_whole(self) -> bool:
        """Whether each sampling unit was drawn whole from one stratum, and not reviewed case by case."""
        if self.cluster is None or self.stratum is None:
            return True
        if self.drawn_by or self.reweighted:
            return False
        tied = self.cluster != ALONE
        return len(distinct(self.cluster[tied], self.stratum[tied])[1]) == len(
            distinct(self.cluster[tied])[1]
        )

    @cached_property
    def sampled_share(self) -> Floats:
        """For each stratum, the share of its cases that were sampled, which says how much its size varies.

        Weights have no scale, so with them the lightest stratum counts as sampled in full. Strata that were
        all sampled at one rate, and by nothing that was measured, are quotas: they have the share 0.
        """
        sampled = share(self.reviewed, self.sizes)
        if self.totals is not None:
            return np.minimum(sampled, 1)
        present = self.sizes > 0
        rate = self._by_stratum(None)[present] / self.sizes[present]
        if not (self.drawn_by or self.reweighted) and np.allclose(rate, rate.max(initial=0), 1e-9, 0):
            return np.zeros_like(sampled)
        return sampled / float(rate.max(initial=0))
