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
from amlstats.results.findings import Catches
from amlstats.results.records import Comparison, Estimate, Gate, Ratio, find_pair

OF_ALERTS = {"precision", "false_alert_share"}
"""All that a file which may hold only the alerts can show."""


def check_detectors(rule: Requirement, estimates: Sequence[Estimate]) -> None:
    """Refuse a requirement that names a detector which does not give its metric."""
    known = dict.fromkeys(row.detector for row in estimates if row.metric == rule.metric)
    for name in rule.detector, rule.minus:
        if name is not None and name not in known:
            raise InputError(
                f"No detector {name!r} gives {rule.metric}, in {rule.text!r}. {suggest(name, known)}"
            )


def _check_difference(rule: Requirement, pair: Comparison) -> None:
    """Refuse a difference in recall where only the extra catches could be tested."""
    if pair.test and math.isnan(pair.delta):
        raise InputError(
            f"{rule.text!r} cannot be judged: the cases that no detector flags have no labels, so the "
            "difference in recall is undefined. The ratio needs none of them: require "
            f"'{pair.a}.recall / {pair.b}.recall >= 0.95', with a limit of your own."
        )


def _judge(request: Request, rule: Requirement, row: Estimate | Comparison | Ratio) -> Gate:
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


def judge_requirements(
    request: Request,
    estimates: Sequence[Estimate],
    comparisons: Sequence[Comparison] = (),
    catches: Sequence[Catches] = (),
) -> tuple[Gate, ...]:
    """A gate for each requirement on all cases and, where it names no detector, for each detector."""
    gates = []
    for rule in request.requirements:
        rows = {row.detector: row for row in estimates if row.metric == rule.metric and row.group is None}
        check_detectors(rule, estimates)
        pair = find_pair(comparisons, rule.detector or "", rule.minus or "", rule.metric)
        if pair and not rule.ratio:
            _check_difference(rule, pair)
        if rule.each:
            continue
        if rule.minus is None:
            for row in [rows[rule.detector]] if rule.detector else rows.values():
                gates.append(_judge(request, rule, row))
            continue
        if pair is None:
            raise InputError(f"The requirement {rule.text!r} needs two detectors, compared by leaderboard.")
        figure = _ratio(request, catches, pair.a, pair.b, rule.metric) if rule.ratio else pair
        gates.append(_judge(request, rule, figure))
    return tuple(gates)


def _ratio(request: Request, catches: Sequence[Catches], a: str, b: str, metric: str) -> Ratio:
    for pair in catches:
        if metric == "recall" and {pair.a, pair.b} == {a, b}:
            return pair.ratio if pair.a == a else pair.ratio.reversed()
    part = request.part_for(metric)
    return ratio(Graded(part, shared_cases(part.rows)), a, b, metric)


def judge_groups(
    request: Request,
    rule: Requirement,
    estimates: Sequence[Estimate],
    groups: Sequence[str],
    noun: Literal["segment", "period"] = "segment",
) -> Iterator[Gate]:
    """A gate for each detector in each of these groups. One with no figure is inconclusive."""
    rows: dict[tuple[str, str | None], Estimate | Comparison | Ratio]
    if rule.minus is None:
        rows = {(row.detector, row.group): row for row in estimates if row.metric == rule.metric}
    else:
        rows = dict(_differences(request, rule, groups))
    for detector in [rule.detector] if rule.detector else dict.fromkeys(name for name, _ in rows):
        for group in groups:
            row = rows.get((detector, group)) or Estimate(detector, group, rule.metric, math.nan)
            # A plan would be for a larger study of all the groups, and so is left out.
            gate = _judge(request, rule, replace(row, _reach=None))
            yield replace(gate, group=group, each=noun if rule.each else None)


def _differences(
    request: Request, rule: Requirement, groups: Sequence[str]
) -> Iterator[tuple[tuple[str, str | None], Comparison | Ratio]]:
    a, b, part = rule.detector or "", rule.minus or "", request.part_for(rule.metric)
    graded = Graded(part, any_of(part.rows.answers[name].ungraded for name in (a, b)))
    for group in filter(graded.segments.__contains__, groups):
        if rule.ratio:
            yield (a, group), ratio(graded, a, b, rule.metric, graded.segments[group])
        else:
            yield (a, group), differences(graded, a, b, [rule.metric], graded.segments[group])[0]
