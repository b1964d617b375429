"""Joining tables on their ids, in their own engine, with no case lost or doubled."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import narwhals as nw
import pandas as pd

from amlstats.cases.table import HIDDEN, ORDER, Table, collect, fold_name
from amlstats.errors import InputError, plural, some

_KEY, _TIMES = f"{HIDDEN}key", f"{HIDDEN}times"
Frame = nw.LazyFrame[Any]


@dataclass(frozen=True, eq=False)
class Side:
    """A table to join. ``tag`` sets its columns apart; ``trusted`` ids need no check."""

    table: Table
    id: str
    tag: str
    trusted: bool = False


@dataclass(frozen=True, eq=False)
class Joined:
    """The joined table and, for each side, its columns' new names and the column that says it had a row."""

    table: Table
    renamed: list[dict[str, str]]
    present: list[str | None]


def _keyed(frame: Frame, id: str) -> Frame:
    key = nw.col(id)
    if frame.collect_schema()[id].is_float():
        key = key.fill_nan(None).cast(nw.Int64)
    return frame.with_columns(key.cast(nw.String).str.strip_chars().alias(_KEY))


def _refuse_any(ids: Frame, complaint: str) -> None:
    if count := collect(ids.select(nw.len())).iloc[0, 0]:
        examples = collect(ids.select(_KEY).sort(_KEY).head(6))[_KEY]
        raise InputError(complaint.replace("{ids}", f"{plural(int(str(count)), 'id')} ({some(examples)})", 1))


def _check(frame: Frame, name: str) -> None:
    times = frame.group_by(_KEY).agg(nw.len().alias(_TIMES))
    blank = nw.col(_KEY).is_null() | (nw.col(_KEY) == "")
    faults = times.filter(blank | (nw.col(_TIMES) > 1))
    if len(collect(faults.head(1))):
        if blanks := collect(times.filter(blank))[_TIMES].sum():
            raise InputError(f"{name} has {plural(blanks, 'row')} with a blank id.")
        _refuse_any(faults, f"{name} has {{ids}} more than once. Each case needs one row.")


def _lazy(tables: Sequence[Table]) -> tuple[list[Frame], bool]:
    """The tables in one engine: theirs if they share one, otherwise our own."""
    theirs = [t.data for t in tables if not isinstance(t.data, pd.DataFrame) and not t.own]
    if len(theirs) == len(tables) and len({frame.implementation for frame in theirs}) == 1:
        return theirs, False
    return [nw.from_native(table.relation) for table in tables], True


def check_ids(table: Table, id: str) -> None:
    """Refuse blank or repeated ids."""
    data = table.data
    _check(
        _keyed(nw.from_native(data[[id]]).lazy() if isinstance(data, pd.DataFrame) else data, id), table.name
    )


def join(sides: Sequence[Side], *, subset: bool) -> Joined:
    """The first table's rows, with the columns of the others."""
    frames, own = _lazy([side.table for side in sides])
    if own and ORDER not in frames[0].columns:
        frames[0] = nw.from_native(frames[0].to_native().project(f"*, row_number() OVER () AS {ORDER}"))
    frames = [_keyed(frame, side.id) for frame, side in zip(frames, sides, strict=True)]
    gold, joined = sides[0].table, frames[0]
    for side, frame in zip(sides, frames, strict=True):
        if not side.trusted:
            _check(frame, side.table.name)
    renamed: list[dict[str, str]] = [{name: name for name in gold.columns}]
    present: list[str | None] = [None]
    used = [fold_name(name) for side in sides for name in side.table.columns]
    for number, (side, frame) in enumerate(zip(sides[1:], frames[1:], strict=True)):
        name, ours, theirs = side.table.name, frames[0].select(_KEY), frame.select(_KEY)
        if not side.trusted:
            _refuse_any(theirs.join(ours, _KEY, "anti"), f"{name} has {{ids}} that {gold.name} lacks.")
        if not side.trusted and not subset:
            complaint = f"{name} lacks {{ids}} of {gold.name}. Set subset to grade only those that it has."
            _refuse_any(ours.join(theirs, _KEY, "anti"), complaint)
        others = [column for column in side.table.columns if column != side.id]
        names = {c: c if used.count(fold_name(c)) == 1 else f"{c} ({side.tag})" for c in others}
        frame = frame.select(_KEY, *(nw.col(old).alias(new) for old, new in names.items()))
        flag = f"{HIDDEN}present_{number}" if subset and not side.trusted else None
        joined = joined.join(frame.with_columns(nw.lit(1).alias(flag)) if flag else frame, _KEY, "left")
        renamed.append(names)
        present.append(flag)
    repeated = frozenset().union(*(side.table.repeated for side in sides))
    return Joined(replace(gold, data=joined.drop(_KEY), own=own, repeated=repeated), renamed, present)
