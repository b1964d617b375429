"""The built-in detectors: a few textbook red flags, and two of one feature each to compare them with.

They see no label and are not tuned on any public dataset.
"""

from collections.abc import Collection
from dataclasses import dataclass

from amlstats.datasets.schema import NORMAL
from amlstats.detectors.features import NEAR_LIMIT, REPORTING_LIMIT, features
from amlstats.io.engine import Engine, Relation

THRESHOLD = 0.5
"""A score reaches this exactly when some rule's condition holds."""


@dataclass(frozen=True)
class Rule:
    """A red flag. Its condition is SQL of the form ``feature >= number AND ...``."""

    name: str
    typology: str
    condition: str
    description: str

    @property
    def score(self) -> str:
        """SQL for a score: half for meeting the condition, and up to half for the size of its features.

        A feature counts as ``value / (value + minimum)``, and the geometric mean is taken, so that one
        huge feature cannot make up for an absent one.
        """
        terms = [term.split(" >= ") for term in self.condition.split(" AND ")]
        product = " * ".join(f"({feature} / ({feature} + {least}))" for feature, least in terms)
        return f"round((CAST({self.condition} AS INTEGER) + pow({product}, 1 / {len(terms)})) / 2, 9)"


RULES = (
    Rule(
        "split_cash",
        "structuring",
        f"unreported_cash >= {NEAR_LIMIT} AND near_limit_count >= 3",
        "Cash just under the reporting limit, three times or more in a week in one account.",
    ),
    Rule(
        "relay",
        "layering",
        "dollars >= 5000 AND one_off >= 1 AND relayed_share >= 0.8",
        "A large one-off payment that enters and leaves an account, and is most of that account's week.",
    ),
    Rule(
        "fan_out",
        "layering",
        "dollars >= 1000 AND one_off >= 1 AND sender_payees >= 5 AND sender_pass_through >= 0.8",
        "An account spreads what it receives over many one-off payees.",
    ),
    Rule(
        "funnel_in",
        "mule",
        "dollars >= 300 AND one_off >= 1 AND receiver_payers >= 4 AND receiver_pass_through >= 0.7",
        "One of many one-off payments to an account that sends the money on.",
    ),
    Rule(
        "funnel_out",
        "mule",
        "dollars >= 2000 AND sender_payers >= 4 AND sender_pass_through >= 0.7",
        "An account sends on what it has collected from many one-off payers.",
    ),
)


_TYPOLOGIES = " ".join(f"WHEN {rule.condition} THEN '{rule.typology}'" for rule in reversed(RULES))
BUILT_IN = {
    "rules": (f"CASE {_TYPOLOGIES} ELSE '{NORMAL}' END", f"greatest({', '.join(r.score for r in RULES)})"),
    "large_amount": (f"CAST(dollars >= {REPORTING_LIMIT} AS INTEGER)", "dollars"),
    "velocity": ("CAST(turned_over >= 5000 AS INTEGER)", "turned_over"),
}
"""SQL for each detector's verdict and score. The strongest rule scores, and the last names the typology."""


def assess(transactions: Relation, engine: Engine, names: Collection[str] = ("rules",)) -> Relation:
    """``id`` and, for each of these detectors, the columns NAME and NAME_score, in no set order."""
    columns = ", ".join(
        f"{verdict} AS {name}, CAST({score} AS DOUBLE) AS {name}_score"
        for name, (verdict, score) in BUILT_IN.items()
        if name in names
    )
    return engine.keep(features(transactions, engine).project(f"id, {columns}"))
