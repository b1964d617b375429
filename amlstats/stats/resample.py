"""Replicates of statistics, by drawing how often each unit of a tally occurs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from amlstats.progress import progress
from amlstats.stats.arrays import Floats, Ints, Statistic, total_by
from amlstats.stats.tally import Tally

BLOCK = 1 << 17
"""Numbers drawn at a time, so that memory does not grow with the resamples."""
THIN_STRATUM = 20
"""A stratum with fewer units is not held to its total: its own spread says too little of its variance."""
TRIAL_AMOUNTS = np.array([0.25, 1.0, 4.0])
"""Amounts at which each pseudo-case is tried: a metric that moves in steps may ignore any one of them."""


def _matrix(row: Ints, column: Ints, value: Floats, shape: tuple[int, int]) -> Any:
    if shape[0] * shape[1] <= 4096:
        return total_by(row * shape[1] + column, value, shape[0] * shape[1]).reshape(shape)
    from scipy.sparse import csr_array

    return csr_array((value, (row, column)), shape=shape)


@dataclass(frozen=True, eq=False)
class Guarded:
    """A statistic's replicates with the pseudo-case against it, and with the pseudo-case for it."""

    lower: Floats
    upper: Floats


class Resampler:
    """Draws from one tally. Each method starts from the seed, so its result stands alone."""

    def __init__(self, tally: Tally, resamples: int, seed: int) -> None:
        self.tally, self.resamples, self.seed = tally, resamples, seed
        part, self._unit, self._stratum = tally.parts
        labelled = tally.cell < tally.width
        parts, strata = len(self._unit), len(tally.factor)
        self._fill = _matrix(
            tally.cell[labelled], part[labelled], tally.value[labelled], (tally.width, parts)
        )
        self._nested = parts == len(tally.times)
        self._held = np.zeros(strata, bool)
        if tally.anchor:
            weight, times = total_by(part, tally.value * labelled), tally.times[self._unit]
            self._held = total_by(self._stratum, times * (weight > 0), strata) >= THIN_STRATUM
            mass = np.ones(parts) if tally.anchor == "units" else weight
            self._mass = _matrix(self._stratum, self._unit, mass, (strata, len(tally.times)))
            self._observed = self._mass @ tally.times[:, None]
            if tally.anchor == "labels":
                size = weight / tally.factor[self._stratum] + total_by(part, tally.value * ~labelled)
                self._size = _matrix(self._stratum, self._unit, size, (strata, len(tally.times)))

    def _blocks(self, count: int) -> Iterator[range]:
        step = max(32, BLOCK // max(len(self.tally.unit), self.tally.width))
        for start in progress(range(0, count, step), "Resampling"):
            yield range(start, min(start + step, count))

    def _guard_mass(self, guard: Any) -> Any:
        guards = self.tally.guards
        return 1.0 if self.tally.anchor == "units" else guards.size[guard] * len(guards.cells)

    def totals(self, draws: Floats, guard: int | None = None, amount: Floats | float = 0.0) -> Floats:
        """Cell totals for drawn unit counts, with ``amount`` of one pseudo-case, each stratum rescaled.

        Where clusters span strata, so does the pseudo-case, and no one stratum's total holds it in.
        """
        tally = self.tally
        parts = draws if self._nested else draws[self._unit]
        home = 0 if guard is None else tally.guards.stratum[guard]
        if self._held.any():
            mass, target = self._mass @ draws, self._observed
            added = 0.0 if guard is None or not self._nested else amount * self._guard_mass(guard)
            mass[home] += added
            if tally.anchor == "labels":
                target = self._size @ draws
                target[home] += added / tally.factor[home]
            scale = np.divide(target, mass, out=np.zeros_like(mass), where=mass > 0)
            scale[~self._held] = 1
            parts, amount = parts * scale[self._stratum], amount * scale[home] if self._nested else amount
        totals: Floats = self._fill @ parts
        if guard is not None:
            totals[tally.guards.cells[:, guard]] += amount * tally.guards.size[guard]
        totals[tally.unknown] = np.nan
        return totals

    @cached_property
    def _with_each_guard(self) -> Floats:
        times = np.tile(self.tally.times[:, None], len(TRIAL_AMOUNTS))
        guards = range(len(self.tally.guards.size))
        return np.hstack([self.totals(times, guard, TRIAL_AMOUNTS) for guard in guards])

    def guarded(self, statistics: Sequence[Statistic]) -> list[Guarded]:
        """Gamma draws of every unit, and one exponential pseudo-case where it hurts, or helps, the most."""
        rng, times = np.random.default_rng(self.seed), self.tally.times
        once = int((times == 1).sum())
        uses: dict[int, list[tuple[Statistic, Floats]]] = {}
        found = [Guarded(np.empty(self.resamples), np.empty(self.resamples)) for _ in statistics]
        for statistic, sides in zip(statistics, found, strict=True):
            moved = statistic(self._with_each_guard).reshape(-1, len(TRIAL_AMOUNTS)).sum(1).round(13)
            uses.setdefault(int(np.nanargmin(moved)), []).append((statistic, sides.lower))
            uses.setdefault(int(np.nanargmax(moved)), []).append((statistic, sides.upper))
        for block in self._blocks(self.resamples):
            draws = np.empty((len(times), len(block)))
            rng.standard_exponential(out=draws[:once])
            rng.standard_gamma(times[once:, None], out=draws[once:])
            amount = rng.standard_exponential(len(block))
            for guard, wanted in uses.items():
                totals = self.totals(draws, guard, amount)
                for statistic, values in wanted:
                    values[block.start : block.stop] = statistic(totals)
        return found

    @cached_property
    def _pools(self) -> list[Ints]:
        """The sets of units that were drawn together."""
        if self.tally.anchor not in {"weight", "units"} or not self._nested:
            return [np.arange(len(self.tally.times))]
        order = np.argsort(self._stratum, kind="stable")
        return list(np.split(order, np.flatnonzero(np.diff(self._stratum[order])) + 1))

    def ordinary(self, statistics: Sequence[Statistic]) -> Floats:
        """The textbook bootstrap, as multinomial draws: a row of replicates for each statistic."""
        rng, times = np.random.default_rng(self.seed), self.tally.times
        found = np.empty((len(statistics), self.resamples))
        for block in self._blocks(self.resamples):
            draws = np.empty((len(times), len(block)))
            for pool in self._pools:
                units = times[pool].sum()
                draws[pool] = rng.multinomial(round(units), times[pool] / units, len(block)).T
            totals = self.totals(draws)
            found[:, block.start : block.stop] = [statistic(totals) for statistic in statistics]
        return found

    def acceleration(self, statistic: Statistic) -> float:
        """BCa's acceleration, by leaving out one of each distinct unit."""
        tally, left_out = self.tally, []
        for block in self._blocks(len(tally.times)):
            entries = slice(*np.searchsorted(tally.unit, [block.start, block.stop]))
            totals = np.tile(np.append(tally.totals, 0)[:, None], len(block))
            np.subtract.at(
                totals, (tally.cell[entries], tally.unit[entries] - block.start), tally.value[entries]
            )
            left_out.append(statistic(np.maximum(totals[:-1], 0)))
        values = np.concatenate(left_out)
        for pool in self._pools:
            values[pool] = np.average(values[pool], weights=tally.times[pool]) - values[pool]
        spread = tally.times @ values**2
        return float(tally.times @ values**3 / (6 * spread**1.5)) if spread > 0 else float("nan")
