"""The metrics of scores: the cases in runs of ranks, or as the verdicts that a budget gives."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from amlstats.questions.steps.request import Request
from amlstats.questions.steps.scores import Scores, Split
from amlstats.stats import delong, runs
from amlstats.stats.arrays import Floats, Ints, Statistic, share, total_by
from amlstats.stats.budget import lowest_caught
from amlstats.stats.inference import Target
from amlstats.stats.layout import Axis
from amlstats.stats.metrics import METRICS, at_prevalence
from amlstats.stats.ranks import RankLayout, ranked_cells
from amlstats.stats.scores import Limits, Ranking
from amlstats.stats.tabulate import Tabulated, Tabulator
from amlstats.stats.targets import contrast_of, difference_of


class Ranked:
    """``rows`` are one segment's, or None for all cases. Work for one segment is done for them all."""

    def __init__(self, request: Request, scores: Scores, period: Ints | None) -> None:
        self.request, self.options, self.scores, self.period = request, request.options, scores, period
        self.design, self.segment = scores.tabulator.design, scores.tabulator.segment
        self._known: dict[tuple[Any, ...], Any] = {}

    def within_budget(
        self, axes: Sequence[Axis], rows: Ints | None
    ) -> tuple[Tabulator, list[Axis], Ints | None]:
        """The verdicts at the threshold that the budget gives all cases together, or those of each period."""
        period = np.zeros(len(self.design.gold), np.int8) if self.period is None else self.period
        lowest = [self._once(("budget", axis.name), partial(self._lowest, axis, period)) for axis in axes]

        def verdicts() -> Split:
            cases, finer, row = self.scores.split(axes, [list(own[:, None]) for own in lowest], period)
            alerts = (axis.values >= own[period[row]] for axis, own in zip(finer, lowest, strict=True))
            return (
                cases,
                [
                    Axis(f"{a.name} within the budget", x.view(np.int8))
                    for a, x in zip(axes, alerts, strict=True)
                ],
                row,
            )

        return self._among(rows, ("verdicts", *(axis.name for axis in axes)), verdicts)

    def tabulated(
        self, axes: Sequence[Axis], names: Sequence[str], rows: Ints | None, *, contrast: bool
    ) -> tuple[Tabulated[RankLayout], list[Target]]:
        """One detector's cells and metrics, or those of two and their difference."""
        limited, between = METRICS[names[0]].limited, contrast_of if contrast else difference_of
        tabulator, finer, own = self.scores.tabulator, list(axes), rows
        merged: Sequence[runs.Runs | None] = [None] * len(axes)
        if not self._keeps_every_rank:
            part = None if rows is None else self.segment
            cut = [self._runs(axis, names, part) for axis in axes]
            floors = None if self.options.method == "delong" else [[x.floors for x in every] for every in cut]
            key = ("runs", *(axis.name for axis in axes), *names)
            tabulator, finer, own = self._among(rows, key, partial(self.scores.split, axes, floors, part))
            merged = [every[self._number(rows)] for every in cut]
        cases, targets = tabulator.tabulate(finer, partial(ranked_cells, runs=merged), own), []
        for name in names:
            formula = partial(self._formula, name)
            first, *second = (cases.layout.statistic(at, name, formula) for at in range(len(axes)))
            target = between(Target(first), *second) if second else Target(first)
            if limited:
                usage = [cases.layout.usage(at, self._limits, limited) for at in range(len(axes))]
                step = cases.tally.noise_of_share(getattr(self._limits, limited))
                first, *second = (cases.layout.eased(at, formula) for at in range(len(axes)))
                eased = between(Target(first), *second).statistic if second else first
                target = replace(target, step=step, beside=usage, eased=eased)
            if name == "roc_auc" and self.options.method == "delong":
                error = delong.standard_error(tabulator.design, [axis.values for axis in finer], own)
                target = replace(target, delong=error)
            targets.append(replace(target, smooth=not limited))
        return cases, targets

    @cached_property
    def _keeps_every_rank(self) -> bool:
        """Whether the scores are here, and are replayed or too few to be worth cutting."""
        few = int(np.count_nonzero(self.design.gold == 1)) <= runs.MOST_LEVELS
        return self.scores.engine is None and (few or self.request.rng is not None)

    def _once(self, key: tuple[Any, ...], work: Callable[[], Any]) -> Any:
        if key not in self._known:
            self._known[key] = work()
        return self._known[key]

    def _number(self, rows: Ints | None) -> int:
        """That of the segment with these rows."""
        return (
            int(self.segment[rows[0]]) if self.segment is not None and rows is not None and len(rows) else 0
        )

    def _among(
        self, rows: Ints | None, key: tuple[Any, ...], split: Callable[[], Split]
    ) -> tuple[Tabulator, list[Axis], Ints | None]:
        """The split rows, and which of them come from ``rows``."""
        cases, axes, _ = split() if rows is None else self._once(key, split)
        return cases, axes, cases.members[self._number(rows)] if rows is not None and len(rows) else rows

    def _classes(self, part: Ints | None) -> Floats:
        """For each part, the weight of its normal cases and of its suspicious ones."""
        slot = (
            (self.design.gold == 1) if part is None else 2 * part.astype(np.int32) + (self.design.gold == 1)
        )
        return self.design.weights.by(slot, 2 * (int(slot.max(initial=0)) // 2 + 1)).reshape(-1, 2)

    def _lowest(self, axis: Axis, period: Ints) -> Floats:
        (classes,), prevalence = self._classes(None), self.options.prevalence
        cost = (
            share(classes.sum() * np.array([1 - prevalence, prevalence]), classes)
            if prevalence
            else np.ones(2)
        )
        budget = (self.options.budget or 0) * self.design.runs
        return lowest_caught(self.scores.pieces(axis, period), int(period.max(initial=0)) + 1, cost, budget)

    @cached_property
    def _limits(self) -> Limits:
        population = self.design.population or 1
        return Limits(self.options.at_fpr or 1, (self.options.budget or population) / population)

    def _formula(self, name: str, ranking: Ranking) -> Statistic:
        formula, prevalence = METRICS[name].of_scores, self.options.prevalence
        assert formula is not None
        statistic = partial(formula, ranking, self._limits)
        return (
            at_prevalence(statistic, ranking.positive, ranking.negative, prevalence)
            if prevalence
            else statistic
        )

    def _runs(self, axis: Axis, names: Sequence[str], part: Ints | None) -> list[runs.Runs]:
        """A detector's runs in each part. Those of all cases are cut once, for its metrics and every pair."""
        known = self.request.runs if part is None and self.design is self.request.rows.design else self._known
        if (key := (part is None, axis.name, *names)) not in known:
            known[key] = self._cut(axis, names, part)
        found: list[runs.Runs] = known[key]
        return found

    def _cut(self, axis: Axis, names: Sequence[str], part: Ints | None) -> list[runs.Runs]:
        design, classes, limited = self.design, self._classes(part), METRICS[names[0]].limited
        marks = [runs.EVENLY] * len(classes)
        if limited:
            cases = total_by(
                np.zeros(len(design.gold), int) if part is None else part, design.count * design.labelled
            )
            mixed = (limited != "fpr") * (self.options.prevalence or share(classes[:, 1], classes.sum(1)))
            marks = [
                runs.near_limit(getattr(self._limits, limited), *x)
                for x in np.broadcast(mixed, np.maximum(cases, 1))
            ]
        formulas = {name: partial(self._formula, name) for name in names}
        cutters = [runs.Cutter(*own, formulas) for own in zip(classes, marks, strict=True)]
        for number, piece in self.scores.pieces(axis, part):
            cutters[number].add(piece)
        missed = self.scores.tabulator.range_of(axis).ravel()
        return [cutter.runs(missed) for cutter in cutters]
