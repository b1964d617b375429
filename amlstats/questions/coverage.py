"""How often does an interval method hold the true rate?"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import bdtr

from amlstats.errors import InputError
from amlstats.options import ConfidenceOption, SeedOption, takes
from amlstats.questions.evaluation import binary_eval_with_ci
from amlstats.questions.load import from_counts
from amlstats.stats.progress import progress

MOST_CASES = 100_000


@takes(SeedOption, ConfidenceOption)
def coverage(n: int, rates: ArrayLike, *, methods: Sequence[str] = ("auto",), **options: Any) -> pd.DataFrame:
    """The chance that each method's interval holds each true rate, among ``n`` independent cases.

    Nothing is simulated: every count that could come up is given its interval and its binomial chance.
    Counts so high that their chance is under 1e-12 at every rate are taken to miss.

    Returns
    -------
    DataFrame
        A row for each true rate, and a column for each method.

    Examples
    --------
    >>> aml.coverage(150, [0.005], methods=["auto", "percentile"]).round(2).to_dict("list")
    {'auto': [0.99], 'percentile': [0.52]}
    """
    true = np.atleast_1d(np.asarray(rates, float))
    if not (isinstance(n, int) and 1 <= n <= MOST_CASES and ((true > 0) & (true < 1)).all()):
        raise InputError(f"n must be a whole number from 1 to {MOST_CASES:,}, and each rate between 0 and 1.")
    counts = np.arange(n + 1)
    counts = counts[: np.searchsorted(bdtr(counts, n, true.max()), 1 - 1e-12) + 1]
    chance = np.diff(bdtr(counts[:, None], n, true), axis=0, prepend=0)
    found = {method: np.zeros(len(true)) for method in methods}
    for count in progress(counts.tolist(), "Counts"):
        cases = from_counts(fp=count, tn=n - count)
        for method in methods:
            fpr = binary_eval_with_ci(cases, method=method, metrics="fpr", **options).fpr
            found[method] += chance[count] * ((fpr.low <= true) & (true <= fpr.high))
    return pd.DataFrame(found, index=pd.Index(true, name="true rate"))
