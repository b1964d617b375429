"""One detector's metric in each segment or period, and whether a segment differs from the rest."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any, TypeVar

import numpy as np

from amlstats.questions.steps.graded import Graded
from amlstats.questions.steps.measure import measure
from amlstats.questions.steps.request import Request
from amlstats.results.records import Contrast, Estimate
from amlstats.stats.arrays import Floats, Weights, ratio
from amlstats.stats.contrast import SharedClusters, Shares, p_values
from amlstats.stats.intervals import holm
from amlstats.stats.layout import Axis, Layout
from amlstats.stats.metrics import FN, FP, METRICS, TN, TP
from amlstats.stats.targets import of_counts

T = TypeVar("T", bound=Any)


@dataclass(frozen=True, eq=False)
class Grouped:
    """One metric of one detector, in the groups where it is defined.

    Attributes
    ----------
    shares
        The estimates on a scale from 0 to 1, with the independent cases that each is worth.
    weight
        Each group's weight in a pooled figure.
    cluster_effect
        For each group, the factor on the variance of its difference from the others.
    """

    detector: str
    metric: str
    names: list[str]
    shares: Shares
    weight: Floats
    cluster_effect: Floats


def against_the_rest(request: Request, estimates: Sequence[Estimate]) -> tuple[Contrast, ...]:
    """Each segment against all the others. Holm's adjustment is for all detectors, metrics and segments."""
    tests = []
    for found in grouped(request, estimates, [name for name in request.metrics if _is_mean(request, name)]):
        if len(found.names) > 1:
            own, rest, effect = found.shares, found.shares.others(found.weight), found.cluster_effect
            figures = own.estimate, rest.estimate, p_values(own.discounted(effect), rest.discounted(effect))
            for name, (share, others, p) in zip(found.names, np.transpose(figures).tolist(), strict=True):
                tests.append(Contrast(found.detector, name, found.metric, share, others, p))
    return adjusted(request, tests, "differs")


def _is_mean(request: Request, metric: str) -> bool:
    """Whether a metric is a mean over cases, so that segments of any size and mix can be compared on it."""
    if METRICS[metric].of_counts:
        return of_counts(METRICS[metric], request.options.prevalence).rate is not None
    return metric in {"roc_auc", "recall_at_budget"}


def adjusted(request: Request, tests: Sequence[T], finding: str) -> tuple[T, ...]:
    """The tests with Holm's p-values, and the field ``finding`` true where those are significant."""
    found, alpha = holm(np.array([test.p_value for test in tests])).tolist(), 1 - request.options.confidence
    return tuple(
        replace(test, p_adjusted=p, **{finding: p < alpha}) for test, p in zip(tests, found, strict=True)
    )


def grouped(request: Request, estimates: Sequence[Estimate], metrics: Sequence[str]) -> Iterator[Grouped]:
    """Each of these metrics of each detector. They rest on the default intervals, whichever are shown."""
    own: dict[str, list[Estimate]] = {}
    for row in estimates:
        own.setdefault(row.detector, []).append(row)
    for detector in request.cases.roles.detectors:
        for part, names in request.parts:
            names = [name for name in names if name in metrics]
            rows, shared = own.get(detector.name, []), cache(partial(_shared_clusters, part, detector.name))
            if names and request.options.method not in {"auto", "exact"}:
                usual = part.with_options(method="auto")
                rows = measure(usual, detector, part.rows.answers[detector.name], names, intervals=True)[1]
            for name in names:
                if found := [row for row in rows if row.metric == name and row.group and row._weight]:
                    yield _as_shares(part, found, shared)


def _as_shares(request: Request, rows: Sequence[Estimate], shared: Callable[..., SharedClusters]) -> Grouped:
    detector, metric, names = rows[0].detector, METRICS[rows[0].metric], [row.group or "" for row in rows]
    figures = np.array([(row.estimate, row.low, row.high) for row in rows]).T
    estimate, low, high = np.clip((figures - metric.least) / (1 - metric.least), 0, 1)
    shares, effect = Shares.of(estimate, low, high, request.options.confidence), np.ones(len(rows))
    if request.rows.design.cluster is not None and request.rows.segment and len(rows) > 1:
        code = {name: number for number, name in enumerate(request.rows.segment.texts)}
        effect = shared(scores=metric.of_scores is not None).effect(metric.of_counts or _separation)
        effect = effect[[code[name] for name in names]]
    return Grouped(detector, rows[0].metric, names, shares, np.array([row._weight for row in rows]), effect)


def _shared_clusters(request: Request, detector: str, *, scores: bool) -> SharedClusters:
    """Of a detector's confusion cells in each group. Scores stand in as verdicts, cut at their median."""
    answers, segment = request.rows.answers[detector], request.rows.segment
    assert segment is not None
    graded = Graded(request, answers.ungraded)
    answer = graded.axis(detector, answers, scores=scores)
    if scores:
        median = np.quantile(np.unique(answer.values), 0.5, method="lower")
        answer = Axis("(above the median)", (answer.values > median).view(np.int8))
    axes = [answer, Axis("(group)", segment.codes[graded.kept], 0, 0)]
    return SharedClusters(graded.tabulator.tabulate(axes, partial(_cells, len(segment.texts))).tally, 4)


def _cells(groups: int, values: list[Any], _: Weights) -> Layout:
    gold, verdict, group = values
    return Layout(cells=[4 * group.astype(np.int32) + 2 * gold + verdict], gold=np.tile([0, 0, 1, 1], groups))


def _separation(totals: Floats) -> Floats:
    return ratio(totals[TP], totals[TP] + totals[FN]) - ratio(totals[FP], totals[FP] + totals[TN])
