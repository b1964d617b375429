"""Forest plots: a dot for each estimate and a bar for its interval, on a scale that shows its width."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from textwrap import fill
from typing import NamedTuple

from matplotlib.axes import Axes

from amlstats.errors import capital
from amlstats.results.plots.labels import labels
from amlstats.results.plots.style import (
    BLUE,
    GREY,
    PAGE_HEIGHT,
    PALE,
    RED,
    Canvas,
    Figure,
    Panel,
    scale_ticks,
)
from amlstats.results.records import Comparison, Estimate, Gate, grouped
from amlstats.results.wording.estimates import estimate_cell, total_label
from amlstats.results.wording.metrics import WORDS
from amlstats.results.wording.numbers import Scale, series
from amlstats.results.wording.requirements import scale_of
from amlstats.stats.metrics import about

ROOMY, TIGHT, FRAME = 0.36, 0.18, 0.75
"""In inches: a line with its numbers above it, one without, and a panel's title and ticks."""
DOTS = "A dot is an estimate, and its bar the {} interval."
Key = tuple[str, str]
"""The heading that a line stands under, and its name. Under a heading, a line with no name is the heading."""


class Line(NamedTuple):
    value: float
    low: float
    high: float
    text: str
    limits: Iterable[float] = ()
    solid: bool = True


class Strip(NamedTuple):
    """One panel's lines, and the scale that they are drawn on."""

    title: str
    lines: Mapping[Key, Line]
    scale: Scale
    full_title: str = ""
    """For a panel that has the page's whole width."""
    size: float = 0
    """For differences, the size of the figures that were subtracted."""

    def reach(self) -> tuple[float, float]:
        """From zero to 100%, or to less if all is small; for differences, as far each side of zero."""
        lines = self.lines.values()
        ends = [
            x for line in lines for x in (line.low, line.value, line.high, *line.limits) if math.isfinite(x)
        ]
        if self.scale.difference:
            far = 1.1 * max([0.1 * self.size, *map(abs, ends)]) or 0.01
            return -far, far
        least, most = min([0, *ends]), max([0, *ends])
        return least * 1.1, 1.1 * most if 0 < most < 0.1 and not least else 1

    def alt(self) -> str:
        told = [" ".join(filter(None, [*key, line.text])) for key, line in self.lines.items()]
        return f"{self.title}: {series(told)}."


def estimates(canvas: Canvas, rows: Sequence[Estimate], gates: Sequence[Gate] = ()) -> Figure:
    several, groups = len({row.detector for row in rows}) > 1, {row.group for row in rows}
    total, in_group, strips = total_label(groups), grouped(gates, lambda gate: gate.group), []
    for metric, own in grouped(rows, lambda row: row.metric).items():
        lines = {}
        for row in own:
            detector, judged = row.detector * several, in_group.get(row.group, [])
            key = (
                (detector, total if row.group is None else row.group) if groups != {None} else ("", detector)
            )
            value, text = row.estimate if row.telling else math.nan, str(estimate_cell(row, judged))
            lines[key] = Line(value, row.low, row.high, text, scale_of(row, judged).limits)
        words, hint = WORDS[metric], ", lower is better" * (about(metric).better == "lower")
        strips.append(Strip(capital(words.title), lines, Scale(words.percent), capital(words.full) + hint))
    if not canvas.level:
        return forest(canvas, "Estimates", "", strips)
    return forest(canvas, f"Estimates with {canvas.level} intervals", DOTS.format(canvas.level), strips)


def differences(
    canvas: Canvas, pairs: Sequence[Comparison], gates: Sequence[Gate] = (), rows: Sequence[Estimate] = ()
) -> Figure:
    """``rows`` are the estimates that were subtracted, beside which a small difference should look small."""
    strips = []
    for metric, own in grouped(pairs, lambda pair: pair.metric).items():
        lines, words = {}, WORDS[metric]
        for pair in own:
            scale, ends = scale_of(pair, gates), (pair.delta, pair.low, pair.high)
            lines[f"{pair.a} minus", pair.b] = Line(
                *ends, scale.figure(*ends), scale.limits, bool(pair.winner)
            )
        size = max((row.estimate for row in rows if row.metric == metric and row.telling), default=0)
        strips.append(Strip(capital(words.title), lines, scale, f"Difference in {words.full}", size))
    title = f"Differences with {canvas.level} intervals"
    return forest(canvas, title, f"{title}. A dot is filled where the test names a winner.", strips)


def _with_headings(keys: Iterable[Key]) -> list[Key]:
    runs = grouped(dict.fromkeys(keys), lambda key: key[0])
    return list(dict.fromkeys(key for top, run in runs.items() for key in [(top, "")] * bool(top) + run))


def forest(canvas: Canvas, title: str, caption: str, strips: Sequence[Strip]) -> Figure:
    """Stacked panels with the numbers or, where those would outgrow a page, side by side without."""
    alt = " ".join(strip.alt() for strip in strips)
    keys = _with_headings(key for strip in strips for key in strip.lines)
    height = ROOMY * (len(keys) - 0.3 * sum(bool(heading) and not name for heading, name in keys)) + FRAME
    if len(keys) == 1 or height * (1 if canvas.given else len(strips)) <= PAGE_HEIGHT - 0.6:
        return canvas.draw(title, alt, [Panel(height, partial(_roomy, s, keys)) for s in strips], caption)

    across = 2 if len(strips) == 4 else min(3, len(strips))
    most = max(8, int(((PAGE_HEIGHT - 0.6) / math.ceil(len(strips) / across) - FRAME - 0.3) / TIGHT))
    if len(keys) > most and keys[0][0] and not strips[0].scale.difference:
        # Too many detectors and segments for a page: keep each detector's first line, which is for all cases.
        return forest(
            canvas, title, f"{caption} The segments are in the tables.", [*map(_first_lines, strips)]
        )
    caption += f" These are the first {most} lines of {len(keys):,}." * (len(keys) > most)
    panels = [
        Panel(
            TIGHT * len(keys[:most]) + FRAME + 0.3,
            partial(_tight, strip, keys[:most], across, bool(canvas.given) or at % across == 0),
        )
        for at, strip in enumerate(strips)
    ]
    return canvas.draw(title, alt, panels, caption, across=across)


def listed(strip: Strip) -> Panel:
    """A panel with lines of its own: each has its name at the left, and a short text at the right."""
    keys = _with_headings(strip.lines)

    def draw(axes: Axes) -> None:
        _tight(strip, keys, 1, True, axes)
        for key, line in strip.lines.items():
            place = axes.get_yaxis_transform()
            axes.annotate(
                line.text, (1, keys.index(key)), (8, 0), place, "offset points", va="center", color=GREY
            )

    return Panel(0.22 * len(keys) + FRAME, draw)


def _first_lines(strip: Strip) -> Strip:
    detectors = grouped(strip.lines, lambda key: key[0])
    return strip._replace(lines={("", name): strip.lines[keys[0]] for name, keys in detectors.items()})


def _labeller(keys: Sequence[Key], names: int, headings: int) -> Callable[[Key], str]:
    """What labels a line or a heading, in so many letters."""
    of_name, of_heading = (
        labels((name for _, name in keys), names),
        labels((top for top, _ in keys), headings),
    )
    return lambda key: of_name[key[1]] or of_heading[key[0]]


def _bars(axes: Axes, strip: Strip, places: Mapping[Key, float], half: float) -> None:
    """Each line on a pale track, crossed by its limits and, for a difference, by zero."""
    lines = [(y, strip.lines[key]) for key, y in places.items() if key in strip.lines]
    ys, reach = [y for y, _ in lines], strip.reach()
    axes.hlines(ys, *reach, color=PALE, lw=1, zorder=0)
    if strip.scale.difference:
        axes.vlines([0] * len(ys), [y - half for y in ys], [y + half for y in ys], color=GREY, lw=1)
    for y, line in lines:
        axes.plot([line.low, line.high], [y, y], color=BLUE, lw=2.2, solid_capstyle="butt", clip_on=False)
        axes.plot(line.value, y, "o", color=BLUE, mfc=BLUE if line.solid else "white", ms=5, clip_on=False)
        for limit in line.limits:
            axes.plot([limit, limit], [y - half, y + half], color=RED, lw=1.5, clip_on=False)
    if limits := sorted({limit for _, line in lines for limit in line.limits}):
        axes.set_xlabel(f"| limit {series([*map(strip.scale.limit, limits)], 3)}", color=RED, loc="left")
    axes.set_xlim(reach)
    axes.grid(visible=False)
    axes.spines[["left", "top", "right"]].set_visible(False)


def _roomy(strip: Strip, keys: Sequence[Key], axes: Axes) -> None:
    label = _labeller(keys, 57 - max(len(line.text) for line in strip.lines.values()), 52)
    places, y = {}, 0.0
    above = partial(
        axes.annotate, xytext=(0, 5.5), xycoords=axes.get_yaxis_transform(), textcoords="offset points"
    )
    for key in keys:
        heading = bool(key[0]) and not key[1]
        places[key] = y
        above(label(key), (0, y), va="bottom", style="italic" if heading else "normal")
        if key in strip.lines:
            above(strip.lines[key].text, (1, y), va="bottom", ha="right", color=GREY)
        y += 0.6 if heading else 1
    _bars(axes, strip, places, 0.15)
    axes.set(ylim=(y - 0.65, -0.65), yticks=[])
    axes.set_title(strip.full_title or strip.title)
    scale_ticks(axes.xaxis, percent=strip.scale.percent, unit=" pt" if strip.scale.difference else "%")


def _tight(strip: Strip, keys: Sequence[Key], across: int, named: bool, axes: Axes) -> None:
    label = _labeller(keys, 26 if across < 3 else 21, 23 if across < 3 else 19)
    _bars(axes, strip, {key: y for y, key in enumerate(keys)}, 0.5)
    axes.set_yticks(range(len(keys)) if named else [], [label(key) for key in keys] if named else [])
    for text, (heading, name) in zip(axes.get_yticklabels(), keys, strict=False):
        text.set(fontweight="bold" if heading and not name else "normal", parse_math=False)
    axes.tick_params(axis="y", length=0, pad=6)
    axes.set_ylim(len(keys) - 0.4, -0.6)
    points = " (pt)" * (strip.scale.difference and strip.scale.percent)
    axes.set_title(fill(strip.title + points, 33 // across, break_long_words=False), size=9.5)
    scale_ticks(axes.xaxis, percent=strip.scale.percent, unit="" if strip.scale.difference else "%", count=4)
    if across > 1:
        step = 10.0 ** math.floor(math.log10(axes.get_xlim()[1]))
        last = axes.get_xlim()[1] // step * step
        axes.set_xticks([-last if strip.scale.difference else 0, last])
