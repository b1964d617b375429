"""What the judge may see of each case."""

import json
from collections.abc import Sequence
from typing import Any

import pandas as pd

from amlstats.data import sample_file
from amlstats.data.ids import NO_COLUMN, check_ids
from amlstats.data.roles import listed
from amlstats.detectors.judge import leaks
from amlstats.errors import InputError, plural, some
from amlstats.io.engine import Engine, quote, reading
from amlstats.io.sources import open_table
from amlstats.io.table import Table
from amlstats.options import JudgeOptions

MAX_CASES = 100_000
MAX_CASE_CHARS = 1_000_000
_LABELS = (sample_file.LABEL, "is laundering", "is_laundering", "isfraud", "class")


def read_cases(source: Any, options: JudgeOptions) -> tuple[dict[str, str], str | None]:
    """Each case's text by id, from only the columns that may be shown; and the id of their sample, if any."""
    if hasattr(type(source), "to_frame"):
        source = source.to_frame()
    wanted = [options.id, *filter(None, [options.label]), *listed(options.columns, [])]
    table = open_table(source, Engine(), wanted, options.encoding, options.sheet, options.records)
    table, design = sample_file.restore(table.reach(wanted))
    id_column = table.column(options.id, "--id")
    labels = _label_columns(table, options.label, design.get("source_label"))
    shown = _shown_columns(table, options.columns, [id_column, *labels])
    allowed = [table.column(name, "--allow-columns") for name in listed(options.allow_columns, [table])]
    if unused := [name for name in allowed if name not in shown]:
        raise InputError(f"allow_columns names {some(unused)}, which columns does not show to the judge.")
    possible = [name for name in table.columns if leaks.is_named_as_label(name)]
    sample = table.find(sample_file.SAMPLE_ID)
    rows = _text_rows(table, [id_column, *shown, *labels, *possible, *([sample] if sample else [])])
    settled = _is_settled(rows[labels], options.label)
    _refuse_leaks(rows, shown, allowed, labels if settled else [*labels, *possible], settled)
    if shown == [table.find(sample_file.CASE_TEXT)]:
        texts = rows[shown[0]].tolist()
    else:
        texts = [json.dumps(row, ensure_ascii=False, indent=1) for row in rows[shown].to_dict("records")]
    ids = rows[id_column]
    check_ids(Table(table.name, rows, table.engine), id_column)
    for fault, wrong in [
        ("nothing to show", [not text.strip() for text in texts]),
        (f"more than {MAX_CASE_CHARS:,} characters", [len(text) > MAX_CASE_CHARS for text in texts]),
    ]:
        if any(wrong):
            raise InputError(
                f"{table.name} has {plural(sum(wrong), 'case')} with {fault}: {some(ids[wrong])}."
            )
    return dict(zip(ids, texts, strict=True)), rows[sample].iloc[0] or None if sample else None


def _label_columns(table: Table, named: str | None, of_sample: str | None) -> list[str]:
    """The columns that are known to hold the gold label."""
    if named and (table.find(named) or named.casefold() != NO_COLUMN):
        named = table.column(named, "--label")
    found = (table.find(name) for name in (named, *_LABELS, of_sample) if name)
    return list(dict.fromkeys(filter(None, found)))


def _is_settled(labels: pd.DataFrame, named: str | None) -> bool:
    """Whether the label is known. A column that is all but blank may stand beside the real one."""
    if named and named.casefold() == NO_COLUMN:
        return True
    enough = 1 if named else min(len(labels), 2 * leaks.MIN_CASES)
    return any(leaks.is_filled(labels[name]).sum() >= enough for name in labels)


def _shown_columns(table: Table, asked: Sequence[str], hidden: Sequence[str]) -> list[str]:
    if not asked and not table.find(sample_file.CASE_TEXT):
        raise InputError(
            f"{table.name} has no column {sample_file.CASE_TEXT!r}. "
            "Name the columns that the judge may see with --columns."
        )
    shown = list(dict.fromkeys(map(table.column, listed(asked, [table]) or [sample_file.CASE_TEXT])))
    for column in shown:
        if any(f"{name}.".casefold().startswith(f"{column}.".casefold()) for name in hidden):
            raise InputError(
                f"The column {column!r} can give the gold label away, so the judge may not see it."
            )
    return shown


def _refuse_leaks(
    rows: pd.DataFrame, shown: list[str], allowed: list[str], labels: list[str], settled: bool
) -> None:
    """``labels`` holds the gold columns and, while they are not ``settled``, each that might be one."""
    unchecked = [column for column in shown if column not in allowed]
    way_out = "Leave it out of --columns or, if a real detector would have it, name it in --allow-columns."
    for column in unchecked:
        if leaks.is_known_to_tell(column):
            raise InputError(f"The column {column!r} can give the gold label away. {way_out}")
        for field in leaks.telling_fields(rows[column], rows[list(dict.fromkeys(labels))], settled):
            raise InputError(
                f"The column {column!r} holds a field {field!r}, which can tell the label. {way_out}"
            )
        if not settled and (column in labels or leaks.holds_labels(rows[column])):
            raise InputError(
                f"The column {column!r} reads as a gold label, so the judge may not see it. "
                f"Name the label's column with --label, or say --label {NO_COLUMN} if there is none."
            )
    for label in labels:
        for first, *second in leaks.telling_columns(rows[shown], rows[label]):
            if {first, *second}.isdisjoint(allowed):
                how = f", by whether it equals {second[0]!r}" if second else ""
                raise InputError(
                    f"The column {first!r} mirrors the gold label: it all but determines {label!r}{how}. "
                    + way_out
                )


def _text_rows(table: Table, columns: Sequence[str]) -> pd.DataFrame:
    texts = (f"coalesce({quote(name)}::VARCHAR, '') AS {quote(name)}" for name in dict.fromkeys(columns))
    with reading():
        rows: pd.DataFrame = table.relation.project(", ".join(texts)).limit(MAX_CASES + 1).df()
    if rows.empty:
        raise InputError(f"{table.name} has no rows.")
    if len(rows) > MAX_CASES:
        raise InputError(f"{table.name} has more than {MAX_CASES:,} cases. Judge a sample: amlstats sample.")
    return rows
