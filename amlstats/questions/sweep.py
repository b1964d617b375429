"""What does each threshold catch, and how many alerts does it raise?"""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from amlstats.data.answers import as_printed, float_type_of, least_alerting
from amlstats.errors import InputError
from amlstats.options import EvalOptions, takes
from amlstats.questions.evaluation import grade
from amlstats.questions.steps.graded import Graded
from amlstats.questions.steps.request import Request
from amlstats.results.sweep import Sweep
from amlstats.stats.arrays import Floats, Weights, reached
from amlstats.stats.inference import Inference
from amlstats.stats.layout import Layout
from amlstats.stats.progress import progress
from amlstats.stats.ranks import RankLayout, ranked_cells
from amlstats.stats.tabulate import Tabulated

MOST_THRESHOLDS = 1000
CURVES = {"recall": "recall", "precision": "precision", "fpr": "fpr", "alerts": "alert_rate"}
"""The columns of a sweep, and the metric behind each."""


def _confusions(cases: Tabulated[RankLayout], levels: range) -> Iterator[Tabulated[Layout]]:
    """The confusion matrix's cases at each level. What a run of levels treats alike is merged just once."""
    ranking, cells = cases.layout.rankings[0], np.arange(4)
    for run in progress([levels[start : start + 32] for start in range(0, len(levels), 32)], "Thresholds"):
        first, last = ranking.confusion(run[0]), ranking.confusion(run[-1])
        moving = np.flatnonzero(first != last)
        first[moving] = 4 + np.arange(len(moving))
        nearby = cases.regrouped(first, np.append(cells // 2, cases.layout.gold[moving]))
        yield from (
            nearby.regrouped(np.append(cells, ranking.confusion(at)[moving]), cells // 2) for at in run
        )


def _points(request: Request, name: str, score_column: str, typed: Floats | None) -> list[dict[str, Any]]:
    float_type = float_type_of(request.rows.counted, score_column)
    chosen = None if typed is None else np.unique([least_alerting(value, float_type) for value in typed])
    answers = request.rows.answers[name]
    graded = Graded(request, answers.ungraded)
    pieces = graded.scores.pieces(graded.axis(name, answers, scores=True))
    thresholds = (
        np.unique(np.concatenate([own.score[own.positive] for _, own in pieces]))
        if chosen is None
        else chosen
    )
    thresholds = thresholds[np.isfinite(thresholds)][::-1]  # No threshold reaches an unanswered case's rank.
    if not len(thresholds):
        raise InputError(
            "A sweep takes its thresholds from the suspicious cases' scores, and there are none."
        )
    thresholds = thresholds[
        np.unique(np.linspace(0, len(thresholds) - 1, MOST_THRESHOLDS).round().astype(int))
    ]
    points: list[dict[str, Any]] = [
        {"detector": name, "threshold": as_printed(at, float_type)} for at in thresholds
    ]
    alerts = request if request.options.prevalence else request.every_case
    for part in [request] if alerts is request else [request, alerts]:
        columns = [column for column in CURVES if (alerts if column == "alerts" else request) is part]
        for point, figures in zip(points, _curves(part, name, thresholds, columns), strict=True):
            point |= figures
    return points


def _reached(thresholds: Floats, values: list[Any], weights: Weights) -> RankLayout:
    """Cases ranked by the highest threshold that each reaches."""
    rising = np.append(-np.inf, thresholds[::-1])
    return ranked_cells([values[0], rising[reached(rising, values[1]) - 1]], weights, also=thresholds)


def _curves(
    request: Request, name: str, thresholds: Floats, columns: list[str]
) -> Iterator[dict[str, float]]:
    """Some columns of the sweep, with their limits, at each threshold from the highest down."""
    answers = request.rows.answers[name]
    graded = Graded(request, answers.ungraded)
    split = graded.scores.split([graded.axis(name, answers, scores=True)], [[thresholds[::-1]]])
    cases = split.tabulator.tabulate(split.axes, partial(_reached, thresholds))
    targets = [graded.target(CURVES[column]) for column in columns]
    for confusion in _confusions(cases, range(len(thresholds))):
        found, figures = Inference(confusion, targets, request.options), {}
        for index, column in enumerate(columns):
            cut, scale = found.interval(index), graded.design.population if column == "alerts" else 1
            figures[column] = (
                found.estimates[index] if scale == 1 else round(found.estimates[index] * scale, 6)
            )
            figures[f"{column}_low"], figures[f"{column}_high"] = cut.low * scale, cut.high * scale
        yield figures


@takes(EvalOptions)
def threshold_sweep(
    source: Any = None, score: Any = None, *, thresholds: Sequence[float] | None = None, **options: Any
) -> Sweep:
    """Recall, precision, FPR and alert count at each threshold, with pointwise bands, and the score metrics.

    Parameters
    ----------
    source
        Cases with scores, or anything that `binary_eval_with_ci` takes.
    thresholds
        Up to 1,000. By default, the suspicious cases' distinct scores, which are the only thresholds at
        which recall changes; of more than 1,000, so many evenly by rank. Each point is exact.

    Returns
    -------
    Sweep
        An `Evaluation` whose ``curve`` has a row for each detector and threshold.

    Examples
    --------
    >>> aml.threshold_sweep([0, 1, 0, 1], [0.1, 0.4, 0.6, 0.9]).curve[["threshold", "recall", "fpr"]]
       threshold  recall  fpr
    0        0.9     0.5  0.0
    1        0.4     1.0  0.5
    """
    request = Request.of(source, None, options | {"score": score}, scores=True)
    chosen = (
        None
        if thresholds is None
        else np.unique(pd.to_numeric(np.ravel(thresholds), errors="coerce").astype(float))
    )
    if chosen is not None and not (0 < len(chosen) <= MOST_THRESHOLDS and np.isfinite(chosen).all()):
        raise InputError(f"thresholds takes from 1 to {MOST_THRESHOLDS:,} finite numbers.")
    if request.options.budget_per:
        raise InputError("A sweep has one threshold for all periods. Give budget_per to evaluate instead.")
    scorers = {detector.name: detector.score for detector in request.cases.roles.detectors if detector.score}
    if not scorers:
        raise InputError("A sweep needs scores. Name their column with score.")
    result = grade(request)
    points = tuple(
        point for name, column in scorers.items() for point in _points(request, name, column, chosen)
    )
    return Sweep(**vars(result), points=points)
