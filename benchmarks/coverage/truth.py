"""The metrics of a whole population, worked out with no code of the package."""

import numpy as np


def of_verdicts(gold, verdict, weight):
    tn, fp, fn, tp = np.bincount(2 * gold + verdict, weight, 4) / weight.sum()
    chance = (tp + fp) * (tp + fn) + (tn + fn) * (tn + fp)
    return {
        "recall": tp / (tp + fn),
        "precision": tp / (tp + fp),
        "fpr": fp / (fp + tn),
        "f1": 2 * tp / (2 * tp + fp + fn),
        "mcc": (tp * tn - fp * fn) / np.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)),
        "agreement": tp + tn,
        "kappa": (tp + tn - chance) / (1 - chance),
        "positive_agreement": 2 * tp / (2 * tp + fp + fn),
    }


def of_scores(gold, score, weight, at_fpr, budget):
    level = np.unique(-score, return_inverse=True)[1]
    positive, negative = np.bincount(level, weight * gold), np.bincount(level, weight * (1 - gold))
    tp, fp = positive.cumsum(), negative.cumsum()
    return {
        "roc_auc": 1 - positive @ (fp - negative / 2) / (tp[-1] * fp[-1]),
        "average_precision": positive @ (tp / (tp + fp)) / tp[-1],
        "recall_at_fpr": positive[fp <= at_fpr * fp[-1]].sum() / tp[-1],
        "recall_at_budget": positive[tp + fp <= budget].sum() / tp[-1],
    }
