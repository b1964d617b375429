"""The tally: the distinct sampling units, how many there are of each, and what each adds to each cell."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np

from amlstats.stats.arrays import Floats, Ints, distinct, total_by

BANDS_PER_DOUBLING = 32
"""Units that differ only in size, and by under 2.2%, are drawn as one kind at their mean size.

Totals stay exact and a variance changes by about 0.01% at most, while a million different weights cost
no more than a few hundred.
"""


@dataclass(frozen=True, eq=False)
class Guards:
    """The candidates for the pseudo-case. ``cells`` has a row for each cell that one case fills.

    ``remark`` tells the reader what was made of strata that split the cases cleanly, if no option said why.
    """

    stratum: Ints
    size: Floats
    cells: Ints
    remark: str | None = None


@dataclass(frozen=True, eq=False)
class Tally:
    """A sparse table of units by cell and stratum. A unit is a case or a cluster.

    Attributes
    ----------
    times
        How many of each unit the sample holds.
    unit, stratum, cell, value
        The entries, sorted by the first three. The cell ``width`` holds unlabelled cases.
    factor
        For each stratum, what its labelled cases' weights were multiplied by.
    anchor
        What stays fixed about a stratum from one sample to the next: its total ``weight``, its number of
        ``units``, its share of ``labels``, or nothing.
    unknown
        The cells that would hold cases of a stratum with no graded case.
    """

    width: int
    times: Floats
    unit: Ints
    stratum: Ints
    cell: Ints
    value: Floats
    guards: Guards
    factor: Floats
    anchor: Literal["weight", "units", "labels"] | None
    unknown: Ints

    @cached_property
    def totals(self) -> Floats:
        """The weighted total of each cell, as a column."""
        totals = total_by(self.cell, self.value * self.times[self.unit], self.width + 1)[: self.width]
        totals[self.unknown] = np.nan
        return totals[:, None]

    @cached_property
    def parts(self) -> tuple[Ints, Ints, Ints]:
        """A part is what a unit has in one stratum. Each entry's part, and each part's unit and stratum."""
        part, example = distinct(self.unit, self.stratum)
        return part, self.unit[example], self.stratum[example]

    def plain_counts(self, cells: tuple[int, ...]) -> Floats | None:
        """The units in each cell, if those in ``cells`` are independent and of one size, as is any guard."""
        chosen = np.zeros(self.width + 1, bool)
        chosen[list(cells)] = True
        inside = chosen[self.cell]
        unit = self.unit[inside]
        sizes = np.append(self.value[inside], self.guards.size[chosen[self.guards.cells[0]]])
        if not len(unit) or (unit[1:] == unit[:-1]).any() or sizes.max() > sizes.min() * (1 + 1e-9):
            return None
        return total_by(self.cell[inside], self.times[unit], self.width)

    def regroup(self, cell_of: Ints, width: int) -> "Tally":
        """The tally over coarser cells."""
        guards = replace(self.guards, cells=cell_of[self.guards.cells])
        cell = np.append(cell_of, width)[self.cell]
        return replace(self, width=width, cell=cell, guards=guards, unknown=cell_of[self.unknown]).merged()

    def merged(self) -> "Tally":
        """The tally with like units merged, in an order that depends on their content alone."""
        if not len(self.unit):
            return self
        entry, example = distinct(self.unit, self.stratum, self.cell)
        unit, stratum, cell = self.unit[example], self.stratum[example], self.cell[example]
        value = total_by(entry, self.value)
        starts = np.flatnonzero(np.append(True, unit[1:] != unit[:-1]))
        times, size = self.times[unit[starts]], np.add.reduceat(value, starts)
        unit = np.repeat(np.arange(len(starts)), np.diff(starts, append=len(unit)))

        shape = np.rint(value / size[unit] * 2.0**40)
        band = np.rint(np.log2(size.max() / size) * BANDS_PER_DOUBLING)
        content = _mix(np.add.reduceat(_mix(_mix(stratum * (self.width + 1) + cell), shape), starts), band)
        order = np.lexsort((size, content))
        first = np.append(True, content[order][1:] != content[order][:-1])
        group, leader = np.cumsum(first) - 1, order[first]
        merged_times = total_by(group, times[order])
        excess = total_by(group, times[order] * (size[order] / size[leader][group] - 1)) / merged_times

        rank = np.argsort(merged_times > 1, kind="stable")
        place = np.full(len(starts), -1)
        place[leader[rank]] = np.arange(len(rank))
        kept = np.flatnonzero(place[unit] >= 0)
        kept = kept[np.argsort(place[unit[kept]], kind="stable")]
        unit = place[unit[kept]]
        value = value[kept] * (1 + excess[rank][unit])
        return replace(
            self, times=merged_times[rank], unit=unit, stratum=stratum[kept], cell=cell[kept], value=value
        )


def _mix(values: Any, salt: Any = 0) -> Any:
    """A 64-bit hash of whole numbers (the SplitMix64 finaliser)."""
    x = values.astype(np.uint64) + np.asarray(salt).astype(np.uint64) + np.uint64(0x9E3779B97F4A7C15)
    x = (x ^ (x >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    x = (x ^ (x >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return x ^ (x >> np.uint64(31))
