"""Work that is costly to resample, timed beside a released commit. Each runs in a process of its own."""

import os
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

import amlstats as aml
from benchmarks.speed.timing import AMLSTATS, Row, against, duration, process, seconds, times

RELEASE = "622316c"
ROOT = Path(__file__).parents[2]
PROGRAM = """
import sys, time, numpy as np, amlstats as aml
rows, positive, seed = int(sys.argv[1]), float(sys.argv[2]), int(sys.argv[3])
rng = np.random.default_rng(seed)
label, noise = rng.random(rows) < positive, rng.normal(size=(3, rows))
two = dict(zip("ab", 2 * label + noise[0] + 0.5 * noise[1:]))
def groups(count): return rng.integers(count, size=rows)
def detectors(count): return {{n: rng.random(rows) < np.where(label, 0.8, 0.05) for n in range(count)}}
aml.leaderboard([1, 0, 1], score={{"a": [1, 2, 3], "b": [3, 1, 2]}})
given = dict({options})
started = time.perf_counter()
aml.evaluate(label, **given)
print(time.perf_counter() - started)
"""
WORK = {
    "two scores compared, half positive, 20,000 rows": (20_000, 0.5, "score=two"),
    "the same, 200,000 rows": (200_000, 0.5, "score=two"),
    "two scores, 200,000 rows in 20,000 clusters": (200_000, 0.02, "score=two, cluster=groups(20_000)"),
    "two scores, 200,000 rows `by` 10 segments": (200_000, 0.05, "score=two, by=groups(10)"),
    "leaderboard of 100 detectors, 300 rows": (300, 0.5, "predicted=detectors(100)"),
    "leaderboard of 50 detectors, 200,000 rows": (200_000, 0.02, "predicted=detectors(50)"),
}
PATIENCE = 45
"""Seconds after which the release is stopped."""


def _timed(tree: Path, seed: int, rows: int, positive: float, options: str) -> float:
    command = [sys.executable, "-c", PROGRAM.format(options=options), *map(str, (rows, positive, seed))]
    try:
        environment = os.environ | {"PYTHONPATH": str(tree), "TQDM_DISABLE": "1"}
        return float(subprocess.check_output(command, cwd=tree, env=environment, timeout=PATIENCE + 3))
    except subprocess.TimeoutExpired:
        return PATIENCE


def _ours(*work: Any) -> float:
    """The median of five new processes, since the cost of fresh memory varies widely between them."""
    return median(_timed(ROOT, *work) for _ in range(5))


def _report(tree: Path, cases: Path) -> float:
    command = [sys.executable, "-c", "from amlstats.cli import main; main()", "eval", cases, "--report"]
    environment = os.environ | {"PYTHONPATH": str(tree)}
    with TemporaryDirectory() as folder:
        options = {"cwd": folder, "env": environment, "capture_output": True, "check": True}
        return seconds(lambda: subprocess.run([*command, "report"], **options), budget=8)


def corners(rng: np.random.Generator) -> Iterator[Row]:
    """Scores, leaderboards and a report, beside the release. It needs git and the release's packages."""
    seed = int(rng.integers(1 << 30))

    def row(work: str, ours: float, theirs: float, goal: float) -> Row:
        over = "over " * (theirs == PATIENCE)
        timed = {
            "now": duration(ours),
            RELEASE: over + duration(theirs),
            "faster": over + times(theirs / ours),
        }
        return {"work": work} | timed | against(f"{goal}x", theirs / ours >= goal)

    with TemporaryDirectory() as folder:
        release, cases = Path(folder), Path(folder) / "cases.csv"
        archive = subprocess.check_output(["git", "archive", RELEASE], cwd=ROOT)
        subprocess.run(["tar", "-x"], input=archive, cwd=release, check=True)
        for work, shape in WORK.items():
            yield row(work, _ours(seed, *shape), _timed(release, seed, *shape), 10)
        np.savetxt(cases, rng.integers(2, size=(300, 2)), "%d", ",", header="label,predicted", comments="")
        yield row("`amlstats eval --report`, 300 rows", _report(ROOT, cases), _report(release, cases), 2)


def sorts(rng: np.random.Generator) -> Iterator[Row]:
    """Two scores compared on a million rows, half of them positive, beside a sort of both columns."""
    ours, columns = _ours(int(rng.integers(1 << 30)), 10**6, 0.5, "score=two"), rng.random((2, 10**6))
    for sort in np.argsort, np.sort:
        theirs = seconds(lambda sort=sort: sort(columns))
        timed = {"sort": f"`np.{sort.__name__}`", "its time": duration(theirs), "ours": duration(ours)}
        yield timed | {"slower": times(ours / theirs)} | against("at most 10x", ours <= 10 * theirs)


def growth(rng: np.random.Generator) -> Iterator[Row]:
    """Ten million rows of a Parquet file beside one million, without start-up; and the command's memory."""
    designs = {"a different weight on every row": "weight", "a cluster for every 2 rows": "cluster"}
    with TemporaryDirectory() as folder:
        for rows in 10**6, 10**7:
            label = rng.random(rows) < 0.001
            columns = {"label": label, "predicted": rng.random(rows) < np.where(label, 0.8, 0.02)}
            columns |= {"weight": rng.lognormal(size=rows), "cluster": rng.integers(rows // 2, size=rows)}
            for option in designs.values():
                frame = pd.DataFrame({name: columns[name] for name in ("label", "predicted", option)})
                frame.to_parquet(Path(folder, f"{option}{rows}.parquet"))
        for work, option in designs.items():
            paths = [Path(folder, f"{option}{rows}.parquet") for rows in (10**6, 10**7)]
            small, large = (seconds(partial(aml.evaluate, path, **{option: option})) for path in paths)
            peak = process([AMLSTATS, "eval", paths[1], f"--{option}", option]).megabytes
            timed = {"1 million": duration(small), "10 million": f"{duration(large)}, {peak:,.0f} MB"}
            met = large <= 12 * small and peak < 1500
            yield {"work": work} | timed | {"cost": times(large / small)} | against("12x, 1.5 GB", met)
