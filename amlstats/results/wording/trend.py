"""What a trend says: what has changed in the latest period, and what could have gone unnoticed."""

from dataclasses import replace
from typing import TYPE_CHECKING

from amlstats.errors import plural
from amlstats.results.tables import Cell, Listing
from amlstats.results.view import View
from amlstats.results.wording import cases, estimates, requirements
from amlstats.results.wording.evaluation import opening, scorecard
from amlstats.results.wording.metrics import WORDS
from amlstats.results.wording.numbers import Scale, level, series
from amlstats.stats.metrics import about

if TYPE_CHECKING:
    from amlstats.results.trend import Change, Trend

FEW_PERIODS = 4
"""With fewer earlier periods, the reader is told that only a large change can be found."""
TERMS = (
    "The change is the latest period less the earlier ones together, in percentage points (pt). Its {level} "
    "interval allows for chance and for the ordinary variation between periods. An alarm also allows for the "
    "number of figures that are watched."
)


def _figure(result: "Trend", change: "Change") -> str:
    """A metric's name in a sentence, with its detector's if there are several."""
    return WORDS[change.metric].full + f" of {change.detector}" * (len(result.detectors) > 1)


def _is_worse(change: "Change") -> bool:
    return about(change.metric).better == ("lower" if change.delta > 0 else "higher")


def _alarms(result: "Trend") -> list["Change"]:
    """The changes that raised an alarm: those for the worse first, and then the surest."""
    changed = [change for change in result.changes if change.changed]
    return sorted(changed, key=lambda change: (not _is_worse(change), change.p_value))


def _moved(result: "Trend", change: "Change") -> str:
    scale = Scale(WORDS[change.metric].percent)
    return (
        f"the {_figure(result, change)} {'rose' if change.delta > 0 else 'fell'} to "
        f"{scale.value(change.estimate)} in {change.period}, from {scale.value(change.usual)} in the "
        f"{plural(change.earlier_periods, 'period')} before"
    )


def _verdict(result: "Trend") -> list[str]:
    alarms, tested = _alarms(result), [change for change in result.changes if change.tested]
    if not tested:
        return ["No figure can be compared with an earlier period's."]
    if not alarms:
        latest = series(sorted({change.period for change in tested}, key=result.periods.index), last="or")
        return [f"No alarm: no figure of {latest} is shown to lie outside what the earlier periods predict."]
    told = [f"Alarm: {_moved(result, alarms[0])}, which is more than ordinary variation."]
    if others := [_moved(result, change) for change in alarms[1 : 1 + estimates.MOST_TOLD]]:
        told.append(f"Also beyond ordinary variation: {'; '.join(others)}.")
    if rest := alarms[1 + estimates.MOST_TOLD :]:
        told.append(f"So is the {series([_figure(result, change) for change in rest], 20)}.")
    return told


def _limits(result: "Trend") -> list[str]:
    """What the periods in hand cannot show."""
    told, tested = [], [change for change in result.changes if change.tested]
    if waiting := result.awaiting_labels:
        free = series([WORDS[m].title for m in result.metric_names if not about(m).needs_labels])
        told.append(
            f"{series(waiting)} {'has' if len(waiting) == 1 else 'have'} no labels yet, so "
            + (f"only the {free} is known there." if free else "these metrics are not known there.")
        )
    if untested := [_figure(result, change) for change in result.changes if not change.tested]:
        told.append(f"Not tested, as the latest or all earlier periods give no value: {series(untested)}.")
    if near := [_figure(result, c) for c in tested if not c.changed and (c.low > 0 or c.high < 0)]:
        told.append(
            f"The {series(near)} would stand out if watched alone, but not among {len(tested)} figures. "
            "Look again next period."
        )
    fewest = min((change.earlier_periods for change in tested), default=FEW_PERIODS)
    if fewest < FEW_PERIODS:
        told.append(
            f"With only {plural(fewest, 'earlier period')}, little is known of the ordinary variation, so "
            "only a very large change raises an alarm."
        )
    return told


def _status(change: "Change") -> Cell:
    if not change.tested:
        return Cell("Not tested", mark="unshown")
    if not change.changed:
        return Cell("No alarm")
    better = about(change.metric).better and not _is_worse(change)
    return Cell("Alarm", "for the better" if better else "", "unshown" if better else "failed")


def _changes(result: "Trend") -> Listing:
    rows, several = [], len(result.detectors) > 1
    same_period = len({change.period for change in result.changes}) == 1
    alarmed = {change.detector for change in result.changes if change.changed}
    for change in sorted(result.changes, key=lambda change: change.detector not in alarmed):
        own, moved = (Scale(WORDS[change.metric].percent, difference) for difference in (False, True))
        rows.append(
            [
                Cell(change.detector * several),
                Cell(WORDS[change.metric].title),
                Cell(own.value(change.usual)),
                Cell(own.value(change.estimate), "" if same_period else change.period),
                moved.cell(change.delta, change.low, change.high),
                _status(change),
            ]
        )
    latest = result.changes[0].period if same_period else "latest"
    return Listing("", ["detector", "metric", "earlier", latest, "change", "verdict"], rows)


def view(result: "Trend") -> View:
    changed, required = _verdict(result), opening(result)
    only_alerts = result.read and result.read.only_alerts
    required_first = only_alerts or not (result.passed or result.changed)
    latest = [row for row in result.metrics if row.group == result.change(row.metric, row.detector).period]
    keys = [(detector, period) for detector in result.detectors for period in reversed(result.periods)]
    unjudged = replace(result, requirements=())  # Most are judged in the latest period alone.
    periods = scorecard(unjudged, "By period, the latest first", keys, result.metric_names, noun="period")
    span = f"{plural(len(result.periods), 'period')} from {result.periods[0]} to {result.periods[-1]}"
    terms = TERMS.format(level=level(result.settings["confidence"]))
    terms += f" {requirements.TERMS}" * bool(result.requirements)
    return View(
        (required + changed if required_first else changed + required)
        + _limits(result)
        + estimates.caveats(latest),
        [requirements.table(result.requirements, result.name), periods],
        tested=cases.what_was_tested(
            result, f"{series([*map(result.called, result.detectors)], 4)} over {span}"
        ),
        overview=_changes(result),
        terms=f"{estimates.meanings(result.metric_names, result.settings)} {terms}",
        alarm=result.changed or not result.passed,
    )
