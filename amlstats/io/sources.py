"""Whatever a user passes as data, as tables."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import narwhals as nw
import pandas as pd
from pandas.api.types import is_list_like

from amlstats.errors import InputError
from amlstats.io.engine import Engine
from amlstats.io.files import read_path
from amlstats.io.frames import from_arrays, from_pandas
from amlstats.io.origin import InputFile
from amlstats.io.table import ReadOptions, Table


def split_sources(source: Any) -> list[Any]:
    """The tables in a source: itself, unless it is a list of paths or frames to join."""
    if not isinstance(source, list | tuple):
        return [source]
    if not source:
        raise InputError("The data has no rows.")
    values = source[0].values() if isinstance(source[0], Mapping) else ()
    is_record = any(isinstance(value, Mapping) or not is_list_like(value) for value in values)
    return [source] if is_record else list(source)


def check_options_used(files: Sequence[InputFile], given: Mapping[str, Any]) -> None:
    """Refuse an option that says how to read a kind of file that is not among these."""
    kinds = {"encoding": "a text file", "sheet": "a workbook", "records": "a JSON file that holds one object"}
    for option, kind in kinds.items():
        if given.get(option) and not any(option in file.options_used for file in files):
            raise InputError(f"{option} says how to read {kind}, and there is no such file. Leave it out.")


def open_table(
    source: Any,
    engine: Engine,
    wanted: Sequence[str] = (),
    encoding: str | None = None,
    sheet: str | None = None,
    records: str | None = None,
) -> Table:
    """A file, folder, pattern, data frame, dict of arrays, list of records or set of cases, as a table."""
    if isinstance(source, str | PathLike):
        return read_path(Path(source).expanduser(), ReadOptions(engine, wanted, encoding, sheet, records))
    if isinstance(source, pd.DataFrame):
        return from_pandas(source, engine)
    if isinstance(table := getattr(source, "table", None), Table):
        return table
    if isinstance(source, Mapping):
        return from_arrays(source, engine)
    if isinstance(source, list | tuple) and all(isinstance(row, Mapping) for row in source):
        return from_pandas(pd.DataFrame(list(source), dtype=object), engine)
    frame = nw.from_native(source, pass_through=True)
    if isinstance(frame, nw.LazyFrame):
        return Table("the data", frame, engine)
    if isinstance(frame, nw.DataFrame):
        return from_pandas(frame.to_arrow().to_pandas(integer_object_nulls=True), engine)
    raise InputError(
        f"Cannot read cases from a {type(source).__name__}. Pass a path, a data frame, a dict of "
        "arrays, a list of records, or labels and verdicts as two arguments."
    )
