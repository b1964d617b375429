"""What the driver needs when a table in Spark grows tenfold."""

import os
import resource
import subprocess
import sys
from collections.abc import Iterator
from time import perf_counter

import numpy as np

from benchmarks.speed.timing import Row, against, duration

ROWS = 1_000_000
WORK = {
    "a cluster for every 2 rows": ("evaluate", {"cluster": "customer"}),
    "a different weight on every row": ("evaluate", {"weight": "w"}),
    "a different score on every row": ("evaluate", {"score": "s"}),
    "two such scores compared, half positive": ("evaluate", {"label": "half", "score": ["s", "t"]}),
    "balanced sample, with those scores": ("balanced_sample", {"score": "s", "threshold": 2}),
    "review plan, with two such scores": ("plan_review", {"score": ["s", "t"], "threshold": 2, "size": 800}),
}


def _drive(name: str, rows: int) -> None:
    """Print the seconds of one call, and the peak megabytes of this process, which is the driver's Python."""
    from pyspark.sql import SparkSession

    import amlstats as aml

    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    settings = {"driver.host": "127.0.0.1", "ui.enabled": "false", "sql.shuffle.partitions": 8}
    builder = SparkSession.builder.master(os.environ.get("AMLSTATS_SPARK_MASTER", "local-cluster[2,1,1024]"))
    session = builder.config(map={f"spark.{key}": value for key, value in settings.items()}).getOrCreate()
    frame = session.range(rows, numPartitions=8).selectExpr(
        "id",
        "rand(1) < 0.001 AS label",
        "rand(6) < 0.5 AS half",
        "rand(2) < 0.02 AS predicted",
        f"pmod(xxhash64(id), {rows // 2}) AS customer",
        "exp(randn(3)) AS w",
        "randn(4) AS s",
        "randn(5) AS t",
    )
    (function, options), started = WORK[name], perf_counter()
    getattr(aml, function)(frame, **options)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    print(perf_counter() - started, peak / (1e6 if sys.platform == "darwin" else 1e6 / 1024))
    session.stop()


def _measured(name: str, rows: int) -> list[float]:
    # A child starts with its parent's peak memory, so a small process stands in between.
    between = [sys.executable, "-c", "import subprocess, sys; sys.exit(subprocess.call(sys.argv[1:]))"]
    command = [*between, sys.executable, "-m", __name__, name, str(rows)]
    return list(map(float, subprocess.run(command, capture_output=True, check=True).stdout.split()[-2:]))


def spark(_: np.random.Generator) -> Iterator[Row]:
    """Spark on two executors, with the peak memory of the driver's Python. Needs Java and the spark extra."""
    for name in WORK:
        small, large = (_measured(name, rows) for rows in (ROWS, 10 * ROWS))
        cells = [f"{duration(seconds)}, {megabytes:,.0f} MB" for seconds, megabytes in (small, large)]
        row = dict(zip(["work", "1 million rows", "10 million rows"], [name, *cells], strict=True))
        yield row | against("memory within 1.2x", large[1] <= 1.2 * small[1])


if __name__ == "__main__":
    _drive(sys.argv[1], int(sys.argv[2]))
