"""Timing a call, or a whole process with its peak memory."""

import os
import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from time import perf_counter

AMLSTATS = str(Path(sys.executable).with_name("amlstats"))
Row = dict[str, str]


def seconds(call: Callable[[], object], budget: float = 1.5) -> float:
    """The median of as many calls as fit the budget. The first is a warm-up, unless it uses it all."""
    times: list[float] = []
    while sum(times) < budget and len(times) < 200:
        started = perf_counter()
        call()
        times.append(perf_counter() - started)
    return median(times[1:] or times)


@dataclass(frozen=True, order=True)
class Usage:
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{duration(self.seconds)}, {self.megabytes:,.0f} MB"


# A child starts with its parent's peak memory, so a small process in between does the measuring.
_MEASURE = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(time.perf_counter() - started, peak / (1e6 if sys.platform == "darwin" else 1e6 / 1024))
"""


def process(command: Sequence[object], runs: int = 1) -> Usage:
    """The run of median time."""
    found = []
    for _ in range(runs):
        arguments = [sys.executable, "-c", _MEASURE, *map(str, command)]
        done = subprocess.run(
            arguments, capture_output=True, text=True, env=os.environ | {"TQDM_DISABLE": "1"}
        )
        if done.returncode:
            raise RuntimeError(done.stderr)
        found.append(Usage(*map(float, done.stdout.split())))
    return sorted(found)[runs // 2]


def duration(value: float) -> str:
    return f"{value * 1000:.3g} ms" if value < 0.9995 else f"{value:.3g} s"


def times(ratio: float) -> str:
    return f"{ratio:,.0f}x" if ratio >= 20 else f"{ratio:.1f}x"


def against(target: str, met: bool) -> Row:
    return {"target": target, "met": "yes" if met else "NO"}
