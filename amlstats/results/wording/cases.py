"""What was tested: the detectors' names, the cases, how they were read, and what was left out."""

import re
from collections.abc import Sequence
from pathlib import PurePath
from typing import TYPE_CHECKING

from amlstats.data.cases import Cases
from amlstats.data.provenance import Provenance
from amlstats.errors import InputError, plural
from amlstats.results.tables import Listing
from amlstats.results.view import View
from amlstats.results.wording.numbers import level, number, series

if TYPE_CHECKING:
    from amlstats.results.result import Result

_SAYS_NOTHING = re.compile(
    r"(?:(?:pred(?:icted|iction)?|label|class|score|prob(?:a|ability)?|verdict|flag(?:ged)?|alert(?:ed)?|"
    r"output|result|decision|model|risk|is|y|hat|case|data|sample|review)s?[\W_]*)+",
    re.IGNORECASE,
)
_OBVIOUS = {"normal": {"normal", "0", "false"}, "suspicious": {"suspicious", "1", "true"}}


def own_name(detector: str, files: Sequence[str]) -> str:
    """A lone detector's name or, where that says nothing, as with "predicted_label", its file's stem."""
    stem = PurePath(files[0].removesuffix(".gz")).stem if len(files) == 1 else detector
    return stem if _SAYS_NOTHING.fullmatch(detector) and not _SAYS_NOTHING.fullmatch(stem) else detector


def the_detector(name: str) -> str:
    """A lone detector, in a sentence."""
    return "the detector" if _SAYS_NOTHING.fullmatch(name) else f"the detector '{name}'"


def caption(text: str, confidence: float | None, placeholder: bool) -> str:
    """The caption of a table for a paper."""
    intervals = f" Intervals are at {level(confidence)} confidence." if confidence else ""
    return "Placeholder: generated cases. " * placeholder + text + intervals


def size(read: Provenance, labels: bool = True) -> str:
    """How many cases there are, and how they were sampled. Figures that need no ``labels`` rest on all."""
    if read.unlabelled and not labels:
        return f"{plural(read.cases + read.unlabelled, 'case')}, with or without a label"
    share = number(read.suspicious / max(read.cases, 1))
    text = f"{plural(read.cases, 'labelled case')}, {read.suspicious:,} of them suspicious ({share})"
    if read.rolled_up:
        names = ",".join(read.options["unit"]).split(",")
        units = series([name.rpartition(":")[2].strip() for name in names])
        text += f", one for each {units}, rolled up from {plural(read.rolled_up, 'row')}"
    if read.runs:
        text += f", each with up to {max(read.runs.values())} runs of a detector"
    if read.clusters:
        text += f", in {plural(read.clusters, 'independent cluster')}"
    if read.population and round(read.population) != read.cases:
        text += f", weighted to stand for {read.population - read.unreviewed:,.0f}"
    if read.unreviewed:
        text += f"; the other {read.unreviewed:,.0f} were not reviewed"
    if read.strata and read.strata > 1 and not read.population:
        text += f", from {read.strata:,} strata that are taken to be sampled at one rate"
    return text


def what_was_tested(result: "Result", what: str) -> str:
    """What was tested, on which cases."""
    read, files, labels = result.read, result.files, result.needs_labels
    if read is None:
        return ""
    source = series(files, 3) if files else "generated cases" if read.placeholder else ""
    if len(files) > 1 and series([PurePath(file).stem for file in files]) == what:
        source = f"the {len(files)} files of those names"
    only = series([f"{column} is {value}" for column, value in read.options.get("only", {}).items()])
    return (
        f"Tested: {what}, {f'where {only}, ' * bool(only)}on {size(read, labels)}."
        + f" Data: {source}." * bool(source)
    )


def warnings(result: "Result") -> list[str]:
    if (read := result.read) is None:
        return []
    text = (
        f"Beware: the alerts of {series(read.lopsided)} were labelled at another rate than the non-alerts, "
        "so with the unlabelled cases dropped, recall and FPR hold for the labelled cases only."
    )
    partly = (
        f"The review is not finished: {read.cases:,} of its {read.planned or 0:,} cases are done. "
        "They are a fair sample, unless the review was stopped because of what it had found."
    )
    flagging = (
        f"Beware: every case here is an alert of {series(read.flagging_all)}. If the data holds only those "
        "alerts, then no recall or false positive rate here, of any detector, holds for all cases."
    )
    return (
        [flagging] * bool(read.flagging_all and not read.only_alerts)
        + [text] * bool(read.lopsided)
        + [partly] * (read.cases + read.without_verdict < (read.planned or 0))
    )


def gaps(read: Provenance, labels: bool = True) -> list[str]:
    """What was left out or filled in."""
    notes = []
    if read.unlabelled and labels:
        fate = "left out, so the figures describe the labelled cases only"
        if read.options.get("unlabelled") == "reweight":
            fate = "represented by the labelled cases of the same stratum"
        notes.append(f"Unlabelled: {plural(read.unlabelled, 'case')}, {fate}.")
    policy = read.options.get("unanswered")
    fate = "left out" if policy == "drop" else f"counted as {policy}"
    for name, count in read.unanswered_by_detector.items():
        if count:
            notes.append(
                f"Unanswered by {name}: {plural(count, 'call' if name in read.runs else 'case')}, {fate}."
            )
    if read.without_verdict:
        notes.append(f"In no verdict file: {plural(read.without_verdict, 'gold case')}, left out.")
    return notes


def notes(result: "Result") -> list[str]:
    """The gaps, and how values were read where that is not obvious."""
    if (read := result.read) is None:
        return []
    readings: dict[str, dict[str, list[str]]] = {}
    for fold in read.folding:
        if fold.value.casefold() not in _OBVIOUS.get(fold.read_as, ()):
            value = f"'{fold.value}'" if fold.value else "a blank"
            readings.setdefault(fold.column, {}).setdefault(fold.read_as, []).append(value)
    alike: dict[str, list[str]] = {}
    for column, meanings in readings.items():
        text = "; ".join(f"{series(values, 9)} as {meaning}" for meaning, values in sorted(meanings.items()))
        alike.setdefault(text, []).append(f"'{column}'")
    told = [
        f"In the column{'s' * (len(columns) > 1)} {series(columns)}, these figures count {text}."
        for text, columns in alike.items()
    ]
    zone = [f"Times were sorted into months by the time zone {read.time_zone}."] * bool(read.time_zone)
    encodings = [f"{name} was read as {encoding}." for name, encoding in read.encodings.items()]
    return gaps(read, result.needs_labels) + told + zone + encodings


def cases_view(cases: Cases) -> View:
    try:
        read = cases.provenance
    except InputError as error:  # A sample that awaits its labels can still be shown and saved.
        return View([f"These cases cannot be graded yet. {error}"], placeholder=cases.placeholder, plain=True)
    named = f"Detectors: {series(cases.detectors)}." if cases.detectors else "No detector."
    folds = [[f.column, f.value or "(blank)", f.read_as, f"{f.cases:,}"] for f in read.folding]
    listing = Listing("How the values were read", ["column", "value", "read as", "cases"], folds)
    return View([f"{size(read)}. {named}"], [listing], gaps(read), cases.placeholder, plain=True)
