"""CSV and TSV. DuckDB scans in place a file in which the rules of `grid` have little to mend or refuse."""

import csv
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from itertools import islice

from amlstats.errors import InputError
from amlstats.io.engine import Engine, literal, literal_path, quote
from amlstats.io.formats.grid import HEADER_WITHIN_ROWS, TOTAL, Row, find_header, read_grid, split_header
from amlstats.io.origin import MAX_LINE, InputFile
from amlstats.io.table import ReadOptions, Table, file_columns

SEPARATORS = ",;\t|"
_DUCKDB_ENCODINGS = {"utf-8": "utf-8", "utf-16": "utf-16", "cp1252": "latin-1"}
"""Its Latin-1 refuses just the bytes that mean something else in Windows-1252."""
csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))


def read_delimited(file: InputFile, options: ReadOptions) -> Table:
    file.choose_encoding(options.encoding)
    head = list(islice(file.lines(), HEADER_WITHIN_ROWS))
    separator = max(
        SEPARATORS,
        key=lambda mark: find_header(csv.reader(head, delimiter=mark, skipinitialspace=True), options.wanted),
    )
    file.dot_may_group = separator != ","

    def copied() -> Table:
        return read_grid(_rows(file, separator), file.name, options)

    if file.encoding not in _DUCKDB_ENCODINGS or not file.scannable():
        return copied()
    (line, header), _, _ = split_header(_rows(file, separator), file.name, options)
    if any(cell.startswith(" ") for row in csv.reader(head[line - 1 :], delimiter=separator) for cell in row):
        return copied()
    return _in_place(file, (line, header), separator, options.engine, copied)


def _rows(file: InputFile, separator: str) -> Iterator[Row]:
    reader = csv.reader(file.lines(), delimiter=separator, skipinitialspace=True, strict=True)
    start = 1
    try:
        for cells in reader:
            yield start, cells
            start = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{file.name} has a stray quotation mark on line {start}: {error}.") from None


def _in_place(
    file: InputFile, top: Row, separator: str, engine: Engine, copied: Callable[[], Table]
) -> Table:
    """A scan that gives way to the copy if a row is ragged, or could be a total or a changed header."""
    line, header = top
    names, repeated = file_columns(header, file.name)
    types = ", ".join(f"{literal(name)}: 'VARCHAR'" for name in names)
    # No sniffing: it can drop rows silently. No null text: with one, a surplus empty field passes.
    layout = f"""{literal_path(file.path)}, auto_detect = false, skip = {line - 1}, columns = {{{types}}},
        sep = {literal(separator)}, quote = '"', escape = '"', nullstr = '\x1f', hive_partitioning = false,
        compression = '{"gzip" if file.gzipped else "none"}',
        encoding = '{_DUCKDB_ENCODINGS[file.encoding]}'"""
    # DuckDB skips too far, and says nothing, if a title has other line endings or a line break in a cell.
    if line > 1 or file.encoding != "utf-8":
        found = engine.attempt(f"FROM read_csv({layout}, header = false) LIMIT 1")
        if found != [tuple(header)]:
            return copied()
    scan = f"read_csv({layout}, header = true)"
    words = "|".join(r"\s+".join(map(re.escape, word.split())) for word in header)
    suspect = literal(rf'(?i)[\s\pZ\x{{feff}}"]*(?:{words}|{TOTAL})?[\s\pZ":：]*')
    columns = list(map(quote, names))

    def cases(kept: str) -> str:
        values = ", ".join(f"nullif({column}, '') AS {column}" for column in columns)
        return f"SELECT {values} FROM (FROM {scan} WHERE {kept})"

    stop = f"CASE WHEN regexp_full_match({columns[0]}, {suspect}) THEN error('untidy') ELSE true END"
    view = engine.view(engine.query(cases(stop)))

    @cache
    def tidy() -> None:
        file.check_unchanged()
        filled = "coalesce({})".format(", ".join(f"nullif(trim({column}), '')" for column in columns))
        is_case = f"{filled} IS NOT NULL AND [{', '.join(columns)}] <> [{', '.join(map(literal, header))}]"
        # The first column nearly always settles it, and is quicker. Then empty rows and headers are let pass.
        for opening, kept in (columns[0], "true"), (filled, is_case):
            doubtful = (
                f"SELECT 1 FROM {scan} WHERE regexp_full_match({opening}, {suspect}) AND {kept} LIMIT 1"
            )
            if engine.attempt(doubtful) == []:
                engine.view(engine.query(cases(kept)), view)
                return
        with file.reading():
            engine.view(copied().relation, view)

    return replace(Table.of(file.name, engine.query(f"FROM {view}"), engine, repeated), tidy=tidy)
