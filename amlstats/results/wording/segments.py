"""The segments that fail a requirement, or that differ from the rest."""

import math
from collections.abc import Sequence

from amlstats.errors import plural
from amlstats.results.records import Contrast, Gate, grouped
from amlstats.results.tables import MOST_ROWS_SHOWN
from amlstats.results.wording.metrics import WORDS
from amlstats.results.wording.numbers import Scale, p_text, series
from amlstats.results.wording.requirements import Name, outcome
from amlstats.stats.metrics import about

MOST_WITH_FIGURES = 6


def _listed(found: Sequence[tuple[str, str]]) -> str:
    """Segments by name, the first few with their figures."""
    names = [f"{name} ({text})" if at < MOST_WITH_FIGURES else name for at, (name, text) in enumerate(found)]
    return series(names, MOST_ROWS_SHOWN)


def _in_each(gates: Sequence[Gate], name: Name) -> list[str]:
    """One requirement on one detector: where it failed, and where it is not known."""
    told, first = [], gates[0]
    noun, detector = first.each or "segment", name(first.subject)
    ranked = sorted(gates, key=_margin)
    for verdict in "failed", "inconclusive":
        found = [(gate.group or "", _evidence(gate)) for gate in ranked if gate.verdict == verdict]
        where = (
            f"the {noun} {_listed(found)}" if len(found) == 1 else f"{len(found):,} {noun}s: {_listed(found)}"
        )
        if found and not first.each:
            told.append(f"Beware: {detector} fails '{first.requirement}' in {where}.")
        elif found:
            unknown = " That counts as not met." * (verdict == "inconclusive")
            told.append(f"{outcome(verdict)} for {detector}: '{first.requirement}', in {where}.{unknown}")
    return told or [
        f"Met for {detector}: '{first.requirement}', in all {plural(len(gates), noun)}. The nearest to the "
        f"limit is {ranked[0].group} ({_evidence(ranked[0])})."
    ]


def _margin(gate: Gate) -> float:
    """How far the estimate is on the right side of the limit."""
    margin = gate.limit - gate.estimate if gate.at_most else gate.estimate - gate.limit
    return math.inf if math.isnan(margin) else margin


def _evidence(gate: Gate) -> str:
    if math.isnan(gate.low):
        return "no case to judge it by"
    return f"{gate.scale.value(gate.estimate)}, interval {gate.scale.span(gate.low, gate.high)}"


def judged(gates: Sequence[Gate], name: Name, overall: Sequence[Gate] = ()) -> list[str]:
    """How requirements came out in the segments; briefly, where they failed on all cases too."""
    failed = {
        (gate.requirement, gate.subject) for gate in overall if gate.verdict == "failed" and not gate.each
    }
    alike = grouped(gates, lambda gate: (gate.requirement, gate.subject))
    told, brief = [], dict[tuple[str, str], list[str]]()
    for (requirement, subject), own in alike.items():
        if (requirement, subject) in failed:
            where = series([gate.group or "" for gate in own], MOST_ROWS_SHOWN)
            brief.setdefault((requirement, where), []).append(name(subject))
        else:
            told += _in_each(own, name)
    if any(not own[0].each for key, own in alike.items() if key not in failed):
        told.append(
            "A requirement is on all cases together. To demand it of every segment, start it with 'each'."
        )
    also = [f"'{text}' fails for {series(who, 4)} in {where}" for (text, where), who in brief.items()]
    return told + [f"By segment, {'; '.join(also)}."] * bool(also)


def differing(contrasts: Sequence[Contrast], name: Name) -> list[str]:
    """For each detector and metric, the segments that are below the rest and above it; the worse first."""
    surest = sorted((row for row in contrasts if row.differs), key=lambda row: row.p_value)
    alike = grouped(surest, lambda row: (row.detector, row.metric, row.delta > 0))
    if contrasts and not alike:
        return ["No segment is shown to differ from the rest."]
    told: dict[str, list[str]] = {}
    for detector, metric, higher in sorted(
        alike, key=lambda k: about(k[1]).better != ("lower" if k[2] else "higher")
    ):
        show, own = Scale(WORDS[metric].percent).value, alike[detector, metric, higher]
        found = [(row.group, f"{show(row.estimate)} against {show(row.rest)}") for row in own]
        text = f"{WORDS[metric].title} is {'higher' if higher else 'lower'} in {_listed(found)}"
        told.setdefault(detector, []).append(text)
    sentences = [f"For {name(detector)}, {'; '.join(texts)}." for detector, texts in told.items()]
    return [f"Some segments differ from the rest. {first}" for first in sentences[:1]] + sentences[1:]


def remark(row: Contrast) -> str:
    """For the table of segments."""
    rest = Scale(WORDS[row.metric].percent).value(row.rest)
    return f"{WORDS[row.metric].title} differs from the rest's {rest} (adjusted p {p_text(row.p_adjusted)})"
