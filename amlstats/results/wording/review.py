"""What the plan of a review says: what to review, what that can show, and what it cannot."""

from typing import TYPE_CHECKING

from amlstats.errors import plural
from amlstats.results.tables import Cell, Listing
from amlstats.results.view import View
from amlstats.results.wording.numbers import level, series

if TYPE_CHECKING:
    from amlstats.results.review import Outlook, ReviewSheet, Stratum

WIDE = {"compare": 0.25, "precision": 0.15, "recall": 0.15}
"""A margin at which the plan warns that the review will settle little."""
AIMS = {
    "compare": "to compare the recalls of {}",
    "precision": "to measure the precision of {}",
    "recall": "to measure the recall of {}",
}


def percent(share: float) -> str:
    """A planned figure, with no more digits than a guess deserves."""
    return f"{100 * share:.2g}%" if share < 0.095 else f"{share:.0%}"


def flagged_by(stratum: "Stratum") -> str:
    names = [name for name, verdict in stratum.verdicts.items() if verdict]
    if len(stratum.verdicts) == 1:
        return "alerts" if names else "non-alerts"
    if len(names) == len(stratum.verdicts):
        return "flagged by both" if len(names) == 2 else "flagged by all"
    return f"flagged by {series(names, len(names))} alone" if names else "flagged by none"


def scores(stratum: "Stratum") -> str:
    ends = {1: ", highest", stratum.bands: ", lowest"}
    return f"band {stratum.band}{ends.get(stratum.band, '')}" * (stratum.bands > 1)


def _margin(outlook: "Outlook", goal: str) -> str:
    if outlook.margin >= 1:
        return "over ±100%"
    return f"±{percent(outlook.margin)}" if goal == "compare" else f"±{percent(outlook.margin)[:-1]} points"


def _can_show(sheet: "ReviewSheet") -> list[str]:
    goal, outlook = sheet.settings["goal"], sheet.expected
    basis = f"If {percent(outlook.precision)} of the alerts are suspicious"
    if sheet.earlier_labels is not None:
        basis += ", as in the earlier month"
    if goal != "compare":
        estimate, low, high = map(percent, (outlook.estimate, outlook.low, outlook.high))
        span = f"{estimate} would have the interval {low} to {high}"
        text = f"{basis}, expect a margin of {_margin(outlook, goal)}: a {goal} of {span}."
    elif outlook.margin < 1:
        text = f"{basis}, expect the ratio of the recalls to within {_margin(outlook, goal)}."
        text += " About one review in three comes out wider."
        if outlook.gain:
            text += f" A detector that catches about {percent(outlook.gain)} more would win 4 times in 5."
        if sheet.if_weak and sheet.if_weak.margin > 1.05 * outlook.margin:
            weak = _margin(sheet.if_weak, goal)
            text += f" If the detectors catch under a fifth of the suspicious cases, the margin is {weak}."
    else:
        text = f"{basis}, the review would find too few suspicious cases to say much of the recalls."
    left = sum(stratum.cases - stratum.labels for stratum in sheet.strata if stratum.labels)
    if outlook.margin <= WIDE[goal]:
        return [text]
    remedy = "Set margin in place of size to see what would do." if left else "It would take more months."
    return [text, f"That is too wide to settle much. {remedy}"]


def _cannot_show(sheet: "ReviewSheet") -> list[str]:
    unreviewed = sum(stratum.cases for stratum in sheet.strata if not stratum.labels)
    text = (
        "It cannot show recall itself, the false positive rate, ROC AUC or average precision: none of the "
        f"{plural(unreviewed, 'case')} with no alert is reviewed."
    )
    return [text] * bool(unreviewed)


def _outlook_table(sheet: "ReviewSheet") -> Listing:
    goal = sheet.settings["goal"]
    figure = "the ratio of recalls" if goal == "compare" else goal
    rows: list[list[str | Cell]] = [
        [
            Cell(
                percent(outlook.precision),
                "planned on" * (outlook is sheet.expected and bool(sheet.otherwise)),
            ),
            f"{outlook.found:,.0f}",
            _margin(outlook, goal),
        ]
        for outlook in sorted([sheet.expected, *sheet.otherwise], key=lambda outlook: outlook.precision)
    ]
    return Listing("", ["alerts that are suspicious", "suspicious cases found", f"margin of {figure}"], rows)


def view(sheet: "ReviewSheet") -> View:
    settings, names = sheet.settings, list(sheet.strata[0].verdicts)
    cases = sum(stratum.cases for stratum in sheet.strata)
    aim = AIMS[settings["goal"]].format(series(names))
    sentences = [f"Review {sheet.size:,} of the {plural(cases, 'case')}, {aim}."]
    if all(stratum.labels in (0, stratum.cases) for stratum in sheet.strata):
        sentences.append(
            "Those are all the cases that bear on this goal, so further labels would add nothing."
        )
    strata = [[flagged_by(s), scores(s), f"{s.cases:,}", f"{s.labels:,}"] for s in sheet.strata]
    shown = [repr(name) for name in sheet.rows.columns[:-2]]
    notes = [
        f"The reviewer sees the columns {series(shown, 30)}, and fills in 'label'. Make sure that none of "
        "them tells how a detector answered."
        if len(shown) > 1
        else "The reviewer sees only the column 'id', and fills in 'label'.",
        "Work down the sheet in the order of 'review_order': it may then stop at any row. The margins are a "
        "forecast; the read-out's intervals do not rest on it.",
    ]
    if sheet.earlier_labels is not None:
        notes.append(
            f"{plural(sheet.earlier_labels, 'earlier label')} guided the plan, and enter no estimate."
        )
    if sheet.left_out:
        notes.append(f"Left out, as some detector gave no answer: {plural(sheet.left_out, 'case')}.")
    widest = f" It is the widest among the {'pairs' if settings['goal'] == 'compare' else 'detectors'}."
    terms = f"A margin is half the width of a {level(settings['confidence'])} interval."
    return View(
        [*sentences, *_can_show(sheet), *_cannot_show(sheet)],
        [Listing("Strata", ["cases that are", "scores", "in the month", "to review"], strata)],
        notes,
        overview=_outlook_table(sheet),
        terms=terms + widest * (len(names) > len(sheet.expected.detectors)),
    )
