"""The scores of some graded cases, whether they are in memory or stay in their engine."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from amlstats.data.engine_scores import EngineScores
from amlstats.stats.arrays import Floats, Ints, distinct, members, reached, total_by
from amlstats.stats.layout import Axis
from amlstats.stats.runs import Piece
from amlstats.stats.tabulate import Tabulator

Split = tuple[Tabulator, list[Axis], Ints | slice]
"""New rows, their scores, and a row that each came from."""


@dataclass(frozen=True, eq=False)
class Scores:
    """Rows whose scores may stay in an ``engine``, under each detector's name in ``columns``.

    A ``part`` numbers the rows by segment or period, from 0. None leaves them all in one.
    """

    tabulator: Tabulator
    engine: EngineScores | None
    columns: Mapping[str, str]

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
        """Rows in which no score straddles one of its part's floors; with none, rows of one score."""
        design, segment = self.tabulator.design, self.tabulator.segment
        if self.engine is None:
            plain = not design.weighted and design.stratum is None and design.cluster is None
            if not plain or floors is None or part is not None:
                return self.tabulator, list(axes), slice(None)
            runs = (
                reached(own[0], np.asarray(axis.values, float))
                for axis, own in zip(axes, floors, strict=True)
            )
            number, row = distinct(design.gold, *runs)
            merged = replace(design.take(row), count=total_by(number, design.count).astype(np.int64))
            return Tabulator(merged), [replace(axis, values=axis.values[row]) for axis in axes], row
        scores = [(self.columns[axis.name], np.asarray(axis.values, float)) for axis in axes]
        found = self.engine.split(scores, floors, part)
        finer = replace(design.take(found.row), count=found.count)
        ranges = [
            replace(a, least=x, values=y) for a, x, y in zip(axes, found.least, found.most, strict=True)
        ]
        return Tabulator(finer, None if segment is None else segment[found.row]), ranges, found.row
