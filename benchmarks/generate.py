"""Large inputs for the benchmarks: python benchmarks/generate.py FILE ROWS ACCOUNTS."""

import sys
from pathlib import Path

import duckdb

HEADER = (
    "Timestamp,From Bank,Account,To Bank,Account,Amount Received,Receiving Currency,"
    "Amount Paid,Payment Currency,Payment Format,Is Laundering"
)
CURRENCIES = ["US Dollar"] * 8 + ["Euro"] * 5 + ["Yuan", "Yen", "UK Pound", "Rupee", "Swiss Franc", "Bitcoin"]
FORMATS = ["Cheque"] * 4 + ["Credit Card"] * 3 + ["ACH", "Cash", "Wire"]
HUBS = 15


def amlworld_csv(
    path: Path, rows: int, accounts: int = 500_000, seed: int = 0, *, predicted: bool = False
) -> Path:
    """Write random payments in AMLworld's published spelling, over ten days, with 0.1% labelled 1.

    A few hubs send 9% of the payments and receive 2%; 10% go from an account to itself. The labels are
    noise. ``predicted`` adds the verdicts of a detector with 70% recall and an FPR of 2%.
    """

    def uniform(stream: str) -> str:
        return f"(hash(hash(i, '{stream}', {int(seed)})) / 2 ** 64)"

    def pick(stream: str, values: list[str]) -> str:
        return f"{values}[1 + CAST(floor({uniform(stream)} * {len(values)}) AS INTEGER)]"

    def account(stream: str, hubs: float) -> str:
        among = f"if({uniform(stream + ' hub')} < {hubs}, {HUBS} * {uniform('size')}, {int(accounts)})"
        return f"CAST(floor({uniform(stream)} * {among}) AS BIGINT)"

    def name(number: str) -> str:
        return f"'0' || ({number} * 7919 % 30011), hex(34359738368 + 16 * {number})"

    header = HEADER + ",predicted" * predicted
    verdict = f", CAST({uniform('verdict')} < if(label = 1, 0.7, 0.02) AS INTEGER)" * predicted
    with duckdb.connect() as connection:
        connection.execute("SET enable_progress_bar = false")
        connection.execute(
            f"""COPY (
                SELECT strftime(time, '%Y/%m/%d %H:%M'), {name("sender")}, {name("receiver")},
                    amount, currency, amount, currency, format, label {verdict}
                FROM (
                    SELECT i,
                        TIMESTAMP '2022-09-01' + to_minutes(CAST({uniform("time")} * 14399 AS INT)) AS time,
                        {account("sender", 0.09)} AS sender,
                        if({uniform("self")} < 0.1, sender, {account("receiver", 0.02)}) AS receiver,
                        CAST(10 ** (3 * ({uniform("a")} + {uniform("b")})) AS DECIMAL(12, 2)) AS amount,
                        {pick("currency", CURRENCIES)} AS currency,
                        if(sender = receiver, 'Reinvestment', {pick("format", FORMATS)}) AS format,
                        CAST({uniform("label")} < 0.001 AS INTEGER) AS label
                    FROM range({int(rows)}) numbers(i)
                )
            ) TO $path (FORMAT csv, HEADER false, PREFIX '{header}\n', SUFFIX '\n')""",
            {"path": str(path)},
        )
    return path


if __name__ == "__main__":
    amlworld_csv(Path(sys.argv[1]), *map(int, sys.argv[2:]))
