"""The provenance of a set of cases: how many there are, how they were read, and what was left out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from amlstats.data.labels import Fold
from amlstats.data.months import Month
from amlstats.data.roles import Roles
from amlstats.data.rows import Rows
from amlstats.options import LoadOptions
from amlstats.stats.arrays import distinct
from amlstats.stats.design import ALONE


@dataclass(frozen=True)
class Provenance:
    """What a result keeps of its cases."""

    placeholder: bool
    options: Mapping[str, Any]
    cases: int
    suspicious: int
    population: float | None
    strata: int | None
    clusters: int | None
    unlabelled: int
    unanswered: int
    unanswered_by_detector: Mapping[str, int]
    without_verdict: int
    lopsided: tuple[str, ...]
    folding: tuple[Fold, ...]
    rolled_up: int | None = None
    """Where ``cases`` counts units, the rows that they were made of."""
    runs: Mapping[str, int] = field(default_factory=dict)
    """For each detector that answered each case several times, how often. Its unanswered are then calls."""
    only_alerts: bool = False
    """Normal cases are here, yet every detector flags every case."""
    flagging_all: tuple[str, ...] = ()
    """The detectors that do so. The cases may be only their alerts."""
    unreviewed: float = 0
    """The cases of the population that are in strata with no label."""
    planned: int | None = None
    """For a planned review, the cases on its sheet."""
    time_zone: str | None = None
    """The zone in which times were cut into months, where they carry one."""
    encodings: Mapping[str, str] = field(default_factory=dict)
    """The files that were not read as UTF-8, and what they were read as."""
    inputs: Sequence[dict[str, str]] = ()
    """Filled in only when a result is stored, as hashing takes time."""

    @classmethod
    def of(cls, rows: Rows, roles: Roles, options: LoadOptions, placeholder: bool) -> "Provenance":
        design = rows.design
        unanswered = dict.fromkeys(rows.answers, 0)
        for detector in roles.detectors:
            if (missing := rows.answers[detector.name].unanswered) is not None:
                unanswered[detector.name] = int(design.count @ missing) * detector.runs // design.runs
        clusters = None
        if design.cluster is not None and (roles.cluster or design.runs == 1):
            alone = design.cluster == ALONE
            tied = np.flatnonzero(~alone & design.labelled)
            one_row_each = tied[distinct(design.cluster[tied])[1]]
            clusters = int(design.alike(one_row_each).sum()) + design.cases(alone & design.labelled)
        return cls(
            placeholder,
            options.given(),
            cases=design.cases(design.labelled),
            suspicious=design.cases(design.gold == 1),
            population=design.population if design.weighted else None,
            strata=None if design.stratum is None else len(design.sizes),
            clusters=clusters,
            unlabelled=rows.unlabelled // design.runs,
            unanswered=sum(unanswered.values()),
            unanswered_by_detector=unanswered,
            without_verdict=rows.without_verdict // design.runs,
            lopsided=rows.lopsided,
            folding=rows.folding,
            rolled_up=rows.rolled_up,
            runs={detector.name: detector.runs for detector in roles.detectors if detector.runs > 1},
            only_alerts=rows.only_alerts,
            flagging_all=rows.flagging_all,
            unreviewed=design.sizes @ (design.reviewed == 0) / design.runs if design.weighted else 0,
            encodings={f.name: f.encoding for f in rows.counted.table.files if f.encoding != "utf-8"},
            time_zone=next((k.zone for k in rows.counted.coded if isinstance(k, Month) and k.zone), None),
        )
