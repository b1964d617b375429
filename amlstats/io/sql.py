"""SQL that DuckDB and Spark both run. Only working names and numbers go into it, and no text of a user's."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any
from uuid import uuid4

import narwhals as nw
import numpy as np
from numpy.typing import NDArray

from amlstats.io.engine import reading
from amlstats.io.table import Table, collect

Frame = nw.LazyFrame[Any]


def query(rows: Frame, sql: str) -> Frame:
    """A lazy query in the engine of some rows, for which ``{rows}`` stands."""
    native, name = rows.to_native(), f"amlstats_{uuid4().hex}"
    if rows.implementation.is_spark_like():
        native = native.sparkSession.sql(sql, rows=native)
    else:
        native = native.query(name, sql.replace("{rows}", name))
    found: Frame = nw.from_native(native)
    return found


def double(number: float) -> str:
    """A number to its last digit, infinite or not."""
    return f"CAST('{float(number)!r}' AS DOUBLE)"


def finite(number: str) -> str:
    """Whether a double is neither infinite nor NaN, which both engines rank above infinity."""
    return f"abs({number}) < {double(float('inf'))}"


def narrow_bin(number: str) -> str:
    """The bin of a double, among bins that are 0.4% wide and numbered in the order of their values."""
    return f"floor(sign({number}) * 256 * (700 + ln(least(abs({number}), 1e300) + 1e-300)))"


def values(columns: str, rows: Iterable[Sequence[object]]) -> str:
    """A small table to join, which Spark sends to every executor."""
    listed = ", ".join(f"({', '.join(map(str, row))})" for row in rows)
    return f"(VALUES {listed}) AS sent({columns})"


@contextmanager
def for_several_passes(table: Table, rows: Frame) -> Iterator[Frame]:
    """Rows from a table. Those of a file are computed once and held by DuckDB, which may spill them."""
    if not table.files:
        yield rows
        return
    name, connection = f"amlstats_{uuid4().hex}", table.engine.connection
    with reading():
        rows.to_native().create(name)
    try:
        yield nw.from_native(connection.table(name))
    finally:
        connection.execute(f"DROP TABLE {name}")


def cases_by(rows: Frame, *keys: str) -> NDArray[np.int64]:
    """The distinct values of some whole numbers in order, and then their counts, with a row for each."""
    listed = ", ".join(f"{key} AS key_{at}" for at, key in enumerate(keys))
    found = collect(query(rows, f"SELECT {listed}, count(*) AS cases FROM {{rows}} GROUP BY ALL"))
    return np.array(sorted(found.itertuples(index=False)), np.int64).reshape(-1, len(keys) + 1).T
