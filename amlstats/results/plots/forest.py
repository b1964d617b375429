"""Forest plots: a dot for each estimate and a bar for its interval, on a scale that shows its width."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from textwrap import fill

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from amlstats.errors import capital
from amlstats.results.plots.labels import labels
from amlstats.results.plots.style import (
    BLUE,
    GREY,
    PAGE_HEIGHT,
    PALE,
    RED,
    OnAxes,
    Panel,
    picture,
    scale_ticks,
)
from amlstats.results.records import Comparison, Estimate, Gate
from amlstats.results.wording.estimates import estimate_cell, total_label
from amlstats.results.wording.metrics import WORDS
from amlstats.results.wording.numbers import Scale, level, series
from amlstats.results.wording.requirements import limits_on, scale_of
from amlstats.stats.metrics import about

ROOMY, TIGHT, FRAME = 0.36, 0.18, 0.75
"""In inches: a line with its numbers, one without, and a panel's title and ticks."""
Key = tuple[str, str]
"""The heading that a line stands under, and its name. Under a heading, a line with no name is the heading."""


@dataclass(frozen=True)
class Line:
    value: float
    low: float
    high: float
    text: str
    limits: Sequence[float]
    solid: bool = True


@dataclass(frozen=True)
class Strip:
    """One metric's lines, and the scale that they are drawn on."""

    metric: str
    lines: Mapping[Key, Line]
    scale: Scale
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


def estimates(
    rows: Sequence[Estimate],
    confidence: float | None,
    placeholder: bool,
    ax: OnAxes = None,
    gates: Sequence[Gate] = (),
) -> Figure:
    several, groups = len({row.detector for row in rows}) > 1, {row.group for row in rows}
    total, found = total_label(groups), dict[str, dict[Key, Line]]()
    in_group: dict[str | None, list[Gate]] = {}
    for gate in gates:
        in_group.setdefault(gate.group, []).append(gate)
    for row in rows:
        own = in_group.get(row.group, [])
        detector, cell = row.detector * several, estimate_cell(row, own)
        key = (detector, total if row.group is None else row.group) if groups != {None} else ("", detector)
        text = cell.text + f" ({cell.under})" * bool(cell.under)
        line = Line(row.estimate if row.telling else math.nan, row.low, row.high, text, limits_on(row, own))
        found.setdefault(row.metric, {})[key] = line
    strips = [Strip(metric, lines, Scale(WORDS[metric].percent)) for metric, lines in found.items()]
    title = f"Estimates with {level(confidence)} intervals" if confidence else "Estimates"
    caption = f"A dot is an estimate, and its bar the {level(confidence)} interval." if confidence else ""
    return _forest(title, caption, strips, placeholder, ax)


def differences(
    pairs: Sequence[Comparison],
    confidence: float,
    placeholder: bool,
    ax: OnAxes = None,
    gates: Sequence[Gate] = (),
    rows: Sequence[Estimate] = (),
) -> Figure:
    """``rows`` are the estimates that were subtracted, beside which a small difference should look small."""
    found: dict[str, dict[Key, Line]] = {}
    for pair in pairs:
        text = scale_of(pair, gates).figure(pair.delta, pair.low, pair.high)
        line = Line(pair.delta, pair.low, pair.high, text, limits_on(pair, gates), bool(pair.winner))
        found.setdefault(pair.metric, {})[f"{pair.a} minus", pair.b] = line
    strips = []
    for metric, lines in found.items():
        size = max((row.estimate for row in rows if row.metric == metric and row.telling), default=0)
        strips.append(Strip(metric, lines, Scale(WORDS[metric].percent, difference=True), size))
    title = f"Differences with {level(confidence)} intervals"
    return _forest(title, f"{title}. A dot is filled where the test names a winner.", strips, placeholder, ax)


def _with_headings(keys: Sequence[Key]) -> list[Key]:
    order = {heading: at for at, heading in enumerate(dict.fromkeys(heading for heading, _ in keys))}
    runs = groupby(sorted(keys, key=lambda key: order[key[0]]), lambda key: key[0])
    return [key for heading, run in runs for key in [(heading, "")] * bool(heading) + list(run)]


def _forest(title: str, caption: str, strips: Sequence[Strip], placeholder: bool, ax: OnAxes) -> Figure:
    """Stacked panels with the numbers or, where those would outgrow a page, side by side without."""
    alt = " ".join(
        f"{capital(WORDS[strip.metric].title)}: "
        + series([" ".join(filter(None, [*key, line.text])) for key, line in strip.lines.items()])
        + "."
        for strip in strips
    )
    keys = _with_headings(list(dict.fromkeys(key for strip in strips for key in strip.lines)))
    height = ROOMY * (len(keys) - 0.3 * sum(bool(heading) and not name for heading, name in keys)) + FRAME
    if len(keys) == 1 or height * (len(strips) if ax is None else 1) <= PAGE_HEIGHT - 0.6:
        panels = [Panel(height, partial(_roomy, strip, keys)) for strip in strips]
        return picture(title, alt, panels, placeholder, ax, caption=caption)

    across = 2 if len(strips) == 4 else min(3, len(strips))
    most = max(8, int(((PAGE_HEIGHT - 0.6) / math.ceil(len(strips) / across) - FRAME - 0.3) / TIGHT))
    if len(keys) > most and keys[0][0] and not strips[0].scale.difference:
        # Too many detectors and segments for a page: keep each detector's first line, which is for all cases.
        strips = [_first_lines(strip) for strip in strips]
        return _forest(title, f"{caption} The segments are in the tables.", strips, placeholder, ax)
    caption += f" These are the first {most} lines of {len(keys):,}." * (len(keys) > most)
    panels = [
        Panel(
            TIGHT * len(keys[:most]) + FRAME + 0.3,
            partial(_tight, strip, keys[:most], across, ax is not None or at % across == 0),
        )
        for at, strip in enumerate(strips)
    ]
    return picture(title, alt, panels, placeholder, ax, across=across, caption=caption)


def _first_lines(strip: Strip) -> Strip:
    lines: dict[Key, Line] = {}
    for (detector, _), line in strip.lines.items():
        lines.setdefault(("", detector), line)
    return Strip(strip.metric, lines, strip.scale)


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
    hint = ", lower is better" * (about(strip.metric).better == "lower" and not strip.scale.difference)
    title = WORDS[strip.metric].full
    axes.set_title(f"Difference in {title}" if strip.scale.difference else capital(title) + hint)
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
    axes.set_title(
        fill(capital(WORDS[strip.metric].title) + points, 33 // across, break_long_words=False), size=9.5
    )
    unit = "" if strip.scale.difference else "%"
    scale_ticks(axes.xaxis, percent=strip.scale.percent, unit=unit)
    if across > 1:
        step = 10.0 ** math.floor(math.log10(axes.get_xlim()[1]))
        last = axes.get_xlim()[1] // step * step
        axes.set_xticks([-last if strip.scale.difference else 0, last])
