"""Requirements: who met them, who did not, and why."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING

from amlstats.errors import capital
from amlstats.results.records import Comparison, Estimate, Gate, grouped
from amlstats.results.tables import Cell, Listing
from amlstats.results.wording.metrics import WORDS
from amlstats.results.wording.numbers import Scale, roughly, series, verb

if TYPE_CHECKING:
    from amlstats.results.result import Estimates

MOST_EXPLAINED = 4
STATUS = {
    "passed": Cell("Met", mark="met"),
    "inconclusive": Cell("Not shown", "to be met", "unshown"),
    "failed": Cell("Failed", mark="failed"),
}
"""The verdicts, from best to worst."""
TERMS = (
    "A requirement is Met if the whole interval is within its limit, and Failed if none of it is. "
    "Otherwise it is Not shown to be met: the evidence is inconclusive, which counts as not met."
)
Name = Callable[[str], str]
"""Gives the name under which a detector is shown."""


def scale_of(row: Estimate | Comparison, gates: Iterable[Gate]) -> Scale:
    """The scale on which no part of this figure looks equal to a limit that it differs from."""
    limits = [gate.limit for gate in gates if gate.judges(row)]
    return Scale(WORDS[row.metric].percent, isinstance(row, Comparison), limits)


def standing(gates: Iterable[Gate]) -> int:
    """The place in `STATUS` of the worst verdict."""
    return max((list(STATUS).index(gate.verdict) for gate in gates), default=0)


def status(gates: Sequence[Gate]) -> Cell:
    """One detector's worst verdict and, if it had several requirements, the metrics that got it."""
    if not gates:
        return Cell("")
    verdict = list(STATUS)[standing(gates)]
    titles = dict.fromkeys(WORDS[gate.metric].title for gate in gates if gate.verdict == verdict)
    cell = STATUS[verdict]
    told = len({gate.requirement for gate in gates}) > 1 and verdict != "passed"
    return cell._replace(under=f"{cell.under} on {series(list(titles), 3)}".lstrip()) if told else cell


def outcome(verdict: str) -> str:
    """A verdict at the head of a sentence."""
    return f"{STATUS[verdict].text} {STATUS[verdict].under}".rstrip()


def demand(gate: Gate) -> str:
    """What a requirement asks, in words."""
    where = f" in every {gate.each}" if gate.each else f" in {gate.group}" if gate.group else ""
    subject = f"the {WORDS[gate.metric].full}{where}"
    if gate.pair is None:
        return f"{subject} be at {'most' if gate.at_most else 'least'} {gate.scale.limit(gate.limit)}"
    if gate.ratio:
        times = f"{gate.scale.limit(gate.limit)} times " * (gate.limit != 1)
        return f"{subject} be at {'most' if gate.at_most else 'least'} {times}that of {gate.pair[1]}"
    if gate.limit == 0:
        return f"{subject} be no {'higher' if gate.at_most else 'lower'} than that of {gate.pair[1]}"
    above, gap = (
        gate.limit > 0,
        gate.scale.limit(abs(gate.limit)).replace(" pt", " point" if abs(gate.limit) == 0.01 else " points"),
    )
    bound = "most" if gate.at_most == above else "least"
    return f"{subject} be at {bound} {gap} {'above' if above else 'below'} that of {gate.pair[1]}"


def demands(gates: Sequence[Gate], detectors: int) -> str:
    """What was required, where the verdict has no room for it."""
    same = grouped(gates, lambda gate: gate.requirement)
    told = [
        f"that {demand(own[0])}" + f" (for {own[0].subject})" * (len({g.subject for g in own}) < detectors)
        for own in same.values()
    ]
    return f"Required: {series(told)}." * (len(told) > 1)


def _standings(gates: Sequence[Gate]) -> dict[str, int]:
    return {name: standing(own) for name, own in grouped(gates, lambda gate: gate.subject).items()}


def verdict(result: "Estimates") -> str:
    """Who met the requirements, who failed them, and of whom that is not known."""
    gates, detectors = result.requirements, len(result.detectors)
    name = result.called if detectors > 1 else lambda lone: capital(result.called(lone))
    judged = _standings(gates)
    met, unshown, failed = ([name(one) for one in judged if judged[one] == place] for place in range(3))
    several = len({gate.requirement for gate in gates}) > 1
    asked = "every requirement" if several else f"the requirement that {demand(gates[0])}"
    if len(met) == len(judged):
        who = f"All {len(met)} detectors" if len(met) == detectors > 3 else series(met, 4)
        return f"{who} {verb(met, 'meet')} {asked}"
    if len(judged) == 1:
        unmet = [gate for gate in gates if gate.verdict == ("failed" if failed else "inconclusive")]
        phrases = list(dict.fromkeys(f"that {demand(gate)}" for gate in unmet))
        asked = f"the requirement{'s' * (len(phrases) > 1)} {series(phrases, 3)}"
        return f"{failed[0]} fails {asked}" if failed else f"{unshown[0]} is not shown to meet {asked}"
    nobody = "No detector" if len(judged) == detectors else "No detector that was judged"
    if len(failed) == len(judged):
        return f"{nobody} meets {asked}{': each fails at least one' * several}"
    opening = (
        f"{series(met, 4)} {verb(met, 'meet')} {asked};" if met else f"{nobody} is shown to meet {asked}:"
    )
    failing, open_ = (
        series(names) if len(names) <= 3 else f"{len(names)} detectors" for names in (failed, unshown)
    )
    rest = [f"{failing} {verb(failed, 'fail')} {'at least one' if several else 'it'}"] * bool(failed)
    rest += [f"the evidence on {open_} is inconclusive"] * bool(unshown)
    return f"{opening} {', and '.join(rest)}"


def _explain(gate: Gate, whose: str) -> str:
    scale = gate.scale
    figure = f"its {WORDS[gate.metric].title}" + f" in {gate.group}" * bool(gate.group)
    figure += f", {'over' if gate.ratio else 'minus'} that of {gate.pair[1]}," if gate.pair else ""
    opening = f"{outcome(gate.verdict)}{whose}: {figure} is {scale.value(gate.estimate)}"
    worst, best = map(scale.value, (gate.high, gate.low) if gate.at_most else (gate.low, gate.high))
    limit = f"against a {'maximum' if gate.at_most else 'minimum'} of {scale.limit(gate.limit)}"
    if gate.verdict == "passed":
        return f"{opening}, and at worst {worst}, {limit}."
    if gate.verdict == "failed":
        return f"{opening}, and at best {best}, {limit}."
    if gate.only_alerts:
        return f"{opening}, but these cases may be only one detector's alerts. That counts as not met."
    if math.isnan(gate.low) or gate.low == gate.high:
        return f"{opening}, with no interval to judge it by. That counts as not met."
    bad, good = ("high", "low") if gate.at_most else ("low", "high")
    reach = f"but could be as {bad} as {worst}"
    if not _looks_met(gate):
        reach = f"and could be as {bad} as {worst} or as {good} as {best}"
    return f"{opening}, {reach}, {limit}. That counts as not met. {_remedy(gate)}".strip()


def _looks_met(gate: Gate) -> bool:
    return (gate.estimate < gate.limit) == gate.at_most


def _remedy(gate: Gate) -> str:
    """What would settle an inconclusive requirement."""
    if not gate.more_needed:
        return "It lies so near the limit that no sensible study would settle it." * gate.too_small
    likely = "met" if _looks_met(gate) else "failed"
    cases = " ".join(filter(None, [roughly(gate.more_needed), "more", gate.short_of, "case"]))
    return (
        f"If the figure holds, about {cases}{'s' * (gate.more_needed > 1)} would probably show it {likely}."
    )


def reasons(result: "Estimates") -> list[str]:
    """Why each came out as it did; of many, only what kept the first few detectors from passing."""
    gates = [gate for gate in result.requirements if not gate.each]  # wording/segments.py tells of those.
    judged, told, detectors = _standings(gates), gates, result.ranked()
    if len(gates) > MOST_EXPLAINED:
        told = [gate for gate in gates if 0 < standing([gate]) == judged[gate.subject]]
    told = sorted(told, key=lambda gate: (judged[gate.subject], detectors.index(gate.subject)))
    text = [_explain(gate, f" for {gate.subject}" * (len(detectors) > 1)) for gate in told[:MOST_EXPLAINED]]
    return text + ["The details give the other requirements."] * (len(told) > MOST_EXPLAINED)


def table(gates: Sequence[Gate], name: Name) -> Listing:
    """Those on all cases, and then the segments, the worst first."""
    gates = sorted(gates, key=lambda gate: (bool(gate.each), -standing([gate]) if gate.each else 0))
    cells: list[list[str | Cell]] = [
        [
            name(gate.subject),
            gate.requirement,
            gate.group or "",
            gate.scale.cell(gate.estimate, gate.low, gate.high),
            STATUS[gate.verdict],
        ]
        for gate in gates
    ]
    return Listing(
        "Requirements, judged by the interval",
        ["detector", "requirement", "in", "found", "verdict"],
        cells,
        [*map(_remedy, gates)],
    )
