"""What a review is expected to show: the read-out's own intervals, on the labels that the plan expects."""

import math
from dataclasses import replace
from itertools import combinations

import numpy as np

from amlstats.options import IntervalOptions
from amlstats.questions.review_strata import ReviewFrame
from amlstats.results.review import Outlook
from amlstats.stats.allocation import Groups
from amlstats.stats.arrays import Ints
from amlstats.stats.design import Design
from amlstats.stats.inference import Inference
from amlstats.stats.layout import Axis, paired_cells, verdict_cells
from amlstats.stats.metrics import METRICS
from amlstats.stats.tabulate import Tabulator
from amlstats.stats.targets import of_counts, paired_contrast, ratio_of

PARTS = 1024
"""Expected findings are rounded to this part of a case, so that a stratum's labels add up exactly."""
SHOWN_OVER_MARGIN = 1.43
"""A difference is shown 4 times in 5 if it is this many times the margin: (1.96 + 0.84) / 1.96."""
CLOSE = 1.1
"""The ratio of recalls up to which that holds."""
POOR_DRAW = 0.5
"""The standard deviations by which the findings among common alerts are allowed to fall short."""


def outlook(month: ReviewFrame, goal: str, strata: Groups, labels: Ints, confidence: float) -> Outlook:
    """The widest interval to expect of the goal's figure, among the detectors or their pairs."""
    seen = np.flatnonzero(labels)
    found = np.clip(np.rint(labels * strata.risk * PARTS), 1, labels * PARTS - 1)[seen] / PARTS
    verdicts = [month.verdicts(pattern) for pattern in strata.pattern]
    design = Design(
        np.repeat([1, 0], len(seen)),
        np.append(found, labels[seen] - found),
        stratum=np.tile(seen, 2),
        totals=strata.cases.astype(float),
        drawn_by=frozenset(month.detectors),
        unseen=tuple(verdicts[at] for at in np.flatnonzero(labels == 0)),
    )
    target = of_counts(METRICS["recall" if goal == "compare" else goal])
    options = IntervalOptions(confidence=confidence)
    alerts = strata.cases * (strata.pattern > 0)
    precision, outlooks = float(alerts @ strata.risk / alerts.sum()), []
    for names in combinations(month.detectors, 2 if goal == "compare" else 1):
        axes = [Axis(name, np.tile([verdicts[at][name] for at in seen], 2)) for name in names]
        cases = Tabulator(design).tabulate(axes, paired_cells if goal == "compare" else verdict_cells)
        inference = Inference(cases, [paired_contrast(target) if goal == "compare" else target], options)
        cut = inference.interval(0)
        figures = inference.estimates[0], cut.low, cut.high
        if not np.isnan(figures[0]):
            estimate, low, high = map(ratio_of if goal == "compare" else float, figures)
            outlooks.append(Outlook(precision, float(found.sum()), names, estimate, low, high))
    widest = max(outlooks, key=lambda one: one.margin)
    if goal != "compare":
        return widest
    return _allowing_for_luck(widest, float(found @ (strata.flagged_by[seen] == 2)))


def _allowing_for_luck(usual: Outlook, common: float) -> Outlook:
    """A ratio's outlook for a poor draw of the ``common`` findings, those that every detector flags.

    They are few, and the margin goes about as their inverse. The test of the extra catches does not use them.
    """
    if math.isinf(usual.margin):
        return usual
    estimate = usual.estimate
    wider = 1 + POOR_DRAW / math.sqrt(max(common, 1)) if common else 1
    low, high = (estimate * (limit / estimate) ** wider for limit in (usual.low, usual.high))
    gain = SHOWN_OVER_MARGIN * usual.margin if 1 / CLOSE < estimate < CLOSE else None
    return replace(usual, low=low, high=high, gain=gain)
