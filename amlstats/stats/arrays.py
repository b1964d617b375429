"""Array types, and numbering the distinct rows of integer columns."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]

Statistic = Callable[[Floats], Floats]
"""From totals, a row for each cell and a column for each replicate, to a value for each replicate."""

CHUNK = 1 << 17
"""Rows that are worked on at a time, where NumPy would otherwise widen a long array in fresh memory."""


def _keys(columns: Sequence[Ints]) -> tuple[Ints, int]:
    """A number for each row that sorts as the columns do, in the narrowest type; and their span."""
    span = int(columns[0].max(initial=0)) + 1
    key = columns[0].astype(np.min_scalar_type(-span - 1), copy=False)
    for column in columns[1:]:
        radix = int(column.max(initial=0)) + 1
        if span * radix >= 1 << 62:
            key = np.unique(key, return_inverse=True)[1]
            span = len(key)
        span *= radix
        key = np.multiply(key, radix, dtype=np.min_scalar_type(-span - 1), casting="unsafe")
        np.add(key, column, out=key, casting="unsafe")
    return key, span


def counted_rows(*columns: Ints) -> tuple[Ints, Ints]:
    """The position of one of each distinct row, in sorted order, and how often it occurs."""
    key, span = _keys(columns)
    if span > 32 or not len(key):
        number, example = distinct(key)
        return example, np.bincount(number)
    found = [(same.argmax(), np.count_nonzero(same)) for same in (key == value for value in range(span))]
    example, count = np.array([pair for pair in found if pair[1]], np.int64).reshape(-1, 2).T
    return example, count


def distinct(*columns: Ints | None) -> tuple[Ints, Ints]:
    """Number the distinct rows of non-negative columns, in sorted order, passing over ``None``.

    Returns each row's number, and for each number the position of a row that has it.
    """
    key, span = _keys([column for column in columns if column is not None])
    if span > 4 * len(key) + 4096:
        order, key = _sorted(key, span)
        first = np.ones(len(key) + 1, bool)
        np.not_equal(key[1:], key[:-1], out=first[1:-1])
        number = np.empty(len(key), np.int64)
        number[order] = np.cumsum(first[:-1]) - 1
        return number, order[first[1:]]
    table = np.full(span, -1)
    table[key] = np.arange(len(key))
    occupied = np.flatnonzero(table >= 0)
    example, table[occupied] = table[occupied], np.arange(len(occupied))
    return table.take(key), example


def _sorted(key: Ints, span: int) -> tuple[Ints, Ints]:
    """The stable order of some keys, and the keys in it. Sorting each with its place beats an argsort."""
    bits = len(key).bit_length()
    if span >> (63 - bits):
        order = key.argsort(kind="stable")
        return order, key[order]
    packed = np.sort(key.astype(np.int64) << bits | np.arange(len(key)))
    return packed & ((1 << bits) - 1), packed >> bits


def members(number: Ints, length: int = 0) -> list[Ints]:
    """The places of each number, from 0."""
    ends = np.cumsum(np.bincount(number, minlength=length))
    return np.split(np.argsort(number.astype(np.min_scalar_type(len(ends))), kind="stable"), ends[:-1])


def total_by(number: Ints, values: Floats | Ints, length: int = 0) -> Floats:
    if (
        len(number) > CHUNK
        and values.dtype.kind == "i"
        and (size := max(length, int(number.max()) + 1)) < CHUNK
    ):
        # Sums of whole numbers are the same in any order.
        return sum((total_by(number[own], values[own], size) for own in _chunks(number)), np.zeros(size))
    return np.bincount(number, values, length).astype(np.float64, copy=False)


def _chunks(values: Floats | Ints) -> Iterator[slice]:
    return (slice(start, start + CHUNK) for start in range(0, len(values), CHUNK))


@dataclass(frozen=True, eq=False)
class Weights:
    """Rows of ``count`` things that weigh ``each``, or else 1."""

    count: Floats | Ints
    each: Floats | None = None

    def take(self, rows: Ints | slice) -> "Weights":
        return Weights(self.count[rows], None if self.each is None else self.each[rows])

    def padded(self, rows: int) -> "Weights":
        """The same, with further rows that hold nothing."""
        none: Any = np.zeros(rows, np.int8)
        return Weights(np.append(self.count, none), None if self.each is None else np.append(self.each, none))

    def times(self, factor: Floats) -> "Weights":
        return Weights(self.count, factor if self.each is None else self.each * factor)

    def by(self, number: Ints, length: int = 0) -> Floats:
        """The totals, to the same last digit however the rows are ordered or split.

        The leading digits are summed exactly, and any error in the rest is too small to show.
        """
        if self.each is None:
            return total_by(number, self.count, length)
        shift = 2.0 ** np.frexp(2 * self.count.sum() * np.abs(self.each).max(initial=0))[1]
        leading = self.each + shift
        leading -= shift
        rest = total_by(number, (self.each - leading) * self.count, length)
        return total_by(number, np.multiply(leading, self.count, out=leading), length) + rest


def bands(values: Floats, per_doubling: int) -> Ints:
    """How many steps each value lies below the largest, on a log scale. Zero has the last step."""
    steps = np.maximum(values / (values.max(initial=0) or 1), 2.0**-100)
    np.log2(steps, out=steps)
    steps *= -per_doubling
    return np.rint(steps, out=steps).astype(np.int32)


def reached(floors: Floats, values: Floats) -> Ints:
    """How many of some rising floors each value reaches. For many values, most are read from a table."""
    if len(values) < 50_000 or len(floors) > np.iinfo(np.int16).max // 2:
        return floors.searchsorted(values, "right")
    # The leading bits of a float are its sign and then its size, so they sort the numbers from 0 outward.
    size = 1 << 19
    own = (np.where(floors < 0, -1, 1) * (_leading_bits(np.abs(floors)) + 0.5) + size).astype(int)
    table = np.arange(len(floors) + 1, dtype=np.int16).repeat(np.diff(own, prepend=0, append=2 * size))
    table[[*own, size - 1, size]] = -1
    table = np.append(table[size:], table[size - 1 :: -1])
    found: Ints = np.concatenate([table.take(_leading_bits(values[own])) for own in _chunks(values)])
    close = np.flatnonzero(found < 0)
    found[close] = floors.searchsorted(values[close], "right")
    return found


def _leading_bits(values: Floats) -> Ints:
    with np.errstate(over="ignore"):
        bits = values.astype(np.float32).view(np.uint32)
    return np.right_shift(bits, 12, out=bits).view(np.int32)


def largest_by(number: Ints, values: Floats, length: int, empty: float = 0.0) -> Floats:
    largest = np.full(length, empty)
    np.maximum.at(largest, number, values)
    return largest


def share(part: Floats, whole: Floats) -> Floats:
    """A quotient that is 0 where there is nothing to divide by."""
    found: Floats = np.divide(part, whole, out=np.zeros(len(whole)), where=whole > 0)
    return found


def nan_as_zero(values: Floats) -> Floats:
    """As `numpy.nan_to_num`, which takes several times as long on a few values."""
    return np.where(np.isnan(values), 0, values)


def ratio(top: Floats, bottom: Floats) -> Floats:
    """A quotient that is NaN, without a warning, where there is nothing to divide by."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return top / bottom
