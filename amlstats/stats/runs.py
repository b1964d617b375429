"""Cutting scores into runs of neighbouring ranks, and taking exact estimates from them, a piece at a time."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from amlstats.stats.arrays import Bools, Floats, Ints, Statistic, Weights
from amlstats.stats.scores import ROUNDING, Ranking

MOST_LEVELS = 200
"""With more distinct scores among the suspicious cases, neighbouring ranks are drawn together."""
BATCH = 30_000

Formula = Callable[[Ranking], Statistic]
Marks = Sequence[tuple[float, Floats]]
"""Where runs should end: as shares, from the top, of a mixture that has so much of the suspicious class."""

# A mark that is a hair past a round share is never on an edge, where rounding would choose its side.
_SHARES = (1 - np.cos(np.linspace(0, np.pi, MOST_LEVELS // 2))) / 2 * (1 + 1e-10)
EVENLY: Marks = [(0, _SHARES), (1, _SHARES)]
"""Runs that hold about 1.6% of either class in the middle, and far less toward its ends."""


def near_limit(limit: float, suspicious: float, cases: float) -> Marks:
    """Runs that are short where a threshold reaches its limit, and longer further from there."""
    return [(suspicious, limit * ROUNDING + np.sqrt(limit / cases) * np.sinh(np.arange(-80, 81) / 8))]


def _apart(scores: Floats) -> Floats:
    """The floors that leave each of these scores in a run of its own."""
    return np.append(scores, np.nextafter(scores, np.inf))


class Levels(NamedTuple):
    """Distinct scores of suspicious cases, best first, and the weights at them.

    ``normal`` has two entries for each: the gap above it, and the ties at it. With no score, it is one gap.
    """

    scores: Floats
    suspicious: Floats
    normal: Floats


@dataclass(frozen=True, eq=False)
class Piece:
    """Labelled rows with their scores."""

    positive: Bools
    score: Floats
    weights: Weights

    def take(self, rows: Ints | slice) -> "Piece":
        return Piece(self.positive[rows], self.score[rows], self.weights.take(rows))

    def by_level(self) -> Iterator[Levels]:
        """The levels from the best down, in batches small enough to stay in the processor's cache."""
        own, weigh_own = self._sorted(self.positive)
        others, weigh_others = self._sorted(~self.positive)
        starts = np.flatnonzero(np.append(len(own) > 0, own[1:] != own[:-1]))
        own_end, other_end = len(own), len(others)
        for end in range(len(starts), 0, -BATCH):
            own_edges = np.append(starts[max(end - BATCH, 0) : end], own_end)
            scores = own[own_edges[:-1]]
            above = others[others.searchsorted(scores[0]) : other_end]
            edges = np.append(above.searchsorted(scores).repeat(2), len(above))
            tied = np.flatnonzero(np.append(above, np.nan)[edges[:-1:2]] == scores)
            edges[2 * tied + 1] = above.searchsorted(scores[tied], "right")
            own_end, other_end = own_edges[0], other_end - len(above)
            yield Levels(scores[::-1], weigh_own(own_edges)[::-1], weigh_others(other_end + edges)[::-1])
        yield Levels(np.zeros(0), np.zeros(0), weigh_others(np.array([0, other_end])))

    def _sorted(self, rows: Bools) -> tuple[Floats, Callable[[Ints], Floats]]:
        """Some rows' scores, rising, and a function that weighs what lies between places among them."""
        score = self.score.compress(rows)
        if self.weights.each is None and self.weights.count.max(initial=1) == 1:
            score.sort()
            return score, lambda edges: np.diff(edges).astype(float)
        order = np.argsort(score)
        weights = self.weights.take(np.flatnonzero(rows)[order])

        def weigh(edges: Ints) -> Floats:
            number = np.arange(len(edges) - 1).repeat(np.diff(edges))
            return weights.take(slice(edges[0], edges[-1])).by(number, len(edges) - 1)

        return score[order], weigh


@dataclass(frozen=True, eq=False)
class Runs:
    """The least score of each run, rising; and the exact ``estimates``, if the runs merge any ranks."""

    floors: Floats
    estimates: Mapping[str, float] | None


class Cutter:
    """Takes scores in pieces, from the best down. Tied scores must come in one piece.

    Each metric is a sum over the suspicious cases, of a term that needs only the totals ranked above each.
    So its estimate is that of the pieces taken as ties, plus what the order within each piece adds.
    """

    def __init__(self, classes: Floats, marks: Marks, formulas: Mapping[str, Formula]) -> None:
        """``classes`` are the total weights of the normal and of the suspicious cases."""
        self._classes, self._marks, self._formulas = classes, marks, formulas
        self._pieces = np.zeros((0, 2))
        self._gap = 0.0
        self._in_order, self._as_ties = np.zeros((2, len(formulas)))
        self._floors = self._first_levels = np.zeros(0)
        self._last = np.inf

    def add(self, piece: Piece) -> None:
        for levels, suspicious, normal in piece.by_level():
            normal[0] += self._gap
            self._gap = 0.0 if len(levels) else float(normal[0])
            if len(levels):
                self._add(levels, suspicious, normal)

    def _add(self, levels: Floats, suspicious: Floats, normal: Floats) -> None:
        above, totals = self._pieces.sum(0), np.array([[normal.sum(), suspicious.sum()]])
        self._in_order += self._estimates(above, suspicious, normal)
        self._as_ties += self._estimates(above, *_tied(totals))
        self._cut(above, levels, suspicious, normal)
        self._pieces = np.vstack([self._pieces, totals])

    def runs(self, also: Floats) -> Runs:
        """The runs, with one of its own for each score in ``also``."""
        if len(self._first_levels) <= MOST_LEVELS:
            return Runs(np.unique(_apart(np.append(self._first_levels, also))), None)
        exact = self._in_order + (self._estimates(np.zeros(2), *_tied(self._pieces)) - self._as_ties)
        floors = np.unique(np.concatenate([self._floors, [self._last], _apart(also)]))
        return Runs(floors, dict(zip(self._formulas, exact.clip(0, 1).tolist(), strict=True)))

    def _estimates(self, above: Floats, suspicious: Floats, normal: Floats) -> Floats:
        """The metrics, if what is ranked above these levels is one tie, and what is left another."""
        left = np.maximum(self._classes - above - [normal.sum(), suspicious.sum()], 0)
        no_gap = [0.0]
        normal = np.concatenate([no_gap, above[:1], normal, no_gap, left[:1], no_gap])
        suspicious, occupied = np.concatenate([above[1:], suspicious, left[1:]]), normal > 0
        ranking, totals = Ranking.over(occupied), np.append(suspicious, normal.compress(occupied))[:, None]
        return np.array([formula(ranking)(totals)[0] for formula in self._formulas.values()])

    def _cut(self, above: Floats, levels: Floats, suspicious: Floats, normal: Floats) -> None:
        """End a run at whichever edge of a level, or of the gap above it, is nearest to each mark."""
        classes = np.where(self._classes > 0, self._classes, 1)
        through = above[0] + np.cumsum(normal)[1::2], above[1] + np.cumsum(suspicious)
        for share, marks in self._marks:
            scale = np.array([1 - share, share]) / classes
            ends, first = scale[0] * through[0] + scale[1] * through[1], scale @ above
            marks = marks[(first < marks) & (marks <= ends[-1])]
            at = ends.searchsorted(marks)
            start = np.where(at > 0, ends[at - 1], first)
            # Of edges that are equally near, the first listed keeps a tie in a run of its own.
            places = [start + scale[0] * normal[2 * at], start, ends[at]]
            nearest = np.abs(places - marks).round(13).argmin(0)
            level_above = np.where(at > 0, levels[at - 1], self._last)
            edges = [np.nextafter(levels[at], np.inf), level_above, levels[at]]
            self._floors = np.append(self._floors, np.choose(nearest, edges))
        self._last = float(levels[-1])
        self._first_levels = np.append(
            self._first_levels, levels[: MOST_LEVELS + 1 - len(self._first_levels)]
        )


def _tied(pieces: Floats) -> tuple[Floats, Floats]:
    """Levels that each hold a piece's normal and suspicious weight, with no gaps between them."""
    return pieces[:, 1], (pieces[:, :1] * [0, 1]).ravel()
