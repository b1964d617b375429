"""One detector's counts and estimates, overall and in each segment."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np

from amlstats.data.answers import Answers, any_of
from amlstats.data.roles import Detector
from amlstats.questions.steps.graded import Graded
from amlstats.questions.steps.request import Request, can_give
from amlstats.results.records import Counts, Estimate, Note
from amlstats.stats.arrays import Ints, total_by
from amlstats.stats.design import Design
from amlstats.stats.inference import ConfidenceInterval, Inference
from amlstats.stats.metrics import FN, FP, METRICS, TN, TP, about
from amlstats.stats.power import Reach, normal_cases_for_precision
from amlstats.stats.progress import progress

TOO_WIDE = 0.5
THIN_GROUP = 20
"""A segment with fewer cases behind a metric is flagged."""
Key = tuple[str | None, str]
"""A segment, or None for all cases, and a metric."""


def _inferences(
    graded: Graded, name: str, answers: Answers, metrics: Sequence[str]
) -> Iterator[tuple[Key, Inference, int]]:
    for group, rows in progress(list(graded.segments.items()), "Segments"):
        for metric, inference, index in graded.metrics({name: answers}, metrics, rows):
            yield (group, metric), inference, index


def _points(graded: Graded, name: str, answers: Answers, metrics: Sequence[str]) -> dict[Key, float]:
    return {key: found.estimates[i] for key, found, i in _inferences(graded, name, answers, metrics)}


def _raw_cells(graded: Graded, design: Design, answers: Answers) -> dict[str | None, Ints]:
    """The labelled cases in each confusion cell; with no verdicts, all count as non-alerts."""
    kept = graded.kept
    cell = 2 * np.maximum(design.gold[kept], 0) + (0 if answers.verdict is None else answers.verdict[kept])
    count = (design.count * design.labelled if design.reweighted else design.count)[kept]
    cells: dict[str | None, Ints] = {None: total_by(cell, count, 4).astype(int)}
    if segment := graded.request.rows.segment:
        table = total_by(4 * segment.codes[kept] + cell, count, 4 * len(segment.texts)).astype(int)
        cells |= dict(zip(segment.texts, table.reshape(-1, 4), strict=True))
    return cells


def _one_class(cells: Ints) -> bool:
    return bool(cells[[TP, FN]].any() != cells[[TN, FP]].any())


def _extremes(
    request: Request, name: str, answers: Answers, metrics: Sequence[str]
) -> list[dict[Key, float]]:
    """The metrics with the unanswered cases of each gold class all alerts, or all not."""
    if answers.unanswered is None or answers.verdict is None:
        return []
    design, metrics = request.rows.design, [metric for metric in metrics if METRICS[metric].of_counts]
    found, answered = [], Graded(request, answers.absent)
    for if_suspicious, if_normal in product((0, 1), repeat=2):
        verdict = np.where(
            answers.unanswered, np.where(design.gold == 1, if_suspicious, if_normal), answers.verdict
        )
        found.append(_points(answered, name, replace(answers, verdict=verdict), metrics))
    return found


def _as_sampled(graded: Graded, name: str, answers: Answers, metrics: Sequence[str]) -> dict[Key, float]:
    """The metrics with no weights and no restated prevalence. Most need only the raw cells."""
    request, design = graded.request, graded.request.design
    if not (design.weighted or request.options.prevalence):
        return {}
    cells, found, others = _raw_cells(graded, design, answers), dict[Key, float](), []
    totals = np.array(list(cells.values()), float).T
    for metric in metrics:
        own = METRICS[metric]
        if own.of_counts and not (own.by_amount or own.by_scheme):
            found.update(zip(product(cells, [metric]), own.of_counts(totals).tolist(), strict=True))
        elif metric != "recall_at_budget":
            others.append(metric)
    if others:
        left_out = any_of([~design.labelled if design.reweighted else None, answers.ungraded])
        unweighted = Graded(
            request.with_options(prevalence=None), left_out, Design(design.gold, design.count)
        )
        found |= _points(unweighted, name, answers, others)
    return found


def measure(
    request: Request, detector: Detector, answers: Answers, metrics: Sequence[str], *, intervals: bool
) -> tuple[list[Counts], list[Estimate]]:
    name, options = detector.name, request.options
    metrics = [metric for metric in metrics if can_give(detector, metric)]
    graded = Graded(request, answers.ungraded)
    design = request.design
    # A detector with fewer runs than another is in the rows several times over, and counts once.
    labelled = _raw_cells(graded, request.rows.design, answers)
    cells = {group: cell * detector.runs // design.runs for group, cell in labelled.items()}
    extremes = _extremes(request, name, answers, metrics)
    as_sampled = _as_sampled(graded, name, answers, metrics)

    estimates = []
    for key, inference, index in _inferences(graded, name, answers, metrics):
        row = estimate(
            name, key, inference, index, intervals=intervals, cells=cells[key[0]] if request.labels else None
        )
        if options.prevalence and about(row.metric).needs is None and _one_class(cells[key[0]]):
            row = replace(row, notes=(Note("one class"),))
        if not math.isnan(inference.estimates[index]):
            if intervals and key[0] is not None:
                row = replace(row, _weight=_denominator(inference, index))
            if not math.isclose(as_sampled.get(key, row.estimate), row.estimate):
                row = replace(row, as_sampled=as_sampled[key])
            if intervals and options.require:
                row = replace(row, _reach=_reach(inference, index, graded.design, row.metric))
            if row.method == "guarded" and key[0] is None and design.label_may_be_undeclared:
                row = replace(row, notes=(*row.notes, Note("weights alone")))
            if intervals and row.metric in {"precision", "false_alert_share"}:
                row = _check_precision(row, inference, options.prevalence, cells[key[0]])
        if reachable := sorted(x for points in extremes if not math.isnan(x := points.get(key, math.nan))):
            worst, best = (-1, 0) if METRICS[row.metric].better == "lower" else (0, -1)
            row = replace(row, worst=reachable[worst], best=reachable[best])
        estimates.append(row)
    counts = [
        Counts(name, group, *(int(cell[at]) for at in (TP, FP, TN, FN)))
        for group, cell in cells.items()
        if detector.gives_verdicts and cells[None].any()
    ]
    return counts, estimates


def estimate(
    detector: str,
    key: Key,
    inference: Inference,
    index: int,
    *,
    intervals: bool = True,
    cells: Ints | None = None,
) -> Estimate:
    """One row of a result, with whatever its reader should be told about it."""
    (group, name), value = key, inference.estimates[index]
    cut = inference.interval(index) if intervals else ConfidenceInterval()
    told = []
    if math.isnan(value):
        told.append(Note("empty stratum" if len(inference.tally.unknown) else "undefined"))
        value = math.nan if inference.zero_division is None else inference.zero_division
    elif cut.high - cut.low > TOO_WIDE:
        told.append(Note("too wide"))
    elif cut.high - cut.low < 1e-12:
        told.append(Note("collapsed"))
    if group is not None and cells is not None:
        rate = inference.targets[index].rate
        kind = {"suspicious": (TP, FN), "normal": (FP, TN), None: (TN, FP, FN, TP)}[about(name).needs]
        if 0 < (behind := cells[list(rate.among if rate else kind)].sum()) < THIN_GROUP:
            told.append(Note("thin group", (int(behind),)))
    if cut.undefined_resamples:
        told.append(Note("undefined resamples", (cut.undefined_resamples,)))
    if name == "roc_auc" and inference.estimates[index] < 0.5:
        told.append(Note("inverted"))
    return Estimate(
        detector,
        group,
        name,
        value,
        cut.low,
        cut.high,
        cut.method,
        cut.undefined_resamples,
        notes=tuple(told),
        _resamples=partial(inference.resamples, index) if intervals else None,
    )


def _denominator(inference: Inference, index: int) -> float:
    """A segment's weight among the others: a rate's denominator, or else all its cases."""
    rate, totals = inference.targets[index].rate, inference.tally.totals[:, 0]
    return float((totals[list(rate.among)] if rate else totals).sum())


def _reach(inference: Inference, index: int, design: Design, metric: str) -> Reach:
    """What a requirement is planned from. A plain share of the alerts needs alerts, and no other cases."""
    reach, rate = inference.reach(index).of(design, about(metric).needs), inference.targets[index].rate
    alerts = inference.plain(rate.among) if rate and set(rate.among) == {TP, FP} else None
    return reach if alerts is None else replace(reach, kind="alerted", of_kind=round(alerts.sum()))


def _check_precision(row: Estimate, inference: Inference, prevalence: float | None, cells: Ints) -> Estimate:
    """Say so where each sampled normal case stands for so many that the false positives go unseen."""
    normal, (tn, fp, fn, tp) = inference.plain((FP, TN)), inference.tally.totals[:, 0]
    if normal is None or not tp > 0 or (not prevalence and inference.plain((TP, FP)) is not None):
        return row
    odds = (1 - prevalence) / prevalence * (tp + fn) / tp if prevalence else (tn + fp) / tp
    needed = normal_cases_for_precision(normal[FP], normal.sum(), odds, inference.options.confidence)
    if needed is None:
        return row
    sampled = int(cells[FP] + cells[TN])
    needed = round(needed * sampled / normal.sum())  # `normal` counts sampling units, which may be clusters.
    if not prevalence:
        needed = min(needed, round(tn + fp))
    if needed <= sampled:
        return row
    note = Note("unseen false alerts", (int(cells[FP]), sampled, needed))
    return replace(row, normal_cases_needed=needed, notes=(*row.notes, note))
