"""Counted rows as arrays that the statistics can use, with an account of how values were read."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from amlstats.cases.counting import Coded, Counted, count
from amlstats.cases.labels import MISSING, NORMAL, SUSPICIOUS, Fold, fold
from amlstats.cases.roles import Detector, Roles
from amlstats.cases.segments import groups, segment_column
from amlstats.cases.strata import stratify
from amlstats.cases.table import Table
from amlstats.errors import InputError, plural, some
from amlstats.options import LoadOptions
from amlstats.stats.arrays import Bools, Floats, Ints
from amlstats.stats.design import ALONE, Design


@dataclass(frozen=True, eq=False)
class Answers:
    """One detector's answer to each row. A mask is ``None`` where it would be false throughout."""

    verdict: Ints | None
    score: Floats | None
    unanswered: Bools | None = None
    absent: Bools | None = None
    skipped: Bools | None = None
    """The rows that are left out because this detector, or one that it is compared with, gave no answer."""

    @property
    def ungraded(self) -> Bools | None:
        masks = [mask for mask in (self.absent, self.skipped) if mask is not None]
        return np.logical_or.reduce(masks) if masks else None


@dataclass(frozen=True, eq=False)
class Rows:
    """Rows of identical cases: their design, each detector's answers, and what was left out."""

    design: Design
    answers: Mapping[str, Answers]
    segment: Coded | None
    counted: Counted
    folding: tuple[Fold, ...]
    unlabelled: int
    without_verdict: int


class _Reader:
    """Folds the columns of counted rows, and keeps the account."""

    def __init__(self, roles: Roles, options: LoadOptions) -> None:
        self.roles, self.options = roles, options
        self.folding: list[Fold] = []

    def classes(self, counted: Counted, column: str, present: Bools | None, missing: str) -> Ints:
        coded = counted.coded[column]
        cases = coded.tally(counted.count if present is None else counted.count * present)
        meaning = fold(column, cases, self.roles.normal.get(column), self.options.positive_labels)
        words = {NORMAL: "normal", SUSPICIOUS: "suspicious", MISSING: missing}
        self.folding += [Fold(column, text, words[meaning[text]], cases[text]) for text in sorted(cases)]
        return np.array([meaning.get(text, MISSING) for text in coded.texts], np.int8)[coded.codes]

    def refuse_missing(self, column: str, subject: str, complaint: str) -> None:
        found = [f for f in self.folding if f.column == column and f.read_as.startswith("un")]
        values = ", ".join(f"{f.cases:,} {repr(f.value[:40]) if f.value else 'blank'}" for f in found[:4])
        total = plural(sum(f.cases for f in found), "case")
        raise InputError(f"{subject} leaves {total} {found[0].read_as} ({values}). {complaint}")

    def answers(self, counted: Counted, detector: Detector) -> Answers:
        present = _present(counted, detector.present)
        absent = None if present is None else ~present
        score = counted.numbers(detector.score, present) if detector.score else None
        if detector.verdict is None:
            cut = detector.threshold
            return Answers(
                None if cut is None or score is None else (score >= cut).view(np.int8), score, None, absent
            )
        verdict = self.classes(counted, detector.verdict, present, "unanswered")
        unanswered = verdict == MISSING if present is None else (verdict == MISSING) & present
        policy = self.options.unanswered
        if not unanswered.any():
            return Answers(np.maximum(verdict, 0), score, None, absent)
        if policy is None:
            self.refuse_missing(
                detector.verdict,
                f"The detector {detector.name!r}",
                "Set unanswered to 'alert', 'normal' or 'drop'.",
            )
        verdict = np.where(verdict == MISSING, np.int8(policy == "alert"), verdict)
        return Answers(verdict, score, unanswered, absent, unanswered if policy == "drop" else None)


def _present(counted: Counted, column: str | None) -> Bools | None:
    if column is None:
        return None
    coded = counted.coded[column]
    present = np.array([bool(text) for text in coded.texts])[coded.codes]
    return None if present.all() else present


def read_rows(
    table: Table, roles: Roles, options: LoadOptions, by: str | None = None, *, each: bool = False
) -> Rows:
    """Count the table and fold what was counted. With ``each``, every case keeps its row, order and id."""
    assert roles.label is not None
    segment, by_month = segment_column(table, by) if by else (None, False)
    texts = [roles.label, *roles.other_labels, *roles.other_labels.values(), roles.cluster, segment]
    texts += [column for d in roles.detectors for column in (d.verdict, d.present)]
    texts += [name for name in roles.strata if not any(d.score == name for d in roles.detectors)]
    texts += [roles.id] if each else []
    numbers = [roles.weight, *(d.score for d in roles.detectors)]
    counted = count(table, list(filter(None, texts)), list(filter(None, numbers)), each=each)
    total = int(counted.count.sum())
    if not total:
        raise InputError(f"{table.name} has no rows.")

    partial = [mask for d in roles.detectors if (mask := _present(counted, d.present)) is not None]
    if partial:
        counted = counted.take(np.logical_or.reduce(partial))
    without_verdict = total - int(counted.count.sum())
    if without_verdict == total:
        raise InputError(f"No case of {table.name} has a verdict.")

    reader = _Reader(roles, options)
    gold = reader.classes(counted, roles.label, None, "unlabelled")
    for column, flag in roles.other_labels.items():
        present = _present(counted, flag)
        differ = reader.classes(counted, column, present, "unlabelled") != gold
        if (differ := differ if present is None else differ & present).any():
            if not each:
                read_rows(table, roles, options, each=True)
            raise InputError(
                f"The gold labels {roles.label!r} and {column!r} disagree on "
                f"{plural(differ.sum(), 'case')} "
                f"({some(counted.names(roles.id, np.flatnonzero(differ)[:6]))})."
            )
    unlabelled = int(counted.count[gold == MISSING].sum())
    if unlabelled == total - without_verdict:
        raise InputError(f"No case of {table.name} has a gold label in column {roles.label!r}.")
    if unlabelled and options.unlabelled is None:
        reader.refuse_missing(
            roles.label,
            f"Column {roles.label!r}",
            "Set unlabelled to 'reweight' if the labelled cases are a sample of the rest, or to 'drop'.",
        )
    if unlabelled and options.unlabelled == "drop":
        kept = (gold != MISSING) | _unseen_non_alerts(counted, gold, roles, options)
        counted, gold = counted.take(kept), gold[kept]

    answers = {detector.name: reader.answers(counted, detector) for detector in roles.detectors}
    design = Design(gold, counted.count, _weights(counted, roles.weight), cluster=_clusters(counted, roles))
    verdicts = {name: a.verdict for name, a in answers.items() if a.verdict is not None}
    return Rows(
        stratify(design, counted, verdicts, roles, options),
        answers,
        groups(segment, counted.coded[segment], counted.count, by_month=by_month) if segment else None,
        counted,
        tuple(dict.fromkeys(reader.folding)),
        unlabelled,
        without_verdict,
    )


def _unseen_non_alerts(counted: Counted, gold: Ints, roles: Roles, options: LoadOptions) -> Bools:
    """The non-alerts of any detector that has some, but none with a label.

    To drop those would claim a recall of 100%, so they stay, and leave what depends on them undefined.
    """
    unseen = np.zeros(len(gold), bool)
    reader = _Reader(roles, options.model_copy(update={"unanswered": "alert"}))
    for detector in roles.detectors:
        try:
            answers = reader.answers(counted, detector)
        except InputError:
            continue  # The fault may lie in dropped rows alone. If it does not, it is refused later.
        if answers.verdict is not None and (gold[answers.verdict == 0] == MISSING).all():
            unseen |= answers.verdict == 0
    return unseen


def _weights(counted: Counted, column: str | None) -> Floats | None:
    if column is None:
        return None
    weight = counted.numbers(column)
    if bad := counted.count[weight <= 0].sum():
        raise InputError(
            f"Column {column!r} has {plural(bad, 'weight')} of zero or less, such as {weight.min():g}."
        )
    return weight


def _clusters(counted: Counted, roles: Roles) -> Ints | None:
    if roles.cluster is None:
        return None
    coded = counted.coded[roles.cluster]
    cluster: Ints = pd.factorize(np.array([text or None for text in coded.texts], object))[0][coded.codes]
    if (blank := counted.count[cluster == ALONE].sum()) and not roles.loose_clusters:
        raise InputError(
            f"Column {roles.cluster!r} gives no cluster for {plural(blank, 'case')}. Each needs one."
        )
    return cluster
