"""Every other feature, through the API, the command line and a notebook, at two sizes."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
import yaml

import amlstats as aml
from benchmarks.speed.timing import AMLSTATS, Row, duration, process, seconds

TWENTY = [f"d{number}" for number in range(20)]
FEATURES: dict[str, tuple[str, str, dict[str, Any]]] = {
    "plain": ("evaluate", "day136_metrics", {"predicted": ["d0"]}),
    "BCa": ("evaluate", "day136_metrics", {"predicted": ["d0"], "method": "bca"}),
    "`by`, a group for every 1,000 rows": (
        "evaluate",
        "day136_metrics",
        {"predicted": ["d0"], "by": "segment"},
    ),
    "a cluster for every 2 rows": (
        "evaluate",
        "day136_metrics",
        {"predicted": ["d0"], "cluster": "customer"},
    ),
    "a different weight on every row": ("evaluate", "day136_metrics", {"predicted": ["d0"], "weight": "w"}),
    "leaderboard of 20": ("leaderboard", "day140_leaderboard", {"predicted": TWENTY}),
    "agreement of 2": ("agreement", "day138_agreement", {"predicted": ["d0", "d1"]}),
    "two scores compared": ("leaderboard", "day140_leaderboard", {"score": ["s0", "s1"]}),
    "threshold sweep": ("threshold_sweep", "scores", {"score": ["s0"]}),
    "balanced sample": ("balanced_sample", "day134_sample", {"predicted": ["d0"]}),
}
"""The function, the notebook and the options of each."""


def table(rows: int, rng: np.random.Generator) -> pd.DataFrame:
    label = rng.random(rows) < 0.001
    columns = {name: (rng.random(rows) < np.where(label, 0.8, 0.02)).astype(np.int8) for name in TWENTY}
    columns |= {name: 2.5 * label + rng.normal(size=rows) for name in ("s0", "s1")}
    groups = {"segment": rng.integers(0, rows // 1000, rows), "customer": rng.integers(0, rows // 2, rows)}
    return pd.DataFrame(columns | groups | {"label": label, "w": rng.lognormal(size=rows)})


def _timed(
    frame: pd.DataFrame, path: Path, function: str, notebook: str, options: dict[str, Any]
) -> list[str]:
    api = seconds(partial(getattr(aml, function), frame, **options))
    flags = [
        f"--{key}={','.join(value) if isinstance(value, list) else value}" for key, value in options.items()
    ]
    verb = {
        "evaluate": ["eval"],
        "leaderboard": ["eval"],
        "balanced_sample": ["sample", "--out", path.with_suffix(".csv")],
    }
    command = str(process([AMLSTATS, *verb[function], path, *flags])) if function in verb else "no command"
    params = path.with_suffix(".yaml")
    params.write_text(yaml.safe_dump({"notebook": notebook, "data": str(path), **options}))
    report = process([AMLSTATS, "run", params, "--out", path.parent / "reports"])
    return [duration(api), command, duration(report.seconds)]


def features(rng: np.random.Generator) -> Iterator[Row]:
    """Other features, on a frame for the API and on a Parquet file otherwise; 0.1% of rows are positive."""
    for rows in 1_000_000, 10_000_000:
        frame = table(rows, rng)
        with TemporaryDirectory() as folder:
            path = Path(folder) / "cases.parquet"
            frame.to_parquet(path)
            for name, feature in FEATURES.items():
                cells = [name, f"{rows:,}", *_timed(frame, path, *feature)]
                yield dict(zip(["feature", "rows", "API", "command line", "notebook"], cells, strict=True))
