"""What does a review of non-alerts say of the cases that a detector misses, and how large must it be?"""

import math
from typing import Any

import numpy as np

from amlstats.errors import InputError, plural
from amlstats.options import ConfidenceOption, LoadOptions, PlanOptions, check_counts, takes
from amlstats.questions.steps.request import Request
from amlstats.results.below_line import BelowLine, ReviewPlan
from amlstats.results.records import Counts, Estimate, Note
from amlstats.stats import review
from amlstats.stats.design import GOLD
from amlstats.stats.power import smallest


def _review_of(request: Request) -> tuple[Counts, int, bool]:
    """The detector's raw counts, the number of its non-alerts, and whether all its alerts are labelled."""
    design, answers = request.rows.design, request.rows.answers
    if design.runs > 1:
        raise InputError(
            "This bound is for one fixed set of non-alerts, and so for one run. Pass a single run."
        )
    name = next((name for name in answers if name in design.drawn_by), next(iter(answers)))
    verdict = answers[name].verdict
    if verdict is None or answers[name].ungraded is not None:
        raise InputError(
            "Every case needs a verdict. Set threshold, or count the unanswered as alert or normal."
        )
    weight = design.stands_for
    reviewed, alerts = design.labelled & (verdict == 0), design.labelled & (verdict == 1)
    if not reviewed.any():
        raise InputError("No non-alert has a label. Draw some with sample_below_line, and review them.")
    if np.ptp(weight[reviewed]) > 1e-9 * weight[reviewed].max() or GOLD in design.drawn_by:
        raise InputError(
            "The non-alerts are not a simple random sample. binary_eval_with_ci takes any design."
        )
    if request.cases.options.cluster and request.cases.roles.drawn_by is None:
        raise InputError(
            "This bound is for non-alerts that were drawn one by one: if they were, leave out cluster. "
            "If whole clusters were drawn, use binary_eval_with_ci with the metrics recall and npv."
        )
    tn, fn, fp, tp = (
        design.cases(rows & (design.gold == gold)) for rows in (reviewed, alerts) for gold in (0, 1)
    )
    dropped = request.rows.unlabelled and request.cases.options.unlabelled == "drop" and design.totals is None
    complete = alerts.any() and np.allclose(weight[alerts], 1) and not dropped
    return Counts(name, None, tp, fp, tn, fn), round(weight[reviewed][0] * (tn + fn)), bool(complete)


@takes(ConfidenceOption, LoadOptions)
def below_line(
    source: Any = None,
    *,
    found: int | None = None,
    reviewed: int | None = None,
    non_alerts: int | None = None,
    caught: int | None = None,
    **options: Any,
) -> BelowLine:
    """Read out a simple random sample of non-alerts: the miss rate's bound, and the recall that follows.

    Parameters
    ----------
    source
        A filled-in `sample_below_line`; or all cases, with ``unlabelled="reweight"``; or the reviewed ones,
        with ``strata`` and ``population``, or with ``non_alerts``.
    found, reviewed, non_alerts, caught
        In place of a source: suspicious cases found, non-alerts reviewed, all non-alerts, true alerts.

    Returns
    -------
    BelowLine
        With ``most_missed``, ``miss_rate`` and ``recall``.

    Examples
    --------
    >>> aml.below_line(found=0, reviewed=298, non_alerts=50_000, caught=50).most_missed
    498
    """
    cases, counts, name, complete = None, [], "predicted", True
    if source is None and not options.get("dataset"):
        confidence = ConfidenceOption.parse(options).confidence
    else:
        if found is not None or reviewed is not None:
            raise InputError("found and reviewed are counted from the cases. Give the cases or the counts.")
        if options.get("amount"):
            raise InputError("The bound counts cases, not money. Give amount to binary_eval_with_ci instead.")
        request = Request.of(source, None, options)
        row, weighted, complete = _review_of(request)
        cases, counts, name, confidence = request.cases, [row], row.detector, request.options.confidence
        found, reviewed, caught = row.fn, row.fn + row.tn, row.tp if complete and caught is None else caught
        if non_alerts is None and not request.rows.design.weighted:
            raise InputError(
                "Nothing says how many non-alerts the reviewed ones stand for. Give non_alerts or population."
                " If every non-alert was reviewed, set non_alerts to their number, "
                f"{reviewed}."
            )
        non_alerts = weighted if non_alerts is None else non_alerts
    check_counts(found=found, reviewed=reviewed, non_alerts=non_alerts, caught=caught or 0)
    assert found is not None and reviewed is not None and non_alerts is not None  # noqa: PT018
    if not found <= reviewed <= non_alerts or not reviewed:
        raise InputError(
            f"Cannot find {found:,} in a review of {reviewed:,} among {plural(non_alerts, 'non-alert')}."
        )

    most = review.most_missed(found, reviewed, non_alerts, confidence)
    likely = min(most, found / reviewed * non_alerts)
    recall = Estimate(name, None, "recall", math.nan, notes=(Note("unknown alerts"),))
    if caught is not None and caught + found:
        share, low, high = (caught / (caught + missed) for missed in (likely, most, found))
        recall = Estimate(name, None, "recall", share, low, high, "exact")
    return BelowLine(
        settings={"confidence": confidence, "method": "exact"},
        source=cases,
        counts=tuple(counts),
        found=found,
        reviewed=reviewed,
        non_alerts=non_alerts,
        caught=caught,
        most_missed=most,
        most_missed_binomial=math.floor(review.highest_rate(found, reviewed, confidence) * non_alerts),
        miss_rate=Estimate(
            name, None, "miss_rate", found / reviewed, found / non_alerts, most / non_alerts, "exact"
        ),
        recall=recall,
        bounds=review.bounds_by_size(found, reviewed, non_alerts, confidence),
    )


@takes(PlanOptions)
def plan_below_line(*, population: int | None = None, **options: Any) -> ReviewPlan:
    """The fewest non-alerts to review, so that few enough findings rule out a miss rate of ``tolerance``.

    Parameters
    ----------
    population
        The number of non-alerts. Without it, the plan holds for any number.

    Returns
    -------
    ReviewPlan
        Its ``size`` is the number to review.

    Examples
    --------
    >>> aml.plan_below_line(tolerance=0.05).size
    59
    """
    plan = PlanOptions.parse(options)
    findings, confidence = plan.findings, plan.confidence
    if population is None:
        size = smallest(
            lambda n: review.rules_out_rate(findings, n, plan.tolerance, confidence), findings + 1
        )
    else:
        check_counts(population=population)
        missed = math.ceil(plan.tolerance * population - 1e-9)
        size = smallest(
            lambda n: (
                missed > findings
                and review.rules_out(findings, min(n, population), missed, population, confidence)
            ),
            findings + 1,
        )
    if size is None:
        raise InputError(
            f"No review with {plural(findings, 'finding')} can rule out a miss rate of {plan.tolerance:g}."
        )
    bounds = review.bounds_by_size(findings, size, population, confidence)
    return ReviewPlan(settings=dict(plan), size=size, population=population, bounds=bounds)
