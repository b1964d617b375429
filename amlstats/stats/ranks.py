"""The layout of scores: a cell for each rank that matters or, where those are many, for each run of ranks."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from amlstats.stats.arrays import Bools, Floats, Ints, Statistic, Weights, reached, total_by
from amlstats.stats.layout import Layout
from amlstats.stats.runs import Formula, Runs
from amlstats.stats.scores import Limits, Ranking


@dataclass(frozen=True, eq=False, kw_only=True)
class RankLayout(Layout):
    """The cells of one or two rankings, one after the other.

    Attributes
    ----------
    runs, observed
        For each ranking, the runs that it is made of, if any, and its totals.
    lone
        For each ranking, its levels that hold at most one case.
    shortfall
        For each cell, the share of the other class that is ranked on the wrong side of it.
    """

    rankings: list[Ranking]
    runs: Sequence[Runs | None]
    observed: list[Floats]
    lone: list[Bools]
    shortfall: Floats

    def statistic(self, at: int, name: str, formula: Formula) -> Statistic:
        """A statistic of one ranking, shifted so that merged ranks change nothing in its estimate."""
        own, runs = formula(self.rankings[at]), self.runs[at]
        merged = self._of_ranking(at, own)
        if not runs or not runs.estimates:
            return merged
        shift = runs.estimates[name] - float(own(self.observed[at])[0])
        return lambda totals: merged(totals) + shift

    def eased(self, at: int, formula: Formula) -> Statistic:
        """The statistic where a limit may fall within any level that is not a tie.

        A replicate's case stands for many of the population, which do not all have one score. To leave out
        the whole of the one that crosses the limit would put every replicate about a case too low.
        """
        ranking = self.rankings[at]
        divisible = self.lone[at] if ranking.divisible is None else self.lone[at] | ranking.divisible
        return self._of_ranking(at, formula(replace(ranking, divisible=divisible)))

    def _of_ranking(self, at: int, statistic: Statistic) -> Statistic:
        start = sum(ranking.width for ranking in self.rankings[:at])
        return lambda totals: statistic(totals[start : start + self.rankings[at].width])

    def usage(self, at: int, limits: Limits, limited: str) -> Floats:
        """How each cell moves one ranking's FPR or alert rate, at the threshold nearest to its limit."""
        ranking, totals = self.rankings[at], self.observed[at][:, 0]
        counted = np.arange(ranking.width) >= ranking.levels * (limited == "fpr")
        through = ranking.standing(totals * counted)[0] + totals * counted / 2
        limit = getattr(limits, limited)
        nearest = through[np.abs(through - limit * (totals @ counted)).argmin()]
        before = sum(ranking.width for ranking in self.rankings[:at])
        return np.pad(((through <= nearest) - limit) * counted, (before, self.width - before - ranking.width))

    @property
    def block(self) -> Ints:
        return self.gold

    def likeness(self, case: Floats) -> Floats:
        cell = int(case.argmax())
        if self.swap is None:
            alike = self.shortfall if self.shortfall[cell] > 0.5 else 1 - self.shortfall
        else:
            alike = np.where(np.arange(self.width) < self.rankings[0].width, self.shortfall, -self.shortfall)
        found: Floats = alike * (self.gold == self.gold[cell])
        return found


def ranked_cells(
    values: list[Any], weights: Weights, runs: Sequence[Runs | None] = (None,), also: Floats | None = None
) -> RankLayout:
    """Place cases by their scores, in ``runs`` where those were cut, or with further levels ``also``."""
    positive = values[0] == 1
    rankings, cells, observed, lone, start = [], [], [], [], 0
    for score, own in zip(values[1:], runs, strict=True):
        ranking, cell = (
            _in_runs(positive, score, own.floors)
            if own and own.estimates
            else Ranking.of(positive, score, also)
        )
        rankings.append(ranking)
        cells.append(cell + start)
        observed.append(weights.by(cell, ranking.width)[:, None])
        cases = observed[-1][:, 0] if weights.each is None else total_by(cell, weights.count, ranking.width)
        lone.append(ranking.at_levels(cases) <= 1)
        start += ranking.width
    gold = [np.arange(r.width) < r.levels for r in rankings]
    standings = (ranking.standing(totals[:, 0]) for ranking, totals in zip(rankings, observed, strict=True))
    position, shortfall = zip(*standings, strict=True)
    swap = None
    if len(rankings) == 2:
        to_b, to_a = (_nearest(position[i], gold[i], position[1 - i], gold[1 - i]) for i in (0, 1))
        swap = np.append(to_b + rankings[0].width, to_a)
    return RankLayout(
        cells=cells,
        gold=np.concatenate(gold).astype(int),
        swap=swap,
        rankings=rankings,
        runs=runs,
        observed=observed,
        lone=lone,
        shortfall=np.concatenate(shortfall),
    )


def _in_runs(positive: Bools, score: Floats, floors: Floats) -> tuple[Ranking, Ints]:
    """As `Ranking.of`, where the scores of a run count as tied."""
    slot = 2 * reached(floors, score) + positive
    taken = np.flatnonzero(np.bincount(slot))
    ranking, cell = Ranking.of(taken % 2 == 1, (taken // 2).astype(float))
    cell_of = np.zeros(taken[-1] + 1, slot.dtype)
    cell_of[taken] = cell
    one_score = np.append(False, np.nextafter(floors, np.inf) == np.append(floors[1:], np.inf))
    return replace(ranking, divisible=~one_score[taken[taken % 2 == 1][::-1] // 2]), cell_of.take(slot)


def _nearest(position: Floats, positive: Bools, other: Floats, other_positive: Bools) -> Ints:
    """For each cell, the other ranking's cell of the same class that stands most nearly as high."""
    found = np.zeros(len(position), int)
    for kind in False, True:
        cells = np.flatnonzero(other_positive == kind)
        between = (other[cells][1:] + other[cells][:-1]) / 2
        found[positive == kind] = cells[np.searchsorted(between, position[positive == kind])]
    return found
