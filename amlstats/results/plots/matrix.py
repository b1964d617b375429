"""Confusion matrices."""

from collections.abc import Mapping
from functools import partial

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.patches import Rectangle

from amlstats.results.plots.labels import labels
from amlstats.results.plots.style import BLUE, PAGE_HEIGHT, RED, Canvas, Figure, Panel
from amlstats.results.records import Counts
from amlstats.results.wording.numbers import series

UNWEIGHTED = (
    "These are counts of the sample, with no weights. The rates are weighted, and so need not match them."
)
OUTCOMES = [["caught", "missed"], ["false alerts", "rightly passed"]]
MOST_NUMBERED = 10
"""A matrix with more columns has no room for its counts."""


def _matrix(matrix: pd.DataFrame, title: str, axes: Axes, *, binary: bool = False) -> None:
    """A cell is shaded by its share of its row: blue where right, orange where wrong."""
    short, (rows, columns) = labels([*matrix.index, *matrix.columns], 16), matrix.shape
    for y, (label, *counts) in enumerate(matrix.itertuples()):
        for x, (named, count) in enumerate(zip(matrix.columns, counts, strict=True)):
            if count or binary:
                right = x == y if binary else label == named
                shade = to_rgba(BLUE if right else RED, 0.08 + 0.42 * count / max(sum(counts), 1))
                axes.add_patch(Rectangle((x - 0.5, y - 0.5), 1, 1, facecolor=shade, edgecolor="white", lw=3))
            if columns <= MOST_NUMBERED:
                text = f"{count:,}" if count < 10_000 or binary else f"{count / 1000:,.0f}k"
                axes.text(x, y, f"{text}\n{OUTCOMES[y][x]}" if binary else text, ha="center", va="center")
    axes.set(xlim=(-0.5, columns - 0.5), ylim=(rows - 0.5, -0.5), title=title)
    axes.set_xticks(range(columns), [short[name] for name in matrix.columns])
    axes.set_yticks(range(rows), [short[name] for name in matrix.index], rotation=90 * binary, va="center")
    if not binary:
        axes.set(xlabel="named", ylabel="true")
        for tick in axes.get_xticklabels():
            tick.set(
                rotation=30 if columns <= MOST_NUMBERED else 90,
                ha="right",
                va="center",
                rotation_mode="anchor",
            )
    axes.grid(visible=False)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)


def confusion(canvas: Canvas, counts: Mapping[str, Counts], weighted: bool) -> Figure:
    across, panels = min(len(counts), 2), []
    for title, row in zip(labels(counts, 46 // across).values(), counts.values(), strict=True):
        cells = pd.DataFrame(
            {"alert": [row.tp, row.fp], "no alert": [row.fn, row.tn]}, ["suspicious", "normal"]
        )
        panels.append(Panel(2.3, partial(_matrix, cells, title, binary=True)))
    told = [f"{name}: {r.tp:,} caught, {r.fn:,} missed, {r.fp:,} false alerts" for name, r in counts.items()]
    return canvas.draw("Confusion matrix", f"{series(told)}.", panels, UNWEIGHTED * weighted, across=across)


def among_typologies(canvas: Canvas, matrices: Mapping[str, pd.DataFrame], weighted: bool) -> Figure:
    """The confusion matrices of as many detectors as fit a page."""
    rows = max(map(len, matrices.values()))
    height = 1.4 + rows * (0.3 if rows <= MOST_NUMBERED else 0.2)
    shown = list(matrices)[: None if canvas.given else max(1, int((PAGE_HEIGHT - 0.6) / height))]
    panels = [
        Panel(height, partial(_matrix, matrices[name], title)) for name, title in labels(shown, 34).items()
    ]
    caption = "Blue is right and orange wrong; the darker, the larger the share of its row."
    caption += f" {UNWEIGHTED}" * weighted
    caption += " The other detectors are in the tables." * (len(shown) < len(matrices))
    told = f"The typologies that {series(shown)} named, against the true ones."
    return canvas.draw("Confusion among typologies", told, panels, caption)
