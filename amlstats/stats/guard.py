"""The guard: one pseudo-observation that stands for what the sample may have missed.

Each limit of the default interval adds whichever of these moves the estimate furthest its way:

1. one case, as heavy as its stratum's are, with any label and answers that the stratum allows;
2. a sampling unit that was seen or, for a difference, one with the two detectors swapped;
3. a whole cluster of such cases, which shrinks as the sample shows how clusters really fill.
"""

from dataclasses import dataclass

import numpy as np

from amlstats.stats.arrays import Floats, Ints, total_by
from amlstats.stats.layout import Layout
from amlstats.stats.tally import Tally

FADE = 0.6
"""What is left of an extreme that was never seen, for each observation that speaks against it."""
CLUSTER_THAT_DIFFERS = 0.25
"""The share of a cluster on which two detectors are feared to differ, all in one direction."""
FEW_UNITS = 4
"""Among n units, the most extreme one is enlarged by this many n-ths, much as Student's t widens."""


def size_biased(size: Floats, count: Floats | Ints | float = 1.0) -> float:
    """The size of the unit in which a random part of the total lies: more than the mean, if sizes vary."""
    parts = count * size
    total = float(parts.sum())
    return float((parts * size).sum()) / total if total else 0.0


def effective_number(size: Floats, count: Floats) -> float:
    """Kish's effective number of units: how many equal ones would tell as much as these."""
    return float(count @ size) / (size_biased(size, count) or 1)


@dataclass(frozen=True, eq=False)
class Guard:
    """The cases that the sample may have missed, a column for each.

    Attributes
    ----------
    cases
        What one such case adds to each cell, for each unit of weight.
    weight
        The weight of one such case.
    cluster
        The weight of a cluster of them, after it has faded; 0 only without clusters.
    swap
        For a difference, each cell's place once the two detectors are exchanged.
    covers_seen
        Every unit is one case of one weight, so a unit that was seen adds no candidate.
    """

    cases: Floats
    weight: Floats
    cluster: Floats
    swap: Ints | None
    covers_seen: bool

    @classmethod
    def of(cls, tally: Tally, layout: Layout, cases: Floats, weight: Floats, *, clustered: bool) -> "Guard":
        if not clustered:
            plain = layout.amount is None and bool(
                (tally.value == weight.max()).all() and weight.min() == weight.max()
            )
            return cls(cases, weight, np.zeros(len(weight)), layout.swap, plain)
        in_class = [tally.by_unit(np.asarray(layout.gold == gold, float)) for gold in (0, 1)]
        in_class = [size if size.any() else in_class[0] + in_class[1] for size in in_class]
        cluster = []
        for case in cases.T:
            alike, size = np.abs(tally.by_unit(layout.likeness(case))), in_class[layout.gold[case.argmax()]]
            filled = size_biased(size, tally.count) * FADE ** min(effective_number(alike, tally.count), 100)
            if layout.swap is None:
                among_largest = size_biased(size, tally.count * size)
                filled = max(filled, among_largest * _contagion(alike, size, tally.count))
            else:
                filled *= CLUSTER_THAT_DIFFERS
            cluster.append(filled / case.sum())
        return cls(cases, weight, np.array(cluster), layout.swap, covers_seen=False)

    def heaviest(self, cells: Ints) -> float:
        """The most that the guard can add to any of these cells."""
        return float((self.cases[cells] * np.maximum(self.weight, self.cluster)).max(initial=0))

    def candidates(self, tally: Tally, gradient: Floats, *, smooth: bool) -> Floats:
        """What each candidate adds to each cell.

        In a ``smooth`` statistic of ranks, the worst case is far beyond any that is usual. So it fades too,
        for each time that the influence of the cases seen adds up to its own.
        """
        influence, weight = tally.influence(gradient), self.weight
        if smooth:
            own = np.maximum(np.abs(gradient @ self.cases) * weight, 1e-300)
            weight = weight * FADE ** (tally.count @ np.abs(influence) / own)
        found = [self.cases * np.maximum(weight, self.cluster)]
        enlarged = 1.0
        if self.swap is None:
            enlarged += FEW_UNITS / max(effective_number(tally.by_unit(np.abs(gradient)), tally.count), 1)
        found += [enlarged * tally.cells_of(unit) for unit in _extremes(influence)]
        if self.swap is not None:
            swapped = _extremes(tally.influence(gradient[self.swap]))
            found += [total_by(self.swap, tally.cells_of(unit), tally.width) for unit in swapped]
        return np.column_stack(found)


def _extremes(influence: Floats) -> tuple[int, int]:
    rounded = influence.astype(np.float32)  # A tie is not left to the last digit.
    return int(rounded.argmin()), int(rounded.argmax())


def _contagion(alike: Floats, size: Floats, count: Floats) -> float:
    """How much of a cluster one case of some kind brings with it: 0 if no more than usual, 1 if all."""
    if not 0 < (usual := float(count @ alike) / (float(count @ size) or 1)) < 1 - 1e-9:
        return 0.0
    return (float(count @ alike**2 / (count @ (alike * size))) - usual) / (1 - usual)
