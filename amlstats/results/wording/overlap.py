"""What a rule set's overlap says: which rules can be retired, at what cost, and which only one at a time."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from amlstats.errors import plural
from amlstats.results.tables import Cell, Listing
from amlstats.results.view import View
from amlstats.results.wording import cases, estimates
from amlstats.results.wording.numbers import level, series

if TYPE_CHECKING:
    from amlstats.results.overlap import Cover, Overlap, Rule

MOST_NAMED = 12
MISSES_UNKNOWN = "What they all miss is not known, as that needs labels on cases that no rule flags."
TERMS = (
    "Lost and saved are what retiring that rule alone would do: they count the suspicious cases, and the "
    "alerts, that no other rule flags. Under each is its share of {whole}, or of all the rules' "
    "alerts, with the {level} interval. They do not add up over several rules."
)


def cheapest_first(rules: Sequence["Rule"]) -> list["Rule"]:
    return sorted(rules, key=lambda rule: (round(rule.only_caught, 6), -round(rule.only_alerts, 6)))


def _count(value: float) -> str:
    return "undefined" if math.isnan(value) else f"{value:.2g}" if 0 < value < 1 else f"{value:,.0f}"


def _some(result: "Overlap", value: float, noun: str) -> str:
    """A number of cases, which in a weighted sample is an estimate."""
    return "about " * bool(result.weighted and value) + f"{_count(value)} {noun}{'s' * (round(value) != 1)}"


def _whole(result: "Overlap") -> str:
    """What a loss is a share of."""
    return "all suspicious cases" if result.recall_known else "all catches"


def _verdict(result: "Overlap") -> list[str]:
    total, gone = len(result.rules), result.without_spare
    if result.together.caught == 0:
        return [f"None of the {total} rules catches any suspicious case here."]
    if math.isnan(result.together.caught):
        return ["These cases cannot show what retiring a rule would lose: some kinds of alert have no label."]
    if gone is None:
        rule = cheapest_first(result.rules)[0]
        return [
            f"Each of the {total} rules catches something that no other does.",
            f"The cheapest to retire is {rule.detector}: that would lose "
            f"{_some(result, rule.only_caught, 'suspicious case')}, or {result.loss(rule)} of "
            f"{_whole(result)}, and save {_some(result, rule.only_alerts, 'alert')}.",
        ]
    several, loss = len(result.spare) > 1, result.loss(gone)
    saving = f"which would save {_some(result, gone.only_alerts, 'alert')}"
    return [
        f"Of the {total} rules, {series(result.spare, MOST_NAMED)} can be retired{' together' * several} "
        f"with no catch lost in these cases, {saving if gone.only_alerts else 'though no alert is saved'}.",
        f"The saving is {gone.alerts_saved} of all alerts. "
        * bool(gone.only_alerts)
        + f"On new cases, up to {loss.show(loss.high)} of {_whole(result)} could still be lost, and somewhat "
        f"more as {'these rules were' if several else 'this rule was'} picked for losing nothing here: "
        "confirm it on another period.",
    ]


def _joint_loss(result: "Overlap", cover: "Cover") -> str:
    loss = cover.recall_lost if result.recall_known else cover.catches_lost
    return "" if loss is None else str(loss)


def _cover(result: "Overlap", cover: "Cover") -> str:
    lost = _some(result, cover.lost_both, "suspicious case")
    if share := _joint_loss(result, cover):
        lost += f", or {share} of {_whole(result)}"
    if cover.either:
        return f"{cover.a} and {cover.b} can each be retired, but not both: that would lose {lost}."
    return (
        f"{cover.a} and {cover.b} stand in for each other: retiring only the first loses "
        f"{_count(cover.lost_a)} and only the second {_count(cover.lost_b)}, but retiring both loses {lost}."
    )


def _reasons(result: "Overlap") -> list[str]:
    told = [_cover(result, cover) for cover in result.covers[: estimates.MOST_TOLD]]
    if more := result.covers[estimates.MOST_TOLD :]:
        either = series([f"{c.a} with {c.b}" for c in more if c.either], 50)
        told.append(
            f"Also either, but not both: {either}." if either else "A table below has more such pairs."
        )
    paired = {name for cover in result.covers if cover.either for name in (cover.a, cover.b)}
    kept = [
        r.detector for r in result.rules if r.only_caught == 0 and r.detector not in {*result.spare, *paired}
    ]
    if kept and result.spare:
        told.append(
            f"{series(kept, MOST_NAMED)} could {'each ' * (len(kept) > 1)}be retired alone, but not as well "
            f"as {series(result.spare, 3)}: some catches would then have no rule left."
        )
    whole = result.together
    if whole.caught > 0:
        told.append(
            f"Together the rules raise {_some(result, whole.alerts, 'alert')} and catch "
            f"{_some(result, whole.caught, 'suspicious case')}"
            + (f", for a recall of {whole.recall}." if result.recall_known else f". {MISSES_UNKNOWN}")
        )
    return told


def _tables(result: "Overlap") -> list[Listing]:
    covers = [
        [
            Cell(f"{cover.a} and {cover.b}"),
            *(Cell(_count(lost)) for lost in (cover.lost_a, cover.lost_b)),
            Cell(_count(cover.lost_both), _joint_loss(result, cover)),
        ]
        for cover in result.covers
    ]
    header = ["rules", "lost without the first", "without the second", "without both"]
    own = [
        [
            Cell(rule.detector),
            estimates.estimate_cell(rule.recall) if result.recall_known else Cell(""),
            estimates.estimate_cell(rule.precision),
        ]
        for rule in (*result.rules, result.together)
    ]
    return [
        Listing("Rules that stand in for each other", header, covers),
        Listing("Each rule by itself", ["rule", "recall", "precision"], own),
    ]


def view(result: "Overlap") -> View:
    rows = [
        [
            Cell(rule.detector),
            Cell(_count(rule.alerts)),
            Cell(_count(rule.caught)),
            Cell(_count(rule.only_caught), str(result.loss(rule))),
            Cell(_count(rule.only_alerts), str(rule.alerts_saved)),
            Cell("") if rule.value_lost is None else estimates.estimate_cell(rule.value_lost),
        ]
        for rule in cheapest_first(result.rules)
    ]
    terms = TERMS.format(level=level(result.settings["confidence"]), whole=_whole(result))
    metrics = ["recall", "precision", *["value_lost"] * bool(result.together.value_lost)]
    header = ["rule", "alerts", "caught", "catches lost", "alerts saved", "money lost"]
    return View(
        _verdict(result) + _reasons(result),
        _tables(result),
        [estimates.meanings(metrics, {})],
        tested=cases.what_was_tested(result, plural(len(result.rules), "rule")),
        overview=Listing("", header, rows),
        terms=terms + " The counts are estimates for the population." * result.weighted,
    )
