"""The golden set: a seeded generator of ordinary payments, look-alikes and laundering schemes.

The rule baseline has the same author, so results on this set are placeholders.
"""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from amlstats.data.sample_file import PLACEHOLDER
from amlstats.datasets.schema import NORMAL, Columns, Dataset, filled, moment, row_id, text
from amlstats.io.numbers import number_sql
from amlstats.io.table import Table

START = np.datetime64("2025-01-01", "m")
DAYS = 90
PEOPLE, FIRMS, SHOPS = 1200, 40, 60
SCHEMES = 40
"""Of each typology."""

Accounts = NDArray[np.int64]


class _Town:
    """Accounts, as numbers, and the payments between them."""

    def __init__(self, seed: int) -> None:
        self.rng = np.random.default_rng(seed)
        self.people, self.firms, self.shops = np.split(np.arange(PEOPLE + FIRMS + SHOPS), [PEOPLE, -SHOPS])
        # Cash comes from, and goes to, a pocket that each account has outside the bank.
        self.pocket = PEOPLE + FIRMS + SHOPS
        self.batches: list[tuple[str, str | None, str]] = []
        self.payments: list[tuple[np.ndarray, ...]] = []

    def pay(
        self, behaviour: str, attempt: str | None, channel: str, *day_sender_receiver_amount: ArrayLike
    ) -> None:
        columns = np.broadcast_arrays(len(self.batches), *day_sender_receiver_amount)
        self.payments.append(tuple(column.ravel() for column in columns))
        self.batches.append((behaviour, attempt, channel))

    def between(self, least: int, beyond: int) -> int:
        return int(self.rng.integers(least, beyond))

    def anyone(self, count: int) -> Accounts:
        return self.rng.choice(self.people, count, replace=False)

    def days(self, count: int, span: float) -> NDArray[np.float64]:
        """Rising times within some stretch of ``span`` days."""
        return self.rng.uniform(0, DAYS - span) + np.sort(self.rng.uniform(0, span, count))

    def around(self, median: float, spread: float, count: int) -> NDArray[np.float64]:
        return self.rng.lognormal(np.log(median), spread, count)

    def deposits(self, behaviour: str, attempt: str | None, amounts: np.ndarray, span: float) -> None:
        """One person pays in cash several times."""
        who = self.anyone(1)
        self.pay(behaviour, attempt, "Cash", self.days(len(amounts), span), who + self.pocket, who, amounts)

    def chain(self, behaviour: str, attempt: str | None, hops: int, amount: float, span: float) -> None:
        """A sum passes from account to account, a little smaller each time."""
        path = self.anyone(hops + 1)
        amounts = amount * np.cumprod(self.rng.uniform(0.9, 1, hops))
        channel = self.rng.choice(["Wire", "Transfer"])
        self.pay(behaviour, attempt, channel, self.days(hops, span), path[:-1], path[1:], amounts)

    def funnel(self, behaviour: str, attempt: str | None, amounts: np.ndarray, span: float) -> None:
        """Several people pay one, who sends most of it on."""
        accounts = self.anyone(len(amounts) + 2)
        payers, collector, end = accounts[2:], accounts[0], accounts[1]
        days = self.days(len(amounts) + 1, span)
        self.pay(behaviour, attempt, "Transfer", days[:-1], payers, collector, amounts)
        onward = amounts.sum() * self.rng.uniform(0.8, 1)
        self.pay(behaviour, attempt, self.rng.choice(["Wire", "Transfer"]), days[-1], collector, end, onward)


def _ordinary(town: _Town) -> None:
    rng, people = town.rng, town.people
    months = np.array([[0], [31], [59]])
    wage = town.around(3200, 0.45, PEOPLE)
    paydays = months + rng.uniform(23, 27, PEOPLE)
    town.pay("payroll", None, "Transfer", paydays, rng.choice(town.firms, PEOPLE), people, wage)
    rent_days = months + rng.uniform(0, 4, PEOPLE)
    town.pay("rent", None, "Transfer", rent_days, people, rng.choice(town.firms, PEOPLE), wage * 0.3)
    for behaviour, channel, count, payers, payees, median, spread in [
        ("shopping", "Card", 8500, people, town.shops, 60, 1.0),
        ("friends", "Transfer", 1400, people, people, 120, 1.2),
        ("supplier", "Wire", 900, town.shops, town.firms, 4000, 1.0),
    ]:
        parties = rng.choice(payers, count), rng.choice(payees, count)
        town.pay(
            behaviour, None, channel, town.days(count, DAYS), *parties, town.around(median, spread, count)
        )
    who = town.anyone(700)
    town.pay(
        "withdrawal", None, "Cash", town.days(700, DAYS), who, who + town.pocket, town.around(150, 0.9, 700)
    )


def _look_alikes(town: _Town) -> None:
    rng = town.rng
    for shop in town.shops[:14]:
        takings = town.around(rng.uniform(3000, 9000), 0.25, 45)
        town.pay("cash business", None, "Cash", town.days(45, DAYS), shop + town.pocket, shop, takings)
    for _ in range(25):
        town.deposits("car sale", None, town.around(8000, 0.25, town.between(1, 3)), 5)
        town.chain("house purchase", None, 2, town.around(60_000, 0.8, 1)[0], rng.uniform(2, 25))
        town.funnel("group holiday", None, town.around(rng.uniform(80, 700), 0.3, town.between(4, 9)), 8)


def _schemes(town: _Town) -> None:
    """Hasty schemes and patient ones, some of which stay below any rule's notice."""
    rng = town.rng
    for number in range(1, SCHEMES + 1):
        amounts = 9990 - rng.exponential(rng.uniform(200, 1300), town.between(3, 7)).clip(max=6000)
        town.deposits("structuring", f"structuring #{number}", amounts, rng.uniform(1, 8))
        amount = town.around(30_000, 0.9, 1)[0]
        town.chain("layering", f"layering #{number}", town.between(2, 6), amount, rng.uniform(1, 14))
        amounts = town.around(rng.uniform(500, 3000), 0.4, town.between(3, 7))
        town.funnel("mule", f"mule #{number}", amounts, rng.uniform(1, 5))


def generate(seed: int = 0) -> pd.DataFrame:
    """Three months of a small town's payments, in time order.

    Beside the transaction schema, each row has its ``label`` and ``typology``, the scheme it belongs to
    (``attempt``) and the ``behaviour`` that made it. Schemes use the same people as everything else.
    """
    town = _Town(seed)
    for part in (_ordinary, _look_alikes, _schemes):
        part(town)
    columns = [np.concatenate(column) for column in zip(*town.payments, strict=True)]
    order = np.argsort(columns[1], kind="stable")
    batch, day, sender, receiver, amount = (column[order] for column in columns)
    names = pd.array([f"A{number:04}" for number in town.rng.permutation(2 * town.pocket)], dtype="str")
    kinds = pd.DataFrame(town.batches, columns=["behaviour", "attempt", "channel"])
    kinds["label"] = kinds["behaviour"].where(kinds["attempt"].notna(), NORMAL)
    kind = kinds.take(batch).reset_index(drop=True)
    return pd.DataFrame(
        {
            "id": pd.RangeIndex(len(day)).astype("str"),
            "timestamp": (START + (day * 24 * 60).astype("timedelta64[m]")).astype("datetime64[us]"),
            "sender": names.take(sender),
            "receiver": names.take(receiver),
            "amount": amount.round(2),
            "currency": "US Dollar",
            "channel": kind["channel"],
            "label": kind["label"],
            "typology": kind["label"],
            "attempt": kind["attempt"],
            "behaviour": kind["behaviour"],
            PLACEHOLDER: True,
        }
    )


def _columns(table: Table) -> Columns:
    """Of the frame that `generate` gives, or a saved copy."""
    return {"id": row_id(table), "label": text(table, "label"), PLACEHOLDER: "true"}


def _fields(table: Table) -> Columns:
    return {
        "timestamp": moment(table, "timestamp"),
        "amount": number_sql(table.relation, table.column("amount")),
        **{name: filled(name, text(table, name)) for name in ("sender", "receiver", "currency", "channel")},
    }


DATASET = Dataset(("timestamp", "sender", "receiver", "amount", "label"), "id", _columns, _fields)
