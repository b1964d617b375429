"""Estimates as tables, with what their metrics mean and what to beware of."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import filterfalse
from typing import Any, get_args

from amlstats.errors import capital, plural
from amlstats.results.records import Counts, Estimate, Gate, Misleading, Note, NoValue, grouped
from amlstats.results.tables import Cell, Listing
from amlstats.results.wording.metrics import WORDS
from amlstats.results.wording.notes import NOTES, note_text
from amlstats.results.wording.numbers import level, number, series
from amlstats.results.wording.requirements import scale_of

MOST_TOLD = 4
"""The most detectors, or pairs, that each get sentences of their own."""


def total_label(groups: Collection[str | None]) -> str:
    """What to call all cases together, beside segments with these names."""
    label = "(all)"
    while label in groups:
        label = f"{label[:-1]} together)"
    return label


def estimate_cell(row: Estimate, gates: Iterable[Gate] = ()) -> Cell:
    """An estimate over its interval."""
    scale = scale_of(row, gates)
    unknown = not row.telling and not math.isnan(row.estimate)
    return Cell("cannot say" if unknown else scale.value(row.estimate), scale.span(row.low, row.high))


def limits(settings: Mapping[str, Any]) -> dict[str, str]:
    """The budget and the FPR within which recall was asked for."""
    each = f" for each {settings['budget_per'].rpartition(':')[2]}" if settings.get("budget_per") else ""
    return {
        "budget": plural(settings.get("budget") or 0, "alert") + each,
        "at_fpr": number(settings.get("at_fpr")),
    }


def meanings(metrics: Iterable[str], settings: Mapping[str, Any]) -> str:
    """A sentence for each metric."""
    given = limits(settings)
    within = {"recall_at_budget": f" of {given['budget']}", "recall_at_fpr": f" of {given['at_fpr']}"}
    return " ".join(
        f"{capital(WORDS[name].full)} is {WORDS[name].meaning}{within.get(name, '')}."
        for name in dict.fromkeys(metrics)
    )


def terms(metrics: Iterable[str], settings: Mapping[str, Any]) -> str:
    """What the words and the small print of a table of `estimate_cell` mean."""
    text = meanings(metrics, settings)
    if confidence := settings.get("confidence"):
        text += f" Under each figure is its {level(confidence)} interval: "
        text += "the range of true values that these cases allow."
    return text


def lacks_stratum(row: Estimate) -> bool:
    return Note("empty stratum") in row.notes


def _caveats(rows: Sequence[Estimate]) -> list[str]:
    text = []
    if titles := [WORDS[row.metric].title for row in rows if lacks_stratum(row)]:
        reason = NOTES["empty stratum"]
        text.append(f"{capital(series(titles))} {'are' if len(titles) > 1 else 'is'} {reason}.")
    for row in filterfalse(lacks_stratum, rows):
        for note in row.notes:
            if note.kind in get_args(NoValue):
                text.append(f"{capital(WORDS[row.metric].title)} is {note_text(row.metric, *note)}.")
            elif note.kind in get_args(Misleading):
                text.append(f"{capital(note_text(row.metric, *note))}.")
    if wide := [r for r in rows if Note("too wide") in r.notes and not r.normal_cases_needed]:
        text.append(
            f"There are too few cases to say much about {series([WORDS[r.metric].title for r in wide])}."
        )
    ranges = [
        f"{WORDS[r.metric].title} {r.show(r.worst)} at worst and {r.show(r.best)} at best"
        for r in rows
        if r.worst is not None
    ]
    if ranges:
        text.append(f"The unanswered cases could make {series(ranges)}.")
    return text


def caveats(rows: Sequence[Estimate]) -> list[str]:
    """What no reader of these figures may miss. Detectors of which the same is said share a paragraph."""
    said = {name: " ".join(_caveats(own)) for name, own in grouped(rows, lambda row: row.detector).items()}
    alike = grouped(filter(said.get, said), said.__getitem__)
    told = [f"For {series(names)}: " * (len(names) < len(said)) + text for text, names in alike.items()]
    told[MOST_TOLD:] = ["The details have such notes on other detectors."] * (len(told) > MOST_TOLD)
    if any(Note("weights alone") in row.notes for row in rows):
        told.append(f"{capital(NOTES['weights alone'])}.")
    return told


def _names(rows: Sequence[Estimate | Counts]) -> list[list[str]]:
    """Each row's detector and segment, where there is more than one."""
    several, groups = len({row.detector for row in rows}) > 1, {row.group for row in rows}
    total = total_label(groups) * (len(groups) > 1)
    return [[row.detector * several, total if row.group is None else row.group] for row in rows]


def estimate_table(rows: Sequence[Estimate], confidence: float | None, gates: Sequence[Gate]) -> Listing:
    """A row for each estimate, with all that is known of it."""
    header = ["detector", "segment", "metric", "estimate", f"{level(confidence or 0)} interval"]
    header += ["in the sample", "unanswered, at worst", "at best", "method"]
    cells = [
        [
            *names,
            WORDS[row.metric].title,
            (scale := scale_of(row, gates)).value(row.estimate),
            scale.span(row.low, row.high),
            *("" if value is None else row.show(value) for value in (row.as_sampled, row.worst, row.best)),
            row.method or "",
        ]
        for names, row in zip(_names(rows), rows, strict=True)
    ]
    return Listing("Metrics", header, cells, [row.note for row in rows])


def count_table(rows: Sequence[Counts]) -> Listing:
    header = ["detector", "segment", "caught (tp)", "false alerts (fp)", "missed (fn)", "rightly passed (tn)"]
    cells = [
        [*names, *(f"{n:,}" for n in (r.tp, r.fp, r.fn, r.tn))]
        for names, r in zip(_names(rows), rows, strict=True)
    ]
    return Listing("Labelled cases, as counted", header, cells)
