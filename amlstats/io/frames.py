"""Data that is already in memory, as a table."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from amlstats.errors import InputError
from amlstats.io.engine import Engine
from amlstats.io.table import Table, as_texts, unique_names
from amlstats.io.text import MAX_DIGITS


def from_pandas(frame: pd.DataFrame, engine: Engine, header: Iterable[object] | None = None) -> Table:
    """Named levels of the index become columns, and half-precision numbers the ones that they print as."""
    if levels := [name for name in frame.index.names if name is not None and name not in frame.columns]:
        frame = frame.reset_index(levels)
    names, repeated = unique_names(frame.columns if header is None else header)
    # An index of text is slow to build and to search.
    frame = frame.set_axis(pd.Index(names, dtype=object), axis=1)
    for name, kind in zip(names, frame.dtypes, strict=True):
        if isinstance(kind, pd.SparseDtype) or not getattr(kind, "isnative", True):  # Arrow takes neither.
            values = frame[name].to_numpy()
            frame[name] = values.astype(values.dtype.newbyteorder("="))
        elif kind.kind == "f" and kind.itemsize == 2:
            bits = frame[name].to_numpy(np.float16, na_value=np.nan).view(np.uint16)
            frame[name] = np.arange(1 << 16, dtype=np.uint16).view(np.float16).astype(str).astype(float)[bits]
        elif kind.kind == "c":  # No engine takes complex numbers, and NumPy would drop the imaginary part.
            frame[name] = as_texts(frame[name])
        elif kind == np.dtype(object) and _holds_long_number(frame[name].to_numpy()):
            raise InputError(f"Column {name!r} has a number over the limit of {MAX_DIGITS} digits.")
    return Table("the data", frame, engine, repeated=repeated)


def _holds_long_number(values: Any) -> bool:
    if "integer" not in pd.api.types.infer_dtype(values):
        return False
    limit = 10**MAX_DIGITS
    return any(abs(value) >= limit for value in values if isinstance(value, int))


def from_arrays(arrays: Mapping[Any, Any], engine: Engine) -> Table:
    indexes = [array.index for array in arrays.values() if isinstance(array, pd.Series)]
    for index in indexes[1:]:
        if not index.equals(indexes[0]) and len(index) == len(indexes[0]) and index.isin(indexes[0]).all():
            raise InputError(
                "The series have the same index in different orders. Put them in one frame to match "
                "them by index, or pass .to_numpy() to match them by position."
            )
    columns = {name: _column(name, array) for name, array in arrays.items()}
    lengths = {name: len(column) for name, column in columns.items()}
    if len(set(lengths.values())) > 1:
        raise InputError(f"The columns differ in length: {lengths}.")
    return from_pandas(pd.DataFrame(dict(enumerate(columns.values())), copy=False), engine, columns)


def _column(name: str, array: Any) -> Any:
    if isinstance(array, pd.Series | pd.Index):
        return array.array
    if isinstance(array, pd.api.extensions.ExtensionArray):
        return array
    array = array.tolist() if np.ma.isMaskedArray(array) else array
    values = np.asarray(array, dtype=object if isinstance(array, list | tuple) else None)
    if values.ndim == 2 and values.shape[1] == 1:
        return values[:, 0]
    if values.ndim != 1:
        raise InputError(f"{name!r} must hold one value for each case, but has the shape {values.shape}.")
    return values
