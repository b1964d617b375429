"""A review's read-out, as sentences and tables: extra catches, and score bands."""

import math
from collections.abc import Sequence

from amlstats.errors import plural
from amlstats.results.findings import Band, Catches, Move
from amlstats.results.records import Comparison, grouped
from amlstats.results.tables import Cell, Listing
from amlstats.results.wording.numbers import Scale, level, p_text, roughly, threshold

CATCH_TERMS = (
    "A catch is a suspicious case that is flagged. The figures are for all the month's cases, not only "
    "those reviewed. Under an estimate is its {} interval."
)


def signed(count: float) -> str:
    """A change in whole cases, but for one so small that its sign would be lost."""
    if math.isnan(count):
        return "undefined"
    return f"{round(count):+,}" if abs(count) >= 1 else f"{count:+.1g}" if abs(count) > 1e-9 else "0"


def _change(count: float, low: float, high: float) -> Cell:
    return Cell(signed(count), "" if math.isnan(low) else f"{signed(low)} to {signed(high)}")


def extra_cell(row: Catches) -> Cell:
    return _change(row.extra, row.low, row.high)


def _more(count: float, noun: str) -> str:
    return plural(abs(count), f"{'more' if count >= 0 else 'fewer'} {noun}")


def catch_sentence(catches: Catches, pair: Comparison) -> str:
    """How many more one detector catches, at what cost and, if that is undecided, what would settle it."""
    a, b, ratio = catches.a, catches.b, catches.ratio
    alerts = _more(catches.extra_alerts, "alert") if round(catches.extra_alerts) else "as many alerts"
    text = (
        f"With {alerts}, {a} catches an estimated {_more(catches.extra, 'suspicious case')} than {b} "
        f"({extra_cell(catches).under})."
    )
    if math.isfinite(ratio.estimate):
        text += f" Its recall is {ratio.scale.value(ratio.estimate)} times that of {b} ({ratio.interval})."
    if pair.cases_needed:
        text += (
            f" If that is real, about {roughly(pair.cases_needed)} labels, at this rate over further "
            "months, would show it 4 times in 5."
        )
    return text


def catch_overview(rows: Sequence[Catches]) -> Listing:
    cells: list[list[str | Cell]] = [
        [
            f"{row.a} against {row.b}",
            extra_cell(row),
            Cell(row.ratio.scale.value(row.ratio.estimate), row.ratio.interval),
            signed(row.extra_alerts),
        ]
        for row in rows
    ]
    return Listing("", ["pair", "extra catches", "ratio of recalls", "extra alerts"], cells)


def catch_table(rows: Sequence[Catches], pairs: Sequence[Comparison]) -> Listing:
    adjusted = len(pairs) > 1
    cells = [
        [
            f"{row.a} against {row.b}",
            *("undefined" if math.isnan(n) else f"{n:,.0f}" for n in (row.only_a, row.only_b, row.both)),
            p_text(pair.p_value),
            p_text(pair.p_adjusted) * adjusted,
            pair.winner or "undecided",
        ]
        for row, pair in zip(rows, pairs, strict=True)
    ]
    header = ["pair", "by the first alone", "by the second alone", "by both", "p", "adjusted p", "winner"]
    return Listing("Estimated catches, which decide recall", header, cells)


def band_name(band: Band) -> str:
    if band.start is None:
        return f"under {threshold(band.end or 0)}"
    if band.end is None:
        return f"{threshold(band.start)} and up"
    return f"{threshold(band.start)} to {threshold(band.end)}"


def _move_sentence(move: Move) -> str:
    verb, deed = ("Lowering", "add") if move.alerts > 0 else ("Raising", "save")
    low, high = sorted(map(abs, (move.low, move.high)))
    return (
        f"{verb} the threshold to {threshold(move.threshold)} would {deed} "
        f"{plural(abs(move.alerts), 'alert')} and {'catch' if move.alerts > 0 else 'miss'} an estimated "
        f"{plural(abs(move.catches), 'more suspicious case')} ({low:,.0f} to {high:,.0f})."
    )


def known_moves(bands: Sequence[Band]) -> list[Move]:
    return [band.move for band in bands if band.move and not math.isnan(band.move.catches)]


def band_sentences(bands: Sequence[Band]) -> list[str]:
    """For each detector, the nearest move of its threshold each way."""
    sentences, detectors = [], grouped(bands, lambda band: band.detector)
    for name, own in detectors.items():
        line = sum(band.alerts for band in own)
        if text := " ".join(map(_move_sentence, known_moves(own[line - 1 : line + 1]))):
            sentences.append(f"For {name}: " * (len(detectors) > 1) + text)
    return sentences


def share_cell(band: Band) -> Cell:
    if math.isnan(band.share):
        return Cell("not known" if band.reviewed else "not reviewed")
    return Scale().cell(band.share, band.low, band.high)


def band_tables(bands: Sequence[Band], confidence: float) -> list[Listing]:
    tables = []
    for name, own in grouped(bands, lambda band: band.detector).items():
        shares: list[list[str | Cell]] = [
            [
                band_name(band),
                "above" if band.alerts else "below",
                f"{band.cases:,}",
                f"{band.found:,} of {band.reviewed:,}" * bool(band.reviewed),
                share_cell(band),
            ]
            for band in own
        ]
        moves: list[list[str | Cell]] = [
            [threshold(move.threshold), signed(move.alerts), _change(move.catches, move.low, move.high)]
            for move in known_moves(own)
        ]
        intervals = f"with {level(confidence)} intervals"
        header = ["score", "the line", "cases", "suspicious in the review", "share suspicious"]
        tables.append(Listing(f"Score bands of {name}, {intervals}", header, shares))
        tables.append(
            Listing(f"Moving the threshold of {name}, {intervals}", ["to", "alerts", "catches"], moves)
        )
    return tables
