"""Numbers and lists as text."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from amlstats.results.tables import Cell


def number(
    value: float | None, *, percent: bool = True, signed: bool = False, limits: Collection[float] = ()
) -> str:
    """A rate or an index, with enough digits that it never looks like 0, 1 or one of ``limits`` unless it is.

    Returns
    -------
    str
        The number as a result would print it.

    Examples
    --------
    >>> aml.number(0.8893), aml.number(0.0000858), aml.number(0.79996, limits=[0.8])
    ('88.9%', '0.0086%', '79.996%')
    """
    if value is None or math.isnan(value):
        return "undefined"
    if value == math.inf:
        return "infinity"
    nearest = min(abs(value), abs(1 - abs(value)))
    sign = "+" if signed and abs(value) >= 1e-12 else ""
    if nearest < 1e-12:
        return f"{round(value) * 100:{sign}d}%" if percent else f"{round(value):{sign}d}"

    def text(value: float, digits: int) -> str:
        return f"{value:{sign}.{digits - 2}%}" if percent else f"{value:{sign}.{digits}f}"

    digits = min(9, max(3, 1 - math.floor(math.log10(nearest) + 1e-9)))
    while any(abs(value - limit) > 1e-14 and text(value, digits) == text(limit, digits) for limit in limits):
        digits += 1
    return text(value, digits)


@dataclass(frozen=True)
class Scale:
    """How one figure is written. A ``difference`` has a sign and, between rates, is in percentage points."""

    percent: bool = True
    difference: bool = False
    limits: Collection[float] = ()

    def _number(self, value: float | None) -> str:
        return number(value, percent=self.percent, signed=self.difference, limits=self.limits)

    def value(self, value: float | None) -> str:
        return self._number(value).replace("%", " pt" if self.difference else "%")

    def limit(self, limit: float) -> str:
        """A limit as it was typed, with no further digits."""
        text = f"{100 * limit if self.percent else limit:.12f}".rstrip("0").rstrip(".")
        return text + (" pt" if self.difference else "%") * self.percent

    def span(self, low: float, high: float) -> str:
        text = "" if math.isnan(low) else f"{self._number(low)} to {self._number(high)}"
        return text.replace("%", "") if self.difference else text

    def cell(self, value: float, low: float, high: float) -> Cell:
        return Cell(self.value(value), self.span(low, high))

    def figure(self, value: float, low: float, high: float) -> str:
        """The value, and its interval if it has one."""
        return str(self.cell(value, low, high))


def level(confidence: float) -> str:
    return f"{100 * confidence:g}%"


def p_text(p: float) -> str:
    return "" if math.isnan(p) else "<0.0001" if p < 1e-4 else f"{p:.2g}"


def threshold(score: float) -> str:
    """Every digit that is needed for the same cases to raise an alert when this is typed back."""
    return repr(float(score)).removesuffix(".0")


def roughly(count: int) -> str:
    """A planned size, rounded up to two digits."""
    step = 10 ** (len(str(count)) - 2) if count >= 100 else 1
    return f"{math.ceil(count / step) * step:,}"


def series(words: Sequence[str], limit: int = 6, last: str = "and") -> str:
    """``a``, ``a and b``, ``a, b and c``, or a few and a count of the rest."""
    if len(words) > limit:
        words = [*words[: limit - 1], f"{len(words) - limit + 1} others"]
    return f" {last} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def verb(subjects: Collection[object], stem: str) -> str:
    """``meets`` for one subject, ``meet`` for several."""
    return stem + "s" * (len(subjects) == 1)
