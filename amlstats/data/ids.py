"""The ids of cases: as text, and each on one row."""

from collections.abc import Mapping
from dataclasses import replace

import narwhals as nw
import numpy as np
import pandas as pd

from amlstats.errors import InputError, plural, some
from amlstats.io.sql import Frame
from amlstats.io.table import HIDDEN, Table, aliases, collect, pick
from amlstats.io.text import text_of
from amlstats.stats.arrays import Ints

KEY, _COPIES = f"{HIDDEN}key", f"{HIDDEN}copies"
NO_COLUMN = "none"
"""Says that no column plays a part, though one is named as if it did."""
_WORTH_AN_ENGINE = 500_000
"""Fewer ids than this are checked in pandas before DuckDB would have started."""


def keyed(frame: Frame, names: Mapping[str, str], id: str) -> Frame:
    """The columns under working names, and in `KEY` the id as text: 7.0 is 7."""
    frame = pick(frame, names)
    return frame.with_columns(text_of(frame, names[id]).str.strip_chars().alias(KEY))


def hash_sql(id: str) -> str:
    """DuckDB's hash of an id; 0 for one that is blank or padded, and so needs a closer look."""
    return f"""if(typeof({id}) IN ('INTEGER', 'BIGINT') AND {id} IS NOT NULL
        OR {id}::VARCHAR >= '!' AND ord(right({id}::VARCHAR, 1)) > 32, hash({id}), 0)"""


def all_differ(hashes: Ints) -> bool:
    """Whether the hashes rule out a blank or repeated id. Sorting them takes a fraction of a group-by."""
    hashes = np.sort(hashes)
    return bool(hashes[:1].all() and (hashes[1:] != hashes[:-1]).all())


def _plainly_distinct(table: Table, id: str) -> bool:
    if isinstance(table.data, pd.DataFrame):
        ids = table.data[id]
        if isinstance(ids.dtype, np.dtype) and ids.dtype.kind in "iu":
            return bool(np.diff(np.sort(ids.to_numpy())).all())
        if len(ids) < _WORTH_AN_ENGINE:
            texts = {text.strip() for text in ids.tolist() if isinstance(text, str)}
            return len(texts - {""}) == len(ids)
        table = table.with_relation(replace(table, data=ids.to_frame()).relation)
    assert not isinstance(table.data, pd.DataFrame)
    if not table.data.implementation.is_duckdb():
        return False
    hashes = pick(table.data, {id: KEY}).to_native().project(f"{hash_sql(KEY)} AS {KEY}")
    return all_differ(table.collect(nw.from_native(hashes))[KEY].to_numpy())


def refuse_any(ids: Frame, complaint: str) -> None:
    if count := collect(ids.select(nw.len())).iloc[0, 0]:
        examples = collect(ids.select(KEY).sort(KEY).head(6))[KEY]
        raise InputError(complaint.replace("{ids}", f"{plural(int(str(count)), 'id')} ({some(examples)})", 1))


def check_ids(table: Table, id: str, *, within: str | None = None, needed: bool = True) -> None:
    """Refuse an id that repeats, except ``within`` one value of a column; and a blank one, if ``needed``."""
    if _plainly_distinct(table, id):
        return
    names = aliases(dict.fromkeys([id, within or id]))
    data = table.data
    frame = keyed(
        nw.from_native(data[list(names)]).lazy() if isinstance(data, pd.DataFrame) else data, names, id
    )
    blank = nw.col(KEY).is_null() | (nw.col(KEY) == "")
    copies = nw.col(names[within]).n_unique() if within else nw.len()
    faults = frame.group_by(KEY).agg(copies.alias(_COPIES)).filter(blank | (nw.col(_COPIES) > 1))
    if not len(table.collect(faults.head(1))):
        return
    if needed and (blanks := collect(frame.filter(blank).select(nw.len())).iloc[0, 0]):
        raise InputError(f"{table.name} has {plural(int(str(blanks)), 'row')} with a blank id.")
    way_out = "" if needed else f", or id to {NO_COLUMN!r} if the column does not name cases"
    refuse_any(
        faults.filter(~blank),
        f"{table.name} has {{ids}} more than once. Each case needs one row: remove the copies. In a table "
        f"that is not joined, set cluster to {id!r} if rows of one id belong together{way_out}. "
        "If the rows are of several detectors or runs, name that column with detector or run.",
    )
