"""Scores that stay in Spark or in a user's DuckDB, so that memory here does not grow with the cases.

The other columns are counted as usual. The scores of those counted rows are then asked for in two ways:
in order, a piece at a time; or counted between some cuts.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import narwhals as nw
import numpy as np
import pandas as pd

from amlstats.data.answers import least_alerting
from amlstats.data.counting import COUNT, Key
from amlstats.data.reduction import working_rows
from amlstats.data.roles import Roles
from amlstats.errors import InputError
from amlstats.io.sql import Select, double, finite, narrow_bin
from amlstats.io.table import HIDDEN, Table
from amlstats.stats.arrays import Bools, Floats, Ints, total_by

MOST_ROWS = 20_000
"""Where the other columns make more rows than this, as distinct weights do, the scores come with them."""
PIECE = 100_000
"""The rows that are fetched at a time. A table with no more cases than this comes whole."""
PLACE = f"{HIDDEN}place"
_TOTALS = f"count(*) AS {COUNT}, CAST(sum(checksum) AS BIGINT) AS checksum"
Column = tuple[str, Floats]
"""A column of scores, and each counted row's highest. An infinite one is that of all the row's cases."""


@dataclass(frozen=True, eq=False)
class Parts:
    """Counted rows, each split by score: where a part came from, its cases, and its scores' range."""

    row: Ints
    count: Ints
    least: Sequence[Floats]
    most: Sequence[Floats]


@dataclass(frozen=True, eq=False)
class EngineScores:
    """The scores behind some counted rows.

    Attributes
    ----------
    cases
        In the engine, each case's ``digest`` and ``checksum``, and its scores under their working ``names``.
    counted
        For each counted row, the ``digest`` that its cases share, their count, a ``checksum`` of their
        scores, and the least of each score.
    """

    cases: Select
    names: Mapping[str, str]
    counted: pd.DataFrame

    def take(self, rows: Ints | slice) -> "EngineScores":
        return replace(self, counted=self.counted.iloc[rows])

    def least(self, column: str, most: Floats) -> Floats:
        """Each row's least score, given its highest."""
        return np.where(np.isinf(most), most, self.counted[self.names[column]].to_numpy(float))

    def _joined(self, scores: Sequence[Column], part: Ints) -> Select:
        """These rows' cases, each with its ``place`` among the rows, its ``part``, and scores from ``x0``."""
        most = [f"most{at}" for at in range(len(scores))]
        sent = {"digest": self.counted["digest"].to_numpy(float), "part": part}
        table = self.cases.listing(sent | {name: own for name, (_, own) in zip(most, scores, strict=True)})
        listed = ", ".join(
            f"if({finite(most[at])}, {self.names[column]}, {most[at]}) AS x{at}"
            for at, (column, _) in enumerate(scores)
        )
        return self.cases.then(
            f"SELECT place, CAST(part AS INT) AS part, checksum, {listed} "
            f"FROM {{rows}} JOIN {table} USING (digest)"
        )

    def in_order(self, column: str, most: Floats, suspicious: Bools) -> Iterator[tuple[Ints, Floats, Ints]]:
        """Rows, scores and counts, from the best score down, in pieces that part no tie.

        The engine gives a row's cases between two neighbouring suspicious scores one score. The suspicious
        rows are sent to it as part 1.
        """
        sql = f"""
            SELECT place, max(x0) AS x, {_TOTALS} FROM (
                SELECT *, sum(part) OVER (PARTITION BY bin ORDER BY x0) AS up_to,
                    max(part) OVER (PARTITION BY bin ORDER BY x0 RANGE CURRENT ROW) AS tied
                FROM (SELECT *, {narrow_bin("x0")} AS bin FROM {{rows}}))
            GROUP BY bin, up_to, tied, place"""
        held, seen = np.zeros((0, 4)), np.zeros((len(most), 2))
        for batch in (
            self._joined([(column, most)], suspicious.astype(int)).then(sql).batches("x DESC", PIECE)
        ):
            np.add.at(seen, batch[:, 0].astype(int), batch[:, 2:])
            found = np.vstack([held, batch])
            whole, held = np.split(found, [np.count_nonzero(found[:, 1] > found[-1, 1])])
            yield whole[:, 0].astype(int), whole[:, 1], whole[:, 2].astype(np.int64)
        self._check(seen)
        yield held[:, 0].astype(int), held[:, 1], held[:, 2].astype(np.int64)

    def split(
        self, scores: Sequence[Column], floors: Sequence[Sequence[Floats]] | None, part: Ints | None = None
    ) -> Parts:
        """The rows, split at each score's ``floors`` for their ``part``; with none, at every score."""
        part = np.zeros(len(self.counted), int) if part is None else part
        rows, names = self._joined(scores, part), [f"x{at}" for at in range(len(scores))]
        keys = [*names] if floors is None else []
        for name, own in zip(names, floors or (), strict=False):
            rows, run = _with_run(rows, name, own)
            keys.append(run)
        ranges = ", ".join(f"min({name}) AS least_{name}, max({name}) AS most_{name}" for name in names)
        found = rows.fetch(
            f"SELECT place, {_TOTALS}, {ranges} FROM {{rows}} GROUP BY place, {', '.join(keys)}"
        )
        row, count, checksum = (found[name].to_numpy(np.int64) for name in ("place", COUNT, "checksum"))
        self._check(np.column_stack([total_by(row, own, len(part)) for own in (count, checksum)]))
        return Parts(
            row, count, *([found[f"{end}_{x}"].to_numpy(float) for x in names] for end in ("least", "most"))
        )

    def _check(self, seen: Floats) -> None:
        if (seen != self.counted[[COUNT, "checksum"]].to_numpy(float)).any():
            raise InputError("The data gave other rows when it was read again. Cache it, or save it, first.")


def _with_run(rows: Select, score: str, floors: Sequence[Floats]) -> tuple[Select, str]:
    """The rows, and their column that numbers a score's run, by a binary search among their part's floors."""
    step = 1 << max(1, *map(len, floors)).bit_length()
    padded = np.array([np.pad(own, (0, step - len(own)), constant_values=np.inf) for own in floors])
    run = "part"
    while step := step // 2:
        middle = rows.element(padded[:, step - 1 :: 2 * step].ravel(), run)
        halved, run = f"2 * {run} + CAST({score} >= {middle} AS INT)", f"{score}_run{step}"
        rows = rows.then(f"SELECT *, {halved} AS {run} FROM {{rows}}")
    return rows, run


def _reads_every_score(roles: Roles) -> bool:
    """Whether a step takes `Answers.score` for each case's own: a roll-up, clusters, or a review's bands."""
    return bool(roles.unit or roles.cluster or roles.runs > 1 or roles.planned)


def without_scores(
    table: Table, roles: Roles, keys: Iterable[Key | None]
) -> tuple[Table, EngineScores] | None:
    """The table counted with only each row's highest scores and its `PLACE`; and the way to the others.

    None where the scores had better come whole.
    """
    scores = list(dict.fromkeys(d.score for d in roles.detectors if d.score))
    others = [key for key in (*keys, roles.weight, roles.amount) if key]
    elsewhere = not (
        isinstance(table.data, pd.DataFrame) or table.own or table.data.implementation.is_polars()
    )
    if not scores or not elsewhere or _reads_every_score(roles) or set(scores) & set(map(str, others)):
        return None
    rows, alias = working_rows(table, [*others, *scores])
    kinds, names = rows.collect_schema(), {column: alias[column] for column in scores}
    if not all(kinds[name].is_numeric() for name in names.values()):
        return None
    narrow = [column for column, name in names.items() if kinds[name] == nw.Float32]
    rows = rows.with_columns(nw.col(*names.values()).cast(nw.Float64).fill_nan(None))

    # A row's highest score stands for all of them in what is read from it: a blank, a refusal, a verdict.
    plain = [name for name in rows.columns if name not in names.values()]
    sides = list(map(finite, names.values()))
    for detector in roles.detectors:
        if detector.score and detector.threshold is not None:
            cut = least_alerting(detector.threshold, np.float32 if detector.score in narrow else np.float64)
            sides.append(f"{names[detector.score]} >= {double(cut)}")
    cases = Select.of(table, rows)
    digest = f"CAST({cases.digest([*plain, *sides])} % {2**52} AS DOUBLE)"  # A double holds so many bits.
    checksum = f"{cases.digest(names.values())} % 1009"
    cases = cases.then(f"SELECT *, {digest} AS digest, {checksum} AS checksum FROM {{rows}}")
    ranges = (f"min({name}) AS least_{name}, max({name}) AS {name}" for name in names.values())
    listed = ", ".join([*plain, "digest", _TOTALS, *ranges])
    found = cases.fetch(f"SELECT {listed} FROM {{rows}} GROUP BY ALL LIMIT {MOST_ROWS + 1}")
    if len(found) > MOST_ROWS or found[COUNT].sum() <= PIECE:
        return None
    counted = found[["digest", COUNT, "checksum"]].assign(
        **{name: found[f"least_{name}"] for name in names.values()}
    )
    shown = found.rename(columns={new: old for old, new in alias.items()})[[*alias, COUNT]]
    shown = shown.astype(dict.fromkeys(narrow, np.float32)).assign(**{PLACE: np.arange(len(found))})
    return replace(table, data=shown), EngineScores(cases, names, counted)
