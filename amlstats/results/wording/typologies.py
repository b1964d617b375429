"""What the grading of typologies says."""

from typing import TYPE_CHECKING

from amlstats.errors import plural
from amlstats.results.tables import Cell, Listing
from amlstats.results.view import View
from amlstats.results.wording import cases, estimates, evaluation
from amlstats.results.wording.numbers import level, series

if TYPE_CHECKING:
    from amlstats.results.typologies import Typologies

NORMAL, UNNAMED = "normal", "(no typology)"
TERMS = (
    "A typology's recall is the share of its cases that are given its name, and its precision the share of "
    "the cases given its name that are of it. F1 is their harmonic mean. The macro average counts each "
    "typology alike, and one that is never named with a precision of 0. Under each figure is its {} interval."
)


def _verdict(result: "Typologies") -> str:
    ranked = sorted((row for row in result.metrics if row.metric == "macro_recall"), key=lambda r: r.standing)
    best, worst = ranked[0], ranked[-1]
    over = f"{len(result.groups)} typolog{'y' if len(result.groups) == 1 else 'ies'}"
    text = f"Averaged over {over}, {result.called(best.detector)} names the right one for {best} of cases"
    return f"{text}, and {worst.detector} for {worst}." if len(ranked) > 1 else f"{text}."


def _commonest_mistake(result: "Typologies", detector: str) -> list[str]:
    cells = [cell for cell in result[detector].confusion if cell.label not in (NORMAL, UNNAMED)]
    wrong = max((cell for cell in cells if cell.predicted != cell.label), key=lambda c: c.cases, default=None)
    if wrong is None:
        return []
    total = sum(cell.cases for cell in cells if cell.label == wrong.label)
    deed = {NORMAL: "passed as normal", UNNAMED: "flagged with no typology"}.get(wrong.predicted)
    noun = "call" if result.read and detector in result.read.runs else "case"
    return [
        f"The commonest mistake of {result.called(detector)} is on {wrong.label}: "
        f"{wrong.cases:,} of {plural(total, noun)} {deed or f'called {wrong.predicted}'}."
    ]


def _overview(result: "Typologies") -> Listing:
    rows: dict[tuple[str, str | None], list[Cell]] = {}
    for row in result.metrics:
        named = [Cell(row.detector * (len(result.detectors) > 1)), Cell(row.group or "(macro average)")]
        rows.setdefault((row.detector, row.group), named).append(estimates.estimate_cell(row))
    return Listing("", ["detector", "typology", "recall", "precision", "F1"], list(rows.values()))


def _matrix(result: "Typologies", detector: str) -> Listing:
    matrix = result[detector].matrix()
    rows = [[label, *(f"{count:,}" for count in counts)] for label, *counts in matrix.itertuples()]
    caption = f"What {result.called(detector)} called each typology"
    return Listing(caption, ["true typology", *matrix.columns], rows)


def view(result: "Typologies") -> View:
    told = result.detectors[: estimates.MOST_TOLD]
    names = series([result.called(detector) for detector in result.detectors], 4)
    notes = [f"{UNNAMED} means suspicious, of no given kind. A case with that label counts in no figure."]
    notes *= any(UNNAMED in (cell.label, cell.predicted) for cell in result.confusion)
    return View(
        [_verdict(result), *(text for name in told for text in _commonest_mistake(result, name))],
        [_matrix(result, detector) for detector in result.detectors],
        notes,
        tested=cases.what_was_tested(result, names),
        overview=_overview(result),
        terms=TERMS.format(level(result.settings["confidence"]))
        + f" {evaluation.WEIGHTED}" * result.weighted,
    )
