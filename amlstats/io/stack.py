"""Files with the same columns as one table, in which each row knows its file."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace
from itertools import permutations
from urllib.parse import unquote

from amlstats.errors import InputError, some
from amlstats.io.engine import Engine, Relation, literal, literal_path, quote, reading
from amlstats.io.nested import json_as_text
from amlstats.io.origin import InputFile
from amlstats.io.table import Table, fold_name, unique_names


def stack(tables: Sequence[Table], name: str) -> Table:
    """The tables' rows in turn, with a column for their file, and one for each partition."""
    engine = tables[0].engine
    parts = {table.name: _with_partition(table) for table in tables}
    columns = parts[tables[0].name].columns
    for file, rows in parts.items():
        _check_columns({tables[0].name: columns, file: rows.columns})
    types = {
        (fold_name(c), str(kind)) for r in parts.values() for c, kind in zip(r.columns, r.types, strict=True)
    }
    mixed = {column for column, kinds in Counter(column for column, _ in types).items() if kinds > 1}
    added = quote(_file_column(columns))
    queries = {
        file: f"SELECT {_aligned(rows, columns, mixed)}, {literal(file)} AS {added} FROM {engine.view(rows)}"
        for file, rows in parts.items()
    }

    def first_rows(names: Sequence[str], limit: int) -> Relation:
        return engine.union([f"{queries[name]} LIMIT {limit}" for name in names])

    def tidy() -> None:
        for table in tables:
            table.tidy()

    try:
        _check_distinct(list(parts), first_rows)
    except InputError:
        tidy()
        _check_distinct(list(parts), first_rows)
    repeated = frozenset().union(*(table.repeated for table in tables))
    table = Table.of(name, engine.union(list(queries.values())), engine, repeated)
    files = tuple(file for table in tables for file in table.files)
    return replace(table, files=files, tidy=tidy, saved_alike=len({f.dot_may_group for f in files}) == 1)


@reading()
def stack_parquet(files: Sequence[InputFile], name: str, engine: Engine) -> Table | None:
    """The same table in one scan, which hundreds of partitions need. None unless they have one schema."""
    paths = {file.name: literal_path(file.path) for file in files}
    every = f"[{', '.join(paths.values())}]"
    layouts = engine.attempt(f"""SELECT DISTINCT
        list_sort(list(concat_ws(' ', name, type, converted_type, logical_type)))
        FROM parquet_schema({every}) GROUP BY file_name""")
    if not layouts or len(layouts) > 1 or re.search("(?i)float16|file_index|file_row_number", str(layouts)):
        return None
    columns = engine.query(f"FROM read_parquet({every}, hive_partitioning = false)").columns
    partitions = {name: _partition(name, columns) for name in paths}
    keys = partitions[files[0].name].keys()
    if any(partition.keys() != keys for partition in partitions.values()):
        return None

    def first_rows(names: Sequence[str], limit: int | None) -> Relation:
        by_file = {key: [partitions[name][key] for name in names] for key in keys}
        by_file[_file_column([*columns, *keys])] = list(map(literal, names))
        added = (
            f"[{', '.join(values)}][file_index::INT + 1] AS {quote(key)}" for key, values in by_file.items()
        )
        scan = f"read_parquet([{', '.join(paths[name] for name in names)}], hive_partitioning = false)"
        first = f"WHERE file_row_number < {limit}" if limit else ""
        return engine.query(f"SELECT *, {', '.join(added)} FROM {scan} {first}")

    lengths = dict(engine.query(f"SELECT file_name, num_rows FROM parquet_file_metadata({every})").fetchall())
    shapes = {file.name: (lengths.get(str(file.path)), *partitions[file.name].values()) for file in files}
    _check_distinct(_not_alone(shapes), first_rows)
    table = Table.of(name, first_rows(list(paths), None), engine, unique_names(columns)[1])
    return replace(table, files=tuple(files))


def _file_column(columns: Sequence[str]) -> str:
    name = "file"
    while name in map(fold_name, columns):
        name = f"source_{name}"
    return name


def _partition(name: str, columns: Sequence[str]) -> dict[str, str]:
    """As SQL, the columns that a file has from lying in folders with names like ``month=2026-01``."""
    pairs = (map(unquote, folder.split("=", 1)) for folder in name.split("/")[:-1] if "=" in folder[1:])
    return {
        key: "NULL::VARCHAR" if value == "__HIVE_DEFAULT_PARTITION__" else literal(value)
        for key, value in pairs
        if fold_name(key) not in map(fold_name, columns)
    }


def _with_partition(table: Table) -> Relation:
    added = [f"{value} AS {quote(key)}" for key, value in _partition(table.name, table.columns).items()]
    return table.on_trust.project(", ".join(["*", *added])) if added else table.on_trust


def _check_columns(columns: dict[str, list[str]]) -> None:
    for has, lacks in permutations(columns, 2):
        known = set(map(fold_name, columns[lacks]))
        if missing := [column for column in columns[has] if fold_name(column) not in known]:
            raise InputError(
                f"{lacks} lacks {some(missing)}, which {has} has. Stacked files need the "
                "same columns. Choose them with a pattern, or pass a list to join files by id."
            )


def _aligned(rows: Relation, columns: Sequence[str], mixed: set[str]) -> str:
    """SQL for the columns in one order and spelling, and as text where the files' types differ."""
    values = {}
    for column, kind in zip(rows.columns, rows.types, strict=True):
        as_printed = "::VARCHAR::DOUBLE" if str(kind) == "FLOAT" else ""
        text = json_as_text(f"to_json({quote(column)}{as_printed})")
        values[fold_name(column)] = text if fold_name(column) in mixed else quote(column)
    return ", ".join(f"{values[fold_name(name)]} AS {quote(name)}" for name in columns)


def _not_alone(marks: Mapping[str, Hashable]) -> list[str]:
    """The files that share their mark with another."""
    shared = Counter(marks.values())
    return [name for name in sorted(marks) if shared[marks[name]] > 1]


@reading()
def _check_distinct(names: list[str], first_rows: Callable[[list[str], int], Relation]) -> None:
    """Refuse two files with the same rows, however saved. Only those that start alike are read whole."""
    for limit in 100, 2**60:
        if not names:
            return
        rows = first_rows(names, limit)
        *columns, file = map(quote, rows.columns)
        digests = dict(rows.aggregate(f"{file}, sum(hash({', '.join(columns)}))", file).fetchall())
        names = _not_alone(digests)
    if names:
        first, second, *_ = (name for name in names if digests[name] == digests[names[0]])
        raise InputError(f"{first} and {second} hold the same rows, which would count twice. Remove one.")
