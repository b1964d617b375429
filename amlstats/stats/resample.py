"""Replicates of a tally's totals, by drawing how often each of its units occurs."""

from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from amlstats.stats.arrays import Floats, Ints, Statistic, distinct, total_by
from amlstats.stats.progress import progress
from amlstats.stats.tally import Tally

BLOCK = 2048
"""Replicates drawn at a time, so that memory does not grow with the resamples."""


@lru_cache(maxsize=2048)
def _gamma(seed: int, place: int, shape: float, start: int, stop: int) -> Floats:
    """How much of one kind of unit some replicates hold. Pairs and segments meet the same kinds again."""
    return np.random.default_rng([seed, place, start]).standard_gamma(shape, stop - start)


def _matrix(row: Ints, column: Ints, value: Floats, shape: tuple[int, int]) -> Any:
    if shape[0] * shape[1] <= max(8192, 16 * len(value)):
        return total_by(row * np.int64(shape[1]) + column, value, shape[0] * shape[1]).reshape(shape)
    from scipy.sparse import csr_array

    return csr_array((value, (row, column)), shape=shape)


class Resampler:
    """Draws from one tally. Each method starts from the seed, so its result stands alone."""

    def __init__(self, tally: Tally, resamples: int, seed: int) -> None:
        self.tally, self.resamples, self.seed = tally, resamples, seed
        units, strata = len(tally.count), len(tally.held)
        self._fill = _matrix(tally.cell, tally.unit, tally.value, (tally.width, units))
        self._taken_back = None
        if tally.held.any():
            # A unit that is drawn once too often displaces as much of its stratum's average case.
            average = tally.value * tally.count[tally.unit] * tally.held[tally.stratum]
            of_stratum = _matrix(tally.cell, tally.stratum, average, (tally.width, strata))
            self._taken_back = of_stratum @ _matrix(tally.stratum, tally.unit, tally.mass, (strata, units))

    def _blocks(self, count: int) -> Iterator[slice]:
        for start in progress(range(0, count, BLOCK), "Resampling"):
            yield slice(start, min(start + BLOCK, count))

    def totals(self, draws: Floats) -> Floats:
        """The cells' totals for drawn numbers of each unit."""
        totals: Floats = self._fill @ draws
        if self._taken_back is not None:
            held = totals - (self._taken_back @ draws - self._taken_back @ self.tally.count[:, None])
            # However large its stratum was drawn, a cell never empties.
            totals = np.maximum(held, totals / 4)
        totals[self.tally.unknown] = np.nan
        return totals

    def bayesian(self, requests: Sequence[tuple[Statistic, Floats, Floats]]) -> Floats:
        """Rubin's Bayesian bootstrap, as Gamma draws: a row of replicates for each request.

        A request is a statistic, the cells of a pseudo-observation, and its amount in each replicate.
        """
        found = np.empty((len(requests), self.resamples))
        for block in self._blocks(self.resamples):
            kinds = enumerate(self.tally.count.tolist())
            totals = self.totals(
                np.array([_gamma(self.seed, *kind, block.start, block.stop) for kind in kinds])
            )
            for values, (statistic, cells, amount) in zip(found, requests, strict=True):
                filled = np.flatnonzero(cells)
                before = totals[filled]
                totals[filled] = before + cells[filled, None] * amount[block]
                values[block], totals[filled] = statistic(totals), before
        return found

    @cached_property
    def _pools(self) -> list[Ints]:
        """The sets of units that were drawn together: the strata, if each unit lies in one."""
        tally = self.tally
        example = distinct(tally.unit, tally.stratum)[1]
        if len(example) > len(tally.count):
            return [np.arange(len(tally.count))]
        order = np.argsort(tally.stratum[example], kind="stable")
        return list(np.split(order, np.flatnonzero(np.diff(tally.stratum[example][order])) + 1))

    def ordinary(self, statistics: Sequence[Statistic]) -> Floats:
        """The textbook bootstrap, as multinomial draws: a row of replicates for each statistic."""
        rng, count = np.random.default_rng(self.seed), self.tally.count
        found = np.empty((len(statistics), self.resamples))
        for block in self._blocks(self.resamples):
            draws = np.empty((len(count), block.stop - block.start))
            for pool in self._pools:
                units = count[pool].sum()
                draws[pool] = rng.multinomial(round(units), count[pool] / units, draws.shape[1]).T
            totals = self.totals(draws)
            found[:, block] = [statistic(totals) for statistic in statistics]
        return found

    def acceleration(self, statistic: Statistic) -> float:
        """BCa's acceleration, by leaving out one of each distinct unit."""
        count = self.tally.count
        values = statistic(np.maximum(self.tally.totals - self._fill @ np.eye(len(count)), 0))
        for pool in self._pools:
            values[pool] = np.average(values[pool], weights=count[pool]) - values[pool]
        spread = count @ values**2
        return float(count @ values**3 / (6 * spread**1.5)) if spread > 0 else float("nan")
