"""How often the intervals hold the truth, design by design."""

import math
import zlib
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import numpy as np

import amlstats as aml
from benchmarks.coverage import samples, truth

METHODS = ("auto", "percentile")
COMPARED = 200
COUNTS = ("recall", "precision", "fpr", "f1")
SCORES = ("roc_auc", "average_precision", "recall_at_fpr", "recall_at_budget")
AGREEMENT = ("agreement", "kappa", "positive_agreement")
TRUTH_SCALE = 400
"""The truth is read from a sample this many times as large, so its error is a 20th of a run's."""


def generator(name):
    """Each design's draws are seeded by its name alone."""
    return np.random.default_rng(zlib.crc32(name.encode()))


def design_of(sample):
    return {name: sample[name] for name in ("weight", "strata", "cluster", "by") if name in sample}


@dataclass(frozen=True)
class Design:
    """A way to draw cases, and what is asked of them. A slow one gets only ``effort`` times the runs.

    ``widest`` is the contract on its widths, as a multiple of the ideal. A design whose sample could hide
    what matters most has none: there, only a wide interval covers.
    """

    name: str
    draw: Callable
    metrics: tuple[str, ...] = COUNTS
    paired: bool = False
    options: dict = field(default_factory=dict)
    effort: float = 1
    widest: float = math.inf
    scale: int = TRUTH_SCALE

    def truths(self, rng):
        world = self.draw(rng, self.scale)
        gold = world["label"]
        weight = world.get("stands_for", np.ones(len(gold)))
        if share := self.options.get("prevalence"):
            weight = np.where(gold, share / (weight @ gold), (1 - share) / (weight @ (1 - gold))) * weight
        if self.metrics == AGREEMENT:
            return truth.of_verdicts(world["a"], world["b"], weight)
        measure = truth.of_verdicts
        if self.metrics == SCORES:
            budget = self.options["budget"] * self.scale
            measure = partial(truth.of_scores, at_fpr=self.options["at_fpr"], budget=budget)
        found = measure(gold, world["a"], weight)
        if self.paired:
            other = measure(gold, world["b"], weight)
            found |= {f"Δ {name}": found[name] - other[name] for name in self.metrics}
        return found

    def intervals(self, sample, **options):
        gold = np.where(sample["hidden"], np.nan, sample["label"]) if "hidden" in sample else sample["label"]
        options |= self.options | design_of(sample)
        if isinstance(options.get("strata"), list):  # Strata that are named by their columns need a table.
            named = {name: name for name in design_of(sample)}
            board = aml.leaderboard(sample, predicted=["a", "b"], metrics=self.metrics, **options | named)
            return {row.metric: row for row in board["a"].metrics} | {
                f"Δ {p.metric}": p for p in board.comparisons
            }
        if self.metrics == AGREEMENT:
            result = aml.agreement(gold, {n: sample[n] for n in "ab"}, metrics="recall", **options)
            return {row.metric: row for row in result.metrics}
        answers = {name: sample[name] for name in ("ab" if self.paired else "a")}
        options["score" if self.metrics == SCORES else "predicted"] = answers
        result = aml.evaluate(gold, metrics=self.metrics, **options)
        group = "1" if "by" in sample else None
        found = {row.metric: row for row in result["a"].metrics if row.group == group}
        return found | {f"Δ {pair.metric}": pair for pair in (result.comparisons if self.paired else ())}


@dataclass(frozen=True)
class Tasks:
    """Per-task scores, whose differences have a known mean."""

    name: str
    differences: Callable
    mean: float
    effort: float = 1

    def draw(self, rng, _):
        differences = self.differences(rng)
        b = rng.normal(size=len(differences))
        return b + differences, b

    def truths(self, _):
        return {"Δ mean": self.mean}

    def intervals(self, sample, **options):
        return {"Δ mean": aml.paired_bootstrap(*sample, **options).comparison}


@dataclass(frozen=True)
class Covered:
    """One metric of one design: by method, the share of intervals that held the truth, and their width.

    A width is a multiple of the ideal: the central 95% of the estimates themselves.
    """

    design: str
    metric: str
    runs: int
    coverage: dict[str, float]
    width: dict[str, float]


def cover(design, runs):
    """A run in which the metric is undefined claims nothing, and is not counted.

    The percentile method is only there for comparison, so it gets the first `COMPARED` runs.
    """
    rng = generator(design.name)
    true, seen, estimates = design.truths(rng), defaultdict(lambda: defaultdict(list)), defaultdict(list)
    for run in range(runs):
        sample = design.draw(rng, 1)
        for method in METHODS if run < COMPARED else METHODS[:1]:
            for metric, row in design.intervals(sample, method=method, seed=run).items():
                if not np.isnan(row.low):
                    seen[metric][method].append((row.low <= true[metric] <= row.high, row.high - row.low))
                    estimates[metric] += [getattr(row, "delta", None) or getattr(row, "estimate", 0)] * (
                        method == "auto"
                    )
    covered = []
    for metric, found in seen.items():
        ideal = np.ptp(np.quantile(estimates[metric], [0.025, 0.975])) or math.nan
        held, width = ({method: np.mean(found[method], axis=0)[at] for method in METHODS} for at in (0, 1))
        covered.append(
            Covered(design.name, metric, len(found["auto"]), held, {m: width[m] / ideal for m in METHODS})
        )
    return covered


def _layers(*layers, **options):
    return partial(samples.layered, layers=layers, **options)


def _heavy(events, **options):
    return _layers((300, 1, 0.2, 0.9, 0.3), (300, 100, events / 300, 0.2, 0.005), **options)


def _balanced(fpr, **options):
    return _layers((150, 999, 0, 0, fpr), (150, 1, 1, 0.9, 0), **options)  # a stratum's number is its label


def _known(**options):
    return _layers((150, 1, 1, 0.9, 0), (300, 100, 1 / 300, 0.2, 0.01), **options)


def _plain(cases, **options):
    return partial(samples.plain, cases=cases, **options)


def _clusters(clusters, **options):
    return partial(samples.clustered, clusters=clusters, **options)


def _scores(
    name,
    positives,
    negatives,
    effort,
    draw=samples.scored_at_random,
    bootstrap=1000,
    scale=TRUTH_SCALE,
    budget=None,
    **shape,
):
    limits = {
        "at_fpr": 0.05,
        "budget": budget or min(2 * positives, positives + negatives // 4),
        "bootstrap": bootstrap,
    }
    draw = partial(draw, positives=positives, negatives=negatives, **shape)
    widest = 1.3 if positives >= 100 else math.inf
    return Design(name, draw, SCORES, True, limits, effort, widest, scale)


def _second_phase(name, month, by, share, effort=1, **contract):
    draw = partial(samples.second_phase, month=month, by=by, share=share)
    return Design(name, draw, paired=True, options={"strata": by}, effort=effort, **contract)


_MONTH = _plain(10_000, prevalence=0.02, fpr=0.02, differ=0.5)
_BANK = partial(samples.bank, customers=1000, size=8)
_TINY = [(2 + n % 3, 1 + n % 17, 0.1 + n % 5 / 8, 0.6 + n % 4 / 10, 0.02 * (n % 6)) for n in range(100)]
_LOGNORMAL = partial(samples.lognormal_weights, cases=400)
_STRATA = partial(samples.clusters_in_strata, clusters=60)
_MONTHS = partial(samples.months, customers=30)
_REWEIGHT = {"unlabelled": "reweight"}

# fmt: off
FAMILIES = {
    "Plain cases": [
        Design("300 cases, FPR 1%", _plain(300, fpr=0.01), (*COUNTS, "mcc"), paired=True),
        Design("60 cases, near-perfect", _plain(60, recall=0.98, fpr=0.01), (*COUNTS, "mcc"), paired=True),
        Design("300 cases, detectors rarely differ", _plain(300, differ=0.04), paired=True),
        Design("5,000 cases", _plain(5000, fpr=0.2), (*COUNTS, "mcc"), paired=True, widest=1.2),
        Design("300 cases, `prevalence` 0.1%", _plain(300, fpr=0.01), options={"prevalence": 0.001}),
    ],
    "Weights and strata": [
        Design("balanced 300, FPR 1%", _balanced(0.01), paired=True),
        Design("balanced 300, FPR 10%, weights only", _balanced(0.1, tell=["weight"])),
        *(Design(f"heavy stratum, {events} events expected", _heavy(events)) for events in (0.3, 1, 3)),
        Design("heavy stratum, weights only", _heavy(1, tell=["weight"]), paired=True),
        Design("heavy stratum, `population`", _heavy(1, tell=["strata"]),
               options={"population": {0: 300, 1: 30_000}}),
        Design("`reweight`, 0.7 misses expected", partial(samples.reviewed, misses=0.7), options=_REWEIGHT),
        Design("`reweight`, 10 misses expected", partial(samples.reviewed, misses=10), options=_REWEIGHT),
        Design("a stratum of known cases, and a heavy one of the rest", _known(), ("recall",)),
        Design("known cases, weights only", _known(tell=["weight"]), ("recall",)),
        Design("100 strata of 2 to 4 cases", _layers(*_TINY), effort=0.4),
        Design("log-normal weights, σ 1", partial(_LOGNORMAL, sigma=1), effort=0.4),
        Design("log-normal weights, σ 1.5, errors heavier", partial(_LOGNORMAL, sigma=1.5, tilt=0.7),
               effort=0.4),
        Design("sampled in proportion to risk", partial(samples.by_risk, population=10_000), effort=0.4),
        Design("heavy stratum, a 20% segment", partial(samples.segmented, draw=_heavy(3), share=0.2)),
    ],
    "Two-phase samples": [
        _second_phase("all alerts, 10% of the rest", _MONTH, ["a", "b"], 0.1, widest=1.25),
        _second_phase("one detector's alerts, 5% of the rest", _MONTH, ["a"], 0.05),
        _second_phase("all suspicious cases, 10% of the rest", _MONTH, ["label"], 0.1, widest=1.4),
        _second_phase("customers' alerts, 10% of the rest", _BANK, ["a", "b"], 0.1, 0.5, widest=1.4),
    ],
    "Clusters": [
        Design("1,000 uneven customers", _BANK, paired=True, effort=0.5, widest=1.4),
        Design("12 months of 2,000", partial(samples.bank, customers=12, size=2000, sigma=0, launder=1,
               dirty=0.03, spread=0.2), paired=True, widest=1.5),
        Design("5 clusters of 20", _clusters(5)),
        Design("30 clusters of 20", _clusters(30), paired=True, widest=1.4),
        Design("300 clusters of 5", _clusters(300, size=5), effort=0.5),
        Design("60 clusters, log-normal sizes, σ 1.5", _clusters(60, sigma=1.5), paired=True),
        Design("60 clusters, log-normal weights", _clusters(60, sigma=1, weights=1)),
        Design("60 clusters within 2 strata", partial(_STRATA, nested=True), effort=0.5),
        Design("60 clusters across 2 strata", partial(_STRATA, nested=False), effort=0.5),
        Design("30 clusters across 12 strata, 15% always wrong", _MONTHS, effort=0.4),
        Design("the same with `population`", _MONTHS,
               options={"population": dict.fromkeys(range(12), 12_000)}, effort=0.3),
        Design("60 clusters, a 30% segment", partial(samples.segmented, draw=_clusters(60), share=0.3),
               effort=0.4),
    ],
    "Scores": [
        _scores("10 positives in 500", 10, 490, 0.6),
        _scores("50 positives in 1,000", 50, 950, 0.6),
        _scores("120 positives in 1,200", 120, 1080, 0.6),
        _scores("500 positives in 2,500", 500, 2000, 0.6),
        _scores("the same, AUC 0.97 and a budget of 50", 500, 2000, 0.4, auc=0.97, budget=50),
        _scores("50 positives, AUC 0.995", 50, 950, 0.3, auc=0.995),
        _scores("50 positives, tied scores", 50, 950, 0.4, step=0.5),
        _scores("50 positives, 150 negatives of weight 20", 50, 150, 0.3, samples.scored, weight=20),
        _scores("50 positives in clusters of 5", 50, 450, 0.3, samples.scored, size=5),
    ],
    "Large samples, drawn in pools": [
        Design("20,000 log-normal weights, σ 1.5", partial(_LOGNORMAL, cases=20_000, sigma=1.5), paired=True,
               effort=0.5, widest=1.3),
        Design("5,000 uneven customers", partial(_BANK, customers=5000, size=3), paired=True, effort=0.5,
               widest=1.3),
        _scores("10,000 positives in 20,000", 10_000, 10_000, 0.4, scale=300),
        _scores("3,000 positives in 15,000, clusters of 5", 3000, 12_000, 0.4, samples.scored, size=5),
    ],
    "Agreement": [
        Design("1,000 cases, 1% alerts", _plain(1000, prevalence=0.005, fpr=0.006, differ=0.8), AGREEMENT),
        Design("60 cases, near-identical", _plain(60, differ=0.1), AGREEMENT),
        Design("30 clusters of 20, agreement", _clusters(30), AGREEMENT, effort=0.4),
    ],
    "Per-task scores": [
        Tasks("5 tasks, normal, far from zero", lambda rng: rng.normal(3, 1, 5), 3),
        Tasks("30 tasks, normal", lambda rng: rng.normal(0.2, 1, 30), 0.2),
        Tasks("300 tasks, normal", lambda rng: rng.normal(0.2, 1, 300), 0.2, effort=0.5),
        Tasks("15 tasks, exponential", lambda rng: rng.exponential(1, 15), 1),
        Tasks("30 tasks, log-normal", lambda rng: rng.lognormal(0, 1, 30), np.exp(0.5)),
        Tasks("100 tasks, log-normal, σ 1.5", lambda rng: rng.lognormal(0, 1.5, 100), np.exp(1.125)),
        Tasks("50 tasks, 4% differ", lambda rng: rng.exponential(1, 50) * (rng.random(50) < 0.04), 0.04),
    ],
}
LIMITS = [
    Design("30 clusters across 12 strata, one in 20 always wrong", partial(_MONTHS, share=0.05), effort=0.4),
    Tasks("30 tasks, 5% of them lost by 20 times the usual gap",
          lambda rng: np.where(rng.random(30) < 0.05, -20, rng.normal(1, 0.3, 30)), -0.05),
]
"""Designs in which the sample can give no sign of what it missed."""
# fmt: on
