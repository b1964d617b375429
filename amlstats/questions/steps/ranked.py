"""The metrics of a ranking: where its runs of ranks are cut, and the statistics of their cells."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from amlstats.questions.steps.request import Request
from amlstats.questions.steps.scores import Scores, Split
from amlstats.stats import delong, runs
from amlstats.stats.arrays import Ints, Statistic, share, total_by
from amlstats.stats.inference import Target
from amlstats.stats.layout import Axis
from amlstats.stats.metrics import METRICS, at_prevalence
from amlstats.stats.ranks import RankLayout, ranked_cells
from amlstats.stats.scores import Limits, Ranking
from amlstats.stats.tabulate import Tabulated
from amlstats.stats.targets import contrast_of, difference_of


class Ranked:
    """One family of metrics at a time, of all cases or, ``by_segment``, of every segment at once."""

    def __init__(self, request: Request, scores: Scores) -> None:
        self.request, self.options, self.scores = request, request.options, scores
        self.design, self.segment = scores.tabulator.design, scores.tabulator.segment
        self._runs_cut = request.runs if self.design is request.rows.design else {}

    def split(self, axes: Sequence[Axis], names: Sequence[str], *, by_segment: bool) -> Split:
        """The cases in rows that each lie in one run of every ranking."""
        if self._keeps_every_rank:
            return Split(self.scores.tabulator, axes)
        floors = [[own.floors for own in self._runs(axis, names, by_segment)] for axis in axes]
        part = self.segment if by_segment else None
        return self.scores.split(axes, None if self.options.method == "delong" else floors, part)

    def tabulated(
        self, split: Split, names: Sequence[str], segment: int | None, rows: Ints | None, *, contrast: bool
    ) -> tuple[Tabulated[RankLayout], list[Target]]:
        """One detector's cells and metrics, or those of two and their difference, among the split's rows."""
        merged = [
            None if self._keeps_every_rank else self._runs(axis, names, segment is not None)[segment or 0]
            for axis in split.axes
        ]
        cases = split.tabulator.tabulate(split.axes, partial(ranked_cells, runs=merged), rows)
        targets = {name: self._target(cases, name, contrast) for name in names}
        if "roc_auc" in names and self.options.method == "delong":
            error = delong.standard_error(split.tabulator.design, [axis.values for axis in split.axes], rows)
            targets["roc_auc"] = replace(targets["roc_auc"], delong=error)
        return cases, list(targets.values())

    def _target(self, cases: Tabulated[RankLayout], name: str, contrast: bool) -> Target:
        layout, limited, formula = cases.layout, METRICS[name].limited, partial(self._formula, name)
        rankings, between = range(len(layout.rankings)), contrast_of if contrast else difference_of

        def combined(first: Statistic, *second: Statistic) -> Target:
            return between(Target(first), *second) if second else Target(first)

        target = combined(*(layout.statistic(at, name, formula) for at in rankings))
        if not limited:
            return replace(target, smooth=True)
        return replace(
            target,
            step=cases.tally.noise_of_share(getattr(self._limits, limited)),
            eased=combined(*(layout.eased(at, formula) for at in rankings)).statistic,
            beside=[layout.usage(at, self._limits, limited) for at in rankings],
        )

    @cached_property
    def _keeps_every_rank(self) -> bool:
        """Whether the scores are here, and are replayed or too few to be worth cutting."""
        few = int(np.count_nonzero(self.design.gold == 1)) <= runs.MOST_LEVELS
        return self.scores.engine is None and (few or self.request.rng is not None)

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

    def _runs(self, axis: Axis, names: Sequence[str], by_segment: bool) -> list[runs.Runs]:
        """A detector's runs in each part, which are cut once for its own metrics and every pair."""
        if (key := (by_segment, axis.name, *names)) not in self._runs_cut:
            self._runs_cut[key] = self._cut(axis, names, self.segment if by_segment else None)
        return self._runs_cut[key]

    def _cut(self, axis: Axis, names: Sequence[str], part: Ints | None) -> list[runs.Runs]:
        design, classes, limited = self.design, self.scores.classes(part), METRICS[names[0]].limited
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
