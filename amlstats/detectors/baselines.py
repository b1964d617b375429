"""Two detectors of one feature each, for the rules to be compared with."""

from amlstats.detectors.features import REPORTING_LIMIT, features
from amlstats.io.engine import Engine, Relation

BASELINES = {"large_amount": ("dollars", REPORTING_LIMIT), "velocity": ("turned_over", 5000)}
"""Each detector's feature, which is its score, and the value from which it alerts."""
NAMES = tuple(BASELINES)


def assess(transactions: Relation, engine: Engine) -> Relation:
    """``id`` and, for each of `NAMES`, a verdict of 0 or 1 and ``<name>_score``, in no set order."""
    columns = ", ".join(
        f"CAST({feature} >= {least} AS INTEGER) AS {name}, CAST({feature} AS DOUBLE) AS {name}_score"
        for name, (feature, least) in BASELINES.items()
    )
    return engine.keep(features(transactions, engine).project(f"id, {columns}"))
