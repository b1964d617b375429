"""A table of cases, wherever it lives: in pandas, or lazily in DuckDB, polars or Spark."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any
from unicodedata import normalize

import narwhals as nw
import pandas as pd
import pyarrow as pa

from amlstats.errors import InputError, suggest
from amlstats.io.engine import Engine, Relation, quote, reading
from amlstats.io.nested import fields, json_as_text, pointer
from amlstats.io.origin import InputFile
from amlstats.io.text import as_text

MAX_COLUMNS = 5_000
HIDDEN = "__amlstats_"
"""The start of the names of our own working columns."""
ORDER = f"{HIDDEN}order"


@lru_cache(maxsize=4096)
def fold_name(name: str) -> str:
    """A name without its letter case and stray spaces, however its accents and wide letters are encoded."""
    return " ".join(normalize("NFKC", name).split()).casefold()


def unique_names(header: Iterable[object]) -> tuple[list[str], frozenset[str]]:
    """Usable column names, numbering a repeat as pandas does, and the folded names that repeat."""
    seen: Counter[str] = Counter()
    names = []
    for position, cell in enumerate(header):
        name = base = " ".join(str(cell).split()) or f"Unnamed: {position}"
        while seen[name.casefold()]:
            seen[name.casefold()] += 1
            name = f"{base}.{seen[base.casefold()] - 1}" if name == base else f"{name}.1"
        seen[name.casefold()] += 1
        names.append(name)
    return names, frozenset(name for name, copies in seen.items() if copies > 1)


def file_columns(header: Sequence[str], name: str) -> tuple[list[str], frozenset[str]]:
    """As `unique_names`, for a file that is not too wide."""
    if len(header) > MAX_COLUMNS:
        raise InputError(f"{name} has {len(header):,} columns, over the limit of {MAX_COLUMNS:,}.")
    return unique_names(header)


def collect(frame: nw.LazyFrame[Any]) -> pd.DataFrame:
    """Run a lazy query in its engine and bring back the result."""
    with reading():
        arrow = frame.collect(backend="pyarrow").to_native()
    result: pd.DataFrame = arrow.to_pandas(integer_object_nulls=True)
    return result


def pick(frame: nw.LazyFrame[Any], names: Mapping[str, str]) -> nw.LazyFrame[Any]:
    """Some columns under new names. Engines read a dot in a name as a path, unless it is quoted their way."""
    native = frame.to_native()
    if frame.implementation.is_duckdb():
        native = native.project(", ".join(f"{quote(old)} AS {quote(new)}" for old, new in names.items()))
    elif frame.implementation.is_spark_like():
        native = native.select(*(f"`{old.replace('`', '``')}`" for old in names)).toDF(*names.values())
    else:
        return frame.select(*names).rename(dict(names))
    picked: nw.LazyFrame[Any] = nw.from_native(native)
    return picked


def aliases(names: Iterable[str], prefix: str = "") -> dict[str, str]:
    """Working names that every engine takes."""
    return {name: name if name == ORDER else f"{HIDDEN}{prefix}c{at}" for at, name in enumerate(names)}


def as_texts(column: "pd.Series[Any]") -> "pd.Series[str]":
    """A column of loose objects as text, in which what is missing stays so."""
    if pd.api.types.infer_dtype(column) != "string":
        column = column.astype(object).map(as_text, na_action="ignore")
    return column.astype("string")


@dataclass(frozen=True)
class ReadOptions:
    """How to read a source. The ``wanted`` names help to find the header, and may be dotted."""

    engine: Engine
    wanted: Sequence[str] = ()
    encoding: str | None = None
    sheet: str | None = None
    records: str | None = None


@dataclass(frozen=True, eq=False)
class Table:
    """Rows under a name. ``own`` says that lazy data is a relation of ``engine``.

    ``path`` is the file, folder or pattern that was asked for, and ``files`` are those that were read.
    Unless stacked files were ``saved_alike``, one's decimal mark says nothing of another's.
    A text file is first scanned on trust, and a query fails at any row that needs mending or refusing.
    ``tidy`` does that, once. Query ``data`` through `collect`, and `relation` freely.
    """

    name: str
    data: pd.DataFrame | nw.LazyFrame[Any]
    engine: Engine
    own: bool = False
    path: Path | None = None
    repeated: frozenset[str] = frozenset()
    files: tuple[InputFile, ...] = ()
    tidy: Callable[[], object] = field(default=lambda: None)
    saved_alike: bool = True

    @classmethod
    def of(cls, name: str, rows: Relation, engine: Engine, repeated: frozenset[str] = frozenset()) -> "Table":
        """A relation of ``engine`` as a table."""
        return cls(name, nw.from_native(rows), engine, own=True, repeated=repeated)

    @property
    def dot_may_group(self) -> bool:
        """Whether the text ``1.250`` could mean over a thousand."""
        return any(file.dot_may_group for file in self.files)

    @cached_property
    def columns(self) -> list[str]:
        return [name for name in self.data.columns if not name.startswith(HIDDEN)]

    def find(self, name: str) -> str | None:
        """The column of this name, ignoring letter case, stray spaces, and spaces in place of underscores."""
        folded = fold_name(name)
        found = [column for column in self.columns if fold_name(column) == folded]
        found = found or [column for column in self.columns if fold_name(column).replace(" ", "_") == folded]
        if found and folded in self.repeated:
            raise InputError(f"{self.name} has more than one column named {name!r}. Rename all but one.")
        return name if name in found else next(iter(found), None)

    def column(self, name: str, option: str = "", *, otherwise: str = "") -> str:
        """As `find`, for a column that must be there."""
        found = self.find(name)
        if found is None:
            advice = [suggest(name, self.names()), option and f"The option {option} names it.", otherwise]
            raise InputError(f"{self.name} has no column {name!r}. {' '.join(filter(None, advice))}")
        return found

    def names(self) -> list[str]:
        """The columns, and the dotted names within the first rows' records."""
        return [*self.columns, *self._fields()]

    def _fields(self) -> dict[str, tuple[str, ...]]:
        return fields(replace(self, data=self.data.head(100)).to_pandas())

    def reach(self, names: Iterable[str]) -> "Table":
        """The table with a column for each dotted name that leads into a record, as ``case.truth``."""
        starts = tuple(f"{fold_name(column)}." for column in self.columns)
        names = [name for name in names if fold_name(name).startswith(starts) and not self.find(name)]
        if not names:
            return self
        rows, seen = self.relation, {fold_name(name): steps for name, steps in self._fields().items()}
        for name in {fold_name(name): name for name in names}.values():
            # The first rows show which dots lie within a key. They may not hold every field.
            column, *steps = seen.get(fold_name(name)) or name.split(".")
            if found := self.find(column):
                record = f"TRY_CAST({quote(found)} AS JSON)"
                value = f"nullif({json_as_text(f'json_extract({record}, {pointer(steps)})')}, '')"
                if (
                    fold_name(name) in seen
                    or rows.filter(f"{value} IS NOT NULL").limit(1).project("1").fetchall()
                ):
                    rows = rows.project(f"*, {value} AS {quote(name)}")
        return self.with_relation(rows)

    @cached_property
    def relation(self) -> Relation:
        """The rows as a relation of this table's own engine."""
        self.tidy()
        return self.on_trust

    @cached_property
    def on_trust(self) -> Relation:
        """As `relation`, to build on without reading the rows. It may fail until ``tidy`` is called."""
        if isinstance(self.data, pd.DataFrame):
            rows = self.data
        elif self.own:
            relation: Relation = self.data.to_native()
            return relation
        elif self.data.implementation.is_spark_like():
            raise InputError(f"This step reads rows, and {self.name} is in Spark. Save it as Parquet first.")
        else:
            rows = collect(self.data)
        arrow = pa.table({name: as_texts(c) if c.dtype.kind == "O" else c for name, c in rows.items()})
        return self.engine.connection.from_arrow(arrow)

    def collect(self, query: nw.LazyFrame[Any]) -> pd.DataFrame:
        """Run a lazy query on ``data`` in its engine, and bring back the result."""
        try:
            return collect(query)
        except InputError:
            self.tidy()
            return collect(query)

    def with_relation(self, relation: Relation) -> "Table":
        """The same table with other rows, from its own engine."""
        return replace(self, data=nw.from_native(relation), own=True)

    def in_order(self) -> nw.LazyFrame[Any]:
        """Lazy rows in the order of their source, which a join does not keep."""
        assert not isinstance(self.data, pd.DataFrame)
        return self.data.sort(ORDER) if ORDER in self.data.columns else self.data

    def first_row(self) -> pd.DataFrame:
        return replace(self, data=self.data.head(1)).to_pandas()

    def to_pandas(self) -> pd.DataFrame:
        if isinstance(self.data, pd.DataFrame):
            return self.data.copy()
        return self.collect(pick(self.in_order(), {name: name for name in self.columns}))
