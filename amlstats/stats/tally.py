"""The tally: the distinct sampling units, how many there are of each, and what each adds to each cell."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import Any

import numpy as np

from amlstats.stats.arrays import Floats, Ints, Weights, bands, distinct, nan_as_zero, share, total_by
from amlstats.stats.design import BANDS_PER_DOUBLING

MOST_UNITS = 400
"""A tally with more distinct units is pooled by influence before it is drawn."""
POOLS_PER_DOUBLING = 4
"""Units whose influence differs by under 19% share a pool, which loses under 0.3% of the variance."""
KEPT_APART = 1 / 48
"""A unit that holds this share of a block of cells is never pooled."""


@dataclass(frozen=True, eq=False)
class Tally:
    """A sparse table of sampling units by stratum and cell. A unit is a case or a cluster.

    Attributes
    ----------
    count
        How many of each unit the sample holds.
    unit, stratum, cell, value
        The entries: what one such unit adds to a cell, from a stratum.
    other_mass
        The entries' `mass`, where that is not their value.
    held
        For each stratum, the share of its total that the design takes back for each surplus unit of mass.
    unknown
        The cells that would hold cases of a stratum with no graded case.
    """

    width: int
    count: Floats
    unit: Ints
    stratum: Ints
    cell: Ints
    value: Floats
    other_mass: Floats | None
    held: Floats
    unknown: Ints

    @property
    def mass(self) -> Floats:
        """What each entry adds to the size of its stratum, less what is known to belong there."""
        return self.value if self.other_mass is None else self.other_mass

    @cached_property
    def totals(self) -> Floats:
        """The weighted total of each cell, as a column."""
        totals = total_by(self.cell, self.value * self.count[self.unit], self.width)
        totals[self.unknown] = np.nan
        return totals[:, None]

    def by_unit(self, per_cell: Floats) -> Floats:
        """For each unit, the sum of its values times a figure of their cells."""
        return total_by(self.unit, self.value * per_cell[self.cell], len(self.count))

    def noise_of_share(self, part: float) -> float:
        """Twice the standard error of the weight in a small share of the sample."""
        return 2 * float(np.sqrt(part * self.count[self.unit] @ self.value**2))

    def cells_of(self, unit: int) -> Floats:
        """What one more of a unit adds to each cell, once the strata have taken their share back."""
        own = self.unit == unit
        cells = total_by(self.cell[own], self.value[own], self.width)
        if self.held.any():
            back = (self.held * total_by(self.stratum[own], self.mass[own], len(self.held)))[self.stratum]
            cells -= total_by(self.cell, back * self.value * self.count[self.unit], self.width)
        return np.maximum(cells, 0)

    def influence(self, gradient: Floats) -> Floats:
        """How far one more of each unit moves a statistic, once the strata have taken their share back."""
        found = self.by_unit(gradient)
        if not self.held.any():
            return found
        moves = total_by(
            self.stratum, self.value * gradient[self.cell] * self.count[self.unit], len(self.held)
        )
        taken_back = self.held * moves
        return found - total_by(self.unit, self.mass * taken_back[self.stratum], len(self.count))

    def equal_cases(self, cells: Ints) -> tuple[Floats, float] | None:
        """The units in each cell and their size, if those in ``cells`` fill one cell each, and equally."""
        chosen = np.zeros(self.width, bool)
        chosen[cells] = True
        inside = chosen[self.cell] & (self.value > 0)
        unit, size = self.unit[inside], self.value[inside]
        if not len(unit) or size.max() > size.min() * (1 + 1e-9) or np.bincount(unit).max() > 1:
            return None
        return total_by(self.cell[inside], self.count[unit], self.width), float(size[0])

    def regrouped(self, cell_of: Ints, width: int) -> "Tally":
        """The tally over coarser cells."""
        coarse = replace(self, width=width, cell=cell_of[self.cell], unknown=cell_of[self.unknown])
        return coarse.summed().merged()

    def summed(self) -> "Tally":
        """The tally with one entry for each unit, stratum and cell."""
        return self._combined(np.arange(len(self.count)))

    def merged(self) -> "Tally":
        """The tally with like units merged, in an order that depends on their content alone."""
        if not len(self.unit):
            return self
        parts = [self.value] if self.other_mass is None else [self.value, np.abs(self.mass)]
        size = total_by(self.unit, reduce(np.add, parts))
        entry = _hash(self.stratum * np.int64(self.width) + self.cell)
        for part in parts:
            entry = _hash(entry, np.rint(share(part, size[self.unit]) * 2.0**36))
        content = bands(size, BANDS_PER_DOUBLING).astype(np.uint64)
        np.add.at(content, self.unit, entry + (self.mass < 0))
        return self._combined(np.unique(content, return_inverse=True)[1])

    def pooled(self, gradient: Floats, block: Ints, beside: Sequence[Floats] = ()) -> "Tally":
        """The tally with units of like influence on one statistic merged, and on any others ``beside`` it.

        ``block`` groups the cells.
        """
        pool = self._pools(gradient, POOLS_PER_DOUBLING)
        if beside:
            pool = distinct(pool, *(self._pools(other, 1) for other in beside))[0]
        part, example = distinct(self.unit, block[self.cell])
        of_block = total_by(block, nan_as_zero(self.totals[:, 0]))[block[self.cell[example]]]
        apart = np.unique(self.unit[example][total_by(part, self.value) > KEPT_APART * of_block])
        pool[apart] = pool.max() + 1 + np.arange(len(apart))
        return self._combined(distinct(pool)[0])

    def _pools(self, gradient: Floats, per_doubling: int) -> Ints:
        influence = self.influence(gradient)
        typical = np.sqrt(self.count @ influence**2 / self.count.sum()) or 1
        pool: Ints = np.rint(np.arcsinh(8 * influence / typical) * per_doubling / np.log(2)).astype(np.int64)
        pool -= pool.min()
        return pool

    def _combined(self, group: Ints) -> "Tally":
        """The tally in which each group of units is one kind, at their mean."""
        entry, example = distinct(group[self.unit], self.stratum, self.cell)
        count, unit, frequency = total_by(group, self.count), group[self.unit[example]], self.count[self.unit]
        value = Weights(frequency, self.value).by(entry) / count[unit]
        mass = None if self.other_mass is None else Weights(frequency, self.mass).by(entry) / count[unit]
        stratum, cell = self.stratum[example], self.cell[example]
        return Tally(self.width, count, unit, stratum, cell, value, mass, self.held, self.unknown)


def _hash(values: Any, salt: Any = 0) -> Any:
    """A 64-bit hash of whole numbers (the SplitMix64 finaliser)."""
    x = values.astype(np.uint64)
    x += np.asarray(salt).astype(np.uint64) + np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1):
        x ^= x >> np.uint64(shift)
        x *= np.uint64(factor)
    return x
