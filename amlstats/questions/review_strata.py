"""The strata of a review: from each case's verdicts and scores to its stratum, and the labels of each."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from amlstats.data.answers import float_type_of, least_alerting, refuse_missing
from amlstats.data.cases import Cases
from amlstats.data.sampling_frame import Reading, SamplingFrame
from amlstats.data.score_bands import ScoreBands, by_band
from amlstats.errors import InputError
from amlstats.stats.allocation import AIMS, Groups, level_of_bands
from amlstats.stats.arrays import Bools, Floats, Ints, share, total_by

FINE_RANKS = [2 ** (step / 2) for step in range(-8, 13) if step]
BAND_RANKS = {"precision": [0.5, 0.25, 0.75, 0.1], "recall": [2, 0.5, 8, 4, 0.25, 16, 0.75]}
"""Where the bands of a read-out start, as multiples of the alerts. A small review has only the first few."""
LABELS_PER_BAND = 50
LEVELS = 128
"""More than the span of the levels that one detector can add."""


def _band_ranks(goal: str, size: int | None) -> Sequence[float]:
    if goal not in BAND_RANKS:
        return FINE_RANKS
    return BAND_RANKS[goal][: None if size is None else max(1, size // LABELS_PER_BAND)]


@dataclass(frozen=True, eq=False)
class Allocation:
    """The strata, the labels that each gets, and the stratum of each of the month's groups."""

    strata: Groups
    labels: Ints
    stratum_of: Ints


class ReviewFrame(SamplingFrame):
    """The cases to draw from, counted by a ``key``, in SQL, that holds their pattern and their level."""

    def __init__(self, cases: Cases, goal: str, size: int | None) -> None:
        super().__init__(cases, cases.roles.detectors)
        self.detectors, self._span = cases.detectors, LEVELS * len(cases.detectors)
        for name, own in zip(self.detectors, self.readings, strict=True):
            if cases.options.unanswered in (None, "wrong"):  # Which verdict is wrong is not known yet.
                way_out = "Set unanswered to 'alert', 'normal' or 'drop'."
                refuse_missing(f"The detector {name!r}", own.folding, way_out)
        dropping = cases.options.unanswered == "drop"
        kept = " AND ".join(own.answered for own in self.readings) if dropping else "true"
        answers = ", ".join(column for own in self.readings for column in (own.verdict, own.score) if column)
        with self.rows.then(f"SELECT {answers} FROM {{rows}} WHERE {kept}").for_several_passes() as rows:
            self.bands = [
                ScoreBands.of(rows, own, detector.threshold, _band_ranks(goal, size))
                for own, detector in zip(self.readings, cases.roles.detectors, strict=True)
            ]
            if not any(bands.alerts for bands in self.bands):
                raise InputError("No detector flags any case. Check threshold, or the column of verdicts.")
            self.keys, self._cases = rows.cases_by(key := self._key(self.readings))
            self._by_band = {
                name: (bands, rows.cases_by(key, by_band(own, bands.cuts, range(len(bands.cases)))))
                for name, bands, own in zip(self.detectors, self.bands, self.readings, strict=True)
                if goal in BAND_RANKS and bands.line is not None
            }
        self.key = f"if({kept}, {key}, NULL)"

    def _key(self, readings: Sequence[Reading]) -> str:
        terms = [str(self._span // 2)]
        for at, (own, bands) in enumerate(zip(readings, self.bands, strict=True), 1):
            levels = level_of_bands(bands.cases, bands.alerts, scored=bands.scored)
            terms.append(f"{own.verdict} * {self._span << len(readings) - at}")
            terms.append(by_band(own, bands.cuts, levels))
        return " + ".join(terms)

    def groups(self, precision: float, strength: float = 1) -> Groups:
        """The cases of each pattern and level, if this share of the alerts is suspicious."""
        pattern, level = np.divmod(self.keys, self._span)
        level -= self._span // 2
        return Groups.guessed(len(self.detectors), pattern, level, self._cases, precision, strength)

    def verdicts(self, pattern: int) -> dict[str, int]:
        return dict(zip(self.detectors, map(int, f"{pattern:0{len(self.detectors)}b}"), strict=True))

    def findings(self, earlier: Cases) -> "EarlierLabels":
        """An earlier month's labels, each in the nearest of this month's groups that has its pattern."""
        rows = earlier.rows()
        answers, readings = list(rows.answers.values()), []
        columns: dict[str | None, Any] = {}
        kinds = [(own.verdict is not None, own.score is not None) for own in answers]
        if kinds != [(True, bands.scored) for bands in self.bands]:
            raise InputError("The earlier month needs the same detectors, with the same kinds of answers.")
        floors = {}
        for at, (detector, bands) in enumerate(zip(earlier.roles.detectors, self.bands, strict=True)):
            kind = float_type_of(rows.counted, detector.score) if detector.score else np.float64
            readings.append(Reading.of(at, detector, kind))
            floors[detector] = np.array([least_alerting(cut, kind) for cut in bands.cuts])
        design, answers = rows.split_at(floors)
        for own, reading in zip(answers, readings, strict=True):
            assert own.verdict is not None
            columns[reading.verdict] = own.verdict.astype(int)
            columns |= {reading.score: own.score} if reading.score else {}
        sql = f"SELECT {self._key(readings)} AS own FROM {{rows}}"
        key = earlier.table.engine.query(sql, rows=pd.DataFrame(columns)).fetchnumpy()["own"]
        group = np.searchsorted((self.keys[:-1] + self.keys[1:]) / 2, key)
        labelled = design.count * design.labelled * (key // self._span == self.keys[group] // self._span)
        weight, groups = labelled * design.stands_for, len(self.keys)
        parts = (
            total_by(group, values, groups) for values in (labelled, weight, weight * (design.gold == 1))
        )
        return EarlierLabels(self.keys >= self._span, *parts)

    def allocate(self, goal: str, size: int, groups: Groups, findings: "EarlierLabels | None") -> Allocation:
        stratum_of = groups.strata(AIMS[goal], size)
        strata = groups.merged(stratum_of)
        if findings:
            strata = findings.guide(strata, stratum_of)
        return Allocation(strata, strata.allocate(AIMS[goal], size), stratum_of)

    def band_records(self, allocation: Allocation, names: Sequence[str]) -> dict[str, Any]:
        """For each detector with a line, its cuts, and the cases of each stratum in each band."""
        found = {}
        for name, (bands, (key, band, cases)) in self._by_band.items():
            table = np.zeros((len(names), len(bands.cases)), np.int64)
            np.add.at(table, (allocation.stratum_of[self.keys.searchsorted(key)], band), cases)
            by_stratum = dict(zip(names, table.tolist(), strict=True))
            found[name] = {"cuts": bands.cuts, "line": bands.line, "cases": by_stratum}
        return found


@dataclass(frozen=True, eq=False)
class EarlierLabels:
    """For each group, an earlier month's labels, the cases that they stand for, and the suspicious ones."""

    alerts: Bools
    """Whether some detector flags the group."""
    labelled: Floats
    cases: Floats
    suspicious: Floats

    @property
    def precision(self) -> float:
        """The share of its alerts that were suspicious, kept off 0 and 1 by half a label."""
        labelled, cases, suspicious = (x @ self.alerts for x in (self.labelled, self.cases, self.suspicious))
        if not labelled:
            raise InputError("No alert of the earlier month has a label, so it cannot guide the plan.")
        return float((labelled * suspicious / cases + 0.5) / (labelled + 1))

    def guide(self, strata: Groups, stratum_of: Ints) -> Groups:
        labelled, cases, suspicious = (
            total_by(stratum_of, x) for x in (self.labelled, self.cases, self.suspicious)
        )
        return strata.guided(labelled, share(suspicious, cases))
