"""Pictures of a review: where its labels go, the extra catches, and the score bands."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from amlstats.results.findings import Band, Catches
from amlstats.results.plots.forest import DOTS, Line, Strip, forest, listed
from amlstats.results.plots.labels import labels
from amlstats.results.plots.style import Canvas, Figure
from amlstats.results.records import grouped
from amlstats.results.wording import findings, review
from amlstats.results.wording.numbers import Scale, threshold

if TYPE_CHECKING:
    from amlstats.results.review import Stratum

MOST_STRATA, MOST_DETECTORS = 26, 2
CASES = Scale(percent=False, difference=True)


def strata(canvas: Canvas, rows: Sequence["Stratum"]) -> Figure:
    lines = {}
    for row in rows[:MOST_STRATA]:
        name = review.flagged_by(row).removeprefix("flagged by ") + f", band {row.band}" * (row.bands > 1)
        lines["", name] = Line(share := row.labels / row.cases, 0, share, f"{row.labels:,} of {row.cases:,}")
    strip = Strip("Share reviewed", lines, Scale())
    caption = "Cases by who flags them." + " Band 1 has the highest scores." * any(
        row.bands > 1 for row in rows
    )
    caption += f" These are the first {MOST_STRATA} strata of {len(rows)}." * (len(rows) > MOST_STRATA)
    return canvas.draw("Where the labels go", strip.alt(), [listed(strip)], caption)


def catches(canvas: Canvas, rows: Sequence[Catches]) -> Figure:
    lines = {
        ("", f"{row.a} against {row.b}"): Line(row.extra, row.low, row.high, str(findings.extra_cell(row)))
        for row in rows
    }
    strip = Strip("Extra suspicious cases caught", lines, CASES)
    return forest(canvas, "Extra catches", DOTS.format(canvas.level), [strip])


def bands(canvas: Canvas, rows: Sequence[Band]) -> Figure:
    """Each detector's shares and, for a lone one, what moving its threshold would do."""
    detectors, strips = grouped(rows, lambda band: band.detector), []
    for name, short in list(labels(detectors, 14).items())[:MOST_DETECTORS]:
        lines = {}
        for band in detectors[name]:
            key = "Scores that alert" if band.alerts else "Scores that do not", findings.band_name(band)
            lines[key] = Line(band.share, band.low, band.high, findings.share_cell(band).text)
        strips.append(Strip("Share suspicious" + f": {short}" * (len(detectors) > 1), lines, Scale()))
    moves = {
        ("New threshold", threshold(m.threshold)): Line(m.catches, m.low, m.high, f"{m.alerts:+,} alerts")
        for m in findings.known_moves(rows)
    }
    if len(detectors) == 1 and moves:
        strips.append(Strip("Catches gained or lost", moves, CASES))
    caption = DOTS.format(canvas.level)
    caption += " The other detectors are in the tables." * (len(detectors) > MOST_DETECTORS)
    alt = " ".join(strip.alt() for strip in strips)
    return canvas.draw("Suspicious cases by score band", alt, [*map(listed, strips)], caption)
