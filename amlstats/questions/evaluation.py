"""How good is each detector, and how far can the figures be trusted?"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

from amlstats.options import EvalOptions, LoadOptions, MetricOptions, takes
from amlstats.questions.steps import calls
from amlstats.questions.steps.gates import judge
from amlstats.questions.steps.graded import shared_cases
from amlstats.questions.steps.groups import against_the_rest
from amlstats.questions.steps.measure import measure
from amlstats.questions.steps.request import Request
from amlstats.results.evaluation import Evaluation
from amlstats.results.records import Gate
from amlstats.stats.progress import progress

E = TypeVar("E", bound=Evaluation)


def measure_all(request: Request, *, intervals: bool = True, shared: bool = False) -> Evaluation:
    """Measure every detector; if ``shared``, on the cases that all answered. Requirements are not judged."""
    counts, metrics = [], []
    for part, names in request.parts:
        left_out = shared_cases(part.rows) if shared else None
        for detector in progress(part.cases.roles.detectors, "Detectors"):
            answers = part.rows.answers[detector.name]
            if left_out is not None:
                answers = replace(answers, skipped=left_out)
            own_counts, estimates = measure(part, detector, answers, names, intervals=intervals)
            counts += own_counts if part is request else []
            metrics += estimates
    segment = request.parts[-1][0].rows.segment
    detector_at, group_at, metric_at = (
        {name: place for place, name in enumerate(names)}
        for names in (request.cases.detectors, [None, *(segment.texts if segment else ())], request.metrics)
    )
    metrics.sort(
        key=lambda row: (detector_at[row.detector], group_at.get(row.group, 1), metric_at[row.metric])
    )
    settings = request.settings(intervals=intervals)
    return Evaluation(
        settings=settings,
        source=request.cases,
        counts=tuple(counts),
        metrics=tuple(metrics),
        repeats=tuple(calls.repeats(request, intervals=intervals)),
        costs=tuple(calls.costs(request)),
    )


def conclude(request: Request, result: E) -> E:
    """The result with its requirements judged, and each segment set against the rest."""
    overall, binding, failing = list[Gate](), list[Gate](), list[Gate]()
    for rule in request.requirements:
        if rule.each:
            binding += judge(request, rule, result, request.every_segment)
            continue
        overall += judge(request, rule, result)
        if request.options.by:
            gates = judge(request, rule, result, result.groups)
            failing += [gate for gate in gates if gate.verdict == "failed"]
    return replace(
        result,
        requirements=(*overall, *binding),
        failing_segments=tuple(failing),
        segments=against_the_rest(request, result.metrics) if request.options.by else (),
    )


def grade(request: Request) -> Evaluation:
    """Measure every detector, and judge the requirements."""
    return conclude(request, measure_all(request))


@takes(MetricOptions, LoadOptions)
def binary_eval(source: Any = None, verdicts: Any = None, **options: Any) -> Evaluation:
    """The confusion matrix and point estimates of each detector.

    For intervals, and for requirements, which are judged by them, see `binary_eval_with_ci`.

    Parameters
    ----------
    source
        `Cases`, anything that `load_cases` takes, or an array of gold labels.
    verdicts
        With an array of labels, an array of verdicts, or a dict of them by detector.

    Returns
    -------
    Evaluation
        With one detector, each count and metric is an attribute.

    Examples
    --------
    >>> result = aml.binary_eval([1, 1, 0, 0], [1, 0, 0, 0])
    >>> result.tp, result.recall.estimate
    (1, 0.5)
    """
    return measure_all(Request.of(source, verdicts, options), intervals=False)


@takes(EvalOptions)
def binary_eval_with_ci(
    source: Any = None, verdicts: Any = None, *, rng: Callable[[], float] | None = None, **options: Any
) -> Evaluation:
    """As `binary_eval`, with a confidence interval for every metric.

    Parameters
    ----------
    rng
        With ``method="percentile"``, draw row by row from this generator, as the source notes do.

    Returns
    -------
    Evaluation
        Each metric has ``estimate``, ``low`` and ``high``; ``passed`` says whether ``require`` was met.

    Examples
    --------
    >>> result = aml.binary_eval_with_ci(aml.from_counts(tp=45, fn=5, fp=2, tn=148), require="recall >= 75%")
    >>> result.recall, result.passed
    (recall 90.0% (78.2% to 96.7%), True)
    """
    return grade(Request.of(source, verdicts, options, rng))
