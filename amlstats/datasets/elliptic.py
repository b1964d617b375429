"""Elliptic's classes file: Bitcoin transactions with a class and nothing that a rule could read."""

from amlstats.datasets.schema import Columns, Dataset, text
from amlstats.io.table import Table


def _columns(table: Table) -> Columns:
    """Class 1 is illicit and 2 licit. The rest are ``unknown``, which Elliptic++ spells 3."""
    given = text(table, "class")
    label = f"""CASE TRY_CAST({given} AS DOUBLE) WHEN 1 THEN 'illicit' WHEN 2 THEN 'licit' WHEN 3 THEN NULL
        ELSE CASE WHEN lower({given}) <> 'unknown' THEN {given} END END"""
    return {"txId": text(table, "txId"), "label": label}


DATASET = Dataset(("txId", "class"), "txId", _columns, unlabelled="drop")
