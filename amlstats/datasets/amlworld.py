"""IBM's AMLworld: simulated payments between banks, with a patterns file that names laundering attempts."""

import re
from pathlib import Path
from uuid import uuid4

import pandas as pd

from amlstats.data import labels
from amlstats.datasets.schema import NORMAL, Columns, Dataset, filled, moment, refuse, row_id, text
from amlstats.errors import InputError
from amlstats.io.engine import Engine, Relation, literal
from amlstats.io.numbers import number_sql
from amlstats.io.table import Table

NO_PATTERN = "no pattern"
_KEY_COLUMNS = ["Timestamp", "From Bank", "Account", "To Bank", "Account.1"]
_BEGIN = re.compile(r"BEGIN LAUNDERING ATTEMPT - ([\w -]+)")
_TURNED_TO_NUMBER = r"^(\d+[.,]\d|\d+[eE]\+|\d{12})"


def _columns(table: Table) -> Columns:
    return {"id": row_id(table), "label": text(table, "Is Laundering")}


def _patterns(table: Table, named: Path | None) -> tuple[tuple[Path, ...], Columns]:
    """Typologies and attempts, from a patterns file that is named or lies beside the transactions."""
    used = named or _beside(table.path)
    return ((used,), _schemes(table, used, named=named is not None)) if used else ((), {})


def _beside(path: Path | None) -> Path | None:
    if path is None or "_Trans" not in path.name:
        return None
    patterns = path.with_name(path.name.partition("_Trans")[0] + "_Patterns.txt")
    return patterns if patterns.is_file() else None


def _fields(table: Table) -> Columns:
    return {
        **_identity(table),
        "amount": number_sql(table.relation, table.column("Amount Paid")),
        "currency": filled("Payment Currency", text(table, "Payment Currency")),
        "channel": text(table, "Payment Format"),
    }


def _identity(table: Table) -> Columns:
    """SQL for the time and the two accounts, which together identify a positive."""
    return {
        "timestamp": moment(table, "Timestamp"),
        "sender": _account(table, "From Bank", "Account"),
        "receiver": _account(table, "To Bank", "Account.1"),
    }


def _account(table: Table, bank: str, account: str) -> str:
    """SQL for bank and account as one name, with or without the bank's leading zeros."""
    # The published header says Account twice, which `Table.find` would refuse as ambiguous.
    name = text(Table(table.name, table.data, table.engine), account)
    complaint = (
        "An account id such as 800060E60 was saved as a number, as spreadsheets do, and cannot be "
        "restored: use the file as published."
    )
    whole = f"if(regexp_matches({name}, '{_TURNED_TO_NUMBER}'), {refuse(account, name, complaint)}, {name})"
    return f"ltrim({filled(bank, text(table, bank))}, '0') || '/' || {filled(account, whole)}"


def _key(table: Table) -> str:
    return f"concat_ws('|', {', '.join(_identity(table).values())})"


def _spelt(label: str, rows: Relation, meaning: int) -> str:
    """SQL for whether a label is one of those in some rows that have this meaning."""
    found = [value for (value,) in rows.project(label).distinct().fetchall() if value]
    alike = [literal(value) for value in found if labels.WORDS.get(labels.word(value)) == meaning]
    return f"{label} IN ({', '.join(alike)})" if alike else "false"


def _schemes(table: Table, path: Path, named: bool) -> Columns:
    """SQL for typology and attempt."""
    label, patterns = text(table, "Is Laundering"), Table(path.name, _read_patterns(path), table.engine)
    # One scan: what the first rows show to be normal is passed over, and the few rows left are kept.
    usual = _spelt(label, table.relation.limit(2000), labels.NORMAL)
    rest = table.engine.keep(table.relation.filter(f"NOT ({usual})"))
    positive, normal = (_spelt(label, rest, meaning) for meaning in (labels.SUSPICIOUS, labels.NORMAL))
    attempts = table.engine.keep(
        table.engine.query(
            "SELECT key, min(attempt) AS value FROM {positives} LEFT JOIN {listed} USING (key) GROUP BY key",
            positives=rest.filter(positive).project(f"{_key(table)} AS key"),
            listed=patterns.relation.project(f"{_key(patterns)} AS key, attempt"),
        )
    )
    positives, matched = attempts.aggregate("count(*), count(value)").fetchall()[0]
    if not matched and (positives or named):
        raise InputError(
            f"{path.name} matches no row of {table.name} whose 'Is Laundering' is 1. "
            "Use the patterns file of the same AMLworld set, or none."
        )
    attempt = _look_up(_key(table), attempts, table.engine) if matched else "CAST(NULL AS VARCHAR)"
    typology = f"coalesce(split_part({attempt}, ' #', 1), '{NO_PATTERN}')"
    return {
        "typology": f"CASE WHEN {positive} THEN {typology} WHEN {usual} OR {normal} THEN '{NORMAL}' END",
        "attempt": f"CASE WHEN {positive} THEN {attempt} END",
    }


def _look_up(key: str, pairs: Relation, engine: Engine) -> str:
    """SQL for the value of a key, which must be among the pairs.

    A cast to an enum is a hash look-up that, unlike a join, keeps the rows in order, and costs nothing
    in a query that does not ask for it.
    """
    name = f"look_up_{uuid4().hex}"
    engine.query(f"CREATE TYPE {name} AS ENUM (SELECT key FROM {{pairs}} ORDER BY key)", pairs=pairs)
    engine.query(f"SET VARIABLE {name} = (SELECT list(value ORDER BY key) FROM {{pairs}})", pairs=pairs)
    return f"getvariable('{name}')[CAST(enum_code(CAST({key} AS {name})) AS BIGINT) + 1]"


def _read_patterns(path: Path) -> pd.DataFrame:
    """The listed transactions, each with its attempt: the typology and the block's number in the file."""
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
    except (OSError, UnicodeError) as error:
        raise InputError(f"Cannot read the patterns file {path}: {error}.") from None
    rows, attempts, attempt = [], 0, None
    for number, line in enumerate(lines, 1):
        fields = line.split(",")
        if not attempt and (begin := _BEGIN.match(line)):
            attempts += 1
            attempt = f"{begin[1].strip()} #{attempts}"
        elif attempt and line.startswith("END LAUNDERING ATTEMPT"):
            attempt = None
        elif attempt and len(fields) > len(_KEY_COLUMNS):
            rows.append([*fields[: len(_KEY_COLUMNS)], attempt])
        elif line.strip(", \t"):
            raise InputError(f"{path.name} is not an AMLworld patterns file: line {number} is {line[:60]!r}.")
    if attempt or not rows:
        raise InputError(f"The patterns file {path.name} is {'cut short' if attempt else 'empty'}.")
    return pd.DataFrame(rows, columns=[*_KEY_COLUMNS, "attempt"])


DATASET = Dataset(
    ("Timestamp", "From Bank", "To Bank", "Amount Paid", "Is Laundering"), "id", _columns, _fields, _patterns
)
