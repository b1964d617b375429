"""PaySim: simulated mobile money, labelled for account-takeover fraud."""

from amlstats.datasets.schema import Columns, Dataset, filled, row_id, text
from amlstats.io.numbers import number_sql
from amlstats.io.table import Table


def _columns(table: Table) -> Columns:
    return {"id": row_id(table), "label": text(table, "isFraud")}


def _fields(table: Table) -> Columns:
    step, amount = (number_sql(table.relation, table.column(name)) for name in ("step", "amount"))
    customer, other = (filled(name, text(table, name)) for name in ("nameOrig", "nameDest"))
    kind = text(table, "type")
    # The customer starts every transaction, but in a CASH_IN the money comes to them.
    inward = f"upper({kind}) = 'CASH_IN'"
    return {
        "timestamp": f"TIMESTAMP '2000-01-01' + to_hours(CAST({step} AS INTEGER) - 1)",
        "sender": f"if({inward}, {other}, {customer})",
        "receiver": f"if({inward}, {customer}, {other})",
        "amount": amount,
        "currency": "NULL",
        "channel": kind,
    }


DATASET = Dataset(("step", "type", "amount", "nameOrig", "nameDest", "isFraud"), "id", _columns, _fields)
