"""Is one list of per-task scores higher than another, task for task?"""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from amlstats.errors import InputError
from amlstats.options import IntervalOptions, takes
from amlstats.questions.steps.comparison import decide, test
from amlstats.questions.steps.graded import infer
from amlstats.questions.steps.request import Request
from amlstats.results.paired import Paired
from amlstats.stats.arrays import Floats, Ints, Weights, ratio
from amlstats.stats.inference import Target
from amlstats.stats.layout import Axis, Layout, Placing
from amlstats.stats.metrics import Rate
from amlstats.stats.tabulate import Tabulator

TASKS, LOST, WON = range(3)
"""The cells: every task or, where all gaps are equal, the drawn ones; and the gaps either way."""
_GOLD, _SWAP = np.zeros(3, int), np.array([TASKS, WON, LOST])
ROUNDING = 1e-12
"""Two scores that agree to this share of their size are the same, as 0.1 + 0.2 and 0.3 are."""
ROUNDING_32 = float(np.finfo(np.float32).eps)
"""The same, where either is held in 32 bits."""


def _won_or_lost(values: list[Any], _: Weights) -> Layout:
    return Layout(cells=[LOST * (values[1] < 0) + WON * (values[1] > 0)], gold=_GOLD, swap=_SWAP)


def _by_how_much(values: list[Any], _: Weights) -> Layout:
    cells = [np.full(len(values[1]), TASKS), np.where(values[1] < 0, LOST, WON)]
    return Layout(cells=cells, gold=_GOLD, amount=np.abs(values[1]), swap=_SWAP)


def _reach(a: Floats, b: Floats, count: Ints) -> float:
    """By how much the pseudo-task differs: a little more than any task seen, if their gaps vary.

    Where few tasks differ at all, they say little of that, and it grows toward the scores' whole range.
    """
    gaps, differ = np.abs(a - b)[a != b], count @ (a != b)
    seen = gaps.max() + np.ptp(gaps) / np.sqrt(differ) if differ else 0
    return float(max(seen, np.ptp(np.append(a, b)) * (1 - differ / count.sum()) / (differ + 1)) or 1)


def _mean(gaps: Floats, reach: float) -> tuple[Placing, Target]:
    """The mean of gaps that are given as shares of ``reach``. If all are equal, the exact test applies."""
    if np.isin(np.abs(gaps).round(9), [0, 1]).all():
        won, lost = (Rate((cell,), (TASKS, LOST, WON)) for cell in (WON, LOST))
        return _won_or_lost, Target(
            lambda totals: reach * (won(totals) - lost(totals)), (-reach, reach), won, lost
        )
    return _by_how_much, Target(lambda t: reach * ratio(t[WON] - t[LOST], t[TASKS]), (-reach, reach))


@takes(IntervalOptions)
def paired_bootstrap(
    a: ArrayLike,
    b: ArrayLike,
    *,
    weight: ArrayLike | None = None,
    strata: ArrayLike | None = None,
    cluster: ArrayLike | None = None,
    rng: Callable[[], float] | None = None,
    **options: Any,
) -> Paired:
    """The mean difference between two systems' scores on the same tasks, with its interval and test.

    Parameters
    ----------
    a, b
        One score for each task, higher being better.
    weight, strata, cluster
        One value for each task.
    rng
        With ``method="percentile"``, draw task by task from this generator, as the source notes do.

    Returns
    -------
    Paired
        With ``delta``, ``low``, ``high``, ``p_value`` and ``winner``.

    Examples
    --------
    >>> result = aml.paired_bootstrap([1, 1, 0.5, 1], [0, 1, 0.5, 0.5])
    >>> result.delta, result.winner
    (0.375, None)
    """
    if np.ndim(a) != 1 or np.shape(a) != np.shape(b):
        raise InputError(
            f"a and b need one score for each task, but have the shapes {np.shape(a)} and {np.shape(b)}."
        )
    if pd.isna(np.asarray(a)).any() or pd.isna(np.asarray(b)).any():
        raise InputError("a and b must hold finite numbers. Leave out the tasks that either lacks.")
    given = options | {"score": {"a": a, "b": b}, "weight": weight, "strata": strata, "cluster": cluster}
    request = Request.of(np.ones(np.size(a), bool), None, given, rng)
    design, (first, second) = request.rows.design, (own.score for own in request.rows.answers.values())
    assert first is not None
    assert second is not None
    rounding = ROUNDING_32 if np.float32 in (np.asarray(a).dtype, np.asarray(b).dtype) else ROUNDING
    leftover = np.spacing(np.abs(first).max())  # What remains of a sum that should be 0.
    second = np.where(np.isclose(first, second, rounding, leftover), first, second)
    reach = _reach(first, second, design.count)
    gaps = Axis("(gap)", (first - second) / reach, -1, 1)
    place, mean = _mean(np.asarray(gaps.values, float), reach)
    inference = infer(request, Tabulator(design).tabulate([gaps], place), [mean])
    (comparison,) = decide([test("a", "b", "mean", inference, 0, design)], request.options.confidence)
    return Paired(
        settings=request.settings(), comparison=comparison, tasks=len(first), inputs=request.cases.inputs
    )
