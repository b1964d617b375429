"""Cutting a detector's scores into bands, at round numbers near chosen ranks."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import ROUND_FLOOR, Decimal
from itertools import chain, count
from typing import Self

import numpy as np

from amlstats.data.answers import FloatType, as_printed, least_alerting
from amlstats.data.order_statistics import OrderStatistics
from amlstats.data.sampling_frame import Reading
from amlstats.io.sql import Select, double
from amlstats.stats.arrays import Ints

SLACK = 1.04
"""The factor by which a cut's rank may move, so that the cut is a round number."""


@dataclass(frozen=True, eq=False)
class ScoreBands:
    """One detector's bands, from the lowest up. With no scores, its two verdicts are its bands.

    Attributes
    ----------
    cuts
        The score at which each band but the lowest starts.
    cases
        The month's cases in each band.
    line
        The lowest band of alerts; None if the verdicts do not follow from the scores.
    """

    cuts: list[float]
    cases: Ints
    alerts: int
    line: int | None
    scored: bool = True

    @classmethod
    def of(cls, rows: Select, own: Reading, threshold: float | None, ranks: Sequence[float]) -> Self:
        """Bands that start at the line and near each of ``ranks``, which are multiples of the alerts."""
        score, flagged = own.score or own.verdict, f"{own.verdict} = 1"
        sql = f"""SELECT count(*) AS total, count(if({flagged}, 1, NULL)) AS alerts,
            max(if({flagged}, NULL, {score})) AS passed, min(if({flagged}, {score}, NULL)) AS raised"""
        ((total, alerts, passed, raised),) = rows.fetch(f"{sql} FROM {{rows}}").itertuples(False)
        if own.score is None:
            return cls([1], np.array([total - alerts, alerts]), alerts, None, scored=False)
        spans = [
            (max(1, round(rank / SLACK)), round(rank * SLACK) + 1)
            for rank in (multiple * alerts for multiple in ranks)
            if rank >= 1 and round(rank * SLACK) < total
        ]
        scores = OrderStatistics(rows, own.score, total)
        at = scores.at(set(chain(*spans)))
        found = [
            _roundest(min(below, at[short][0]), at[reaching][0], own.float_type)
            for reaching, short in spans
            if (below := at[reaching][1]) is not None
        ]
        if has_line := 0 < alerts < total and raised > passed:
            found.append(_roundest(passed, raised, own.float_type) if threshold is None else threshold)
        cuts = [cut for cut in found if cut is not None]
        # Of cuts that part the same cases the last is kept, which is the line.
        short = scores.short_of([least_alerting(cut, own.float_type) for cut in cuts])
        by_place = dict(zip(short, cuts, strict=True))
        places = sorted(by_place)
        line = places.index(total - alerts) + 1 if has_line and total - alerts in by_place else None
        return cls([by_place[place] for place in places], np.diff([0, *places, total]), alerts, line)


def by_band(own: Reading, cuts: Sequence[float], values: Iterable[int]) -> str:
    """SQL for one value in each band, from the lowest up."""
    *lower, highest = values
    steps = [
        f"WHEN {own.score or own.verdict} < {double(least_alerting(cut, own.float_type))} THEN {value}"
        for cut, value in zip(cuts, lower, strict=True)
    ]
    return f"CASE {' '.join(steps)} ELSE {highest} END" if steps else str(highest)


def _roundest(short: float, reaching: float, float_type: FloatType) -> float | None:
    """The roundest number that one score falls short of, and another reaches."""
    if not np.isfinite(reaching):
        return None
    low, exact = as_printed(short, float_type), Decimal(repr(as_printed(reaching, float_type)))
    steps = (Decimal(1).scaleb(digit) for digit in count(exact.adjusted() + 1, -1))
    return next(cut for step in steps if (cut := float(exact.quantize(step, ROUND_FLOOR))) > low)
