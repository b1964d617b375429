"""From rows of cases to sampling units, and to the cases that the sample may have missed."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import Any, Generic, TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from amlstats.stats.arrays import Floats, Ints, Weights, bands, distinct, largest_by, members, share, total_by
from amlstats.stats.design import ALONE, BANDS_PER_DOUBLING, GOLD, Design
from amlstats.stats.guard import Guard, size_biased
from amlstats.stats.layout import Axis, Layout
from amlstats.stats.tally import Tally

L = TypeVar("L", bound=Layout)

LEAST_LEFT = 0.8
"""The least share of the typical weight that an unseen case has in a comparison."""
THIN_STRATUM = 20
"""A stratum with fewer units is not held to its size: its own spread says too little of its variance."""


@dataclass(frozen=True, eq=False)
class Tabulated(Generic[L]):
    """Some cases as sampling units, with their guard, and the layout of the labelled rows."""

    tally: Tally
    guard: Guard
    layout: L

    def regrouped(self, cell_of: Ints, gold: Ints) -> "Tabulated[Layout]":
        """The same cases over coarser cells, of these gold classes."""
        tally, layout = self.tally.regrouped(cell_of, len(gold)), Layout(cells=[], gold=gold)
        missed = _heaviest(replace(layout, cells=[cell_of[self.guard.cases.argmax(0)]]), self.guard.weight)
        return Tabulated(
            tally, Guard.of(tally, layout, *missed, clustered=bool(self.guard.cluster.any())), layout
        )


class Tabulator:
    """Tallies the rows of a design, all together or a segment at a time."""

    def __init__(self, design: Design, segment: Ints | None = None) -> None:
        self.design, self.segment, self._gold = design, segment, Axis(GOLD, design.gold)
        self._ranges: WeakKeyDictionary[Axis, Floats] = WeakKeyDictionary()

    @cached_property
    def members(self) -> list[Ints]:
        """The rows of each segment, up to the last that has any."""
        assert self.segment is not None
        return members(self.segment)

    def tabulate(
        self, axes: Sequence[Axis], place: Callable[[list[Any], Weights], L], rows: Ints | None = None
    ) -> Tabulated[L]:
        """The labelled cases among all rows, or among one segment's."""
        design, axes = self.design, [self._gold, *axes]
        chosen, lost, known = slice(None) if rows is None else rows, np.zeros(0, int), np.zeros(0, int)
        if design.reweighted:
            every = np.arange(len(design.gold)) if rows is None else rows
            chosen = every[design.labelled[every]]
            lost = every[design.reviewed[design.stratum_of[every]] == 0]
            known = every[~design.labelled[every]] if self._sizes_by_cluster else known
        missed, weight = self._missed(axes, chosen, whole=rows is None)

        # A case of a stratum with no label is placed as both classes, to find the cells that are unknown.
        unlabelled = np.hstack([[axis.values[lost] for axis in axes], self._unseen(axes)])
        extra = list(np.hstack([missed, unlabelled, unlabelled]))
        extra[0][len(weight) :] = np.repeat([0, 1], unlabelled.shape[1])
        values = [
            np.append(a.values[chosen], e.astype(a.values.dtype)) for a, e in zip(axes, extra, strict=True)
        ]
        seen = len(values[0]) - len(extra[0])
        placed = place(values, design.weights.take(chosen).padded(len(extra[0])))
        layout, guarded = _some(placed, slice(seen)), _some(placed, slice(seen, seen + len(weight)))
        unknown = np.concatenate([cell[seen + len(weight) :] for cell in placed.cells])
        unknown = np.arange(layout.width) if self._lacks_stratum else np.unique(unknown)

        tally, copies = self._tally(*_with_unlabelled(layout, chosen, known), unknown)
        if layout.swap is not None and design.stratum is None:
            weight = weight * self._without_heaviest
        guard = Guard.of(
            tally, layout, *_heaviest(guarded, weight * copies), clustered=design.cluster is not None
        )
        if design.stratum is not None:
            tally = self._held(tally, chosen)
        return Tabulated(tally, guard, layout)

    def _unseen(self, axes: Sequence[Axis]) -> Floats:
        """The extreme values of the cases in the strata that have no row, a row for each axis."""
        corners = [
            corner
            for verdicts in self.design.unseen
            for corner in product(*(_declared(axis, verdicts) or (axis.low, axis.high) for axis in axes))
        ]
        return np.array(corners, float).reshape(-1, len(axes)).T

    @cached_property
    def _lacks_stratum(self) -> bool:
        """Whether some stratum of the population has no case left here, and nothing is declared of it."""
        design = self.design
        if design.totals is None:
            return False
        present = np.count_nonzero(np.bincount(design.stratum_of)) + len(design.unseen)
        return bool(np.count_nonzero(design.totals) > present)

    @cached_property
    def _sizes_by_cluster(self) -> bool:
        """Whether unlabelled rows show how much of each stratum each cluster really has."""
        return self.design.reweighted and self.design.cluster is not None and self.design.totals is None

    def _tally(self, layout: Layout, rows: Ints | slice, unknown: Ints) -> tuple[Tally, int]:
        """The tally, and how many times over every cluster holds each of its cases, as in repeated runs."""
        design, layers = self.design, len(layout.cells)
        weights, stratum, copies = design.weights.take(rows), design.stratum_of[rows], 1
        unit: Ints
        if design.cluster is None:
            entry, example = distinct(*self._kinds(layout, rows))
            unit, count = np.arange(len(example))[::-1], total_by(entry, weights.count)[::-1]
        else:
            unit_of_row, count, copies = self._clusters(layout, rows)
            entry, example = distinct(unit_of_row, *layout.cells, stratum)
            unit = unit_of_row[example]

        value = mass = weights.by(entry) / count[unit]
        last = value if layout.amount is None else weights.times(layout.amount).by(entry) / count[unit]
        if self._sizes_by_cluster:
            mass = value - Weights(design.count, design.weight).take(rows).by(entry) / count[unit]
        mass_differs = self._sizes_by_cluster or layers > 1 or layout.amount is not None
        tally = Tally(
            layout.width,
            count,
            np.tile(unit, layers),
            np.tile(stratum[example].astype(np.int32), layers),
            np.concatenate([cell[example] for cell in layout.cells], dtype=np.int32),
            np.concatenate([*[value] * (layers - 1), last]),
            np.pad(mass, (0, (layers - 1) * len(mass))) if mass_differs else None,
            np.zeros(1 if design.stratum is None else len(design.sizes)),
            unknown,
        )
        if design.cluster is not None:
            tally = (tally.summed() if layers > 1 else tally).merged()
        return tally, max(copies, design.runs)

    def _kinds(self, layout: Layout, rows: Ints | slice) -> list[Ints]:
        """The columns in which cases must agree to be drawn as one kind."""
        design = self.design
        kind = [] if design.kind is None else [design.kind[rows]]
        size = [] if layout.amount is None else [bands(layout.amount, BANDS_PER_DOUBLING)]
        labelled = [design.labelled[rows].view(np.int8)] if self._sizes_by_cluster else []
        return [*layout.cells, *kind, *size, *labelled]

    def _clusters(self, layout: Layout, rows: Ints | slice) -> tuple[Ints, Floats, int]:
        """Each row's unit, how many there are of each, and the copies of every case within its cluster."""
        design = self.design
        assert design.cluster is not None
        cluster, cases = design.cluster[rows], design.count[rows]
        alone = cluster == ALONE
        kinds = [kind * alone for kind in self._kinds(layout, rows)] if alone.any() else []
        unit, example = distinct(cluster - ALONE, *kinds)
        size = total_by(unit, cases)
        alike = 1 if design.multiplicity is None else design.multiplicity[rows][example]
        count = np.where(alone[example], size, alike)
        copies = _common_factor(size / count)
        if copies > 1:  # The clusters' sizes allow it, so their cases must be looked at.
            kind, example = distinct(unit, *self._kinds(layout, rows))
            copies = _common_factor(total_by(kind, cases) / count[unit[example]])
        return unit, count, copies

    def _held(self, tally: Tally, rows: Ints | slice) -> Tally:
        """The tally, with the part of a chance change in each stratum's size that sampling adds taken back.

        The rest is real: next month's stratum is of another size. Only a stratum that is all here is held.
        """
        design, strata, stratum_of = self.design, len(tally.held), self.design.stratum_of[rows]
        weights, units = design.weights.take(rows), design.reviewed / design.runs
        size, held = weights.by(stratum_of, strata), np.ones(strata)
        if not self._sizes_by_cluster:
            part, example = distinct(tally.unit, tally.stratum)
            stratum, count = tally.stratum[example], tally.count[tally.unit[example]]
            units, sampling = total_by(stratum, count, strata), 1 - design.sampled_share
            if not design.drawn_whole:
                by_case = weights.times(design.stands_for[rows]).by(stratum_of, strata) * design.runs
                sampling *= share(by_case, total_by(stratum, count * total_by(part, tally.mass) ** 2, strata))
            elif design.totals is None:
                # What was drawn from each stratum is a number of units, whatever they turned out to weigh.
                mass = tally.mass / total_by(tally.unit, tally.mass)[tally.unit]
                tally, size = replace(tally, other_mass=mass), units
            held = (1 - np.sqrt(np.clip(1 - sampling, 0, 1))).round(12)
        whole = total_by(stratum_of, weights.count, strata) == design.reviewed
        several = strata > 1 or self._sizes_by_cluster
        return replace(tally, held=share(held * (whole & (units >= THIN_STRATUM) & several), size))

    @cached_property
    def _without_heaviest(self) -> float:
        """What is left of the typical weight without the heaviest case, down to `LEAST_LEFT`.

        An unseen case must be rarer still to make two detectors differ, so one outlier does not set its size.
        """
        design = self.design
        if design.weight is None or not len(design.weight):
            return 1.0
        others = design.count - (np.arange(len(design.count)) == design.stands_for.argmax())
        left = size_biased(design.stands_for, others) / (float(design.typical_weight[0]) or 1)
        return max(round(left, 9), LEAST_LEFT)

    @cached_property
    def _strata_in_segments(self) -> bool:
        stratum = self.design.stratum
        return stratum is not None and len(distinct(stratum, self.segment)[1]) == len(distinct(stratum)[1])

    def _missed(self, axes: Sequence[Axis], rows: Ints | slice, *, whole: bool) -> tuple[Floats, Floats]:
        """The extreme values that a case could have in each stratum, a row for each axis; and its weight.

        A segment may have cases in a stratum that its own sample missed, unless strata lie within segments.
        """
        weight = self.design.typical_weight
        if not whole and self.design.weighted:
            weight = np.maximum(self.design.typical_among(rows), 0 if self._strata_in_segments else weight)
        anywhere = np.array(list(product(*((axis.low, axis.high) for axis in axes))), float).T
        strata = np.flatnonzero(weight)
        if not len(strata) or not any(axis.name in self.design.drawn_by for axis in axes):
            return anywhere, np.full(anywhere.shape[1], weight.max())
        ranges = [self.range_of(axis)[:, strata] for axis in axes]
        corners = np.hstack([np.array(ends) for ends in product(*ranges)])
        # Answers that no stratum holds, such as a pair of verdicts never seen, count as the lightest.
        weights = np.append(
            np.tile(weight[strata], 2 ** len(axes)), np.full(anywhere.shape[1], weight[strata].min())
        )
        return np.hstack([corners, anywhere]), weights

    def range_of(self, axis: Axis) -> Floats:
        """The least and greatest value in each stratum: if the axis made them, up to the next stratum's."""
        if axis.name not in self.design.drawn_by:
            return np.repeat([[axis.low], [axis.high]], len(self.design.sizes), axis=1).astype(float)
        if axis not in self._ranges:
            self._ranges[axis] = self._range_between_strata(axis)
        return self._ranges[axis]

    def _range_between_strata(self, axis: Axis) -> Floats:
        design, strata = self.design, len(self.design.sizes)
        known = design.labelled if axis.name == GOLD else slice(None)
        stratum, values = design.stratum_of[known], axis.values[known].astype(float)
        lowest = values if axis.least is None else axis.least
        least, most = (
            -largest_by(stratum, -lowest, strata, -np.inf),
            largest_by(stratum, values, strata, -np.inf),
        )
        unseen = [value for verdicts in design.unseen for value in _declared(axis, verdicts)]
        tops, bottoms = (
            np.sort(np.append(most, [-np.inf, *unseen])),
            np.sort(np.append(least, [np.inf, *unseen])),
        )
        below = tops[np.maximum(np.searchsorted(tops, least) - 1, 0)]
        above = bottoms[np.minimum(np.searchsorted(bottoms, most, "right"), strata)]
        low, high = np.nextafter(below, np.inf), np.nextafter(above, -np.inf)
        if (cut := axis.threshold) is not None:  # Where strata meet around the threshold, they meet at it.
            low = np.where((below < cut) & (cut <= least), cut, low)
            high = np.where((most < cut) & (cut <= above), np.nextafter(cut, -np.inf), high)
        if axis.values.dtype.kind != "f":
            low, high = np.ceil(low), np.floor(high)
        return np.array([np.where(below > -np.inf, low, axis.low), np.where(above < np.inf, high, axis.high)])


def _declared(axis: Axis, verdicts: Mapping[str, int]) -> tuple[int, ...]:
    """The one value that an axis has in a stratum of these verdicts, unless it is a score or another's."""
    return (verdicts[axis.name],) if axis.name in verdicts and axis.values.dtype.kind != "f" else ()


def _common_factor(counts: Floats) -> int:
    return int(np.gcd.reduce(counts.astype(np.int64)))


def _with_unlabelled(layout: Layout, rows: Ints | slice, unlabelled: Ints) -> tuple[Layout, Ints | slice]:
    """Some rows and their cells, followed by unlabelled rows, which add nothing to the first cell."""
    if not len(unlabelled):
        return layout, rows
    assert not isinstance(rows, slice)
    none = 0, len(unlabelled)
    amount = None if layout.amount is None else np.pad(layout.amount, none)
    cells = [np.pad(cell, none) for cell in layout.cells]
    return replace(layout, cells=cells, amount=amount), np.append(rows, unlabelled)


def _some(layout: L, rows: slice) -> L:
    amount = None if layout.amount is None else layout.amount[rows]
    return replace(layout, cells=[cell[rows] for cell in layout.cells], amount=amount)


def _heaviest(missed: Layout, weight: Floats) -> tuple[Floats, Floats]:
    """The distinct cases among these, as columns of cells, and the greatest weight of each."""
    number, example = distinct(*missed.cells)
    cases, columns = np.zeros((missed.width, len(example))), np.arange(len(example))
    for cell in missed.cells:
        cases[cell[example], columns] = 1
    if missed.amount is not None:
        cases[missed.cells[-1][example], columns] = largest_by(number, missed.amount, len(example))
    return cases, largest_by(number, weight, len(example))
