"""Is one detector really better than another?"""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any

from amlstats.errors import InputError
from amlstats.options import EvalOptions, takes
from amlstats.questions.evaluation import conclude, measure_all
from amlstats.questions.steps.comparison import decide, differences, extra_catches
from amlstats.questions.steps.graded import Graded, shared_cases
from amlstats.questions.steps.request import Request, can_give
from amlstats.results.findings import Catches
from amlstats.results.leaderboard import Leaderboard
from amlstats.results.records import Comparison, Rank
from amlstats.stats.metrics import about
from amlstats.stats.progress import progress

MOST_PAIRED_DRAWS = 200_000_000


def _differences(request: Request) -> dict[str, list[Comparison]]:
    """For each metric, every pair of the detectors that give it."""
    pairs = list(combinations(request.cases.roles.detectors, 2))
    families: dict[str, list[Comparison]] = {metric: [] for metric in request.metrics}
    for part, names in request.parts:
        graded = Graded(part, shared_cases(part.rows))
        for a, b in progress(pairs, "Pairs"):
            metrics = [metric for metric in names if can_give(a, metric) and can_give(b, metric)]
            for pair in differences(graded, a.name, b.name, metrics):
                families[pair.metric].append(pair)
    if not any(families.values()):
        raise InputError(
            "No metric applies to two of the detectors. Set threshold to get verdicts from scores."
        )
    return families


def _catches(graded: Graded, recalls: Sequence[Comparison]) -> dict[Catches, Comparison]:
    """Each pair's catches with their test, if the differences ``recalls`` lack labels and those do not."""
    if not (recalls and math.isnan(recalls[0].delta) and (graded.design.reviewed == 0).any()):
        return {}
    found = dict(extra_catches(graded, pair.a, pair.b) for pair in recalls)
    return {} if any(math.isnan(catches.extra) for catches in found) else found


def _ranks(names: Sequence[str], metric: str, pairs: Sequence[Comparison]) -> list[Rank]:
    """One metric's ranks, for detectors that come best estimate first."""
    ranks = []
    for name in names if len(names) > 1 and about(metric).better else ():
        winners = [pair.winner for pair in pairs if pair.winner and name in (pair.a, pair.b)]
        won = winners.count(name)
        ranks.append(Rank(name, metric, 1 + len(winners) - won, len(names) - won))
    return ranks


def rank(request: Request) -> Leaderboard:
    """Measure every detector and compare every pair, on the cases that all of them answered."""
    left_out, whole, confidence = shared_cases(request.rows), request.rows.design, request.options.confidence
    count, resamples = math.comb(len(request.cases.detectors), 2), request.options.bootstrap
    if count * resamples > MOST_PAIRED_DRAWS:
        raise InputError(
            f"{count:,} pairs of detectors at {resamples:,} resamples is over the limit of "
            f"{MOST_PAIRED_DRAWS:,} in all. Set bootstrap to {MOST_PAIRED_DRAWS // count:,} or fewer."
        )
    result, families = measure_all(request, shared=True), _differences(request)
    catches = _catches(Graded(request, left_out), families.get("recall", []))
    comparisons, ranks = [], []
    for metric, family in families.items():
        if metric == "recall" and catches:
            decided = decide(list(catches.values()), confidence)
            pairs = [replace(pair, delta=math.nan, low=math.nan, high=math.nan) for pair in decided]
            lead = Counter[str]()
            for own in catches:
                lead.update({own.a: int(own.extra > 0), own.b: int(own.extra < 0)})
            order = [name for name, _ in lead.most_common()]
        else:
            rows, pairs = {row.detector: row for row in result.headline if row.metric == metric}, []
            for pair in decide(family, confidence):
                x, y = rows[pair.a], rows[pair.b]
                pairs.append(replace(pair, overlap=pair.test and max(x.low, y.low) <= min(x.high, y.high)))
            defined = [name for name, row in rows.items() if not math.isnan(row.estimate)]
            order = sorted(defined, key=lambda name: rows[name].standing)
        comparisons += pairs
        ranks += _ranks(order, metric, pairs)
    board = Leaderboard(
        **vars(result),
        comparisons=tuple(comparisons),
        ranks=tuple(ranks),
        catches=tuple(catches),
        left_out=0 if left_out is None else whole.cases(left_out & whole.labelled),
    )
    return conclude(request, board)


@takes(EvalOptions)
def leaderboard(
    source: Any = None, verdicts: Any = None, *, rng: Callable[[], float] | None = None, **options: Any
) -> Leaderboard:
    """Every detector's intervals, every pair's difference and test, and ranks that admit ties.

    It takes what `binary_eval_with_ci` takes. A winner is named only on a Holm-adjusted p-value.

    Returns
    -------
    Leaderboard
        An `Evaluation` with ``comparisons``, ``ranks`` and ``winner(metric)``.

    Examples
    --------
    >>> board = aml.leaderboard([1] * 20, {"old": [1] * 10 + [0] * 10, "new": [1] * 18 + [0] * 2})
    >>> board.winner("recall"), round(board.comparison("new", "old", "recall").p_value, 4)
    ('new', 0.0078)
    """
    return rank(Request.of(source, verdicts, options, rng))
