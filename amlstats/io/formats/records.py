"""JSON and JSON Lines. A list or record within a case stays JSON, for a dotted name to reach into."""

import json
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from typing import Any

from amlstats.errors import InputError, some
from amlstats.io.engine import Engine, literal, literal_path, quote
from amlstats.io.nested import json_as_text, paths
from amlstats.io.origin import LARGE_BYTES, InputFile, ending
from amlstats.io.table import ReadOptions, Table, file_columns, fold_name
from amlstats.io.text import MAX_DIGITS, as_text

Record = dict[str, Any]
MAX_DOCUMENT = 500_000_000
HEAD_RECORDS = 100


def read_json(file: InputFile, options: ReadOptions) -> Table:
    file.choose_encoding(options.encoding)
    by_line = _by_line(file, options)
    scannable = file.scannable() if by_line else file.live and file.scannable(closing=b"]")
    if scannable and file.encoding == "utf-8" and (table := _in_place(file, options.engine, by_line=by_line)):
        return table
    if by_line:
        return _copy(partial(_on_lines, file), file.name, options.engine)
    found = _in_document(file, options)
    return _copy(lambda: found, file.name, options.engine)


def _by_line(file: InputFile, options: ReadOptions) -> bool:
    """Whether each line is a record. A file's ending settles only what its first two lines leave open."""
    with file.open() as text:
        head = text.read(LARGE_BYTES).removeprefix("\ufeff").lstrip()
    first, _, rest = head.replace("\r", "\n").partition("\n")
    if first.rstrip().endswith("}") and rest.strip():
        return True
    return ending(file.name) != ".json" and not options.records and first[:1] != "[" and first.strip() != "{"


def _record(pairs: list[tuple[str, Any]]) -> Record:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        raise ValueError(f"has a key twice in one object, among {some(fields)}")
    return fields


def _whole_number(digits: str) -> int:
    if len(digits) > MAX_DIGITS:
        raise ValueError(f"has a number over the limit of {MAX_DIGITS} digits")
    return int(digits)


_DECODER = json.JSONDecoder(object_pairs_hook=_record, parse_int=_whole_number)


def _parse(text: str, name: str, line: int = 0) -> Any:
    try:
        return _DECODER.decode(text)
    except json.JSONDecodeError as error:
        raise InputError(f"{name} is not valid JSON on line {line or error.lineno}: {error.msg}.") from None
    except ValueError as error:
        raise InputError(f"{name} {error}.") from None


def _copy(records: Callable[[], Iterable[Record]], name: str, engine: Engine) -> Table:
    keys = list(dict.fromkeys(key for record in records() for key in record))
    if not keys:
        raise InputError(f"{name} is empty.")
    names, repeated = file_columns(keys, name)
    rows = ([as_text(record.get(key)) for key in keys] for record in records())
    return Table.of(name, engine.store(names, rows), engine, repeated)


def _on_lines(file: InputFile) -> Iterator[Record]:
    for number, line in enumerate(file.lines(), 1):
        if line.strip():
            record = _parse(line, file.name, number)
            if not isinstance(record, dict):
                raise InputError(
                    f"{file.name} must hold one object for each case, and line {number} does not."
                )
            yield record


def _in_place(file: InputFile, engine: Engine, *, by_line: bool) -> Table | None:
    """The records as DuckDB scans them, if a look at every one finds nothing to mend or refuse."""
    source = f"""{literal_path(file.path)}, hive_partitioning = false,
        compression = '{"gzip" if file.gzipped else "uncompressed"}'"""
    layout = "format = 'newline_delimited'" if by_line else "format = 'array'"
    texts = f"read_json_objects({source}, {layout})"
    try:
        head = [
            _DECODER.decode(text) for (text,) in engine.attempt(f"FROM {texts} LIMIT {HEAD_RECORDS}") or ()
        ]
    except ValueError:
        return None
    if not _is_records(head):
        return None
    nested = any(isinstance(value, dict | list) for record in head for value in record.values())
    # DuckDB spaces nested values in its own way, and a judge's saved verdicts hold a hash of that text.
    if not head[0] or (nested and not (file.live and by_line)):
        return None
    usual = f"[{', '.join(map(literal, head[0]))}]"
    found = engine.attempt(f"SELECT DISTINCT json_keys(json) AS keys FROM {texts} WHERE keys <> {usual}")
    if found is None or not all(keys and len(set(keys)) == len(keys) for (keys,) in found):
        return None
    keys = list(
        dict.fromkeys(key for record in [*head, *sorted(keys for (keys,) in found)] for key in record)
    )
    if file_columns(keys, file.name)[0] != keys:
        return None
    words = {key for key in keys if {type(record.get(key)) for record in head} - {type(None)} == {str}}
    types = ", ".join(f"{literal(key)}: '{'VARCHAR' if key in words else 'JSON'}'" for key in keys)
    values = [f"nullif({quote(k) if k in words else json_as_text(quote(k))}, '') AS {quote(k)}" for k in keys]
    sql = f"SELECT {', '.join(values)} FROM read_json({source}, {layout}, columns = {{{types}}})"
    return Table.of(file.name, engine.query(sql), engine)


def _in_document(file: InputFile, options: ReadOptions) -> list[Record]:
    with file.open() as stream:
        pieces = list(islice(iter(partial(stream.read, 1_000_000), ""), MAX_DOCUMENT // 1_000_000 + 1))
    if sum(map(len, pieces)) > MAX_DOCUMENT:
        raise InputError(
            f"{file.name} is over the limit of {MAX_DOCUMENT:,} characters. Save it as JSON Lines."
        )
    document = _parse("".join(pieces).removeprefix("\ufeff"), file.name)
    chosen = document
    if options.records and not _is_records(document):
        file.options_used.add("records")
        chosen = next((part for at, part in paths(document) if ".".join(at) == options.records), None)
    records = _as_records(chosen, options)
    if _is_records(records) or records == []:
        return list(records)
    lists = [".".join(at) for at, part in paths(document, items=0) if _is_records(part)]
    fault = f"has no list of records at {options.records!r}" if options.records else ""
    way_out = f" Set records to the list of cases: {some(lists, 8)}." if lists else ""
    raise InputError(
        f"{file.name} {fault or 'must hold one object for each case, or equally long columns'}.{way_out}"
    )


def _is_records(part: Any) -> bool:
    return isinstance(part, list) and bool(part) and all(isinstance(record, dict) for record in part)


def _as_records(part: Any, options: ReadOptions) -> Any:
    """A list of records out of the shapes in which tables are saved as JSON."""
    if not isinstance(part, dict) or not part:
        return part
    if isinstance(names := part.get("columns"), list) and isinstance(rows := part.get("data"), list):
        regular = all(isinstance(row, list) and len(row) == len(names) for row in rows)
        return [dict(zip(map(str, names), row, strict=True)) for row in rows] if regular else rows
    if len(lists := list(filter(_is_records, part.values()))) == 1:
        return lists[0]
    inner = [dict(enumerate(value)) if isinstance(value, list) else value for value in part.values()]
    if not _is_records(inner):
        return None
    wanted = {fold_name(name) for whole in options.wanted for name in (whole, whole.partition(".")[0])}
    if all(wanted.intersection(fold_name(str(key)) for key in record) for record in inner):
        return [{"id": key} | record for key, record in zip(part, inner, strict=True)]
    flat = not any(isinstance(value, dict) or _is_records(value) for value in inner[0].values())
    if flat and all(column.keys() == inner[0].keys() for column in inner):
        return [dict(zip(part, (column[row] for column in inner), strict=True)) for row in inner[0]]
    return None
