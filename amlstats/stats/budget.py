"""The alerts that a budget allows."""

from collections.abc import Iterable

import numpy as np

from amlstats.stats.arrays import Floats
from amlstats.stats.runs import Piece
from amlstats.stats.scores import ROUNDING


def lowest_caught(pieces: Iterable[tuple[int, Piece]], periods: int, cost: Floats, budget: float) -> Floats:
    """For each period, the lowest suspicious score among the alerts; NaN if none is. Ties go together.

    ``cost`` is what a unit of normal weight, and one of suspicious weight, takes from the budget.
    """
    lowest, spent = np.full(periods, np.nan), np.zeros(periods)
    for period, piece in pieces:
        for levels, suspicious, normal in piece.by_level():
            used = spent[period] + cost[0] * np.cumsum(normal)[1::2] + cost[1] * np.cumsum(suspicious)
            lowest[period] = np.append(lowest[period], levels[used <= budget * ROUNDING])[-1]
            spent[period] += cost @ [normal.sum(), suspicious.sum()]
    return lowest
