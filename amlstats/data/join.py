"""Joining tables on their ids, in their own engine, with no case lost or doubled."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from typing import TYPE_CHECKING

import narwhals as nw
import pandas as pd

from amlstats.data.ids import KEY, check_ids, keyed, refuse_any
from amlstats.errors import InputError, plural
from amlstats.io.engine import reading
from amlstats.io.export import SEPARATORS
from amlstats.io.origin import ending
from amlstats.io.table import HIDDEN, ORDER, Table, aliases, fold_name, pick

if TYPE_CHECKING:
    from duckdb import DuckDBPyRelation

POSITION = f"{HIDDEN}position"


def numbered(table: Table) -> "DuckDBPyRelation":
    """The table's rows with their places in `ORDER`, from 1, which a join would lose."""
    rows = table.relation
    return rows if ORDER in rows.columns else rows.project(f"*, row_number() OVER () AS {ORDER}")


def with_positions(tables: Sequence[Table], id: str) -> list[Table]:
    """The tables with their rows' places in `POSITION`, to join on where there are no ids."""
    first, *others = tables
    if not others:
        raise InputError("by_position says how to join files, but there is one table.")
    if len(named := [table.name for table in tables if table.find(id)]) > 1:
        raise InputError(f"{named[0]} and {named[1]} both have ids. Leave out by_position, to join on those.")
    for table in tables:
        _check_no_gap(table)
    rows, *lengths = (len(table.relation) for table in tables)
    for table, length in zip(others, lengths, strict=True):
        if length != rows:
            raise InputError(
                f"{first.name} has {plural(rows, 'row')}, and {table.name} has {length:,}. "
                "To be joined by position, they need the same cases in the same order."
            )
    return [t.with_relation(numbered(t).project(f"* RENAME ({ORDER} AS {POSITION})")) for t in tables]


def _check_no_gap(table: Table) -> None:
    """In a CSV of one column a blank value is an empty row, and passing over it would shift those below."""
    for file in table.files if len(table.columns) == 1 else ():
        if ending(file.name) in SEPARATORS:
            filled = (bool(line.strip(' \t\r\n"')) for line in file.lines())
            if sum(is_filled for is_filled, _ in groupby(filled)) > 1:
                raise InputError(
                    f"{file.name} has one column and an empty row, which could be a case with no value. "
                    "To join it by position, write N/A in each such row, or delete it if it is no case."
                )


def joined_names(tables: Sequence[Table], ids: Sequence[str], tags: Sequence[str]) -> list[dict[str, str]]:
    """Each table's columns as the join will name them. A later table's tag sets a shared name apart."""
    used = [fold_name(name) for table in tables for name in table.columns]
    return [{name: name for name in tables[0].columns}] + [
        {c: c if used.count(fold_name(c)) == 1 else f"{c} ({tag})" for c in table.columns if c != id}
        for table, id, tag in zip(tables[1:], ids[1:], tags[1:], strict=True)
    ]


def present_flag(place: int) -> str:
    """The column that is null where the table at this place had no row."""
    return f"{HIDDEN}present_{place}"


@reading()
def join(
    tables: Sequence[Table],
    ids: Sequence[str],
    names: Sequence[Mapping[str, str]],
    *,
    subset: bool,
    surplus: bool,
) -> Table:
    """The first table's rows with the others' columns. Those may hold a ``subset`` or ``surplus`` of ids."""
    if len(tables) == 1:
        return tables[0]
    for table, id in zip(tables, ids, strict=True):
        check_ids(table, id)
    gold = tables[0]
    frames = [t.data for t in tables if not isinstance(t.data, pd.DataFrame) and not t.own]
    if own := len(frames) < len(tables) or len({frame.implementation for frame in frames}) > 1:
        frames = [nw.from_native(rows) for rows in (numbered(gold), *(t.relation for t in tables[1:]))]
    working = [aliases(frame.columns, f"t{place}") for place, frame in enumerate(frames)]
    frames = list(map(keyed, frames, working, ids))

    joined, ours = frames[0], frames[0].select(KEY)
    final = {new: old for old, new in working[0].items()}
    for place, frame in enumerate(frames[1:], 1):
        name, theirs = tables[place].name, frame.select(KEY)
        if not surplus:
            way_out = (
                "Files in a list are joined by id. To stack them, pass their folder or a quoted pattern."
            )
            refuse_any(
                theirs.join(ours, KEY, "anti"), f"{name} has {{ids}} that {gold.name} lacks. {way_out}"
            )
        if subset:
            flag = present_flag(place)
            frame, final[flag] = frame.with_columns(nw.lit(1).alias(flag)), flag
        else:
            way_out = "Set subset to grade only those that it has."
            refuse_any(ours.join(theirs, KEY, "anti"), f"{name} lacks {{ids}} of {gold.name}. {way_out}")
        final |= {working[place][old]: new for old, new in names[place].items()}
        joined = joined.join(frame, KEY, "left")
    repeated = frozenset().union(*(table.repeated for table in tables))
    files = tuple(file for table in tables for file in table.files)
    return replace(gold, data=pick(joined, final), own=own, repeated=repeated, files=files)
