"""Has anything changed in the latest period, beyond the ordinary variation between periods?"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from amlstats.data.cases import Cases
from amlstats.data.periods import in_time_order
from amlstats.data.roles import listed
from amlstats.data.rows import Rows
from amlstats.errors import InputError, plural, some
from amlstats.options import EvalOptions, takes
from amlstats.questions.evaluation import measure_all
from amlstats.questions.steps.gates import judge
from amlstats.questions.steps.groups import Grouped, adjusted, grouped
from amlstats.questions.steps.request import Request
from amlstats.results.records import Estimate
from amlstats.results.trend import Change, Trend
from amlstats.stats.metrics import METRICS
from amlstats.stats.prediction import departure

ALERT_RATE = "alert_rate"


def _cases_by_period(rows: Rows, *, labelled: bool) -> dict[str, int]:
    assert rows.segment is not None
    return rows.segment.tally(rows.design.count * (rows.design.labelled == labelled))


def _request(source: Any, verdicts: Any, options: dict[str, Any]) -> Request:
    """A request in which whole periods may await their labels, and that has the alert rate by default."""
    own = source.options if isinstance(source, Cases) else None
    decided = options.get("unlabelled") or options.get("dataset") or (own and (own.unlabelled or own.dataset))
    lenient = {} if decided else {"unlabelled": "drop"}
    request = Request.of(source, verdicts, options | lenient, unlabelled_metrics=(ALERT_RATE,))
    if len(listed(request.options.by, [request.cases.table])) != 1:
        raise InputError("A trend needs by to name one column of periods, as in 'booked:month' or 'month'.")
    if not request.options.metrics and any(d.gives_verdicts for d in request.cases.roles.detectors):
        request = request.with_options(metrics=(*request.metrics, ALERT_RATE))
    if lenient and request.labels and request.rows.unlabelled:
        with_label, without = (_cases_by_period(request.every_case.rows, labelled=x) for x in (True, False))
        if partly := [period for period in without if period in with_label]:
            raise InputError(
                f"In {some(partly)}, {plural(sum(map(without.__getitem__, partly)), 'case')} lack the label "
                "that others have. Fill in the rest, or set unlabelled: to 'reweight' if the labelled cases "
                "are a sample of them, or to 'drop'."
            )
    return request


def _change(found: Grouped | None, overall: Estimate, periods: Sequence[str], confidence: float) -> Change:
    """The last of these periods against those before it in which the metric is defined."""
    detector, metric = overall.detector, overall.metric
    if found is None:
        return Change(detector, metric, periods[-1], 0)
    place, least = {name: at for at, name in enumerate(found.names)}, METRICS[metric].least
    earlier, at = (
        np.array([place[name] for name in periods[:-1] if name in place], int),
        place.get(periods[-1]),
    )
    change, span = Change(detector, metric, periods[-1], len(earlier)), 1 - least
    if len(earlier):
        usual = np.average(found.shares.estimate[earlier], weights=found.weight[earlier])
        change = replace(change, usual=least + span * float(usual))
    if at is not None:
        change = replace(change, estimate=least + span * float(found.shares.estimate[at]))
    if at is None or not len(earlier):
        return change
    shares = found.shares.discounted(float(found.cluster_effect[at]))
    moved = departure(shares.take(earlier), found.weight[earlier], shares.take(slice(at, at + 1)), confidence)
    delta, low, high = (span * share for share in (moved.delta, moved.low, moved.high))
    return replace(change, delta=delta, low=low, high=high, p_value=moved.p_value)


@takes(EvalOptions)
def trend(source: Any = None, verdicts: Any = None, **options: Any) -> Trend:
    """Each metric over time, and whether the latest period lies outside what the earlier ones predict.

    It takes what `evaluate` takes, with ``by`` naming the periods. A period with no labels yet has only its
    alert rate, so the other metrics are tested in the last period that has them. That is also where a
    requirement is judged, unless it starts with "each".

    Returns
    -------
    Trend
        ``changes`` holds a test for each detector and metric, and ``changed`` says if any raised an alarm.

    Examples
    --------
    >>> alerts = [[1] * n + [0] * (5000 - n) for n in (52, 47, 50, 55, 46, 140)]
    >>> cases = {"month": [m for m in range(6) for _ in range(5000)], "predicted": sum(alerts, [])}
    >>> change = aml.trend(cases, by="month").change("alert_rate")
    >>> change.period, round(change.delta, 4), change.changed
    ('5', 0.018, True)
    """
    request = _request(source, verdicts, options)
    every = request.every_case.rows.segment
    assert every is not None
    periods = in_time_order(request.options.by[0], every.texts)
    if len(periods) < 2:
        raise InputError(f"A trend needs two or more periods, and these cases are all of {periods[0]!r}.")
    labelled = _cases_by_period(request.rows, labelled=True)
    known = {
        name: [period for period in periods if period in labelled or not part.labels]
        for part, names in request.parts
        for name in names
    }
    measured, place = measure_all(request), {period: at for at, period in enumerate(periods)}
    rows = [row for row in measured.metrics if row.group in known[row.metric]]
    rows.sort(key=lambda row: (request.cases.detectors.index(row.detector), place[row.group or ""]))
    series = {(found.detector, found.metric): found for found in grouped(request, rows, request.metrics)}
    changes = [
        _change(series.get((row.detector, row.metric)), row, known[row.metric], request.options.confidence)
        for row in measured.headline
    ]
    gates = [
        gate
        for rule in request.requirements
        for gate in judge(
            request, rule, measured, periods if rule.each else known[rule.metric][-1:], "period"
        )
    ]
    return Trend(
        settings=measured.settings,
        source=request.cases,
        periods=tuple(periods),
        awaiting_labels=tuple(period for period in periods if request.labels and period not in labelled),
        counts=tuple(row for row in measured.counts if row.group in labelled),
        metrics=tuple(rows),
        changes=adjusted(request, changes, "changed"),
        requirements=tuple(gates),
    )
