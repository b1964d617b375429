"""Which column plays which part, across one or several tables."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeVar

from amlstats.data.months import Month
from amlstats.errors import InputError, suggest
from amlstats.io.table import Table, fold_name
from amlstats.options import EVERY_COLUMN, MAX_DETECTORS, LoadOptions

T = TypeVar("T")
PREDICTED = "predicted"
TYPOLOGY, SECONDS, TOKENS = "typology", "seconds", ("tokens", "prompt_tokens", "completion_tokens")
DETAILS = (TYPOLOGY, SECONDS, *TOKENS)


@dataclass(frozen=True)
class Detector:
    """A column of verdicts, of scores, or of each.

    Attributes
    ----------
    present
        A column that is null where its file had no row.
    runs
        How many times it answered each case.
    details
        The columns of whichever `DETAILS` come with its answers.
    """

    name: str
    verdict: str | None = None
    score: str | None = None
    threshold: float | None = None
    present: str | None = None
    runs: int = 1
    details: Mapping[str, str] = field(default_factory=dict, hash=False)

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(filter(None, (self.verdict, self.score, *self.details.values()))))

    def renamed(self, names: Mapping[str, str]) -> "Detector":
        """The same detector, with new names for its columns."""
        verdict, score = (column and names[column] for column in (self.verdict, self.score))
        details = {kind: names[column] for kind, column in self.details.items()}
        return replace(self, verdict=verdict, score=score, details=details)

    @property
    def gives_verdicts(self) -> bool:
        return self.verdict is not None or self.threshold is not None

    def was_called(self, name: str) -> bool:
        """Whether this is its name, or that of its column before a join set that apart."""
        return self.verdict is not None and (self.answers_to(name) or self.verdict.startswith(f"{name} ("))

    def answers_to(self, name: str) -> bool:
        return fold_name(name) in map(fold_name, filter(None, (self.name, self.verdict, self.score)))


@dataclass(frozen=True)
class Roles:
    """The real names of the columns in use.

    Attributes
    ----------
    other_labels
        Gold labels from further files, which must agree, each with its file's ``present`` column.
    normal
        The value that was named as normal, for each column of labels or verdicts that has one.
    loose_clusters
        A blank cluster means a case on its own, as in a dataset's attempts.
    drawn_by
        For a sample drawn by amlstats, what made its strata; their totals are then known.
    planned
        For a planned review, the size of each stratum, and the verdicts that made it.
    unchecked_id
        The id, if counting has yet to show that it does not repeat.
    unit
        The columns whose values name what is graded, where that is several cases rolled up.
    carried
        Further columns of words that a question needs among the counted rows.
    """

    label: str | None
    detectors: tuple[Detector, ...]
    other_labels: Mapping[str, str | None] = field(default_factory=dict)
    normal: Mapping[str, str] = field(default_factory=dict)
    id: str | None = None
    cluster: str | None = None
    loose_clusters: bool = False
    strata: tuple[str, ...] = ()
    weight: str | None = None
    drawn_by: str | None = None
    planned: Mapping[str, tuple[int, Mapping[str, int]]] = field(default_factory=dict)
    unchecked_id: str | None = None
    unit: tuple[str | Month, ...] = ()
    amount: str | None = None
    carried: tuple[str, ...] = ()

    @property
    def runs(self) -> int:
        """The rows that each case has: the fewest among which every detector's runs share out evenly."""
        return math.lcm(*(detector.runs for detector in self.detectors))

    @property
    def texts(self) -> list[str | None]:
        """The columns that are read as words."""
        answers = [column for d in self.detectors for column in (d.verdict, d.present)]
        strata = [name for name in self.strata if all(name != d.score for d in self.detectors)]
        labels = [self.label, *self.other_labels, *self.other_labels.values()]
        return [*labels, self.cluster, self.id if self.runs > 1 else None, *answers, *strata, *self.carried]

    @property
    def numbers(self) -> list[str | None]:
        return [self.weight, self.amount, *(detector.score for detector in self.detectors)]


def tags(tables: Sequence[Table]) -> list[str]:
    """A short, distinct name for each table: its file's stem, with its folder if that is not enough."""
    stems = [
        Path(t.name.removesuffix(".gz")).stem if t.path else f"table {n}" for n, t in enumerate(tables, 1)
    ]
    names = [
        f"{table.path.resolve().parent.name}/{stem}" if table.path and stems.count(stem) > 1 else stem
        for table, stem in zip(tables, stems, strict=True)
    ]
    before = [names[:place].count(name) for place, name in enumerate(names)]
    return [f"{name} {seen + 1}" if seen else name for name, seen in zip(names, before, strict=True)]


def listed(names: Sequence[str], tables: Sequence[Table]) -> list[str]:
    """The names, where ``a,b`` is two unless some table has such a column."""
    return [
        part.strip()
        for name in names
        for part in ([name] if any(table.find(name) for table in tables) else name.split(","))
    ]


def for_column(values: Mapping[str, T], *names: str | None) -> T | None:
    """The value of a per-column option under any of a column's names, or else the one for all columns."""
    folded = {fold_name(key): value for key, value in values.items()}
    keys = [fold_name(name) for name in names if name]
    return next((folded[key] for key in [*keys, EVERY_COLUMN] if key in folded), None)


def check_keys(option: str, values: Mapping[str, object], known: Sequence[str]) -> None:
    for key in values.keys() - {EVERY_COLUMN}:
        if fold_name(key) not in map(fold_name, known):
            raise InputError(f"{option} names {key!r}, which is not in use. {suggest(key, known)}")


def find_detectors(
    tables: Sequence[Table], options: LoadOptions, builtin: Sequence[Detector]
) -> list[list[Detector]]:
    """The detectors in each table, with that table's own column names. `settle_detectors` finishes them.

    ``builtin`` are those that the first table is known to hold, which serve where none are named.
    """
    stems = tags(tables)
    predicted, scores = listed(options.predicted, tables), listed(options.score, tables)
    chosen = [d for d in builtin if any(map(d.was_called, predicted))] if not scores else []
    predicted = [
        name for name in predicted if not any(d.was_called(name) for d in chosen) or _in_any(name, tables[1:])
    ]
    for name in [*(name for name in predicted if name not in stems), *scores]:
        if not _in_any(name, tables):
            where = f"{tables[0].name} has no" if len(tables) == 1 else "None of the files has a"
            columns = [column for table in tables for column in table.names()]
            raise InputError(f"{where} column {name!r}. {suggest(name, columns)}")
    named = bool(options.predicted or options.score)
    found = []
    for number, (table, stem) in enumerate(zip(tables, stems, strict=True)):
        asked = [PREDICTED if name == stem and not table.find(name) else name for name in predicted]
        own = (
            _in_table(table, asked, scores, thresholded=bool(options.threshold))
            if asked or not chosen
            else []
        )
        if number == 0 and builtin:
            known = chosen if named else list(builtin)
            own = known + [
                d for d in own if all((d.verdict or d.score) != (k.verdict or k.score) for k in known)
            ]
        elif len(tables) > 1 and len(own) == 1 and table.path:
            own = [replace(own[0], name=stem)]
        found.append(own)
    return found


def _in_any(name: str, tables: Sequence[Table]) -> bool:
    return any(table.find(name) for table in tables)


def _in_table(table: Table, predicted: list[str], scores: list[str], *, thresholded: bool) -> list[Detector]:
    """Verdicts and scores pair up in order if they are as many, unless the scores are to give verdicts."""
    scored = {column: name for name in scores if (column := table.find(name))}
    if not predicted and (not scores or (len(scored) == 1 and not thresholded)):
        predicted = [PREDICTED]
    verdicts = {column: name for name in predicted if (column := table.find(name))}
    if len(verdicts) == len(scored) and not thresholded:
        return [Detector(verdicts[v], v, score) for v, score in zip(verdicts, scored, strict=True)]
    return [Detector(name, column) for column, name in verdicts.items()] + [
        Detector(name, score=column) for column, name in scored.items()
    ]


def with_details(table: Table, detectors: Sequence[Detector], *, of_calls: bool) -> list[Detector]:
    """The detectors with columns such as ``NAME_tokens`` or, in a table ``of_calls``, ``tokens``."""
    found = []
    for detector in detectors:
        details = {kind: table.find(f"{detector.verdict or detector.score}_{kind}") for kind in DETAILS}
        if of_calls and len(detectors) == 1:
            details |= {kind: details[kind] or table.find(kind) for kind in (SECONDS, *TOKENS)}
        found.append(replace(detector, details={kind: name for kind, name in details.items() if name}))
    return found


def settle_detectors(
    found: list[list[Detector]], stems: list[str], options: LoadOptions
) -> list[list[Detector]]:
    """Give the detectors of all tables distinct names, and their thresholds."""
    every = [detector for own in found for detector in own]
    if len(every) > MAX_DETECTORS:
        raise InputError(f"That is {len(every)} detectors. The limit is {MAX_DETECTORS}.")
    names = Counter(detector.name for detector in every)
    scorers = [name for d in every if d.score and not d.verdict for name in (d.name, d.score)]
    if options.threshold and not scorers:
        raise InputError("threshold turns scores into verdicts. Name the column of scores with score.")
    check_keys("threshold", options.threshold, scorers)

    def settled(d: Detector, stem: str) -> Detector:
        if options.threshold and not d.verdict:
            d = replace(d, threshold=for_column(options.threshold, d.name, d.score))
        return d if names[d.name] == 1 else replace(d, name=f"{d.name} ({stem})")

    return [[settled(detector, stem) for detector in own] for own, stem in zip(found, stems, strict=True)]
