"""Exact ranks and values of a column of doubles, with no null or NaN. A long one stays in its engine."""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from amlstats.io.sql import Select, double, narrow_bin, values

FEW_ROWS = 250_000
"""Up to this, a column is fetched and sorted sooner than an engine could plan the queries."""


class OrderStatistics:
    """Of a ``column`` that has ``total`` rows."""

    def __init__(self, rows: Select, column: str, total: int) -> None:
        self._rows = rows.then(f"SELECT {column} AS x FROM {{rows}}")
        self._sorted = None if total > FEW_ROWS else np.sort(self._rows.fetch("SELECT x FROM {rows}")["x"])

    def short_of(self, cuts: Sequence[float]) -> list[int]:
        """How many values are below each cut."""
        if self._sorted is not None:
            return [int(self._sorted.searchsorted(cut)) for cut in cuts]
        if not cuts:
            return []
        counts = (f"count(if(x < {double(cut)}, 1, NULL)) AS short_{at}" for at, cut in enumerate(cuts))
        return list(map(int, self._rows.fetch(f"SELECT {', '.join(counts)} FROM {{rows}}").iloc[0]))

    def at(self, ranks: Collection[int]) -> dict[int, tuple[float, float | None]]:
        """The value at each rank, the highest being 1, and the next lower value if there is one."""
        if (x := self._sorted) is not None:
            return {r: (x[-r], x[n - 1] if (n := x.searchsorted(x[-r])) else None) for r in ranks}
        if not ranks:
            return {}
        # Counting by bins shows where each rank lies, so that only those bins are sorted.
        # No bin is null, but Spark warns of a window with no partition, however few its rows.
        found = self._rows.fetch(f"""
            WITH wanted AS (SELECT * FROM {values("place", zip(ranks))}),
            binned AS (SELECT x, {narrow_bin("x")} AS bin FROM {{rows}}),
            bins AS (
                SELECT bin, count(*) AS held, sum(count(*)) OVER down - count(*) AS above,
                    lead(max(x)) OVER down AS beyond
                FROM binned GROUP BY bin WINDOW down AS (PARTITION BY bin IS NULL ORDER BY bin DESC)),
            opened AS (
                SELECT DISTINCT bins.* FROM bins JOIN wanted ON place BETWEEN above + 1 AND above + held),
            ranked AS (
                SELECT x, count(*) AS tied, above + sum(count(*)) OVER down AS reached,
                    coalesce(lead(x) OVER down, beyond) AS below
                FROM binned JOIN opened USING (bin)
                GROUP BY bin, above, beyond, x WINDOW down AS (PARTITION BY bin ORDER BY x DESC))
            SELECT place, x, below FROM ranked JOIN wanted ON place BETWEEN reached - tied + 1 AND reached""")
        return {place: (x, None if pd.isna(below) else below) for place, x, below in found.itertuples(False)}
