"""SQL that DuckDB and Spark both run. Only working names and numbers go into it, and no text of a user's."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import Any, Self
from uuid import uuid4

import narwhals as nw
import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from amlstats.io.engine import reading
from amlstats.io.table import Table, collect

Frame = nw.LazyFrame[Any]


def query(rows: Frame, sql: str) -> Frame:
    """A lazy query in the engine of some rows, for which ``{rows}`` stands."""
    native, name = rows.to_native(), _new_name()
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


def digest(rows: Frame, parts: Iterable[str]) -> str:
    """A 64-bit hash of some values. Spark's passes over a null, so values could change places with one."""
    listed = ", ".join(f"{part}, ({part}) IS NULL" for part in parts)
    return f"xxhash64({listed})" if rows.implementation.is_spark_like() else f"hash(hash({listed}))"


def element(rows: Frame, numbers: Iterable[float], place: str) -> str:
    """The one among some doubles that is at a place, from 0."""
    texts = f"split('{','.join(repr(float(number)) for number in numbers)}', ',')"
    if rows.implementation.is_spark_like():
        return f"CAST({texts} AS ARRAY<DOUBLE>)[{place}]"
    return f"CAST({texts} AS DOUBLE[])[{place} + 1]"


def batches(rows: Frame, size: int) -> Iterator[NDArray[np.float64]]:
    """Rows of numbers in their order, at most so many at a time."""
    if rows.implementation.is_spark_like():
        found, width = rows.to_native().toLocalIterator(prefetchPartitions=True), len(rows.columns)
        while len(numbers := np.fromiter(chain.from_iterable(islice(found, size)), float)):
            yield numbers.reshape(-1, width)
        return
    for batch in pa.RecordBatchReader.from_stream(rows.to_native()):
        for start in range(0, len(batch), size):
            yield np.column_stack(batch.slice(start, size).columns).astype(float)


def values(columns: str, rows: Iterable[Sequence[object]]) -> str:
    """A small table to join, which Spark sends to every executor."""
    listed = ", ".join(f"({', '.join(map(str, row))})" for row in rows)
    return f"(VALUES {listed}) AS sent({columns})"


@dataclass(frozen=True)
class Select:
    """A query on a lazy table. It grows as text, which DuckDB binds far sooner than a chain of frames."""

    table: Table
    sql: str

    @classmethod
    def of(cls, table: Table, rows: Frame) -> Self:
        """Some rows that come from a table, which is in Spark or in its own engine."""
        if not table.own:
            return cls(replace(table, data=rows), "{rows}")
        table.engine.connection.register(name := _new_name(), rows.to_native())
        return cls(table, name)

    @property
    def frame(self) -> Frame:
        assert not isinstance(self.table.data, pd.DataFrame)
        if not self.table.own:
            return query(self.table.data, f"SELECT * FROM {self.sql}")
        rows: Frame = nw.from_native(self.table.engine.query(f"FROM {self.sql}"))
        return rows

    def then(self, sql: str) -> Self:
        """Another query, in which ``{rows}`` stands for this one."""
        return replace(self, sql=f"({sql.replace('{rows}', self.sql)})")

    def fetch(self, sql: str) -> pd.DataFrame:
        """As `then`, but run at once."""
        return collect(self.then(sql).frame)

    def cases_by(self, *keys: str) -> NDArray[np.int64]:
        """The distinct values of some whole numbers, in order, and their counts: an array for each."""
        listed = ", ".join(f"{key} AS key_{at}" for at, key in enumerate(keys))
        sql = f"SELECT {listed}, count(*) AS cases FROM {{rows}} GROUP BY ALL"
        found = self.fetch(sql).to_numpy(np.int64)
        return found[np.lexsort(found.T[::-1])].T

    @contextmanager
    def for_several_passes(self) -> Iterator["Select"]:
        """The same rows. In our own engine they are computed once and held, or spilled to disk."""
        if not self.table.own:
            yield self
            return
        name, connection = _new_name(), self.table.engine.connection
        with reading():
            connection.execute(f"CREATE TABLE {name} AS FROM {self.sql}")
        try:
            yield replace(self, sql=name)
        finally:
            connection.execute(f"DROP TABLE {name}")


def _new_name() -> str:
    return f"amlstats_{uuid4().hex}"
