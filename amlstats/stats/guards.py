"""Where a case that the sample missed could lie, and how large it could be.

The default interval adds one such pseudo-case to the sample. This module lists the candidates.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

from amlstats.stats.arrays import Bools, Floats, Ints, distinct, largest_by, total_by
from amlstats.stats.design import GOLD, Design

SHARED_WEIGHT = 5
"""A weight that this many cases share marks a layer that was sampled at its own rate."""
CLEAN_SPLIT = 10
"""Layers that split this many cases from as many others, by one value alone, were made by that value."""


@dataclass(frozen=True, eq=False)
class Axis:
    """One thing that is known of each row, such as a verdict or a score, and the values it could take."""

    name: str
    values: Floats | Ints
    low: float = 0
    high: float = 1


@dataclass(frozen=True, eq=False)
class Room:
    """The layers of a design, and what each could hold.

    A layer is a stratum, or those of its cases that share one weight: a file with weights and no strata
    still shows which cases were sampled more thinly than others.
    """

    of_kind: Ints
    stratum: Ints
    ranges: list[tuple[Floats, Floats]]
    """For the gold label and then each axis, the least and greatest value that each layer allows."""
    remark: str | None = None

    @classmethod
    def of(cls, design: Design, axes: Sequence[Axis]) -> "Room":
        kinds = design.kinds
        shared = np.where(kinds.count >= SHARED_WEIGHT, np.arange(1, len(kinds.count) + 1), 0)
        of_kind, example = distinct(kinds.stratum, shared)
        axes, layers = [Axis(GOLD, design.gold), *axes], len(example)
        ranges = [(np.full(layers, axis.low, float), np.full(layers, axis.high, float)) for axis in axes]
        remark = None
        if layers > 1 and design.labelled.any():
            layer, count = of_kind[kinds.of_row[design.labelled]], design.count[design.labelled]
            splits = [_split(axis, layer, layers, design.labelled, count) for axis in axes]
            if design.drawn_by:
                made_by = [axis.name in design.drawn_by for axis in axes]
            else:
                # If two values split the layers, as with a flawless detector, either could be chance.
                clean = [fewest >= CLEAN_SPLIT for _, fewest in splits]
                made_by = [is_clean and sum(clean) == 1 for is_clean in clean]
                if made_by[0] and design.not_by_label:
                    made_by[0], remark = (
                        False,
                        "if cases were sampled by label, say so in strata to narrow this",
                    )
                elif any(made_by):
                    maker = "label" if made_by[0] else repr(axes[made_by.index(True)].name)
                    remark = f"assumes that cases were sampled by {maker}"
            ranges = [s[0] if made else free for s, made, free in zip(splits, made_by, ranges, strict=True)]
        return cls(of_kind, kinds.stratum[example], ranges, remark)

    @cached_property
    def block(self) -> Ints:
        """For each layer, a number that it shares with the layers that allow the same values."""
        return np.unique(np.concatenate(self.ranges), axis=1, return_inverse=True)[1].ravel()

    def candidates(self, heaviest: Floats, largest: Floats, layers: Bools) -> tuple[Ints, Floats, Floats]:
        """The stratum, size and values (gold first) of each candidate in the given layers.

        ``heaviest`` is the largest weight by layer and gold class, ``largest`` the largest cluster by
        stratum and gold class. Where a class is absent, the other one's size stands in.
        """
        heaviest, largest = (np.where(s > 0, s, s.max(1, keepdims=True)) for s in (heaviest, largest))
        size = np.maximum(heaviest, largest[self.stratum])[layers]
        corners = np.concatenate([np.array(ends)[:, layers] for ends in product(*self.ranges)], axis=1)
        layer = np.arange(corners.shape[1]) % max(len(size), 1)
        stratum, sizes = self.stratum[layers][layer], size[layer, corners[0].astype(int)]
        if len(sizes) and sum(low.max() > low.min() for low, _ in self.ranges[1:]) > 1:
            # Where two detectors made the strata, a pair of verdicts that was never seen has no stratum.
            free = np.array(list(product(*((low.min(), high.max()) for low, high in self.ranges)))).T
            lightest = np.append(np.arange(len(sizes)), np.full(free.shape[1], sizes.argmin()))
            return stratum[lightest], sizes[lightest], np.hstack([corners, free])
        return stratum, sizes, corners


def _split(
    axis: Axis, layer: Ints, layers: int, rows: Bools, count: Ints
) -> tuple[tuple[Floats, Floats], float]:
    """Group the layers into blocks whose values do not overlap.

    Returns the range of each layer's block, and the cases in the smallest block (0 if there is only one).
    """
    values = axis.values[rows].astype(float)
    least, most = -largest_by(layer, -values, layers, -np.inf), largest_by(layer, values, layers, -np.inf)
    order = np.argsort(least)[: len(np.unique(layer))]
    reach = np.maximum.accumulate(most[order])
    starts = np.append(True, least[order][1:] > reach[:-1])
    block = np.cumsum(starts) - 1
    low, high = np.full(layers, axis.low, float), np.full(layers, axis.high, float)
    low[order] = np.append(axis.low, least[order][starts][1:])[block]
    high[order] = np.append(reach[:-1][starts[1:]], axis.high)[block]
    cases = total_by(block, total_by(layer, count, layers)[order])
    return (low, high), cases.min() if len(cases) > 1 else 0
