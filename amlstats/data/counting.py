"""Counting a table once: the distinct combinations of some columns, and how often each occurs."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

import narwhals as nw
import numpy as np
import pandas as pd

from amlstats.data.ids import all_differ, hash_sql
from amlstats.data.months import Month, coarsened, in_microseconds, local, months
from amlstats.errors import InputError
from amlstats.io.numbers import number_sql
from amlstats.io.table import HIDDEN, Table, aliases, pick
from amlstats.io.text import as_text
from amlstats.stats.arrays import Bools, Floats, Ints, counted_rows, total_by

COUNT = f"{HIDDEN}count"
"""In a table that is counted already, the cases that each row stands for."""
_HASHES = f"{HIDDEN}hashes"
Summary = Literal["max", "mean"]
Key = str | Month
"""What cases can be grouped by: a column, or the month of one."""


@dataclass(frozen=True, eq=False)
class Coded:
    """A column as its distinct texts, stripped and empty where missing, and each row's place among them."""

    codes: Ints
    texts: list[str]

    @classmethod
    def of(cls, column: "pd.Series[Any]") -> "Coded":
        if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biu" and len(column):
            values = column.to_numpy()
            if values.min() >= 0 and values.max() <= 1:
                return cls(values.astype(np.int8), [str(column.dtype.type(bit)) for bit in (0, 1)])
        try:
            codes, values = column.array.factorize()
        except (TypeError, NotImplementedError):
            raise InputError(
                f"Column {column.name!r} holds lists or records. It needs one value a case."
            ) from None
        codes += 1
        spell = str if column.dtype.kind in "iu" else as_text
        return cls(codes, ["", *map(str.strip, map(spell, np.asarray(values, object).tolist()))])

    @classmethod
    def of_months(cls, dates: "pd.Series[Any]", key: Month) -> "Coded":
        days = cls.of(local(dates, key.zone))
        month = months(key.column, days.texts)
        return cls(days.codes, [month.get(text, "") for text in days.texts])

    def take(self, rows: Ints | Bools) -> "Coded":
        return Coded(self.codes[rows], self.texts)

    def tally(self, count: Ints) -> dict[str, int]:
        """The cases that have each text."""
        found: dict[str, int] = {}
        for text, cases in zip(
            self.texts, total_by(self.codes, count, len(self.texts)).tolist(), strict=True
        ):
            if cases:
                found[text] = found.get(text, 0) + int(cases)
        return found


@dataclass(frozen=True, eq=False)
class Counted:
    """Rows of identical cases. Columns of numbers stay as they came until `numbers` reads them."""

    table: Table
    count: Ints
    coded: dict[Key, Coded]
    raw: dict[str, "pd.Series[Any]"]
    position: Ints | None = None
    """Where there is a row for each case, its place in the table."""
    distinct_ids: bool = False
    """Whether counting showed, on the way, that no id is blank or repeated."""

    def take(self, rows: Bools) -> "Counted":
        if rows.all():
            return self
        coded = {name: column.take(rows) for name, column in self.coded.items()}
        raw = {name: column[rows] for name, column in self.raw.items()}
        return Counted(
            self.table, self.count[rows], coded, raw, None if self.position is None else self.position[rows]
        )

    def tally(self, key: Key) -> dict[str, int]:
        return self.coded[key].tally(self.count)

    def names(self, id: Key | None, rows: Ints) -> list[str] | list[int]:
        """The ids of some cases or, with no ids, their row numbers from 0."""
        if id is None:
            assert self.position is not None
            return list(map(int, self.position[rows]))
        return [self.coded[id].texts[code] for code in self.coded[id].codes[rows]]

    def numbers(self, name: str, rows: Bools | None = None) -> Floats:
        """A column as finite numbers; zero outside ``rows``."""
        column = self.raw[name]
        if rows is not None and not rows.all():
            values = np.zeros(len(rows))
            values[rows] = replace(self, raw={name: column[rows]}).numbers(name)
            return values
        if pd.api.types.is_numeric_dtype(column):
            values = column.to_numpy(float, copy=True, na_value=np.nan)
            if np.isfinite(values).all():
                return values
        text = self.table.engine.query("SELECT * FROM {rows}", rows=column.astype("string").to_frame(name))
        saved_as_text = not pd.api.types.is_numeric_dtype(column)
        dot_may_group = saved_as_text and self.table.dot_may_group
        number = number_sql(text, name, dot_may_group=dot_may_group, saved_alike=self.table.saved_alike)
        return np.asarray(text.project(f"{number} AS x").fetchnumpy()["x"], float)


def count(
    table: Table,
    words: Iterable[Key | None],
    figures: Iterable[str | None] = (),
    *,
    each: bool = False,
    summary: Mapping[str, Summary] | None = None,
    id: str | None = None,
) -> Counted:
    """Count in the table's own engine. With ``each``, keep a row for every case, in the table's order.

    ``summary`` names columns of numbers of which the highest or the mean value will do, for rows that are
    otherwise identical. A file's ``id`` is looked at in the same scan, where few rows will come back.
    """
    keys, numbers = [key for key in words if key], [name for name in figures if name]
    summary = {name: how for name, how in (summary or {}).items() if name not in keys and not each}
    id = id if table.own and not each and not numbers else None
    data = _fetch(listed_out(table) if each else table, [*keys, *numbers], summary, id, each=each)
    coded = {k: Coded.of_months(data[k], k) if isinstance(k, Month) else Coded.of(data[k]) for k in keys}
    if COUNT not in data and not numbers and not each:
        example, frequency = counted_rows(*(column.codes for column in coded.values()))
        return Counted(table, frequency, {key: c.take(example) for key, c in coded.items()}, {})
    rows = len(next(iter(data.values())))
    frequency = data[COUNT].to_numpy(np.int64) if COUNT in data else np.ones(rows, np.int64)
    differ = _HASHES in data and len(frequency) > 0 and all_differ(np.concatenate(data[_HASHES].tolist()))
    return Counted(
        table, frequency, coded, {n: data[n] for n in numbers}, np.arange(rows) if each else None, differ
    )


def _fetch(
    table: Table, keys: list[Key], summary: Mapping[str, Summary], id: str | None, *, each: bool
) -> dict[Key, "pd.Series[Any]"]:
    """The columns in memory. A lazy table sends only their distinct combinations, with `COUNT`."""
    column = {key: key.column if isinstance(key, Month) else key for key in keys}
    if isinstance(table.data, pd.DataFrame):
        column |= {COUNT: COUNT} if COUNT in table.data else {}
        return {key: table.data[name] for key, name in column.items()}
    column |= {_HASHES: id} if id else {}
    picked, alias = aliases(dict.fromkeys(column.values())), {key: f"k{n}" for n, key in enumerate(column)}
    lazy = pick(table.in_order() if each else table.data, picked)
    lazy = in_microseconds(lazy, [picked[key.column] for key in keys if isinstance(key, Month)])
    kinds, values = lazy.collect_schema(), {}
    for key, name in column.items():
        value = nw.col(picked[name])
        values[alias[key]] = coarsened(value, kinds[picked[name]]) if isinstance(key, Month) else value
    lazy = lazy.select(**values)
    if each:
        rows = table.collect(lazy)
    elif id:
        *groups, ids = values
        listed = f"count(*) AS {COUNT}, list({hash_sql(ids)}) AS {ids}"
        rows = table.collect(nw.from_native(lazy.to_native().aggregate(", ".join([*groups, listed]))))
    else:
        rows = _grouped(table, lazy, {alias[name]: how for name, how in summary.items()})
    named = {key: rows[name].rename(str(key)) for key, name in alias.items()}
    return named if each else named | {COUNT: rows[COUNT]}


def _grouped(table: Table, rows: nw.LazyFrame[Any], summary: Mapping[str, Summary]) -> pd.DataFrame:
    """The distinct rows and their counts, with the ``summary`` of columns that hold plain numbers.

    Blanks and each sign stay apart, for the reader to judge. Any other spelling is left to it whole.
    """
    kinds, plain = rows.collect_schema(), rows
    texts = [name for name in summary if not kinds[name].is_numeric()]
    if texts and (not table.own or table.dot_may_group):
        return _grouped(table, rows, {name: how for name, how in summary.items() if name not in texts})
    for name in summary:
        if name in texts:
            number = f"TRY_CAST({name} AS DOUBLE)"
            odd = f"NOT coalesce(isfinite({number}), {name} IS NULL) AS odd_{name}"
            plain = nw.from_native(plain.to_native().project(f"* REPLACE ({number} AS {name}), {odd}"))
        elif kinds[name].is_float():
            exact = nw.col(name) if summary[name] == "max" else nw.col(name).cast(nw.Float64)
            plain = plain.with_columns(exact.fill_nan(None))
        plain = plain.with_columns((nw.col(name) < 0).alias(f"sign_{name}"))
    keys = [name for name in plain.columns if name not in summary]
    totals = [getattr(nw.col(name), how)() for name, how in summary.items()]
    found = table.collect(plain.group_by(*keys).agg(nw.len().alias(COUNT), *totals))
    if spelt := [name for name in texts if found[f"odd_{name}"].any()]:
        return _grouped(table, rows, {name: how for name, how in summary.items() if name not in spelt})
    return found


def listed_out(table: Table) -> Table:
    """The table with a row for every case, where it was counted already."""
    rows = table.data
    if not isinstance(rows, pd.DataFrame) or COUNT not in rows:
        return table
    return replace(table, data=rows.loc[rows.index.repeat(rows[COUNT]), table.columns].reset_index(drop=True))
