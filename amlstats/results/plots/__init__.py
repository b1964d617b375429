"""The pictures. Each module loads on first use, as Matplotlib is slow to import."""

from typing import TYPE_CHECKING

import lazy_loader  # type: ignore[import-untyped]

if TYPE_CHECKING:
    from amlstats.results.plots import curves, forest, matrix, review, trend
    from amlstats.results.plots.style import Canvas, Figure, OnAxes

__all__ = ["Canvas", "Figure", "OnAxes", "curves", "forest", "matrix", "review", "trend"]
__getattr__, _, _ = lazy_loader.attach(
    __name__, ["curves", "forest", "matrix", "review", "trend"], {"style": ["Canvas", "Figure", "OnAxes"]}
)
