"""What an LLM's calls show besides its quality: how far its runs agree, and what a case costs."""

import math
from collections.abc import Iterator

import numpy as np

from amlstats.data.answers import any_of, present_rows
from amlstats.data.counting import count
from amlstats.data.roles import SECONDS, TOKENS
from amlstats.io.table import Table
from amlstats.questions.steps.graded import Graded, infer
from amlstats.questions.steps.measure import estimate
from amlstats.questions.steps.request import Request
from amlstats.results.records import Cost, Repeats
from amlstats.stats.inference import Target
from amlstats.stats.layout import Axis, verdict_cells
from amlstats.stats.metrics import ALL, FP, METRICS, TP, Rate
from amlstats.stats.repeats import pairs_of_runs, share_from_runs
from amlstats.stats.tabulate import Tabulator

AGREES = Rate((TP, FP), ALL)
"""Among pairs of runs, with their agreement in the place of the verdict."""


def repeats(request: Request, *, intervals: bool) -> Iterator[Repeats]:
    """For each detector with several runs, over the calls that gave a verdict."""
    roles, rows = request.cases.roles, request.rows
    for detector in roles.detectors:
        answers = rows.answers[detector.name]
        if detector.runs == 1 or answers.verdict is None or roles.id is None:
            continue
        graded = Graded(request, any_of([~request.design.labelled, answers.unanswered, answers.absent]))
        calls = graded.design, rows.counted.coded[roles.id].codes[graded.kept], answers.verdict[graded.kept]
        pairs, agrees = pairs_of_runs(*calls, detector.runs)
        if not len(agrees):
            continue
        cases = Tabulator(pairs).tabulate([Axis("(agrees)", agrees)], verdict_cells)
        inference = infer(request, cases, [Target(AGREES, rate=AGREES)])
        rates = {name: graded.target(name).rate for name in request.metrics if _is_of_cases(name)}
        shares = {name: share_from_runs(*calls, detector.runs, rate) for name, rate in rates.items() if rate}
        yield Repeats(
            detector.name,
            detector.runs,
            estimate(detector.name, (None, "agreement"), inference, 0, intervals=intervals),
            {name: 1 - math.sqrt(1 - share / 2) for name, share in shares.items() if not math.isnan(share)},
        )


def _is_of_cases(name: str) -> bool:
    metric = METRICS[name]
    return metric.of_counts is not None and not (metric.by_amount or metric.by_scheme)


def costs(request: Request) -> Iterator[Cost]:
    """For each detector whose calls were counted or timed."""
    for detector in request.cases.roles.detectors:
        columns = {kind: column for kind, column in detector.details.items() if kind in (SECONDS, *TOKENS)}
        means = {kind: _mean(request.cases.current(), column) for kind, column in columns.items()}
        whole, prompt, completion = (means.get(kind) for kind in TOKENS)
        tokens = whole if prompt is None or completion is None else prompt + completion
        if tokens is not None or means.get(SECONDS) is not None:
            yield Cost(detector.name, tokens, means.get(SECONDS))


def _mean(table: Table, column: str) -> float | None:
    counted = count(table, [column], [column])
    filled = present_rows(counted, column)
    if not filled.any():
        return None
    return round(float(np.average(counted.numbers(column, filled), weights=counted.count * filled)), 6)
