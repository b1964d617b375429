"""The one plot style: colour-blind safe, legible on a phone and on paper, with users' text drawn as typed."""

import io
import math
import warnings
from base64 import b64encode
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from textwrap import fill
from typing import Any, NamedTuple

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure as Figure
from matplotlib.font_manager import fontManager
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullFormatter

from amlstats.errors import InputError
from amlstats.results.plots.labels import labels
from amlstats.results.wording.numbers import level

COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9"]
"""Okabe and Ito's palette."""
BLUE, RED, INK, GREY, PALE = COLOURS[0], COLOURS[1], "#222222", "#5f5f5f", "#e4e4e4"
WIDTH, TEXT_SIZE = 5.2, 9.5
"""In inches and points. On a phone that is 390 pixels wide, such text is still over 9 pixels high."""
PAGE_HEIGHT = 9.0
"""What fits on A4 under a heading, in inches."""
PLACEHOLDER = "placeholder: generated cases"
_CHINESE = ["Noto Sans CJK SC", "Noto Sans CJK JP", "PingFang SC", "Microsoft YaHei", "WenQuanYi Zen Hei"]
_NO_GLYPH = "Glyph .* missing"
OnAxes = Axes | Sequence[Axes] | None
"""The caller's axes to draw on, if any."""


@cache
def _settings() -> Any:
    installed = set(fontManager.get_font_names())
    return {
        "font.family": ["DejaVu Sans", *(name for name in _CHINESE if name in installed), "sans-serif"],
        "font.size": TEXT_SIZE,
        "text.parse_math": False,
        "text.color": INK,
        "axes.prop_cycle": f"cycler(color={COLOURS})",
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.edgecolor": GREY,
        "axes.titlesize": 10.5,
        "axes.titleweight": "bold",
        "axes.titlelocation": "left",
        "axes.axisbelow": True,
        "axes.grid": True,
        "grid.color": PALE,
        "legend.frameon": False,
        "figure.constrained_layout.h_pad": 0.07,
        "figure.facecolor": "white",
        "svg.hashsalt": "amlstats",
    }


class Picture(Figure):
    """A Matplotlib figure that shows itself once in a notebook, with no call to pyplot."""

    alt = ""
    """What the picture shows, for those who cannot see it."""

    def savefig(self, *args: Any, **kwargs: Any) -> None:
        with rc_context(_settings()):
            super().savefig(*args, **kwargs)

    def svg(self) -> str:
        """The picture with its text as text, which the reader's browser draws from its own fonts."""
        drawn = io.StringIO()
        with rc_context({"svg.fonttype": "none"}), warnings.catch_warnings():
            warnings.filterwarnings("ignore", _NO_GLYPH)
            self.savefig(drawn, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"]))
        return drawn.getvalue()

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        """PNG, which Jupyter shows in an untrusted notebook; SVG if no font here has a name's letters."""
        png = io.BytesIO()
        try:
            with warnings.catch_warnings():
                warnings.filterwarnings("error", _NO_GLYPH)
                self.savefig(png, format="png", metadata={"Software": None})
            kind, image = "image/png", b64encode(png.getvalue()).decode()
        except UserWarning:
            kind, image = "image/svg+xml", self.svg()
        return {kind: image, "text/plain": repr(self)}, {kind: {"width": round(WIDTH * 108), "alt": self.alt}}

    def __repr__(self) -> str:
        return f"<Picture: {self.get_label()}>"


class Panel(NamedTuple):
    """One set of axes: its height in inches, with its title and ticks, and what draws on it."""

    height: float
    draw: Callable[[Axes], object]


@dataclass(frozen=True)
class Canvas:
    """Where a picture goes, and what every picture says of its result."""

    ax: OnAxes
    placeholder: bool = False
    confidence: float | None = None

    @property
    def level(self) -> str:
        return level(self.confidence) if self.confidence else ""

    @property
    def given(self) -> list[Axes]:
        """The caller's axes."""
        return [] if self.ax is None else list(np.ravel(np.array(self.ax, object)))

    def draw(
        self,
        title: str,
        alt: str,
        panels: Sequence[Panel],
        caption: str = "",
        *,
        across: int = 1,
        legend: Sequence[str] = (),
    ) -> Figure:
        """Draw the panels on a new figure or, from the first on, one on each of the caller's axes.

        ``legend`` names the first lines of the first panel.
        """
        with rc_context(_settings()):
            if self.ax is not None:
                return self._on_given(panels, legend)
            heights = [
                max(p.height for p in panels[at : at + across]) for at in range(0, len(panels), across)
            ]
            caption = fill(caption, 68)
            lines = len(caption.splitlines()) + self.placeholder + math.ceil(len(legend) / 2)
            figure = Picture((WIDTH, sum(heights) + 0.21 * lines + 0.1), dpi=200, layout="constrained")
            figure.set_label(title)
            figure.alt = f"{title}. {alt}".strip()
            # A title and ticks take about the same room in any panel; the rest is shared out.
            grid = figure.add_gridspec(len(heights), across, height_ratios=[h - 0.6 for h in heights])
            for at, panel in enumerate(panels):
                panel.draw(figure.add_subplot(grid[at]))
            if self.placeholder:
                figure.suptitle(PLACEHOLDER, x=0.995, ha="right", size=TEXT_SIZE, color=RED)
            if legend:  # It takes the foot of the page, and so carries the caption.
                _legend(figure, figure.axes[0], legend, loc="outside lower center", ncols=2, title=caption)
            elif caption:
                figure.supxlabel(caption, size=TEXT_SIZE, color=GREY)
            return figure

    def _on_given(self, panels: Sequence[Panel], legend: Sequence[str]) -> Figure:
        given = self.given
        if not 0 < len(given) <= len(panels) or not all(isinstance(axes, Axes) for axes in given):
            raise InputError(f"ax takes Matplotlib axes, one for each panel; this plot has {len(panels)}.")
        for axes, panel in zip(given, panels, strict=False):
            panel.draw(axes)
        if legend:
            _legend(given[0], given[0], legend)
        if self.placeholder:
            given[-1].set_xlabel(f"{given[-1].get_xlabel()}\n{PLACEHOLDER}".lstrip())
        root: Figure = given[0].figure.figure
        return root


def _legend(owner: Figure | Axes, axes: Axes, names: Sequence[str], **place: Any) -> None:
    # The names are set afterwards, as Matplotlib would leave out one that starts with an underscore.
    legend = owner.legend(axes.lines[: len(names)], ["name"] * len(names), **place)
    legend.get_title().set(color=GREY, multialignment="center")
    for text, label in zip(legend.get_texts(), labels(names, 25).values(), strict=True):
        text.set_text(label)


def scale_ticks(axis: Axis, *, percent: bool = True, unit: str = "%", count: int = 5) -> None:
    """Label the ticks in full, as shares or as plain numbers, and set at most ``count`` gaps between them."""

    def label(value: float, _: int) -> str:
        value = round(100 * value if percent else value, 9) + 0.0
        return f"{value:,.9f}".rstrip("0").rstrip(".") + unit * percent

    if axis.get_scale() == "linear":
        ends = axis.get_view_interval()
        fine = abs(ends[1] - ends[0]) < (0.001 if percent else 0.01)  # Such labels are long.
        axis.set_major_locator(MaxNLocator(max(1, count - 2 * fine), steps=[1, 2, 2.5, 5, 10], min_n_ticks=1))
    axis.set_major_formatter(FuncFormatter(label))
    axis.set_minor_formatter(NullFormatter())
