"""Which cases of a month with no labels should be reviewed?"""

import re
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from amlstats.data import sample_file
from amlstats.data.answers import as_printed
from amlstats.data.cases import Cases
from amlstats.data.counting import count
from amlstats.data.drawing import MOST_DRAWN, Quota, draw
from amlstats.data.review_sheet import ORDER, Companion
from amlstats.data.roles import listed
from amlstats.errors import InputError, plural
from amlstats.io.table import fold_name
from amlstats.io.text import as_text
from amlstats.options import ConfidenceOption, LoadOptions, ReviewOptions, SampleOptions, takes
from amlstats.questions.load import open_cases
from amlstats.questions.review_outlook import outlook
from amlstats.questions.review_strata import Allocation, ReviewFrame
from amlstats.questions.sampling import as_sample, open_population
from amlstats.results.review import Outlook, ReviewSheet, Stratum
from amlstats.stats.allocation import AIMS, WEAK, Groups
from amlstats.stats.power import smallest

MOST_DETECTORS = 8
ASSUMED_PRECISION = {"compare": 0.1, "precision": 0.5, "recall": 0.1}
"""The share of alerts taken to be suspicious, if nothing is known. Precision is least sure at a half."""
OTHER_PRECISIONS = 0.02, 0.1, 0.5
_ANSWER = r"scores?|prob(a|ability)?|pred(icted|iction)?|verdict|alert(ed)?|flag(ged)?|rank"


class _Plan(ReviewOptions, SampleOptions, ConfidenceOption, LoadOptions):
    pass


@takes(ReviewOptions, SampleOptions, ConfidenceOption, LoadOptions)
def plan_review(source: Any = None, **options: Any) -> ReviewSheet:
    """Choose the cases to review, from verdicts or scores alone, and say what the review can show.

    The strata are the detectors' joint verdicts, cut by their scores. The labels are shared among them by
    Neyman's allocation (Cochran, Sampling Techniques, 1977, section 5.5), evened out for the guard.

    Returns
    -------
    ReviewSheet
        ``save(path)`` writes the sheet and its companion file. Filled in, it needs no options in `evaluate`.

    Examples
    --------
    >>> month = {"old": [1, 1, 0, 0] * 500, "new": [1, 0, 1, 0] * 500}
    >>> sheet = aml.plan_review(month, predicted=["old", "new"], goal="compare", size=400)
    >>> [stratum.labels for stratum in sheet.strata]
    [20, 190, 190, 0]
    """
    asked = _Plan.parse(options)
    if asked.margin and "size" in asked.given():
        raise InputError("Give size, the labels to spend, or margin, to have the size found; not both.")
    if asked.earlier is not None and asked.assume_precision:
        raise InputError(
            "earlier says what share of the alerts is suspicious, so leave out assume_precision."
        )
    cases = open_population(source, asked.given(LoadOptions), labelled=False)
    goal = _goal(cases, asked)
    month = ReviewFrame(cases, goal, None if asked.margin else asked.size)
    findings = None if asked.earlier is None else month.findings(_earlier(asked, cases))
    precision = findings.precision if findings else asked.assume_precision or ASSUMED_PRECISION[goal]
    groups = month.groups(precision)
    least, most = _sizes(groups, goal)

    def expected(size: int) -> Outlook:
        trial = month.allocate(goal, size, groups, findings)
        return outlook(month, goal, trial.strata, trial.labels, asked.confidence)

    size = _size_for(asked.margin, expected, least, most) if asked.margin else min(asked.size, most)
    if size < least:
        raise InputError(
            f"size must be at least {least}: two labels for each way in which the verdicts fall."
        )
    allocation = month.allocate(goal, size, groups, findings)

    def supposing(precision: float, strength: float = 1) -> Outlook:
        strata = month.groups(precision, strength).merged(allocation.stratum_of)
        return outlook(month, goal, strata, allocation.labels, asked.confidence)

    others = [supposing(p) for p in OTHER_PRECISIONS if not findings and abs(p / precision - 1) > 0.1]
    strata = _strata(month, allocation)
    sample, companion = _draw(month, allocation, strata, goal, asked.seed)
    settings = {"goal": goal, "size": size, "margin": asked.margin, "seed": asked.seed}
    return ReviewSheet(
        settings=settings | {"confidence": asked.confidence},
        strata=strata,
        expected=outlook(month, goal, allocation.strata, allocation.labels, asked.confidence),
        otherwise=tuple(others),
        if_weak=supposing(precision, WEAK) if goal == "compare" and not findings else None,
        earlier_labels=round(findings.labelled.sum()) if findings else None,
        left_out=month.size - sum(stratum.cases for stratum in strata),
        rows=_sheet(sample, cases, companion, asked),
        companion=companion,
    )


def _goal(cases: Cases, asked: _Plan) -> str:
    """The goal, once it is sure that the detectors can serve it."""
    cases.need_detectors()
    detectors = cases.roles.detectors
    for detector in detectors:
        if not detector.gives_verdicts:
            raise InputError(f"A review needs the verdicts of {detector.name!r}. Set threshold to get them.")
    if len(detectors) > MOST_DETECTORS:
        raise InputError(
            f"That is {len(detectors)} detectors. A review is planned for up to {MOST_DETECTORS}."
        )
    if asked.goal == "compare" and len(detectors) < 2:
        raise InputError("To compare, name two or more detectors with predicted or score.")
    return asked.goal or ("compare" if len(detectors) > 1 else "precision")


def _earlier(asked: _Plan, cases: Cases) -> Cases:
    """The earlier month, read as this one is. Its unlabelled cases tell nothing, and need no word."""
    given = {} if isinstance(asked.earlier, Cases) else {"unlabelled": "reweight", **cases.given}
    return open_cases(asked.earlier, given)


def _sizes(groups: Groups, goal: str) -> tuple[int, int]:
    """The fewest labels that reach every pattern, and all that the goal could use."""
    if goal == "compare" and not (groups.flagged_by == 1).any():
        raise InputError("The detectors flag the very same cases, so no review could tell them apart.")
    own = groups.reviewable(AIMS[goal])
    most = int(groups.cases[own].sum())
    return min(2 * len(np.unique(groups.pattern[own])), most), most


def _size_for(margin: float, expected: Callable[[int], Outlook], least: int, most: int) -> int:
    most = min(most, MOST_DRAWN)
    if (best := expected(most)).margin > margin:
        raise InputError(
            f"No review of these cases would reach a margin of {margin:.1%}: {plural(most, 'label')} "
            f"would give {best.margin:.1%}, if {best.precision:.1%} of the alerts are suspicious. "
            "Allow a wider margin, or draw from several months."
        )
    return min(smallest(lambda size: expected(min(size, most)).margin <= margin, least) or most, most)


def _strata(month: ReviewFrame, allocation: Allocation) -> tuple[Stratum, ...]:
    patterns, found = allocation.strata.pattern.tolist(), []
    for at, pattern in enumerate(patterns):
        band, bands = at - patterns.index(pattern) + 1, patterns.count(pattern)
        cases, labels = int(allocation.strata.cases[at]), int(allocation.labels[at])
        found.append(Stratum(month.verdicts(pattern), band, bands, cases, labels))
    return tuple(found)


def _draw(
    month: ReviewFrame,
    allocation: Allocation,
    strata: tuple[Stratum, ...],
    goal: str,
    seed: int,
) -> tuple[Cases, Companion]:
    """The sample, and the part of it that the reviewer does not get."""
    named = {f"stratum {number}": stratum for number, stratum in enumerate(strata, 1)}
    quotas = {
        name: Quota(month.keys[allocation.stratum_of == at].tolist(), stratum.cases, stratum.labels)
        for at, (name, stratum) in enumerate(named.items())
    }
    drawn = draw(month, month.key, quotas, seed)
    sample = as_sample(month, drawn, quotas, seed, month.detectors[0])
    design = sample.source.design | {
        "format": sample_file.REVIEW_FORMAT,
        "goal": goal,
        "verdicts": {name: s.verdicts for name, s in named.items()},
        "bands": month.band_records(allocation, list(named)),
    }
    rows, roles = sample.to_frame(), sample.roles
    texts = [sample_file.ID, sample_file.STRATUM, sample_file.CLUSTER, sample_file.PLACEHOLDER]
    hidden: dict[str, list[Any]] = {
        name: [None if pd.isna(value) else as_text(value) for value in rows[name]]
        for name in [*texts, *(d.verdict for d in roles.detectors)]
        if name is not None and name in rows
    }
    # Numbers are kept as numbers, so that they do not depend on the locale in which the sheet is saved.
    in_sample = {detector.name: detector.score for detector in roles.detectors}
    for detector, own in zip(month.cases.roles.detectors, month.readings, strict=True):
        if own.score and (column := in_sample[detector.name]):
            scores = drawn[own.score].to_numpy(float)
            hidden[column] = [as_printed(x, own.float_type) if np.isfinite(x) else None for x in scores]
    if roles.amount:
        hidden[roles.amount] = (
            count(sample.table, [], [roles.amount], each=True).numbers(roles.amount).tolist()
        )
    return sample, Companion(design, hidden)


def _sheet(sample: Cases, cases: Cases, companion: Companion, asked: _Plan) -> pd.DataFrame:
    """The id, the case's own columns and a blank label; nothing that tells how a detector answered."""
    rows, roles = sample.to_frame(), sample.roles
    answers = [column for d in roles.detectors for column in (d.verdict, d.score) if column]
    ours = [*sample_file.OWN_COLUMNS, ORDER, *answers, cases.roles.label, *cases.roles.other_labels]
    whose = "|".join(re.escape(fold_name(name)) for name in [*sample.detectors, "predicted"])
    telling = re.compile(rf"(({whose})[ _.-])?({_ANSWER}|label)( \(.*\))?|({_ANSWER})[ _.-]({whose})")
    shown = [c for c in rows.columns if c not in ours and not telling.fullmatch(fold_name(c))]
    if cases.source.transactions:  # A dataset's other columns, such as the typology, tell the label.
        shown = [sample_file.CASE_TEXT]
    if asked.columns:
        named = map(sample.table.column, listed(asked.columns, [sample.table]))
        shown = [column for column in dict.fromkeys(named) if column != sample_file.ID]
        for column in set(shown) & set(ours):
            raise InputError(f"The reviewer must not see {column!r}, as a review is blind. Leave it out.")
    return rows[[sample_file.ID, *shown]].assign(**{sample_file.LABEL: None, ORDER: companion.keys()})
