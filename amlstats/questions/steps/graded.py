"""The cases that are graded, and the inference on each metric of one detector or of a pair."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property, partial
from itertools import groupby
from typing import Any

import numpy as np

from amlstats.data.answers import Answers, any_of
from amlstats.data.rows import Rows
from amlstats.data.units import any_by
from amlstats.errors import InputError, plural
from amlstats.questions.steps.budget import Budget
from amlstats.questions.steps.ranked import Ranked
from amlstats.questions.steps.request import Request
from amlstats.questions.steps.scores import Scores, Split
from amlstats.stats.arrays import Bools, Floats, Ints, Weights, distinct, members, share
from amlstats.stats.design import ALONE, Design
from amlstats.stats.inference import Inference, Target
from amlstats.stats.layout import Axis, Layout, paired_cells, verdict_cells
from amlstats.stats.metrics import METRICS
from amlstats.stats.replay import Mulberry32, replay
from amlstats.stats.tabulate import THIN_STRATUM, Tabulated, Tabulator
from amlstats.stats.targets import of_counts, paired_contrast, paired_difference


def infer(request: Request, cases: Tabulated[Any], targets: Sequence[Target]) -> Inference:
    """Inference under a request's options. Every replay starts from the generator as it was passed."""
    options, replayer = request.options, None
    if request.rng is not None:
        rng = copy(request.rng) if isinstance(request.rng, Mulberry32) else request.rng
        replayer = partial(replay, cases.layout, resamples=options.bootstrap, rng=rng)
    return Inference(cases, targets, options, options.zero_division, replayer)


def shared_cases(rows: Rows) -> Bools | None:
    """The rows to leave out so that all detectors are graded on the same cases, if that is fair."""
    answers = rows.answers
    if len(answers) < 2:
        raise InputError("A comparison needs two or more detectors. Name their columns with predicted.")
    for name, own in answers.items():
        if own.absent is not None:
            raise InputError(
                f"The detectors were not graded on the same cases: {name} lacks "
                f"{plural(rows.design.cases(own.absent), 'case')} that another has."
            )
    left_out = any_of(own.ungraded for own in answers.values())
    if left_out is not None and not (rows.design.labelled & ~left_out).any():
        raise InputError("The detectors were not graded on the same cases: no case has an answer from all.")
    return left_out


class Graded:
    """The cases of a request that are graded: all but the rows ``left_out``."""

    def __init__(self, request: Request, left_out: Bools | None = None, design: Design | None = None) -> None:
        self.request, whole = request, design or request.design
        self.kept: Ints | slice = slice(None) if left_out is None else np.flatnonzero(~left_out)
        self.design = whole if isinstance(self.kept, slice) else whole.take(self.kept)
        segment = request.rows.segment
        self.tabulator = Tabulator(self.design, None if segment is None else segment.codes[self.kept])
        self._targets: dict[tuple[Any, ...], list[Target]] = {}
        self._axes: dict[tuple[str, Answers, bool], Axis] = {}
        self._segment_splits: dict[tuple[str, ...], Split] = {}

    @cached_property
    def segments(self) -> dict[str | None, Ints | None]:
        """The rows of each segment, after ``None`` for all cases."""
        segment, codes = self.request.rows.segment, self.tabulator.segment
        if segment is None or codes is None:
            return {None: None}
        return {None: None, **dict(zip(segment.texts, members(codes, len(segment.texts)), strict=True))}

    @cached_property
    def scores(self) -> Scores:
        engine, detectors = self.request.rows.scores, self.request.cases.roles.detectors
        columns = {detector.name: detector.score for detector in detectors if detector.score}
        return Scores(self.tabulator, engine and engine.take(self.kept), columns)

    @cached_property
    def _ranked(self) -> Ranked:
        return Ranked(self.request, self.scores)

    @cached_property
    def _budget(self) -> Budget:
        period = self.request.rows.period
        return Budget(self.request.options, self.scores, None if period is None else period[self.kept])

    def answers(self, *names: str) -> dict[str, Answers]:
        return {name: self.request.rows.answers[name] for name in names}

    def axis(self, name: str, answers: Answers | None = None, *, scores: bool = False) -> Axis:
        """A detector's verdicts or scores, unless other ``answers`` are to stand in for its own."""
        if (key := (name, answers or self.request.rows.answers[name], scores)) not in self._axes:
            self._axes[key] = self._axis(*key)  # Every segment asks for it.
        return self._axes[key]

    def _axis(self, name: str, answers: Answers, scores: bool) -> Axis:
        values = answers.score if scores else answers.verdict
        assert values is not None
        if not scores:
            return Axis(name, values[self.kept])
        threshold = next(d.threshold for d in self.request.cases.roles.detectors if d.name == name)
        most, engine = np.asarray(values[self.kept], float), self.scores.engine
        least = engine.least(self.scores.columns[name], most) if engine else None
        return Axis(name, most, -np.inf, np.inf, threshold, least)

    def metrics(
        self,
        detectors: Mapping[str, Answers],
        metrics: Sequence[str],
        rows: Ints | None = None,
        *,
        contrast: bool = False,
    ) -> Iterator[tuple[str, Inference, int]]:
        """The metrics of one detector, or of the first of two minus the second, among some rows.

        Each comes with the inference that holds it, and its place there.
        A ``contrast`` is that difference over the sum, from which `ratio_of` gives the ratio.
        """
        for _, alike in groupby(sorted(metrics, key=_family), _family):
            names = list(alike)
            first = METRICS[names[0]]
            axes = [self.axis(n, own, scores=first.of_scores is not None) for n, own in detectors.items()]
            if first.by_scheme:
                found = self._of_schemes(axes, rows, contrast)
            elif first.of_scores:
                found = self._of_scores(axes, names, rows, contrast)
            else:
                found = self._of_verdicts(self.tabulator, axes, names, rows, contrast)
            yield from ((name, found, index) for index, name in enumerate(names))

    def _of_verdicts(
        self, cases: Tabulator, axes: list[Axis], names: list[str], rows: Ints | None, contrast: bool
    ) -> Inference:
        paired = len(axes) == 2
        if (key := (paired, contrast, *names)) not in self._targets:
            own, pairing = map(self.target, names), paired_contrast if contrast else paired_difference
            self._targets[key] = list(map(pairing, own) if paired else own)
        targets, place = self._targets[key], paired_cells if paired else verdict_cells
        if METRICS[names[0]].by_amount:
            axes, place = [*axes, self._amounts_among(rows)], partial(by_amount, place)
        return infer(self.request, cases.tabulate(axes, place, rows), targets)

    @cached_property
    def _schemes(self) -> Ints:
        assert self.request.rows.design.cluster is not None
        return self.request.rows.design.cluster[self.kept]

    def _of_scores(self, axes: list[Axis], names: list[str], rows: Ints | None, contrast: bool) -> Inference:
        """In a segment or a period, a budget's threshold is taken as given. Otherwise cases are ranked."""
        by_segment, key = rows is not None, (*(axis.name for axis in axes), *names)
        given = METRICS[names[0]].limited == "alert_rate" and (by_segment or self.request.options.budget_per)
        split = self._segment_splits.get(key) if by_segment else None
        split = split or (
            self._budget.verdicts(axes) if given else self._ranked.split(axes, names, by_segment=by_segment)
        )
        segment = 0 if by_segment else None
        if rows is not None:
            self._segment_splits[key] = split
            if len(rows) and self.tabulator.segment is not None:
                segment = int(self.tabulator.segment[rows[0]])
                rows = split.tabulator.members[segment]
        if given:
            return self._of_verdicts(split.tabulator, list(split.axes), ["recall"], rows, contrast)
        return infer(self.request, *self._ranked.tabulated(split, names, segment, rows, contrast=contrast))

    def _of_schemes(self, axes: list[Axis], rows: Ints | None, contrast: bool) -> Inference:
        """Recall among the clusters, each made one case of its suspicious ones."""
        cluster = self._schemes
        chosen = np.arange(len(self.design.gold)) if rows is None else rows
        chosen = chosen[(self.design.gold[chosen] == 1) & (cluster[chosen] != ALONE)]
        scheme, example = distinct(cluster[chosen])
        ones = np.ones(len(example), np.int8)
        caught = [
            replace(a, values=any_by(scheme, a.values[chosen] == 1, len(ones)).view(np.int8)) for a in axes
        ]
        schemes = Tabulator(Design(ones, self.design.alike(chosen[example])))
        return self._of_verdicts(schemes, caught, ["recall"], None, contrast)

    @cached_property
    def amounts(self) -> Axis:
        """Each row's amount. A missed case is as large as the one that holds a random suspicious dollar."""
        assert self.request.rows.amount is not None
        amount = np.where(self.design.gold == 1, self.request.rows.amount[self.kept], 0)
        typical = _typical_amount(amount, self.design.weights) or 1
        return Axis("(amount)", amount, typical, typical)

    def _amounts_among(self, rows: Ints | None) -> Axis:
        """A segment's missed case is like its own, once it has enough suspicious cases to show that."""
        design, overall = self.design, self.amounts
        if rows is None:
            return overall
        suspicious = design.count[rows] * (design.gold[rows] == 1)
        typical = _typical_amount(np.asarray(overall.values[rows], float), design.weights.take(rows))
        if suspicious.sum() < THIN_STRATUM or not typical:
            typical = max(typical, overall.low)
        return replace(overall, low=typical, high=typical)

    def target(self, name: str) -> Target:
        return of_counts(METRICS[name], self.request.options.prevalence)


def _typical_amount(amount: Floats, weights: Weights) -> float:
    """The size-biased mean, from totals whose last digit does not depend on the order of the rows."""
    money, together = weights.times(amount), np.zeros(len(amount), np.int8)
    return float(share(money.times(amount).by(together, 1), money.by(together, 1))[0])


def _family(name: str) -> tuple[bool, bool, bool, str]:
    """Metrics of one family are read from the same cells."""
    metric = METRICS[name]
    return metric.of_scores is not None, metric.by_amount, metric.by_scheme, metric.limited or ""


def by_amount(place: Callable[..., Layout], values: list[Any], _: Weights) -> Layout:
    return replace(place(values[:-1]), amount=values[-1])
