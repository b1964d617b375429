"""Array types, and numbering the distinct rows of integer columns."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]

Statistic = Callable[[Floats], Floats]
"""From totals, a row for each cell and a column for each replicate, to a value for each replicate."""


def distinct(*columns: Ints | None) -> tuple[Ints, Ints]:
    """Number the distinct rows of non-negative columns, in sorted order, passing over ``None``.

    Returns each row's number, and for each number the position of a row that has it.
    """
    given = [column for column in columns if column is not None]
    key, span = given[0].astype(np.int64), int(given[0].max(initial=0)) + 1
    for column in given[1:]:
        radix = int(column.max(initial=0)) + 1
        if span * radix >= 1 << 62:
            key = np.unique(key, return_inverse=True)[1]
            span = len(key)
        key *= radix
        key += column
        span *= radix
    if span > 8 * len(key) + 4096:
        values, number = np.unique(key, return_inverse=True)
        example = np.empty(len(values), np.int64)
        example[number] = np.arange(len(key))
        return number, example
    example = np.full(span, -1)
    example[key] = np.arange(len(key))
    occupied = example >= 0
    return (np.cumsum(occupied) - 1)[key], example[occupied]


def total_by(number: Ints, values: Floats | Ints, length: int = 0) -> Floats:
    return np.bincount(number, values, length).astype(np.float64, copy=False)


def largest_by(number: Ints, values: Floats, length: int, empty: float = 0.0) -> Floats:
    largest = np.full(length, empty)
    np.maximum.at(largest, number, values)
    return largest


def ratio(top: Floats, bottom: Floats) -> Floats:
    """A quotient that is NaN, without a warning, where there is nothing to divide by."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return top / bottom
