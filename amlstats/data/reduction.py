"""Shrinking a large table in its engine, where weights, amounts or clusters make most rows distinct."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import narwhals as nw
import numpy as np
import pandas as pd

from amlstats.data.counting import COUNT, Key
from amlstats.data.months import Month, coarsened, in_microseconds
from amlstats.data.roles import Roles
from amlstats.errors import InputError
from amlstats.io.engine import reading
from amlstats.io.numbers import number_sql
from amlstats.io.sql import Frame, Select
from amlstats.io.table import HIDDEN, Table, pick
from amlstats.stats.design import BANDS_PER_DOUBLING

MANY_ROWS = 500_000
"""Past this, weights or amounts of one band are replaced by their mean. No engine may differ in that."""
MULTIPLICITY = f"{HIDDEN}multiplicity"
"""In a reduced table, how many clusters have just the same rows as this row's."""
_HALF_OF_THE_DIGITS = 2.0**26


def reduced(table: Table, roles: Roles, keys: Iterable[Key | None]) -> Table:
    """The columns in use, counted, with like clusters, weights or amounts merged; or the table as it is."""
    size = roles.weight or (None if roles.cluster else roles.amount)
    used, special = [key for key in [*keys, size] if key], roles.cluster or size
    columns = [key.column if isinstance(key, Month) else key for key in used]
    distinct_anyway = roles.unit or roles.runs > 1 or len(list(filter(None, roles.numbers))) > bool(size)
    if not special or columns.count(special) > 1 or distinct_anyway or _is_small(table):
        return table
    engine = table
    if isinstance(table.data, pd.DataFrame):
        if roles.cluster and roles.weight:  # Few such clusters are alike, and their rows are here already.
            return table
        engine = table.with_relation(replace(table, data=table.data[list(dict.fromkeys(columns))]).relation)
    rows, alias = working_rows(engine, used)
    found = (_by_cluster if roles.cluster else _by_weight)(engine, rows, alias[special])
    if found is None:
        return table
    return replace(table, data=found.rename(columns={new: old for old, new in alias.items()}), own=False)


def working_rows(table: Table, keys: Sequence[Key]) -> tuple[Frame, dict[str, str]]:
    """The columns of some keys, and their working names. Of a date, only enough to tell its month is kept."""
    assert not isinstance(table.data, pd.DataFrame)
    columns = dict.fromkeys(key.column if isinstance(key, Month) else key for key in keys)
    alias = {name: f"c{place}" for place, name in enumerate(columns)}
    dates = [alias[column] for column in columns if column not in keys]
    rows = in_microseconds(pick(table.data, alias), dates)
    for name in dates:
        rows = rows.with_columns(coarsened(nw.col(name), rows.collect_schema()[name]).alias(name))
    return rows, alias


def _is_small(table: Table) -> bool:
    if isinstance(table.data, pd.DataFrame):
        return len(table.data) <= MANY_ROWS
    return bool(table.files) and sum(file.path.stat().st_size for file in table.files) < MANY_ROWS


def _by_cluster(table: Table, rows: Frame, cluster: str) -> pd.DataFrame | None:
    """Each distinct content of a cluster once, named by its 64-bit hash. A blank cluster stays blank."""
    if rows.implementation.is_polars():
        return None
    kind, others = rows.collect_schema()[cluster], [name for name in rows.columns if name != cluster]
    name = nw.col(cluster).fill_nan(None) if kind.is_float() else nw.col(cluster)
    if not kind.is_numeric():
        name = name.cast(nw.String).str.strip_chars()
        name = nw.when(name != "").then(name)
    named = rows.with_columns(name.alias(cluster))
    within = Select.of(table, named.group_by(*rows.columns).agg(nw.len().alias("cases")))
    whole = f"bit_xor({within.digest([*others, 'cases'])}) OVER (PARTITION BY {cluster})"
    content = f"if({cluster} IS NULL, NULL, {whole}) AS {cluster}"
    contents = within.then(f"SELECT {', '.join(others)}, cases, {content} FROM {{rows}}").frame
    found = table.collect(contents.group_by(*contents.columns).agg(nw.len().alias(MULTIPLICITY)))
    return found.assign(**{COUNT: found["cases"] * found[MULTIPLICITY]}).drop(columns="cases")


def _by_weight(table: Table, rows: Frame, weight: str) -> pd.DataFrame | None:
    """Rows that differ only in a weight or amount within one band, at their mean. Zero has its own band."""
    numbers = _as_numbers(table, rows, weight)
    if numbers is None:
        return None
    value = nw.col(weight)
    usable = (value.is_finite() & (value >= 0)).fill_null(False).cast(nw.Int64).sum().cast(nw.Int64)
    cases, good, top = table.collect(numbers.select(nw.len(), good=usable, top=value.max())).iloc[0]
    if cases <= MANY_ROWS or good < cases or not top:
        return None  # Whatever is wrong with the weights is for their reader to say.
    steps = (nw.when(value > 0).then(value / float(top)).log(2) * -BANDS_PER_DOUBLING).round()
    # Sums of whole numbers are exact, and so the same in any engine and order. Scaling by 2 loses nothing.
    scale = 2.0 ** -np.ceil(np.log2(top)) * _HALF_OF_THE_DIGITS
    doublings = (nw.col("band").fill_null(0) / BANDS_PER_DOUBLING).floor()
    scaled = value * float(scale) * nw.lit(2.0) ** doublings
    digits = {"high": scaled.floor(), "low": ((scaled - scaled.floor()) * _HALF_OF_THE_DIGITS).floor()}
    split = numbers.with_columns(band=steps).with_columns(**{n: x.cast(nw.Int64) for n, x in digits.items()})
    keys = [name for name in rows.columns if name != weight]
    totals = (nw.col(name).sum().cast(nw.Int64) for name in digits)
    found = table.collect(split.group_by(*keys, "band").agg(nw.len().alias(COUNT), *totals))
    total = found["high"] + found["low"] / _HALF_OF_THE_DIGITS
    mean = total / found[COUNT] / scale / 2.0 ** (found["band"].fillna(0) // BANDS_PER_DOUBLING)
    return found[[*keys, COUNT]].assign(**{weight: mean})


def _as_numbers(table: Table, rows: Frame, weight: str) -> Frame | None:
    """The rows with their weights as doubles, if the engine can read them."""
    if rows.collect_schema()[weight].is_numeric():
        return rows.with_columns(nw.col(weight).cast(nw.Float64))
    if not rows.implementation.is_duckdb():
        return None
    native = rows.to_native()
    try:
        with reading():
            number = number_sql(
                native, weight, dot_may_group=table.dot_may_group, saved_alike=table.saved_alike
            )
    except InputError:
        return None
    numbers: Frame = nw.from_native(native.project(f"* REPLACE ({number} AS {weight})"))
    return numbers
