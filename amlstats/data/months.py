"""The month of a date, however the date is stored or spelled."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any

import narwhals as nw
import pandas as pd

from amlstats.errors import InputError
from amlstats.io.table import Table, pick

_YEAR_FIRST = re.compile(r"(\d{4})(?:[-/.年]\s*(0?[1-9]|1[0-2])(?!\d)|(0[1-9]|1[0-2])(?:[0-3]\d)?(?!\d))")
_YEAR_LAST = re.compile(r"(\d{1,2})[-/.](\d{1,2})[-/.](\d{4})(?!\d)")
_SERIAL = re.compile(r"([3-6]\d{4})([.,]\d*)?")
"""A spreadsheet's count of days, from 1982 to 2091."""
_SERIAL_ZERO = pd.Timestamp("1899-12-30")
_TIME_OF_DAY = r"[ T]\d\d?:\d\d[\d:.]*( ?[AaPp][Mm])?( ?[+-][\d:]+|Z)?"


@dataclass(frozen=True)
class Month:
    """The month of a column's dates. Times that carry a zone are cut in ``zone``."""

    column: str
    zone: str | None = None

    def __str__(self) -> str:
        return f"{self.column}:month"


def time_zone(table: Table, column: str) -> str | None:
    """The zone that a column of times carries, if any."""
    if isinstance(table.data, pd.DataFrame):
        zone = getattr(table.data[column].dtype, "pyarrow_dtype", table.data[column].dtype)
        return str(zone.tz) if getattr(zone, "tz", None) else None  # type: ignore[union-attr]
    kind = in_microseconds(pick(table.data, {column: "times"}), ["times"]).collect_schema()["times"]
    if not (isinstance(kind, nw.Datetime) and kind.time_zone):
        return None
    if table.files:  # DuckDB drops the zone that a Parquet file states.
        from pyarrow.parquet import read_schema

        stated = read_schema(table.files[0].path)
        return str(stated.field(column).type.tz) if column in stated.names else kind.time_zone
    return kind.time_zone


def in_microseconds(rows: nw.LazyFrame[Any], columns: Collection[str]) -> nw.LazyFrame[Any]:
    """The rows, with any nanoseconds cut off these columns.

    DuckDB would round a month's last instant into the next, and narwhals does not know its zoned nanoseconds.
    """
    if not columns or not rows.implementation.is_duckdb():
        return rows
    native = rows.to_native()
    kinds = dict(zip(native.columns, map(str, native.types), strict=True))
    for name in (name for name in columns if kinds[name].endswith("_NS")):
        rounded = f"{name}::{kinds[name].removesuffix('_NS')}"
        cut = f"{rounded} - to_microseconds(({rounded}::{kinds[name]} > {name})::INT)"
        native = native.project(f"* REPLACE ({cut} AS {name})")
    found: nw.LazyFrame[Any] = nw.from_native(native)
    return found


def coarsened(dates: nw.Expr, kind: nw.dtypes.DType) -> nw.Expr:
    """Fewer distinct dates, each in the same month as before, so that counting them gives few rows."""
    if kind == nw.String:
        year_first = dates.str.slice(4, 1).is_in(["-", "/"]) & dates.str.slice(7, 1).is_in(["-", "/"])
        return nw.when(year_first).then(dates.str.head(7)).otherwise(dates.str.replace_all(_TIME_OF_DAY, ""))
    if isinstance(kind, nw.Datetime) and kind.time_zone:
        # The engine may count days in another zone, which matters only at either end of a month.
        middle = dates.dt.truncate("1mo").dt.offset_by("14d")
        return nw.when(dates.dt.day().is_between(3, 26)).then(middle).otherwise(dates.dt.truncate("1m"))
    return dates.dt.truncate("1mo") if kind in (nw.Datetime, nw.Date) else dates


def local(dates: "pd.Series[Any]", zone: str | None) -> "pd.Series[Any]":
    """Stored times as the start of their month on the clocks of ``zone``. Anything else is left alone."""
    if dates.dtype.kind != "M":
        return dates
    clock = dates.dt.tz_convert(zone).dt.tz_localize(None) if getattr(dates.dt, "tz", None) else dates
    return pd.Series(
        clock.astype("datetime64[us]").to_numpy().astype("datetime64[M]").astype("datetime64[s]")
    )


def months(column: str, texts: Iterable[str]) -> dict[str, str]:
    """The month of each date, as in 2026-01. The whole column decides whether days or months come first."""
    found, numeric = {}, {}
    for text in filter(None, texts):
        if match := _YEAR_FIRST.match(text):
            found[text] = f"{match[1]}-{int(match[2] or match[3]):02}"
        elif match := _SERIAL.fullmatch(text):
            found[text] = f"{_SERIAL_ZERO + pd.Timedelta(days=int(match[1])):%Y-%m}"
        elif match := _YEAR_LAST.match(text):
            numeric[text] = match
        else:
            spelled = re.search(r"[A-Za-z]{3}", text) and re.search(r"\d{4}|\d\d?-[A-Za-z]{3}-\d\d", text)
            date = pd.to_datetime([text if spelled else ""], errors="coerce", format="mixed")[0]
            if pd.isna(date):
                raise InputError(f"Column {column!r} holds {text!r}, which is not a date such as 2026-01-31.")
            found[text] = f"{date:%Y-%m}"
    readings = [
        {text: f"{match[3]}-{int(match[place]):02}" for text, match in numeric.items()}
        for place in (1, 2)
        if all(1 <= int(match[place]) <= 12 for match in numeric.values())
    ]
    if not readings or readings[0] != readings[-1]:
        raise InputError(
            f"The dates of column {column!r}, such as {min(numeric)!r}, do not show whether the day or "
            "the month comes first. Save them year first, as 2026-01-31."
        )
    return found | readings[0]
