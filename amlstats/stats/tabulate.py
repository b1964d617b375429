"""From rows of cases to a tally."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Generic, Literal, TypeVar

import numpy as np

from amlstats.stats.arrays import Bools, Floats, Ints, distinct, largest_by, total_by
from amlstats.stats.design import ALONE, Design
from amlstats.stats.guards import Axis, Room
from amlstats.stats.tally import Guards, Tally

T = TypeVar("T")

JOINT_ROWS = 20_000
"""Past this many joint cells, two detectors' low-ranked, independent negatives may be drawn apart.

That gives up the little that their pairing narrows a difference, and keeps the tally small.
"""
MANY_NEGATIVES = 20
"""It is little only where there are this many negatives for each positive."""
BEYOND_CHANCE = 0.01
GUARDS_PER_CELL = 32


@dataclass(frozen=True, eq=False)
class Layout(Generic[T]):
    """The cells that each case fills (one, or one for each of two rankings), and the key to read them."""

    cells: list[Ints]
    width: int
    key: T


Placing = Callable[[list[Any]], Layout[T]]
"""From the values of cases, gold first, to their cells."""


def verdict_cells(values: list[Any]) -> Layout[None]:
    """A cell for each combination of the gold label and the verdicts, read as a binary number."""
    cell = values[0].astype(np.int8)
    for verdict in values[1:]:
        cell = 2 * cell + verdict.astype(np.int8)
    return Layout([cell], 2 ** len(values), None)


class Tabulator:
    """Tallies the rows of a design, all together or a segment at a time."""

    def __init__(self, design: Design, axes: Sequence[Axis], segment: Ints | None = None) -> None:
        self.design, self.axes, self.segment = design, axes, segment
        self.room = Room.of(design, axes)

    def values(self, rows: Ints | slice) -> list[Any]:
        return [self.design.gold[rows], *(axis.values[rows] for axis in self.axes)]

    def tally(self, place: Placing[T], rows: Ints | None = None) -> tuple[Tally, Layout[T]]:
        """The tally of all rows, or of one segment's. A segment's share of a stratum is left to vary."""
        design, kinds = self.design, self.design.kinds
        chosen: Ints | slice = slice(None) if rows is None else rows
        kind, count, values = kinds.of_row[chosen], design.count[chosen], self.values(chosen)
        cluster = None if design.cluster is None else design.cluster[chosen]
        stratum, size, corners = self._candidates(kind, count, values[0], cluster, whole=rows is None)

        # An unlabelled case is placed as both classes, to find the cells that it leaves unknown.
        lost = np.flatnonzero(np.isinf(kinds.factor)[kinds.stratum][kind] if design.reweighted else False)
        extra = [np.append(corner, np.tile(v[lost], 2)) for corner, v in zip(corners, values, strict=True)]
        extra[0][len(size) :] = np.repeat([0, 1], len(lost))
        layout = place([np.append(v, e.astype(v.dtype)) for v, e in zip(values, extra, strict=True)])
        cases, guarded = len(kind), len(kind) + len(size)
        cells = [cell[:cases] for cell in layout.cells]
        if design.reweighted:
            cells = [np.where(kinds.labelled[kind], cell, layout.width) for cell in cells]

        row, example = distinct(None if cluster is None else cluster - ALONE, kind, *cells)
        times, kind, cells = total_by(row, count), kind[example], [cell[example] for cell in cells]
        unit, value = np.arange(len(kind)), kinds.weight[kind]
        if cluster is not None:
            alone = cluster[example] == ALONE
            unit = np.cumsum(alone | (np.diff(cluster[example], prepend=ALONE) != 0)) - 1
            value = np.where(alone, value, value * times)
            times = largest_by(unit, np.where(alone, times, 1), len(unit))
        units = [unit] * len(cells)
        if len(cells) == 2 and len(unit) > JOINT_ROWS and cluster is None and len(kinds.factor) == 1:
            apart = _drawn_apart(values[0][example], times, cells)
            units[1], times = np.where(apart, unit + len(unit), unit), np.tile(times, 2)
        guards = _strongest(stratum, size, np.array([cell[cases:guarded] for cell in layout.cells], np.int64))
        unknown = np.unique(np.concatenate([cell[guarded:] for cell in layout.cells]))

        tally = Tally(
            layout.width,
            times,
            np.concatenate(units),
            np.tile(kinds.stratum[kind], len(cells)),
            np.concatenate(cells).astype(np.int64),
            np.tile(value, len(cells)),
            replace(guards, remark=self.room.remark),
            kinds.factor,
            self._anchor if rows is None else None,
            np.arange(layout.width) if kinds.lacks_stratum else unknown,
        )
        return tally.merged(), replace(layout, cells=[cell[:cases] for cell in layout.cells])

    @cached_property
    def _anchor(self) -> Literal["weight", "units", "labels"] | None:
        design = self.design
        if design.stratum is None or len(design.kinds.factor) == 1:
            return None
        if design.totals is not None:
            return "weight"
        if design.reweighted:
            return "labels"
        if design.cluster is None:
            return "units"
        tied = design.cluster != ALONE
        cluster = design.cluster[tied]
        nested = len(distinct(cluster, design.stratum[tied])[1]) == len(distinct(cluster)[1])
        return "units" if nested else None

    def _heaviest(self, kind: Ints, count: Ints, gold: Ints) -> Floats:
        """The largest weight in each layer and gold class.

        Where cases were sampled by risk, one class mixes with the other among the light cases and, beyond
        chance, is absent from the heavy ones. It may hide there, so it takes the other's largest weight.
        """
        kinds, layers = self.design.kinds, len(self.room.stratum)
        if len(kinds.weight) == 1:
            return np.full((1, 2), kinds.weight[0] * kinds.labelled[0] * bool(len(kind)))
        slot = 2 * self.room.of_kind[kind] + (gold == 1)
        weight = (kinds.weight * kinds.labelled)[kind]
        heaviest = largest_by(slot, weight, 2 * layers)
        cases = total_by(slot, count * (weight > 0), 2 * layers).reshape(layers, 2)
        above = total_by(slot ^ 1, count * (weight > heaviest[slot ^ 1]), 2 * layers).reshape(layers, 2)
        heaviest, others = heaviest.reshape(layers, 2), cases[:, ::-1]
        chance = (others / np.maximum(cases + others, 1)) ** above
        return np.where((chance < BEYOND_CHANCE) & (above < others), heaviest[:, ::-1], heaviest)

    @cached_property
    def _lent(self) -> Floats:
        """`_heaviest` of all cases: a segment may have cases in layers that its own sample missed.

        That is not so where each layer lies in one segment, as when the segments are the strata.
        """
        design = self.design
        layer = self.room.of_kind[design.kinds.of_row]
        apart = len(self.room.stratum) > 1 and len(distinct(layer, self.segment)[1]) == len(self.room.stratum)
        return self._heaviest(design.kinds.of_row, design.count, design.gold) * (not apart)

    def _candidates(
        self, kind: Ints, count: Ints, gold: Ints, cluster: Ints | None, *, whole: bool
    ) -> tuple[Ints, Floats, Floats]:
        kinds = self.design.kinds
        heaviest = self._heaviest(kind, count, gold)
        if not whole:
            heaviest = np.maximum(heaviest, self._lent)
        largest = np.zeros(2 * len(kinds.factor))
        if cluster is not None:
            rows = np.flatnonzero(gold >= 0)
            rows = rows[np.argsort(kind[rows], kind="stable")] if len(kinds.weight) > 1 else rows
            slot, weight = 2 * kinds.stratum[kind[rows]] + gold[rows], kinds.weight[kind[rows]]
            tied = cluster[rows] != ALONE
            member, example = distinct(cluster[rows][tied], slot[tied])
            sizes = total_by(member, (weight * count[rows])[tied])
            largest = largest_by(np.append(slot[tied][example], slot), np.append(sizes, weight), len(largest))
            if len(kinds.factor) > 1:
                # A cluster that was missed would span strata as those that were seen do.
                layer, cases = self.room.of_kind[kind[rows][tied]], rows[tied]
                member, _ = distinct(cluster[cases], self.room.block[layer], gold[cases])
                sizes = total_by(member, (weight * count[rows])[tied])[member]
                spanning = largest_by(slot[tied], sizes, len(largest)).reshape(-1, 2)
                own = largest.reshape(-1, 2)
                largest = np.where(own > 0, np.maximum(own, spanning), own.max(1, keepdims=True)).ravel()
        return self.room.candidates(heaviest, largest.reshape(-1, 2), heaviest.max(axis=1) > 0)


def _drawn_apart(gold: Ints, times: Floats, cells: list[Ints]) -> Bools:
    """The negatives that neither ranking puts near its top, if there are many."""
    apart: Bools = gold == 0
    if not apart.any() or times @ apart < MANY_NEGATIVES * (times @ (gold == 1)):
        return np.zeros_like(apart)
    top = min(JOINT_ROWS // 4, int(apart.sum()) - 1)
    for cell in cells:
        apart &= cell >= np.partition(cell[gold == 0], top)[top]
    return apart


def _strongest(stratum: Ints, size: Floats, cells: Ints) -> Guards:
    """The largest candidate of each stratum and cell, from the few strata in which it is largest."""
    place = distinct(*cells)[0]
    number, example = distinct(place, stratum)
    size, place = largest_by(number, size, len(example)), place[example]
    order = np.lexsort((-size.astype(np.float32), place))
    kept = order[np.arange(len(order)) - np.searchsorted(place[order], place[order]) < GUARDS_PER_CELL]
    return Guards(stratum[example][kept], size[kept], cells[:, example[kept]])
