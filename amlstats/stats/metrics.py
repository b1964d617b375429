"""The metrics. A new one is one entry in `METRICS`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from amlstats.stats.arrays import Floats, Statistic, ratio
from amlstats.stats.scores import Limits, Ranking

TN, FP, FN, TP = range(4)
"""The cells of one detector: twice the gold label, plus the verdict."""
ALL = (TN, FP, FN, TP)


@dataclass(frozen=True)
class Rate:
    """The share of the cases in the cells ``among`` that are in the cells ``hits``."""

    hits: tuple[int, ...]
    among: tuple[int, ...]

    def __call__(self, totals: Floats) -> Floats:
        return ratio(totals[list(self.hits)].sum(0), totals[list(self.among)].sum(0))

    @property
    def gold_classes(self) -> set[int]:
        return {cell // 2 for cell in self.among}

    @property
    def same_for_all_detectors(self) -> bool:
        """Whether the denominator is whole gold classes, which no verdict can change."""
        return len(self.among) == 2 * len(self.gold_classes)


@dataclass(frozen=True)
class Metric:
    """What a metric is. It has a formula ``of_counts`` or one ``of_scores``."""

    title: str
    meaning: str
    better: Literal["higher", "lower"] | None
    needs: Literal["suspicious", "normal"] | None
    """The kind of case whose number mostly sets the interval's width."""
    undefined: str
    of_counts: Statistic | None = None
    of_scores: Callable[[Ranking, Limits, Floats], Floats] | None = None
    least: float = 0.0
    percent: bool = True


def _f1(totals: Floats) -> Floats:
    _, fp, fn, tp = totals
    return ratio(2 * tp, 2 * tp + fp + fn)


def _mcc(totals: Floats) -> Floats:
    tn, fp, fn, tp = totals
    return ratio(tp * tn - fp * fn, np.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)))


def _kappa(totals: Floats) -> Floats:
    neither, b, a, both = totals
    return ratio(2 * (both * neither - a * b), (both + a) * (a + neither) + (both + b) * (b + neither))


_NO_POSITIVE, _NO_NEGATIVE = "there are no suspicious cases", "there are no normal cases"
_NO_ALERT, _NO_CASE = "there are no alerts", "there are no cases"
_ONE_CLASS = "it needs both suspicious and normal cases"

# fmt: off
METRICS = {
    "recall": Metric("recall", "the share of suspicious cases that raise an alert",
                     "higher", "suspicious", _NO_POSITIVE, Rate((TP,), (TP, FN))),
    "precision": Metric("precision", "the share of alerts that are truly suspicious",
                        "higher", None, _NO_ALERT, Rate((TP,), (TP, FP))),
    "fpr": Metric("FPR", "the share of normal cases that raise an alert",
                  "lower", "normal", _NO_NEGATIVE, Rate((FP,), (FP, TN))),
    "specificity": Metric("specificity", "the share of normal cases that raise no alert",
                          "higher", "normal", _NO_NEGATIVE, Rate((TN,), (FP, TN))),
    "npv": Metric("NPV", "the share of non-alerts that are truly normal",
                  "higher", None, "every case is an alert", Rate((TN,), (TN, FN))),
    "accuracy": Metric("accuracy", "the share of cases with the right verdict",
                       "higher", None, _NO_CASE, Rate((TP, TN), ALL)),
    "alert_rate": Metric("alert rate", "the share of cases that raise an alert",
                         None, None, _NO_CASE, Rate((TP, FP), ALL)),
    "false_alert_share": Metric("false-alert share", "the share of alerts that are false",
                                "lower", None, _NO_ALERT, Rate((FP,), (TP, FP))),
    "f1": Metric("F1", "the harmonic mean of recall and precision",
                 "higher", None, "there are no suspicious cases and no alerts", _f1, percent=False),
    "mcc": Metric("MCC", "the correlation of verdicts with labels", "higher", None,
                  "all labels, or all verdicts, are the same", _mcc, least=-1, percent=False),
    "roc_auc": Metric("ROC AUC", "the chance that a suspicious case outscores a normal one",
                      "higher", "suspicious", _ONE_CLASS, of_scores=Ranking.roc_auc, percent=False),
    "average_precision": Metric("average precision", "precision, averaged over the suspicious cases' scores",
                                "higher", "suspicious", _NO_POSITIVE, of_scores=Ranking.average_precision,
                                percent=False),
    "recall_at_fpr": Metric("recall at the given FPR", "the best recall whose FPR is within the limit",
                            "higher", "suspicious", _ONE_CLASS, of_scores=Ranking.recall_at_fpr),
    "recall_at_budget": Metric("recall within the budget", "the best recall whose alerts fit the budget",
                               "higher", "suspicious", _NO_POSITIVE, of_scores=Ranking.recall_at_budget),
}

AGREEMENT = {
    "agreement": Metric("agreement", "the share of cases with the same verdict",
                        None, None, _NO_CASE, Rate((TP, TN), ALL)),
    "kappa": Metric("kappa", "the agreement beyond what chance would give", None, None,
                    "both detectors give every case the same verdict", _kappa, least=-1, percent=False),
    "positive_agreement": Metric("positive agreement", "the share of alerts that the other detector shares",
                                 None, None, _NO_ALERT, _f1, percent=False),
}
"""Metrics of one detector's verdicts against another's, in the place of the gold label."""
# fmt: on


def at_prevalence(statistic: Statistic, positive: slice, negative: slice, share: float) -> Statistic:
    """The statistic after the two gold classes are rescaled so that ``share`` of cases are suspicious."""

    def restated(totals: Floats) -> Floats:
        scaled = np.empty_like(totals)
        for rows, size in (positive, share), (negative, 1 - share):
            scaled[rows] = size * ratio(totals[rows], totals[rows].sum(0))
        return statistic(scaled)

    return restated
