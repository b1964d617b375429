"""Layouts: which cells a case fills, given its label and the detectors' answers."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from amlstats.stats.arrays import Floats, Ints, Weights


@dataclass(frozen=True, eq=False)
class Axis:
    """One thing that is known of each row, such as a verdict or a score, and the values it could take.

    Where a row stands for a range of scores, ``values`` has its highest and ``least`` its lowest.
    """

    name: str
    values: Floats | Ints
    low: float = 0
    high: float = 1
    threshold: float | None = None
    least: Floats | None = None


@dataclass(frozen=True, eq=False, kw_only=True)
class Layout:
    """The cells of some cases.

    Attributes
    ----------
    cells
        Each case's cell or, where it fills several, as in two rankings, an array for each of those.
    gold
        The gold class of each cell.
    amount
        What a case adds to the last of its cells for each unit of its weight, if not 1.
    swap
        For a difference, each cell's place once the two detectors are exchanged.
    """

    cells: list[Ints]
    gold: Ints
    amount: Floats | None = None
    swap: Ints | None = None

    @property
    def width(self) -> int:
        return len(self.gold)

    @property
    def block(self) -> Ints:
        """For each cell, a number that it shares with those that are counted together."""
        return np.arange(self.width)

    def likeness(self, case: Floats) -> Floats:
        """For each cell, how far a case in it shows what may be expected of ``case``, given as its cells."""
        alike = np.arange(self.width) == np.flatnonzero(case).max(initial=0)
        return np.asarray(alike if self.swap is None else alike | alike[self.swap], float)


Placing = Callable[[list[Any], Weights], Layout]
"""From the values of cases, gold first, and their weight in the population, to their cells."""

JOINT = np.arange(8)
"""The cells of two detectors: the gold label, a's verdict and b's verdict, read as a binary number."""
OF_A, OF_B = JOINT // 2, JOINT // 4 * 2 + JOINT % 2
"""The confusion cell of each detector, for each joint cell."""
_SWAPPED = 2 * OF_B + OF_A % 2


def verdict_cells(values: list[Any], _: Weights | None = None) -> Layout:
    """A cell for each combination of the gold label and up to six verdicts, read as a binary number."""
    cell = values[0].astype(np.int8)
    for verdict in values[1:]:
        cell = 2 * cell + verdict.astype(np.int8, copy=False)
    return Layout(cells=[cell], gold=np.arange(2).repeat(2 ** len(values[1:])))


def paired_cells(values: list[Any], _: Weights | None = None) -> Layout:
    """The `JOINT` cells of two detectors whose difference is wanted."""
    return Layout(cells=verdict_cells(values).cells, gold=JOINT // 4, swap=_SWAPPED)


def margin(cell_of: Ints, totals: Floats) -> Floats:
    """Four cells out of the eight joint ones."""
    pairs = totals.take(cell_of.argsort(kind="stable"), axis=0)
    return pairs[::2] + pairs[1::2]
