"""What does each rule add to the others, and what would retiring it lose and save?"""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import combinations
from typing import Any

import numpy as np

from amlstats.errors import InputError
from amlstats.options import IntervalOptions, LoadOptions, takes
from amlstats.questions.steps.graded import Graded, by_amount, infer, shared_cases
from amlstats.questions.steps.measure import estimate
from amlstats.questions.steps.request import Request
from amlstats.results.overlap import Cover, Overlap, Rule
from amlstats.stats.arrays import Bools, Floats, Ints
from amlstats.stats.inference import Target
from amlstats.stats.layout import JOINT, OF_A, Axis, verdict_cells
from amlstats.stats.metrics import FN, FP, TP, Rate
from amlstats.stats.progress import progress

# The joint cells, in binary: the gold label, an alert of the rules in question, an alert of any other.
ONLY_FALSE, ONLY_CAUGHT = 0b010, 0b110
RATES = {
    "recall": Rate((TP,), (TP, FN)).of_finer(OF_A),
    "precision": Rate((TP,), (TP, FP)).of_finer(OF_A),
    "recall_lost": Rate((ONLY_CAUGHT,), tuple(JOINT[4:].tolist())),
    "catches_lost": Rate((ONLY_CAUGHT,), tuple(JOINT[5:].tolist())),
    "alerts_saved": Rate((ONLY_FALSE, ONLY_CAUGHT), tuple(JOINT[JOINT % 4 > 0].tolist())),
}
MOST_COVERS_WITH_INTERVALS = 10


class _RuleSet:
    """The rules' verdicts on the cases that all of them answered."""

    def __init__(self, request: Request) -> None:
        self.request, self.graded = request, Graded(request, shared_cases(request.rows))
        self.axes = {name: self.graded.axis(name) for name in request.cases.detectors}
        self.alerts = self._alerts(list(self.axes))

    @property
    def has_non_alerts(self) -> bool:
        """If not, the table may hold only the alerts, and says nothing of what all the rules miss."""
        return bool((self.alerts == 0).any())

    def _alerts(self, names: Sequence[str]) -> Ints:
        """How many of these rules flag each row."""
        total = np.zeros(len(self.graded.design.gold), np.int16)
        for name in names:
            total += self.axes[name].values.astype(np.int8, copy=False)
        return total

    def _any(self, names: Sequence[str], alerts: Ints) -> Axis:
        """Whether any of some rules alerts. If they all made the strata, then so did this."""
        declared = names and self.graded.design.drawn_by.issuperset(names)
        return Axis(names[0] if declared else "(several)", (alerts > 0).view(np.int8), high=bool(names))

    def measure(self, names: Sequence[str], title: str) -> Rule:
        """Some of the rules as one, against all the others."""
        own, others = self._alerts(names), [name for name in self.axes if name not in names]
        axes = [self._any(names, own), self._any(others, self.alerts - own)]
        cases = self.graded.tabulator.tabulate(axes, verdict_cells)
        inference = infer(self.request, cases, [Target(rate, rate=rate) for rate in RATES.values()])
        rates = {name: estimate(title, (None, name), inference, at) for at, name in enumerate(RATES)}
        totals, alerted = cases.tally.totals[:, 0], RATES["precision"]
        cells = alerted.among, alerted.hits, RATES["alerts_saved"].hits, RATES["recall_lost"].hits
        alerts, caught, only_alerts, only_caught = (self._count(totals[list(own)].sum()) for own in cells)
        rule = Rule(title, alerts, caught, only_alerts, only_caught, **rates)
        if self.request.rows.amount is None:
            return rule
        money = self.graded.tabulator.tabulate(
            [*axes, self.graded.amounts], partial(by_amount, verdict_cells)
        )
        lost = infer(self.request, money, [Target(RATES["recall_lost"], rate=RATES["recall_lost"])])
        return replace(rule, value_lost=estimate(title, (None, "value_lost"), lost, 0))

    def _count(self, cases: float) -> float:
        return float(cases) if self.graded.design.weighted else round(cases)

    @cached_property
    def _catches(self) -> tuple[Bools, Floats]:
        """Which rules flag each row of suspicious cases that is flagged at all, and the cases of each."""
        design = self.graded.design
        rows = np.flatnonzero((design.gold == 1) & (self.alerts > 0))
        flags = np.array([axis.values[rows] for axis in self.axes.values()], bool)
        return flags, design.count[rows] * design.stands_for[rows]

    def covers(self) -> list[Cover]:
        """The pairs that lose more than twice as much when retired together as the two do singly."""
        (flags, cases), names = self._catches, list(self.axes)
        by_one, by_two = (flags.sum(0) == rules for rules in (1, 2))
        alone = flags[:, by_one] @ cases[by_one]
        first, second = np.nonzero(flags[:, by_two].T)[1].reshape(-1, 2).T
        shared = np.zeros((len(names), len(names)))
        np.add.at(shared, (first, second), cases[by_two])
        found = []
        for a, b in combinations(range(len(names)), 2):
            if shared[a, b] > alone[a] + alone[b]:
                lost_a, lost_b, lost_both = map(
                    self._count, (alone[a], alone[b], alone[[a, b]].sum() + shared[a, b])
                )
                found.append(Cover(names[a], names[b], lost_a, lost_b, lost_both))
        found.sort(key=lambda cover: (not cover.either, -round(cover.lost_both, 6)))
        for at, cover in enumerate(found[:MOST_COVERS_WITH_INTERVALS]):
            both = self.measure([cover.a, cover.b], f"{cover.a} and {cover.b}")
            found[at] = replace(cover, recall_lost=both.recall_lost, catches_lost=both.catches_lost)
        return found

    def spare(self, rules: Sequence[Rule]) -> list[str]:
        """Rules that can all be retired with no catch lost here: greedily, those that save most first."""
        flags, place = self._catches[0], {name: at for at, name in enumerate(self.axes)}
        catching, spare = flags.sum(0), []
        for rule in sorted(rules, key=lambda rule: (-round(rule.only_alerts, 6), -round(rule.alerts, 6))):
            own = flags[place[rule.detector]]
            if rule.only_caught == 0 and (catching[own] > 1).all():
                catching -= own
                spare.append(rule.detector)
        return sorted(spare, key=place.__getitem__)


@takes(IntervalOptions, LoadOptions)
def overlap(source: Any = None, verdicts: Any = None, **options: Any) -> Overlap:
    """For each rule: its alerts and catches, and those that no other rule has, which retiring it would end.

    Parameters
    ----------
    source
        `Cases`, anything that `load_cases` takes, or an array of gold labels.
    verdicts
        With an array of labels, a dict of each rule's verdicts.

    Returns
    -------
    Overlap
        ``rules`` holds each rule's figures, ``covers`` the pairs that stand in for each other, and ``spare``
        a set of rules that can be retired together with no catch lost.

    Examples
    --------
    >>> result = aml.overlap([1, 1, 0, 0], {"cash": [1, 1, 1, 0], "velocity": [1, 0, 0, 1]})
    >>> [(rule.detector, rule.only_alerts, rule.only_caught) for rule in result.rules]
    [('cash', 2, 1), ('velocity', 1, 0)]
    """
    request = Request.of(source, verdicts, options)
    if request.cases.roles.runs > 1:
        raise InputError("overlap takes one verdict from each rule on each case. Pass a single run.")
    for detector in request.cases.roles.detectors:
        if not detector.gives_verdicts:
            raise InputError(f"overlap needs the verdicts of {detector.name!r}. Set threshold to get them.")
    if flagging := request.rows.flagging_all:
        raise InputError(
            f"{flagging[0]!r} flags every case, so these may be only its alerts, among which the other rules "
            "look spare. Add cases that it does not flag, and all that the others do; or leave it out."
        )
    rule_set, names = _RuleSet(request), request.cases.detectors
    rules = [rule_set.measure([name], name) for name in progress(names, "Rules")]
    together = rule_set.measure(names, "(all rules)")
    spare = rule_set.spare(rules) if together.caught > 0 else []
    return Overlap(
        settings=request.settings(),
        source=request.cases,
        rules=tuple(rules),
        together=together,
        covers=tuple(rule_set.covers()) if together.caught > 0 else (),
        recall_known=not math.isnan(together.recall.estimate) and rule_set.has_non_alerts,
        spare=tuple(spare),
        without_spare=rule_set.measure(spare, "(spare rules)") if spare else None,
    )
