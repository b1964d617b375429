"""A question's source and options, checked before anything is counted."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from amlstats.data.cases import Cases
from amlstats.data.roles import PREDICTED, Detector
from amlstats.data.rows import Rows
from amlstats.errors import InputError, plural, suggest
from amlstats.options import COLUMNS_OR_ARRAYS, EvalOptions, IntervalOptions, LoadOptions, MetricOptions
from amlstats.questions.load import open_cases
from amlstats.questions.steps.requirement import Requirement
from amlstats.stats.arrays import total_by
from amlstats.stats.design import Design
from amlstats.stats.metrics import METRICS
from amlstats.stats.runs import Runs
from amlstats.stats.scores import ROUNDING

OF_VERDICTS = ("recall", "precision", "fpr")
OF_SCORES = ("roc_auc", "average_precision")
LIMITED_BY = {"recall_at_fpr": "at_fpr", "recall_at_budget": "budget"}


def named_metrics(options: EvalOptions) -> list[str]:
    return [part.strip().casefold() for name in options.metrics for part in name.split(",")]


def implied_metrics(options: EvalOptions) -> list[str]:
    """The metrics that a requirement, a budget or an FPR limit asks for."""
    limited = [name for name, option in LIMITED_BY.items() if getattr(options, option)]
    return limited + [Requirement.parse(text).metric for text in options.require]


def check_request(options: EvalOptions) -> None:
    """Refuse an unknown metric, a metric without its limit, or a malformed requirement."""
    for name in named_metrics(options) + implied_metrics(options):
        if name not in METRICS:
            raise InputError(f"Unknown metric {name!r}. {suggest(name, METRICS)}")
        if name in LIMITED_BY and not getattr(options, LIMITED_BY[name]):
            raise InputError(f"The metric {name} needs the option {LIMITED_BY[name]}.")
    for text in options.require:
        if Requirement.parse(text).each and not options.by:
            raise InputError(f"The requirement {text!r} is for each segment. Name their column with by.")
    if options.budget_per and not options.budget:
        raise InputError("budget_per needs budget, the number of alerts in each period.")


def check_budget(rows: Rows, budget: int) -> None:
    """Refuse a budget that sets no limit, as when weights are shares and not numbers of cases."""
    design = rows.design
    most = design.population
    if rows.period is not None:
        most = float(total_by(rows.period, design.count * design.stands_for).max()) / design.runs
    shares = design.weight is not None and most <= ROUNDING
    if shares or budget > most * ROUNDING:
        where = "the population" if rows.period is None else "the largest period's population"
        raise InputError(
            f"The budget of {plural(budget, 'alert')} exceeds {where} of {plural(most, 'case')}. Lower it "
            "or, for a sample, give weights that say how many cases each row stands for."
        )


def check_placeholder(cases: Cases, options: EvalOptions) -> None:
    """Refuse to judge a requirement on generated cases, unless they were asked for by name."""
    if options.require and cases.placeholder and options.dataset != "golden":
        raise InputError(
            "There is a requirement, but these cases are generated, as a placeholder. Name a file of real "
            "cases as data or, to judge the generated ones, set dataset to 'golden'."
        )


def _needs_labels(metric: str, options: EvalOptions) -> bool:
    return METRICS[metric].needs_labels or options.prevalence is not None


def can_give(detector: Detector, metric: str) -> bool:
    return detector.gives_verdicts if METRICS[metric].of_counts else detector.score is not None


def as_source(source: Any, verdicts: Any, given: dict[str, Any]) -> Any:
    """If the source is an array of labels, one table of it and the arrays that stand for column names."""
    if verdicts is None and not _is_labels(source):
        return source
    if isinstance(verdicts, str) or not _is_labels(source, sure=True):
        raise InputError(
            "Pass labels and verdicts as two arrays, or pass a table and name columns by keyword."
        )
    if verdicts is not None:
        given[PREDICTED] = verdicts
    names, scores = (given.get(option) for option in (PREDICTED, "score"))
    if isinstance(names, Mapping | pd.DataFrame) and isinstance(scores, Mapping | pd.DataFrame):
        if set(names) == set(scores):
            given["score"] = {name: scores[name] for name in names}
        elif set(names) & set(scores):
            raise InputError("Give scores for the same detectors as verdicts, under the same names.")
    columns = {"label": source}
    for option in COLUMNS_OR_ARRAYS:
        value = given.get(option)
        if isinstance(value, Mapping | pd.DataFrame):
            named = {f"{name}_{option}" if name in columns else f"{name}": a for name, a in value.items()}
            columns, given[option] = columns | named, list(named)
        elif value is not None and not isinstance(value, str):
            columns[option], given[option] = value, option
    return columns


def _is_labels(source: Any, *, sure: bool = False) -> bool:
    """Whether this is an array of labels. Unless ``sure``, texts with a file's ending are paths."""
    if not isinstance(source, list | tuple):
        return (
            hasattr(source, "__array__") and not hasattr(source, "columns") and not hasattr(source, "schema")
        )
    first = next(iter(source), None)
    return first is None or (np.isscalar(first) and (sure or not re.search(r"\.[A-Za-z]+$", str(first))))


@dataclass(frozen=True)
class Request:
    """Cases, with what to measure on them and how."""

    cases: Cases
    options: EvalOptions
    rng: Callable[[], float] | None = None
    labels: bool = True
    """False if nothing that is asked needs a label, so that every case counts."""

    @classmethod
    def of(
        cls,
        source: Any,
        verdicts: Any,
        given: dict[str, Any],
        rng: Callable[[], float] | None = None,
        *,
        scores: bool = False,
        unlabelled_metrics: tuple[str, ...] = (),
    ) -> "Request":
        """``unlabelled_metrics`` are the default where the cases have no column of labels."""
        source = as_source(source, verdicts, given)
        options = EvalOptions.parse(given)
        check_request(options)
        asked = named_metrics(options) or list(unlabelled_metrics)
        labels = not asked or any(_needs_labels(name, options) for name in asked + implied_metrics(options))
        labels = labels or bool(options.amount)
        cases = open_cases(
            source,
            options.given(LoadOptions),
            by=[*options.by, *filter(None, [options.budget_per])],
            labelled=labels or bool(options.label),
        )
        if not labels and not options.metrics:
            labels = cases.roles.label is not None
            options = options if labels else options.model_copy(update={"metrics": unlabelled_metrics})
        cases.need_detectors()
        if not isinstance(source, Cases):
            check_placeholder(cases, options)
        wanted = named_metrics(options) + implied_metrics(options)
        if (scores or any(METRICS[name].of_scores for name in wanted)) and not cases.options.score:
            cases = _with_own_scores(cases)
        if rng is not None and (
            not callable(rng) or options.method != "percentile" or options.by or options.budget_per
        ):
            raise InputError(
                "rng replays the notes' bootstrap: it must be a function such as mulberry32(3), with "
                "method='percentile' and no by or budget_per. Other methods take seed."
            )
        return cls(cases, options, rng, labels)

    def with_options(self, **changed: Any) -> "Request":
        return replace(self, options=self.options.model_copy(update=changed))

    @cached_property
    def rows(self) -> Rows:
        """The counted rows or, for a replay, every case in the input's order."""
        if self.rng is None:
            rows = self.cases.rows(self.options.by, labels=self.labels, period=self.options.budget_per)
        else:
            rows = self.cases.each(labels=self.labels)
            if rows.design.weighted or rows.design.stratum is not None or rows.design.cluster is not None:
                raise InputError("A replay draws plain rows: it takes no weights, strata or clusters.")
        if self.options.budget and self.labels:
            check_budget(rows, self.options.budget)
        return rows

    @cached_property
    def design(self) -> Design:
        """The rows' design. Where no label is needed, an unlabelled case counts as any other does."""
        design = self.rows.design
        if self.labels or not design.reweighted:
            return design
        return replace(design, gold=np.maximum(design.gold, 0))

    @cached_property
    def runs(self) -> dict[tuple[Any, ...], list[Runs]]:
        """Each detector's runs of ranks, as they are cut, by the metrics that they were cut for."""
        return {}

    @cached_property
    def every_case(self) -> "Request":
        """The request over all cases, labelled or not."""
        return replace(self, labels=False) if self.labels and self.rows.unlabelled else self

    @cached_property
    def every_segment(self) -> list[str]:
        """The names of the segments, with those whose cases were all left out."""
        rows = self.rows
        assert rows.segment is not None
        graded = {name.casefold(): name for name in rows.segment.texts}
        every = self.cases.segment_names(self.options.by) if rows.unlabelled or rows.without_verdict else ()
        return list(({name.casefold(): name for name in every} | graded).values())

    @cached_property
    def parts(self) -> list[tuple["Request", list[str]]]:
        """The metrics, under the requests that give them: those that need no label come from every case."""
        free = [name for name in self.metrics if not _needs_labels(name, self.options)]
        if not free or self.every_case is self:
            return [(self, self.metrics)]
        return [(self, [name for name in self.metrics if name not in free]), (self.every_case, free)]

    @property
    def requirements(self) -> list[Requirement]:
        return [Requirement.parse(text) for text in self.options.require]

    def part_for(self, metric: str) -> "Request":
        return next(part for part, names in self.parts if metric in names)

    @cached_property
    def metrics(self) -> list[str]:
        """The metrics to report. Each is one that some detector can give."""
        detectors, named = self.cases.roles.detectors, named_metrics(self.options)
        usual = [name for name in OF_VERDICTS + OF_SCORES if any(can_give(d, name) for d in detectors)]
        roles = self.cases.roles
        attempts = self.cases.options.dataset == "amlworld" and roles.loose_clusters
        if "recall" in usual and attempts and self._has_schemes:
            usual.insert(1, "scheme_recall")
        by_amount = ["value_recall"] if roles.amount and (self.options.amount or not named) else []
        names = list(dict.fromkeys((named or usual) + by_amount + implied_metrics(self.options)))
        if "value_recall" in names and not roles.amount:
            raise InputError("The metric value_recall needs the option amount.")
        if "scheme_recall" in names and not self._has_schemes:
            raise InputError(
                "The metric scheme_recall needs cluster to name the schemes, and all of each scheme's "
                "cases: no sample, reweighting or unit."
            )
        if self.options.method == "delong" and "roc_auc" not in names:
            raise InputError(
                "DeLong's method is for roc_auc. Name the scores with score, and ask for that metric."
            )
        for name in names:
            if METRICS[name].by_scheme and self.cases.roles.runs > 1:
                raise InputError(f"The metric {name} takes one run of each detector.")
            if not any(can_give(detector, name) for detector in detectors):
                lacks = (
                    "verdicts: set threshold" if METRICS[name].of_counts else "scores: name them with score"
                )
                raise InputError(f"The metric {name} needs {lacks}.")
        return names

    @property
    def _has_schemes(self) -> bool:
        roles, own = self.cases.roles, self.cases.options
        sampled = roles.weight or own.population or own.unlabelled == "reweight"
        return bool(roles.cluster and not (sampled or roles.unit))

    def settings(self, *, intervals: bool = True) -> dict[str, Any]:
        found = {name: getattr(self.options, name) for name in IntervalOptions.model_fields if intervals}
        replayed = {"seed": None, "replay": True} if self.rng else {}
        by = {"by": ",".join(self.options.by)} if self.options.by else {}
        return found | replayed | self.options.given(MetricOptions) | by


def _with_own_scores(cases: Cases) -> Cases:
    """The cases with each detector's column NAME_score, which the built-in detectors have."""
    verdicts = [detector.verdict for detector in cases.roles.detectors if not detector.score]
    scores = [f"{name}_score" for name in verdicts]
    if len(scores) < len(cases.detectors) or not all(map(cases.table.find, scores)):
        return cases
    return open_cases(cases, {PREDICTED: verdicts, "score": scores})
