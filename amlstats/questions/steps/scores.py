"""The scores of some graded cases, whether they are in memory or stay in their engine."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from amlstats.data.engine_scores import EngineScores
from amlstats.stats.arrays import Floats, Ints, members, reached, total_by
from amlstats.stats.layout import Axis
from amlstats.stats.runs import Piece
from amlstats.stats.tabulate import Tabulator


@dataclass(frozen=True, eq=False)
class Split:
    """New rows for the same cases, their answers, and the old ``row`` of each, if it is a part of one."""

    tabulator: Tabulator
    axes: Sequence[Axis]
    row: Ints | None = None


@dataclass(frozen=True, eq=False)
class Scores:
    """Rows whose scores may stay in an ``engine``, under each detector's name in ``columns``.

    A ``part`` numbers the rows by segment or period, from 0. None leaves them all in one.
    """

    tabulator: Tabulator
    engine: EngineScores | None
    columns: Mapping[str, str]

    def classes(self, part: Ints | None = None) -> Floats:
        """For each part, the weight of its normal cases and of its suspicious ones."""
        design = self.tabulator.design
        slot = (design.gold == 1).view(np.int8) + (0 if part is None else 2 * part.astype(np.int32))
        parts = 1 if part is None else int(part.max(initial=0)) + 1
        return design.weights.by(slot, 2 * parts).reshape(parts, 2)

    def pieces(self, axis: Axis, part: Ints | None = None) -> Iterator[tuple[int, Piece]]:
        """The labelled cases of each part: all at once, or in pieces from the best score down."""
        design, scores = self.tabulator.design, np.asarray(axis.values, float)
        positive = design.gold == 1
        whole: list[tuple[Ints | slice, Floats, Ints]] = [(slice(None), scores, design.count)]
        found = self.engine.in_order(self.columns[axis.name], scores, positive) if self.engine else whole
        for row, score, count in found:
            piece = Piece(positive[row], score, replace(design.weights.take(row), count=count))
            labelled = np.flatnonzero(design.labelled[row]) if design.reweighted else slice(None)
            piece = piece.take(labelled)
            yield from enumerate([piece] if part is None else map(piece.take, members(part[row][labelled])))

    def split(
        self, axes: Sequence[Axis], floors: Sequence[Sequence[Floats]] | None, part: Ints | None = None
    ) -> Split:
        """Rows in which no score straddles one of its part's floors; with none, rows of one score.

        Rows in memory are so already. Those of a plain design are merged, which spares the tally work.
        """
        design, segment = self.tabulator.design, self.tabulator.segment
        if self.engine is None:
            plain = not design.weighted and design.stratum is None and design.cluster is None
            if plain and floors is not None and part is None:
                return self._merged(axes, [own[0] for own in floors])
            return Split(self.tabulator, axes)
        scores = [(self.columns[axis.name], np.asarray(axis.values, float)) for axis in axes]
        found = self.engine.split(scores, floors, part)
        finer = replace(design.take(found.row), count=found.count)
        ranges = zip(axes, found.least, found.most, strict=True)
        return Split(
            Tabulator(finer, None if segment is None else segment[found.row]),
            [replace(axis, least=least, values=most) for axis, least, most in ranges],
            found.row,
        )

    def _merged(self, axes: Sequence[Axis], floors: Sequence[Floats]) -> Split:
        """A row for each gold class and combination of runs, with each run's floor for its score."""
        design, shape = self.tabulator.design, (2, *(len(own) + 1 for own in floors))
        key = design.gold.astype(np.int32)
        for axis, own in zip(axes, floors, strict=True):
            key *= len(own) + 1
            key += reached(own, np.asarray(axis.values, float))
        count = total_by(key, design.count).astype(np.int64)
        gold, *runs = np.unravel_index(np.flatnonzero(count), shape)
        merged = replace(design, gold=gold.astype(np.int8), count=count[count > 0])
        lowest = (np.append(-np.inf, own)[run] for own, run in zip(floors, runs, strict=True))
        return Split(Tabulator(merged), [replace(a, values=x) for a, x in zip(axes, lowest, strict=True)])
