"""Judging the requirements of a request: on all cases together, or in each segment or period."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal

from amlstats.data.answers import any_of
from amlstats.errors import InputError, suggest
from amlstats.questions.steps.comparison import differences, ratio
from amlstats.questions.steps.graded import Graded, shared_cases
from amlstats.questions.steps.request import Request
from amlstats.questions.steps.requirement import Requirement
from amlstats.results.evaluation import Evaluation
from amlstats.results.leaderboard import Leaderboard
from amlstats.results.records import Comparison, Estimate, Gate, Ratio

OF_ALERTS = {"precision", "false_alert_share"}
"""All that a file which may hold only the alerts can show."""
Figure = Estimate | Comparison | Ratio


def judge(
    request: Request,
    rule: Requirement,
    result: Evaluation,
    groups: Sequence[str] | None = None,
    noun: Literal["segment", "period"] = "segment",
) -> Iterator[Gate]:
    """A gate for each detector that a rule is about: on all cases, or else in each of the ``groups``."""
    rows: dict[tuple[str, str | None], Figure]
    rows = {(row.detector, row.group): row for row in result.metrics if row.metric == rule.metric}
    known = dict.fromkeys(detector for detector, _ in rows)
    for name in rule.detector, rule.minus:
        if name is not None and name not in known:
            raise InputError(
                f"No detector {name!r} gives {rule.metric}, in {rule.text!r}. {suggest(name, known)}"
            )
    if rule.detector and rule.minus:
        pairs = _pairs(request, rule, result, groups, rule.detector, rule.minus)
        rows = {(rule.detector, group): figure for group, figure in pairs}
    for detector in [rule.detector] if rule.detector else known:
        if groups is None:
            yield _gate(request, rule, rows[detector, None])
        for group in groups or ():
            row = rows.get((detector, group)) or Estimate(detector, group, rule.metric, math.nan)
            # A plan would be for a larger study of all the groups, and so is left out.
            gate = _gate(request, rule, replace(row, _reach=None))
            yield replace(gate, group=group, each=noun if rule.each else None)


def _pairs(
    request: Request, rule: Requirement, result: Evaluation, groups: Sequence[str] | None, a: str, b: str
) -> Iterator[tuple[str | None, Comparison | Ratio]]:
    """The rule's difference or ratio: on all cases as the leaderboard has it, or in the groups with cases."""
    part, metric = request.part_for(rule.metric), rule.metric
    board = result if isinstance(result, Leaderboard) else None
    by_catches = board is not None and board.catches and metric == "recall"
    if by_catches and not rule.ratio:
        raise InputError(
            f"{rule.text!r} cannot be judged: the cases that no detector flags have no labels, so the "
            "difference in recall is undefined. The ratio needs none of them: require "
            f"'{a}.recall / {b}.recall >= 0.95', with a limit of your own."
        )
    if groups is not None:
        graded = Graded(part, any_of(part.rows.answers[name].ungraded for name in (a, b)))
        for group in filter(graded.segments.__contains__, groups):
            rows = graded.segments[group]
            if rule.ratio:
                yield group, ratio(graded, a, b, metric, rows)
            else:
                yield group, differences(graded, a, b, [metric], rows)[0]
    elif board is None or a == b:
        raise InputError(f"The requirement {rule.text!r} needs two detectors, compared by leaderboard.")
    elif not rule.ratio:
        yield None, board.comparison(a, b, metric)
    elif by_catches:
        yield None, board.extra_catches(a, b).ratio
    else:
        yield None, ratio(Graded(part, shared_cases(part.rows)), a, b, metric)


def _gate(request: Request, rule: Requirement, row: Figure) -> Gate:
    """The verdict on an estimate, a difference or a ratio and, if it is open, what would settle it."""
    verdict, plan, rows = rule.verdict(row.low, row.high), {}, request.rows
    pair = None if isinstance(row, Estimate) else (row.a, row.b)
    name = row.detector if isinstance(row, Estimate) else f"{row.a} {'/' if rule.ratio else '-'} {row.b}"
    figure = row.delta if isinstance(row, Comparison) else row.estimate, row.low, row.high
    its_alerts = rows.only_alerts or any(own in rows.flagging_all for own in pair or [name])
    if withheld := its_alerts and rule.metric not in OF_ALERTS:
        # A detector's own alerts hold none of its misses, nor what only the other of a pair would catch.
        verdict = "inconclusive" if verdict == "passed" or pair else verdict
    elif verdict == "inconclusive" and row._reach:
        limit = (rule.limit - 1) / (rule.limit + 1) if rule.ratio else rule.limit
        plan = row._reach.plan(limit, 1 - request.options.confidence)
    gate = Gate(rule.text, name, verdict, rule.metric, *figure, rule.at_most, rule.limit, pair, **plan)
    return replace(gate, ratio=rule.ratio, only_alerts=withheld)
