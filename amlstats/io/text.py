"""One spelling for a value, whatever format or engine it came in."""

import json
import math
from datetime import date
from decimal import Decimal
from typing import Any

import narwhals as nw

from amlstats.errors import InputError

MAX_DIGITS = 300
"""Of a whole number in the data. A float holds little more."""


def as_text(value: Any) -> str:
    """A value as text: 7.0 is ``7``, a list or record is JSON, and missing is empty."""
    if isinstance(value, str):
        return value
    if type(value) is int or type(value) is float:  # Most cells of a sheet, so they come early.
        return "" if value != value else str(int(value) if value % 1 == 0 else value)
    if isinstance(value, dict | list):
        try:
            return json.dumps(value, ensure_ascii=False, default=_plain)
        except (ValueError, TypeError, RecursionError) as error:
            raise InputError(f"A list or record in the data cannot be written as JSON: {error}.") from None
    if hasattr(value, "tolist"):
        return as_text(value.tolist())
    if value is None or value != value:
        return ""
    if isinstance(value, Decimal) and math.isfinite(value) and value == int(value):
        return str(int(value))
    return str(value).removesuffix(" 00:00:00") if isinstance(value, date) else str(value)


def _plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else str(value)


def text_of(frame: nw.LazyFrame[Any], column: str) -> nw.Expr:
    """A column of ids as `as_text` spells them, in the frame's own engine."""
    value, kind = nw.col(column), frame.collect_schema()[column]
    if kind.is_float():
        value = value.cast(nw.Float64).fill_nan(None)
    text = value.cast(nw.String)
    if kind.is_float() or kind.is_decimal():
        whole = value.cast(nw.Float64).fill_null(0).clip(-(2**62), 2**62).cast(nw.Int64)
        text = nw.when(value == whole).then(whole.cast(nw.String)).otherwise(text)
    return nw.when(~value.is_null()).then(text)  # pandas 2 would spell a missing value out.
