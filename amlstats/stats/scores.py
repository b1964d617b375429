"""Metrics of a ranking. Only the positives' scores matter, and the negatives at and between them."""

from dataclasses import dataclass

import numpy as np

from amlstats.stats.arrays import Bools, Floats, Ints, ratio, reached, share

ROUNDING = 1 + 1e-12


@dataclass(frozen=True)
class Limits:
    """The false positive rate, and the share of cases alerted, that a threshold may reach."""

    fpr: float = 1.0
    alert_rate: float = 1.0


def _running(rows: Floats) -> Floats:
    """Running totals down the rows, starting from a row of zeros."""
    totals = np.zeros((len(rows) + 1, rows.shape[1]))
    if rows.shape[1] < 400:
        np.cumsum(rows, axis=0, out=totals[1:])
    else:  # NumPy sums down a wide array one column at a time, which is several times slower.
        for before, row, after in zip(totals, rows, totals[1:], strict=False):
            np.add(before, row, out=after)
    return totals


@dataclass(frozen=True, eq=False)
class Ranking:
    """The cells of one detector's scores: positives by level, then negatives by band, best first.

    A case raises an alert when its score is at or above the threshold, so tied cases go together.
    """

    reached: Ints
    """For each level, how many of the negatives' bands are at or above it."""
    tied: Ints
    """The levels at which the last of those bands has exactly that score."""
    width: int
    divisible: Bools | None = None
    """The levels that stand for a range of scores, so that a limit may fall within one."""

    @classmethod
    def of(cls, positive: Bools, score: Floats, also: Floats | None = None) -> tuple["Ranking", Ints]:
        """The ranking of these cases, with further levels ``also``, and each case's cell."""
        rising = np.unique(score[positive] if also is None else np.append(score[positive], also))
        count = len(rising)
        level = reached(-rising[::-1], -score).astype(np.int32) - 1
        band = 2 * level + 2 - (np.append(rising[::-1], np.nan)[level] == score)
        occupied = np.bincount(band[~positive], minlength=2 * count + 1) > 0
        return cls.over(occupied), np.where(positive, level, count - 1 + np.cumsum(occupied)[band])

    @classmethod
    def over(cls, occupied: Bools) -> "Ranking":
        """The ranking with negatives where it is ``occupied``: above the first level, at it, and so on."""
        through = np.cumsum(occupied.astype(np.int32))
        return cls(through[1::2], np.flatnonzero(occupied[1::2]), len(occupied) // 2 + int(through[-1]))

    @property
    def levels(self) -> int:
        return len(self.reached)

    @property
    def positive(self) -> slice:
        return slice(0, self.levels)

    @property
    def negative(self) -> slice:
        return slice(self.levels, self.width)

    def confusion(self, level: int) -> Ints:
        """For each cell, the confusion cell (tn, fp, fn, tp) that it falls in at this level."""
        count = self.levels
        alerted = np.arange(self.width - count) < self.reached[level]
        return np.append(2 + (np.arange(count) <= level), alerted)

    def at_levels(self, totals: Floats) -> Floats:
        """What each level holds, of both classes."""
        found = totals[self.positive].copy()
        found[self.tied] += totals[self.negative][self.reached[self.tied] - 1]
        return found

    def standing(self, totals: Floats) -> tuple[Floats, Floats]:
        """For each cell, the weight ranked above it, and the share of the other class on its wrong side."""
        positives, negatives = (
            np.append(0, np.cumsum(totals[part])) for part in (self.positive, self.negative)
        )
        false_alerts = negatives[self.reached]
        caught = positives[np.searchsorted(self.reached, np.arange(len(negatives) - 1), "right")]
        above = np.append(positives[1:] + false_alerts, negatives[1:] + caught) - totals / 2
        return above, np.append(false_alerts / (negatives[-1] or 1), 1 - caught / (positives[-1] or 1))

    def _false_alerts(self, totals: Floats) -> tuple[Floats, Floats]:
        """The negatives alerted at each level, and all negatives."""
        running = _running(totals[self.negative])
        return running[self.reached], running[-1]

    def roc_auc(self, _: Limits, totals: Floats) -> Floats:
        positives = totals[self.positive]
        ahead, negatives = self._false_alerts(totals)
        ahead[self.tied] -= totals[self.negative][self.reached[self.tied] - 1] / 2
        return 1 - ratio(np.einsum("ij,ij->j", positives, ahead), positives.sum(0) * negatives)

    def average_precision(self, _: Limits, totals: Floats) -> Floats:
        positives = totals[self.positive]
        caught = _running(positives)[1:]
        alerts = self._false_alerts(totals)[0] + caught
        precision = caught / np.maximum(alerts, np.finfo(float).tiny, out=alerts)
        return ratio(np.einsum("ij,ij->j", positives, precision), positives.sum(0))

    def recall_at_fpr(self, limits: Limits, totals: Floats) -> Floats:
        false_alerts, negatives = self._false_alerts(totals)
        recall = self._recall(totals, false_alerts, limits.fpr * negatives, catches_count=False)
        return np.where(negatives > 0, recall, np.nan)

    def recall_at_budget(self, limits: Limits, totals: Floats) -> Floats:
        alerts = self._false_alerts(totals)[0] + _running(totals[self.positive])[1:]
        return self._recall(totals, alerts, limits.alert_rate * totals.sum(0), catches_count=True)

    def _recall(self, totals: Floats, used: Floats, limit: Floats, *, catches_count: bool) -> Floats:
        """That of the levels within a limit and, if the next is divisible, of its share that fits."""
        positives, within = totals[self.positive], used <= limit * ROUNDING
        caught = np.sum(positives, axis=0, where=within)
        if self.divisible is not None:
            level, replicate = np.minimum(within.sum(0), self.levels - 1), np.arange(len(limit))
            own, last_band = positives[level, replicate], self.levels + self.reached[level] - 1
            size = own * catches_count + totals[last_band, replicate] * np.isin(level, self.tied)
            fits = np.maximum(size - (used[level, replicate] - limit), 0)
            caught += own * share(fits, size) * (self.divisible[level] & ~within[level, replicate])
        return ratio(caught, positives.sum(0))
