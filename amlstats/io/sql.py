"""SQL that DuckDB and Spark both run. Only working names and numbers go into it, and no text of a user's."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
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
    """A table of a few rows to join. Each literal is slow to bind, so `Select.listing` is for thousands."""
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
        source, sql, name = self.table.data.to_native(), f"SELECT * FROM {self.sql}", _new_name()
        if self.table.own:
            native = self.table.engine.query(sql)
        elif self._in_spark:
            native = source.sparkSession.sql(sql, rows=source)
        else:
            native = source.query(name, sql.replace("{rows}", name))
        rows: Frame = nw.from_native(native)
        return rows

    @property
    def _in_spark(self) -> bool:
        return (
            not isinstance(self.table.data, pd.DataFrame) and self.table.data.implementation.is_spark_like()
        )

    def digest(self, parts: Iterable[str]) -> str:
        """A 64-bit hash of some values, and of which are null, since Spark's passes over those."""
        listed = ", ".join(f"{part}, ({part}) IS NULL" for part in parts)
        return f"xxhash64({listed})" if self._in_spark else f"hash(hash({listed}))"

    def element(self, numbers: Iterable[float], place: str) -> str:
        """The one among some doubles that is at a place, from 0. As one text, thousands parse at once."""
        texts = f"split('{','.join(repr(float(number)) for number in numbers)}', ',')"
        return (
            f"CAST({texts} AS ARRAY<DOUBLE>)[{place}]"
            if self._in_spark
            else f"CAST({texts} AS DOUBLE[])[{place} + 1]"
        )

    def listing(self, columns: Mapping[str, Collection[float]]) -> str:
        """A table of doubles to join, with each row's ``place`` from 0."""
        listed = ", ".join(f"{self.element([*own, 0], 'place')} AS {name}" for name, own in columns.items())
        rows = len(next(iter(columns.values())))
        return f"(SELECT place, {listed} FROM range({rows}) AS places(place)) AS sent"

    def then(self, sql: str) -> Self:
        """Another query, in which ``{rows}`` stands for this one."""
        return replace(self, sql=f"({sql.replace('{rows}', self.sql)})")

    @reading()
    def fetch(self, sql: str) -> pd.DataFrame:
        """As `then`, but run at once."""
        return collect(self.then(sql).frame)

    def batches(self, order: str, size: int) -> Iterator[NDArray[np.float64]]:
        """Rows of numbers in some order, at most so many at a time."""
        with reading():
            rows = replace(self, sql=f"{self.sql} ORDER BY {order}").frame.to_native()
        if self._in_spark:
            found = rows.toLocalIterator(prefetchPartitions=True)
            while len(numbers := np.fromiter(chain.from_iterable(islice(found, size)), float)):
                yield numbers.reshape(-1, len(rows.columns))
            return
        for batch in pa.RecordBatchReader.from_stream(rows):
            for start in range(0, len(batch), size):
                yield np.column_stack(batch.slice(start, size).columns).astype(float)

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
