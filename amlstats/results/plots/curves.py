"""Curves and distributions."""

from collections.abc import Mapping, Sequence
from functools import partial
from textwrap import fill
from typing import Any, Literal

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator

from amlstats.errors import InputError, capital, plural
from amlstats.results.plots.labels import labels
from amlstats.results.plots.style import (
    BLUE,
    COLOURS,
    GREY,
    INK,
    RED,
    Canvas,
    Figure,
    OnAxes,
    Panel,
    scale_ticks,
)
from amlstats.results.records import Estimate
from amlstats.results.wording.metrics import WORDS
from amlstats.results.wording.numbers import number, series
from amlstats.stats.metrics import about

DASHES = ["-", "--", "-.", ":"]
MOST_BANDS = 3
CURVES = {
    "ROC curve": ("fpr", "recall", "false positive rate"),
    "Precision against recall": ("recall", "precision", "recall"),
    "Recall against workload": ("alerts", "recall", "alerts to review"),
}


def look(number: int, points: int) -> dict[str, Any]:
    """Lines differ in dashes as well as colour, so that they can be told apart in print."""
    dashes = DASHES[(number + number // 12) % len(DASHES)]
    return {"color": COLOURS[number % len(COLOURS)], "ls": dashes, "marker": "o" * (points <= 12), "ms": 4}


def _log_x(axes: Axes, *, percent: bool) -> None:
    axes.set_xscale("log")
    low, high = axes.get_xlim()
    axes.xaxis.set_major_locator(LogLocator(subs=(1,) if high > 60 * low else (1, 2, 5), numticks=6))
    axes.set_xlabel(f"{axes.get_xlabel()} (log scale)")
    scale_ticks(axes.xaxis, percent=percent)


def _histogram(row: Estimate, title: str, ticks: int, axes: Axes) -> None:
    values = row.resamples[~np.isnan(row.resamples)]
    reach = min([*values, row.low, row.estimate]), max([*values, row.high, row.estimate])
    axes.hist(
        values,
        30,
        range=reach if reach[0] < reach[1] else (about(row.metric).least, 1),
        color=BLUE,
        alpha=0.75,
    )
    axes.axvline(row.estimate, color=INK, lw=1.2)
    for end in row.low, row.high:
        axes.axvline(end, color=RED, ls="--", lw=1.2)
    axes.set(title=title, xlabel=str(row), yticks=[])
    axes.spines["left"].set_visible(False)
    scale_ticks(axes.xaxis, percent=WORDS[row.metric].percent, count=ticks)


def resamples(canvas: Canvas, rows: Sequence[Estimate]) -> Figure:
    if not rows:
        raise InputError("Every metric is undefined, so there are no resamples to show.")
    across = 1 if len(rows) <= 4 else 2
    names, panels = labels((row.detector for row in rows), 46 // across), []
    for row in rows:
        title = f"{names[row.detector]}\n" * (len(names) > 1) + capital(WORDS[row.metric].title)
        panels.append(Panel(1.8, partial(_histogram, row, title, 5 // across)))
    alt = f"Histograms of {series([*map(repr, rows)])}."
    caption = "Resamples. The solid line is the estimate, and the dashed ones are the ends of its interval."
    return canvas.draw("Resampled distributions", alt, panels, caption, across=across)


def _curve(curve: pd.DataFrame, title: str, settings: Mapping[str, Any], axes: Axes) -> None:
    (x, y, unit), detectors = CURVES[title], curve.groupby("detector", sort=False)
    step: Literal["pre", "post"] = "pre" if x == "recall" else "post"
    for at, (_, own) in enumerate(detectors):
        shown = own[own[x] > 0] if (own[x] > 0).any() else own
        (line,) = axes.step(shown[x], shown[y], where=step, **look(at, len(shown)))
        if len(detectors) <= MOST_BANDS:
            band = shown[f"{y}_low"], shown[f"{y}_high"]
            axes.fill_between(shown[x], *band, step=step, color=line.get_color(), alpha=0.15, lw=0)
    if mark := {"fpr": settings.get("at_fpr"), "alerts": settings.get("budget")}.get(x):
        axes.axvline(mark, color=GREY, lw=1, ls=":")
        unit += f", dotted at {number(mark) if x == 'fpr' else f'{mark:,}'}"
    axes.set(title=title, xlabel=unit, ylabel=y, ylim=(0, 1.02))
    scale_ticks(axes.yaxis)
    if x != "recall" and (curve[x] > 0).any():
        _log_x(axes, percent=x == "fpr")
    else:
        axes.set_xlim(-0.02, 1.02)
        scale_ticks(axes.xaxis)


def sweep(canvas: Canvas, curve: pd.DataFrame, settings: Mapping[str, Any]) -> Figure:
    names, last = list(dict.fromkeys(curve["detector"])), curve.groupby("detector", sort=False).tail(1)
    ends = [
        f"{r['detector']} reaches {number(r['recall'])} at {r['alerts']:,.0f} alerts"
        for _, r in last.iterrows()
    ]
    panels = [Panel(2.25, partial(_curve, curve, title, settings)) for title in CURVES]
    alt = f"Recall and precision at each threshold: {series(ends)}."
    legend = names * (len(names) > 1)
    return canvas.draw("ROC, precision-recall and workload curves", alt, panels, legend=legend)


def review_bound(canvas: Canvas, bounds: Mapping[int, float], found: int, reviewed: int) -> Figure:
    title = f"The miss rate's {canvas.level} upper bound, with {plural(found, 'finding')}"
    here = f"{reviewed:,} reviewed: {number(bounds[reviewed])}"

    def draw(axes: Axes) -> None:
        axes.plot(list(bounds), list(bounds.values()), color=BLUE)
        axes.plot(reviewed, bounds[reviewed], "o", color=RED, label=here)
        axes.set(title=fill(title, 48), xlabel="non-alerts reviewed", ylim=(0, None))
        axes.legend(loc="upper right")
        _log_x(axes, percent=False)
        scale_ticks(axes.yaxis)

    return canvas.draw(title, f"The bound falls as more are reviewed; {here}.", [Panel(2.9, draw)])


def plot_lines(
    frame: pd.DataFrame,
    title: str,
    *,
    log_x: bool = False,
    percent_x: bool = False,
    target: float | None = None,
    ax: OnAxes = None,
) -> Figure:
    """A line for each column of a frame of shares, against its index; ``target`` is marked across.

    Returns
    -------
    Figure
        A Matplotlib figure; that of ``ax``, if it is given.

    Examples
    --------
    >>> figure = aml.plot_lines(aml.coverage(50, [0.01, 0.05, 0.1]), "Coverage", percent_x=True, target=0.95)
    """

    def draw(axes: Axes) -> None:
        for at, (_, values) in enumerate(frame.items()):
            axes.plot(frame.index, values, **look(at, len(frame)))
        if target is not None:
            axes.axhline(target, color=GREY, lw=1)
        axes.set(title=fill(title, 48), xlabel=frame.index.name or "", ylim=(0, None))
        scale_ticks(axes.yaxis)
        if log_x:
            _log_x(axes, percent=percent_x)
        else:
            scale_ticks(axes.xaxis, percent=percent_x)

    spans = [f"{name} lies from {number(own.min())} to {number(own.max())}" for name, own in frame.items()]
    legend = [str(name) for name in frame.columns] * (frame.shape[1] > 1)
    return Canvas(ax).draw(title, f"{capital(series(spans))}.", [Panel(3.0, draw)], legend=legend)
