"""The text that an LLM judge reads: a transaction, and the nearest history of its two accounts.

Accounts get aliases and times are relative, because names and dates can give a label away.
"""

from collections import defaultdict
from collections.abc import Sequence
from datetime import timedelta
from types import SimpleNamespace

import pandas as pd

from amlstats.errors import InputError, plural, some
from amlstats.io.engine import Engine, Relation

NEIGHBOURS = 4
"""How many of each account's payments are shown on either side of the case."""

# A line is a payment in an account's history, `step` places from the case, with that account's totals.
# Numbering each account's payments turns "the nearest few" into an equality join, whatever its size.
_HISTORY = f"""
WITH cases AS MATERIALIZED (
    SELECT * FROM {{transactions}} WHERE id IN (SELECT id FROM {{wanted}})
), accounts AS (
    SELECT sender FROM cases UNION SELECT receiver FROM cases
), legs AS MATERIALIZED (
    SELECT *, row_number() OVER (
        PARTITION BY account ORDER BY timestamp, amount, currency, channel, sender, receiver, id
    ) AS place
    FROM (
        SELECT sender AS account, * FROM {{transactions}} WHERE sender IN (FROM accounts)
        UNION ALL
        SELECT receiver, * FROM {{transactions}} WHERE receiver IN (FROM accounts) AND receiver <> sender
    )
), totals AS (
    SELECT account,
        count(*) FILTER (sender <> account) AS received,
        count(DISTINCT sender) FILTER (sender <> account) AS payers,
        count(*) FILTER (receiver <> account) AS sent,
        count(DISTINCT receiver) FILTER (receiver <> account) AS payees
    FROM legs GROUP BY account
), shown AS (
    SELECT id, account, timestamp, step, place + step AS place
    FROM legs, range(-{NEIGHBOURS}, {NEIGHBOURS + 1}) steps(step) WHERE id IN (SELECT id FROM {{wanted}})
)
SELECT shown.id, account, step, legs.timestamp - shown.timestamp AS gap,
    sender, receiver, amount, currency, channel, received, payers, sent, payees
FROM shown JOIN legs USING (account, place) JOIN totals USING (account)
ORDER BY step
"""


def describe(transactions: Relation, ids: Sequence[str], engine: Engine) -> dict[str, str]:
    """The text of each of these transactions, by id. It is the same whichever others are asked for."""
    wanted = pd.DataFrame({"id": pd.array(list(ids), dtype="str")})
    lines = defaultdict(list)
    history = engine.query(_HISTORY, transactions=transactions, wanted=wanted)
    for row in history.fetchall():
        line = SimpleNamespace(**dict(zip(history.columns, row, strict=True)))
        lines[line.id].append(line)
    if missing := [case for case in ids if case not in lines]:
        raise InputError(f"No transaction has the id {some(missing)}.")
    return {case: _text(case, lines[case]) for case in ids}


def _text(case: str, lines: list[SimpleNamespace]) -> str:
    this, *others = (line for line in lines if line.step == 0)
    if len(others) != (this.sender != this.receiver):
        raise InputError(f"More than one transaction has the id {case!r}.")
    parties = dict(zip(dict.fromkeys([this.sender, this.receiver]), "AB", strict=False))
    aliases = dict(parties)

    def payment(line: SimpleNamespace) -> str:
        sender, receiver = (
            aliases.setdefault(name, f"C{len(aliases) - len(parties) + 1}")
            for name in (line.sender, line.receiver)
        )
        amount = f"{line.amount:.2f}" if abs(line.amount) >= 1 else f"{line.amount:.3g}"
        return " ".join(f"{sender} -> {receiver} {amount} {line.currency or ''} {line.channel or ''}".split())

    text = [f"Transaction: {payment(this)}"]
    for account, alias in parties.items():
        history = [line for line in lines if line.account == account]
        totals = history[0]
        text.append(
            f"Account {alias} in all: {totals.received} in from {plural(totals.payers, 'account')}, "
            f"{totals.sent} out to {totals.payees}. Nearest, in hours from the transaction:"
        )
        nearest = [f"{line.gap / timedelta(hours=1):+.1f} {payment(line)}" for line in history if line.step]
        text += nearest or ["none"]
    return "\n".join(text)
