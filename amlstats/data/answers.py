"""Reading counted columns as gold labels and as each detector's answers."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, SupportsFloat

import numpy as np
import pandas as pd

from amlstats.data.counting import Coded, Counted
from amlstats.data.labels import MISSING, NORMAL, SUSPICIOUS, Fold, fold, is_missing
from amlstats.data.roles import Detector, Roles
from amlstats.errors import InputError, plural
from amlstats.options import LoadOptions
from amlstats.stats.arrays import Bools, Floats, Ints

Folding = tuple[Fold, ...]
_NUMBER = r"\s*[-+]?[.,]?\d"

FloatType = type[np.floating[Any]]


def any_of(masks: Iterable[Bools | None]) -> Bools | None:
    """The rows that are in any of the masks, with ``None`` for no row."""
    given = [mask for mask in masks if mask is not None]
    return np.logical_or.reduce(given) if given else None


@dataclass(frozen=True, eq=False)
class Answers:
    """One detector's answer to each row. A mask is ``None`` where it would be false throughout."""

    verdict: Ints | None
    score: Floats | None
    """Where `Rows.scores` is set, only the highest of the row's cases: split the rows before use."""
    unanswered: Bools | None = None
    absent: Bools | None = None
    skipped: Bools | None = None
    """The rows that are left out because this detector, or one that it is compared with, gave no answer."""
    folding: Folding = ()

    @property
    def ungraded(self) -> Bools | None:
        return any_of([self.absent, self.skipped])

    @property
    def given(self) -> Ints:
        """The verdicts that the detector itself gave, on the rows that are graded."""
        assert self.verdict is not None
        lacking = any_of([self.ungraded, self.unanswered])
        return self.verdict if lacking is None else self.verdict[~lacking]

    def take(self, rows: Bools | Ints) -> "Answers":
        taken: dict[str, Any] = {}
        for name, values in vars(self).items():
            if isinstance(values, np.ndarray):
                taken[name] = values[rows] if values.dtype != bool or values[rows].any() else None
        return replace(self, **taken)


def present_rows(counted: Counted, flag: str | None) -> Bools:
    """The rows that a joined file has."""
    if flag is None:
        return np.ones(len(counted.count), bool)
    coded = counted.coded[flag]
    present: Bools = np.array([bool(text) for text in coded.texts])[coded.codes]
    return present


def read_classes(
    counted: Counted, column: str, flag: str | None, roles: Roles, options: LoadOptions
) -> tuple[Ints, Folding]:
    """A column of labels or verdicts as `NORMAL`, `SUSPICIOUS` or `MISSING`, and how each value was read."""
    coded = counted.coded[column]
    cases = coded.tally(counted.count * present_rows(counted, flag) if flag else counted.count)
    meaning = fold(column, cases, roles.normal.get(column), options)
    gold = column == roles.label or column in roles.other_labels
    words = {NORMAL: "normal", SUSPICIOUS: "suspicious", MISSING: "unlabelled" if gold else "unanswered"}
    folding = tuple(Fold(column, text, words[meaning[text]], cases[text]) for text in sorted(cases))
    return np.array([meaning.get(text, MISSING) for text in coded.texts], np.int8)[coded.codes], folding


def refuse_missing(subject: str, folding: Folding, way_out: str) -> None:
    if found := [f for f in folding if f.read_as.startswith("un")]:
        values = ", ".join(f"{f.cases:,} {repr(f.value[:40]) if f.value else 'blank'}" for f in found[:4])
        total = plural(sum(f.cases for f in found), "case")
        raise InputError(f"{subject} leaves {total} {found[0].read_as} ({values}). {way_out}")


def read_answers(counted: Counted, detector: Detector, roles: Roles, options: LoadOptions) -> Answers:
    """A detector's verdicts and scores. A missing one is an alert only if ``unanswered`` says so."""
    present, alert = present_rows(counted, detector.present), options.unanswered == "alert"
    verdict, score, missing = None, None, np.zeros_like(present)
    folding: Folding = ()
    if detector.score:
        missing, folding = _missing_scores(counted, detector.score, present, options)
        score = counted.numbers(detector.score, present & ~missing)
        score[missing] = np.inf if alert else -np.inf
        if detector.threshold is not None:
            cut = least_alerting(detector.threshold, float_type_of(counted, detector.score))
            verdict = (score >= cut).view(np.int8)
    if detector.verdict:
        classes, folds = read_classes(counted, detector.verdict, detector.present, roles, options)
        verdict = np.where(classes == MISSING, np.int8(alert), classes)
        missing, folding = missing | ((classes == MISSING) & present), folds + folding
    unanswered = missing if missing.any() else None
    skipped = unanswered if options.unanswered == "drop" else None
    return Answers(verdict, score, unanswered, None if present.all() else ~present, skipped, folding)


def least_alerting(threshold: float, float_type: FloatType) -> float:
    """The threshold for scores of this type. A narrow float counts as what it prints as, as in a CSV."""
    with np.errstate(over="ignore"):
        nearest = float_type(threshold)
    enough = as_printed(nearest, float_type) >= threshold
    return float(nearest if enough else np.nextafter(nearest, float_type(np.inf)))


def as_printed(score: SupportsFloat, float_type: FloatType) -> float:
    """The highest threshold at which this score raises an alert."""
    return float(str(float_type(score)))


def float_type_of(counted: Counted, column: str) -> FloatType:
    """The type in which a column's scores were stored."""
    name = str(counted.raw[column].dtype).lower()
    if not any(narrow in name for narrow in ("float32", "float16", "float[")):
        return np.float64
    return np.float16 if "16" in name or "half" in name else np.float32


def _missing_scores(
    counted: Counted, column: str, present: Bools, options: LoadOptions
) -> tuple[Bools, Folding]:
    """The rows whose score is blank, or a word for no answer."""
    values = counted.raw[column]
    if pd.api.types.is_numeric_dtype(values):
        rows = np.flatnonzero(values.isna().to_numpy() & present)
    else:
        rows = np.flatnonzero(
            ~values.astype("string").str.match(_NUMBER).to_numpy(bool, na_value=False) & present
        )
    missing = np.zeros_like(present)
    if not len(rows):
        return missing, ()
    words = Coded.of(values.iloc[rows])
    missing[rows] = np.array([is_missing(text, options) for text in words.texts])[words.codes]
    cases = words.tally(counted.count[rows] * missing[rows])
    return missing, tuple(Fold(column, text, "unanswered", cases[text]) for text in sorted(cases))
