"""Metrics over time: a dot and an interval for each period, the earlier level, and any alarm."""

import math
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes

from amlstats.errors import capital
from amlstats.results.plots.labels import labels
from amlstats.results.plots.style import COLOURS, GREY, PAGE_HEIGHT, RED, Canvas, Figure, Panel, scale_ticks
from amlstats.results.wording.metrics import WORDS
from amlstats.results.wording.numbers import series
from amlstats.stats.metrics import about

if TYPE_CHECKING:
    from amlstats.results.trend import Trend

MOST_DETECTORS = 4
LINES = [colour for colour in COLOURS if colour != RED]
"""Red is kept for alarms and limits."""


def over_time(canvas: Canvas, result: "Trend", metrics: Sequence[str]) -> Figure:
    alarms = [change for change in result.changes if change.changed]
    alarmed_first = list(dict.fromkeys([change.detector for change in alarms] + result.detectors))
    detectors = sorted(alarmed_first[:MOST_DETECTORS], key=result.detectors.index)
    height = max(1.4, min(2.2, (PAGE_HEIGHT - 1.4) / len(metrics)))
    panels = [Panel(height, partial(_panel, result, detectors, metric)) for metric in metrics]
    caption = f"Bars are {canvas.level} intervals. A dashed line is the level of the earlier periods."
    caption += " A red ring is an alarm." * bool(alarms)
    caption += " A red line is a required limit." * any(gate.pair is None for gate in result.requirements)
    if len(detectors) < len(result.detectors):
        caption += f" These are {len(detectors)} of {len(result.detectors)} detectors."
    alt = series([f"{WORDS[c.metric].title} of {c.detector} in {c.period}" for c in alarms])
    alt = f"Alarms: {alt}." if alarms else "There is no alarm."
    legend = detectors if len(detectors) > 1 else []
    return canvas.draw("Metrics over time", alt, panels, caption, legend=legend)


def _panel(result: "Trend", detectors: Sequence[str], metric: str, axes: Axes) -> None:
    periods, places = result.periods, np.arange(len(result.periods))
    rows = {(row.detector, row.group): row for row in result.metrics if row.metric == metric}
    changes = {change.detector: change for change in result.changes if change.metric == metric}
    drawn = []
    for at, (detector, colour) in enumerate(zip(detectors, LINES, strict=False)):
        own = [rows.get((detector, period)) for period in periods]
        value, low, high = np.array([(r.estimate, r.low, r.high) if r else (math.nan,) * 3 for r in own]).T
        x = places + 0.14 * (at - (len(detectors) - 1) / 2)
        axes.plot(x, value, "o-", color=colour, lw=1, ms=4 if len(periods) < 40 else 2, clip_on=False)
        axes.vlines(x, low, high, color=colour, lw=1.6 if len(periods) < 40 else 0.6)
        drawn += [(changes[detector], x, colour)] if detector in changes else []
    for change, x, colour in drawn:
        last = periods.index(change.period)
        axes.hlines(change.usual, -0.4, last + 0.4, color=colour if len(drawn) > 1 else GREY, lw=1, ls="--")
        if change.changed:
            axes.plot(x[last], change.estimate, "o", ms=13, mfc="none", mec=RED, mew=1.8, clip_on=False)
    for limit in {gate.limit for gate in result.requirements if gate.metric == metric and gate.pair is None}:
        axes.axhline(limit, color=RED, lw=1)
    least, most = np.nan_to_num(axes.dataLim.intervaly, posinf=0, neginf=1)
    axes.set(xlim=(-0.6, len(periods) - 0.4), ylim=(min(0, 1.1 * least), min(1, 1.15 * max(most, 0)) or 1))
    if about(metric).needs_labels and periods[-1] in result.awaiting_labels and len(periods) < 14:
        where = axes.get_xaxis_transform()
        axes.text(
            places[-1], 0.5, "no labels", transform=where, rotation=90, ha="center", va="center", color=GREY
        )
    axes.set_title(capital(WORDS[metric].title) + " (lower is better)" * (about(metric).better == "lower"))
    names = labels(periods, 14)
    fit = max(2, 48 // (max(map(len, names.values())) + 1))
    ticks = places[:: -math.ceil(len(periods) / fit)]
    axes.set_xticks(ticks, [names[periods[at]] for at in ticks], parse_math=False)
    axes.grid(axis="x", visible=False)
    scale_ticks(axes.yaxis, percent=WORDS[metric].percent, count=4)
