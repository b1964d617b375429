"""The rule baseline: a few textbook red flags. It sees no label and is not tuned on any public dataset."""

from dataclasses import dataclass

from amlstats.datasets.schema import NORMAL
from amlstats.detectors.features import NEAR_LIMIT, features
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


def assess(transactions: Relation, engine: Engine) -> Relation:
    """``id``, the typology suspected (``rules``) and ``rules_score``, in no set order.

    The score is that of the strongest rule. Where several rules hold, the last names the typology.
    """
    scores = ", ".join(rule.score for rule in RULES)
    verdicts = " ".join(f"WHEN {rule.condition} THEN '{rule.typology}'" for rule in reversed(RULES))
    return engine.keep(
        features(transactions, engine).project(
            f"id, CASE {verdicts} ELSE '{NORMAL}' END AS rules, greatest({scores}) AS rules_score"
        )
    )
