"""From rows of cells, as people lay them out, to a table with no row dropped or shifted.

These rules are the same for text files and spreadsheets, at every size.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from amlstats.errors import InputError, plural
from amlstats.io.table import ReadOptions, Table, file_columns, fold_name

Row = tuple[int, list[str]]
"""A line number and that line's cells."""

HEADER_WITHIN_ROWS = 60
_NEVER_A_NAME = r"grand\s+total|sub-?totals?|zwischensumme|小计|合计|总计"
TOTAL = rf"(?:{_NEVER_A_NAME}|totals?(?:\s+(?:cases|rows|records))?|sum|summe|gesamt|totaal)(?:\s*\(.*\))?"
"""How a row of totals starts, as a pattern that Python and DuckDB both read."""
_TOTAL = re.compile(rf"{TOTAL}[: ]*")


class Header(NamedTuple):
    """A guess at the header row. Better guesses compare greater."""

    wanted: int
    filled: int
    earliness: int

    @property
    def position(self) -> int:
        return -self.earliness


def find_header(rows: Iterable[list[str]], wanted: Sequence[str]) -> Header:
    """The first row that holds two of the wanted names; or one; or else the usual number of fields."""
    names = {fold_name(name) for name in wanted}
    guesses = [Header(0, 0, 0)]
    for position, row in enumerate(islice(rows, HEADER_WITHIN_ROWS)):
        cells = [fold_name(cell) for cell in row if cell.strip()]
        guesses.append(Header(len(names.intersection(cells)), len(cells), -position))
        if guesses[-1].wanted > 1:
            return guesses[-1]
    if max(guesses).wanted:
        return next((g for g in guesses if g.wanted and g.filled > 1), max(guesses))
    usual = sorted(guess.filled for guess in guesses if guess.filled)
    return next(guess for guess in guesses if not usual or guess.filled >= usual[len(usual) // 2])


def split_header(rows: Iterable[Row], name: str, options: ReadOptions) -> tuple[Row, int, Iterator[Row]]:
    """The header, how many fields a case has, and the rows under it. A title and empty rows are left out."""
    filled = (row for row in rows if "".join(row[1]).strip())
    head = list(islice(filled, HEADER_WITHIN_ROWS))
    if not head:
        raise InputError(f"{name} is empty.")
    (line, header), *body = head[find_header((cells for _, cells in head), options.wanted).position :]
    # Some exports end the header, or every row but the header, with a separator.
    width = len(body[0][1]) if body else len(header)
    if any(map(str.strip, header[width:])) or any(
        len(cells) != width for _, cells in body if cells != header
    ):
        width = len(header)
    return (line, header[:width]), width, chain(body, filled)


def read_grid(rows: Iterable[Row], name: str, options: ReadOptions) -> Table:
    """The cases under the header."""
    (_, header), width, body = split_header(rows, name, options)
    names, repeated = file_columns(header, name)
    cases = _cases(body, header, width, name)
    return Table.of(name, options.engine.store(names, cases), options.engine, repeated)


def _cases(rows: Iterable[Row], header: list[str], width: int, name: str) -> Iterator[list[str]]:
    """The rows but for repeats of the header. No message quotes one: it may name a customer."""
    columns, kept = [fold_name(cell) for cell in header], len(header)
    titles, fold_uncached = set(columns), fold_name.__wrapped__  # Ids would only churn its cache.
    # "Total" closes a table if no case follows it. Elsewhere it may be a customer's name or a segment's.
    latest: tuple[int, str] | None = None
    closing, names = [], set()
    for line, cells in rows:
        first = cells[0].strip() or next(filter(str.strip, cells))
        if (opening := fold_uncached(first)) in titles:
            again = [fold_name(cell) for cell in cells]
            if again[:kept] == columns and not any(again[kept:]):
                closing.append(latest)
                latest = None
                continue
            if sorted(again) == sorted(columns):
                raise InputError(f"{name} has its header again on line {line}, in another order.")
        if latest and sum(bool(cell.strip()) for cell in cells) > 1:  # One cell alone is a footnote.
            names.add(latest[1])
            latest = None
        if _TOTAL.fullmatch(opening):
            latest = line, first.partition("(")[0].strip()
            if re.match(_NEVER_A_NAME, opening):
                raise _total_row(name, *latest)
        if len(cells) != width or any(cells[kept:]):
            if latest:
                raise _total_row(name, *latest)
            raise InputError(
                f"{name} has {plural(len(cells), 'field')} on line {line}, but {kept} in its header."
            )
        yield cells[:kept]
    for line, word in filter(None, [*closing, latest]):
        if word not in names:
            raise _total_row(name, line, word)


def _total_row(name: str, line: int, word: str) -> InputError:
    return InputError(
        f"{name} has a total row, {word!r}, on line {line}. Delete it: each row must be one case."
    )
