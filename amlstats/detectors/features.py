"""What the built-in detectors know of a payment: its size, and the week around it in both its accounts.

A week is the payment's calendar day and the three on either side. Payments are first added up by account
and day, so a hub costs a window no more than any other account. Sums are of whole cents, and so do not
depend on the order of the rows.
"""

from amlstats.errors import InputError, some
from amlstats.io.engine import Engine, Relation, literal

REPORTING_LIMIT = 10_000
NEAR_LIMIT = 8_000
UNITS_PER_DOLLAR = {
    "US Dollar": 1,
    "Australian Dollar": 1.4128,
    "Bitcoin": 1 / 11_882,
    "Brazil Real": 5.6465,
    "Canadian Dollar": 1.3193,
    "Euro": 0.8534,
    "Mexican Peso": 21.1431,
    "Ruble": 77.804,
    "Rupee": 73.444,
    "Saudi Riyal": 3.7511,
    "Shekel": 3.377,
    "Swiss Franc": 0.915,
    "UK Pound": 0.7742,
    "Yen": 105.4,
    "Yuan": 6.6976,
}
"""AMLworld's own rates, as its payments that change currency show them. No currency means dollars."""

_RATE = " ".join(
    f"WHEN {literal(name.lower())} THEN {1 / units:.17e}" for name, units in UNITS_PER_DOLLAR.items()
)
_RATE = f"CASE lower(coalesce(currency, 'US Dollar')) {_RATE} END"

# A payment from an account to itself moves nothing, and counts as no money and no counterparty.
_PAYMENTS = f"""
SELECT id, hash(sender) AS sender, hash(receiver) AS receiver, CAST(timestamp AS DATE) AS day,
    if(t.sender = t.receiver, 0, CAST(least(abs(amount) * {_RATE}, 1e12) * 100 AS BIGINT)) AS cents,
    coalesce(starts_with(lower(channel), 'cash'), false) AND cents < {REPORTING_LIMIT * 100} AS unreported
FROM {{transactions}} t
"""
_PAIRED = """
SELECT *, sender <> receiver AND count(*) OVER (PARTITION BY sender, receiver) = 1 AS one_off FROM {payments}
"""
_WEEKS = f"""
WITH legs AS (
    SELECT sender AS account, false AS inward, * FROM {{payments}}
    UNION ALL
    SELECT receiver, true, * FROM {{payments}} WHERE sender <> receiver
), days AS (
    SELECT account, day,
        CAST(sum(if(inward, cents, 0)) AS DOUBLE) AS received,
        CAST(sum(if(inward, 0, cents)) AS DOUBLE) AS sent,
        count(*) FILTER (one_off AND inward) AS payers,
        count(*) FILTER (one_off AND NOT inward) AS payees,
        count(*) FILTER (unreported AND cents >= {NEAR_LIMIT * 100}) AS near_limit
    FROM legs GROUP BY ALL
)
SELECT account, day, sum(CAST(COLUMNS(* EXCLUDE (account, day)) AS DOUBLE)) OVER week
FROM days
WINDOW week AS (
    PARTITION BY account ORDER BY day - DATE '1970-01-01' RANGE BETWEEN 3 PRECEDING AND 3 FOLLOWING
)
"""


def _share(one: str, other: str, account: str) -> str:
    """The smaller of two sums, as a share of the larger of the account's inflow and outflow."""
    return f"least({one}, {other}) / greatest({account}.received, {account}.sent, 1)"


FEATURES = {
    "dollars": "cents / 100",
    "unreported_cash": "if(unreported, cents / 100, 0)",
    "one_off": "CAST(one_off AS INTEGER)",
    "near_limit_count": "greatest(s.near_limit, r.near_limit)",
    "relayed_share": f"greatest({_share('cents', 's.received', 's')}, {_share('cents', 'r.sent', 'r')})",
    "turned_over": "greatest(least(s.received, s.sent), least(r.received, r.sent)) / 100",
    "sender_payers": "s.payers",
    "sender_payees": "s.payees",
    "receiver_payers": "r.payers",
    "sender_pass_through": _share("s.received", "s.sent", "s"),
    "receiver_pass_through": _share("r.received", "r.sent", "r"),
}
"""SQL over a payment, its sender's week ``s`` and its receiver's week ``r``."""


def _in_cents(transactions: Relation, engine: Engine) -> Relation:
    """Each payment in US cents, refusing a currency that has no rate."""
    strange = transactions.filter(f"{_RATE} IS NULL").project("currency").distinct().order("1").fetchall()
    if strange:
        raise InputError(
            f"The built-in detectors have no exchange rate for {some(name for (name,) in strange)}. "
            f"They know {some(UNITS_PER_DOLLAR, len(UNITS_PER_DOLLAR))}."
        )
    return engine.query(_PAYMENTS, transactions=transactions)


def features(transactions: Relation, engine: Engine) -> Relation:
    """``id`` and every one of `FEATURES`, for each transaction, in no set order."""
    payments = engine.keep(engine.query(_PAIRED, payments=_in_cents(transactions, engine)))
    return engine.query(
        f"""SELECT id, {", ".join(f"{sql} AS {name}" for name, sql in FEATURES.items())}
        FROM {{payments}} p
        JOIN {{weeks}} s ON s.account = p.sender AND s.day = p.day
        JOIN {{weeks}} r ON r.account = p.receiver AND r.day = p.day""",
        payments=payments,
        weeks=engine.keep(engine.query(_WEEKS, payments=payments)),
    )
