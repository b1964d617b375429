"""The one transaction schema, and what every known dataset provides."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Literal

from amlstats.errors import InputError
from amlstats.io.engine import Relation, literal, quote, reading
from amlstats.io.table import Table

SCHEMA = {
    "id": "VARCHAR",
    "timestamp": "TIMESTAMP",
    "sender": "VARCHAR",
    "receiver": "VARCHAR",
    "amount": "DOUBLE",
    "currency": "VARCHAR",
    "channel": "VARCHAR",
}
"""All that a detector may see. ``currency`` is NULL where the dataset names none."""

Columns = dict[str, str]
"""The SQL of each column, by name."""

NORMAL = "normal"
_YEAR_FIRST = r"\d{4}[-/]\d\d?[-/]\d\d?([ T]\d\d?:\d\d(:\d\d(\.\d+)?)?(Z|[+-][\d:]+)?)?"


@dataclass(frozen=True)
class Prepared:
    """A dataset's file, ready to be counted.

    ``rows`` is lazy and in the source's order. It holds the source's columns, the id, ``label`` and, where
    they are known, ``typology`` and ``attempt``. ``transactions`` gives the same rows in `SCHEMA`; the first
    call reads and checks the whole file. ``extra_inputs`` are the other files that were read.
    """

    rows: Relation
    transactions: Callable[[], Relation] | None
    extra_inputs: tuple[Path, ...] = ()


@dataclass(frozen=True)
class Dataset:
    """A known format: the names that find its header, its id column, and how to read it.

    ``columns`` gives the id, ``label`` and any other column to add, and ``fields`` gives `SCHEMA` without the
    id. ``patterns`` takes a patterns file or finds one, and gives it with the columns that it adds.
    """

    header: tuple[str, ...]
    id: str
    columns: Callable[[Table], Columns]
    fields: Callable[[Table], Columns] | None = None
    patterns: Callable[[Table, Path | None], tuple[tuple[Path, ...], Columns]] | None = None
    unlabelled: Literal["drop"] | None = None

    @reading()
    def prepare(self, table: Table, patterns: Path | None = None) -> Prepared:
        """The table with the dataset's columns, each in place of any that had its name."""
        if patterns and not self.patterns:
            raise InputError("Only amlworld has a patterns file. Leave out patterns.")
        own = self.columns(table)
        used, schemes = self.patterns(table, patterns) if self.patterns else ((), {})
        added = own | schemes
        replaced = {table.find(name): name for name in added}
        names = dict.fromkeys([*(replaced.get(column, column) for column in table.columns), *added])
        rows = table.relation.project(", ".join(f"{added.get(n, quote(n))} AS {quote(n)}" for n in names))
        return Prepared(
            rows, cache(partial(_transactions, table, self.fields)) if self.fields else None, used
        )


@reading()
def _transactions(table: Table, fields: Callable[[Table], Columns]) -> Relation:
    sql = {"id": row_id(table), **fields(table)}
    columns = ", ".join(f"CAST({sql[name]} AS {kind}) AS {name}" for name, kind in SCHEMA.items())
    return table.engine.keep(table.relation.project(columns))


def text(table: Table, name: str) -> str:
    """SQL for a column as trimmed text, NULL where it is blank."""
    return f"nullif(trim(CAST({quote(table.column(name))} AS VARCHAR)), '')"


def refuse(name: str, value: str, complaint: str) -> str:
    """SQL that stops the query at a bad value, which `reading` turns into an `InputError`."""
    found = f"coalesce('''' || left({value}, 40) || '''', 'a blank')"
    return f"error({literal(f'column {name!r} holds ')} || {found} || {literal(f'. {complaint}')})"


def filled(name: str, value: str) -> str:
    """SQL for text that must not be blank."""
    return f"coalesce({value}, {refuse(name, 'NULL', 'Every transaction needs one.')})"


def moment(table: Table, name: str) -> str:
    """SQL for a time. DuckDB alone would read 01/09/22 as the year 1, and ignore a PM."""
    complaint = (
        "Times must be year first and 24-hour, as in 2022-09-01 13:08. A spreadsheet rewrites them in a "
        "local order in which day and month cannot be told apart: use the file as published."
    )
    value = text(table, name)
    parsed = f"CASE WHEN regexp_full_match({value}, '{_YEAR_FIRST}') THEN TRY_CAST({value} AS TIMESTAMP) END"
    return f"coalesce({parsed}, {refuse(name, value, complaint)})"


def row_id(table: Table) -> str:
    """SQL for the table's own id or, failing one, the row number from 0."""
    own = table.find("id")
    return f"CAST({quote(own) if own else 'row_number() OVER () - 1'} AS VARCHAR)"
