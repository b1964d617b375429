"""Several detectors on the same cases, with every pair compared."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from amlstats.errors import InputError
from amlstats.results import plots
from amlstats.results.evaluation import Evaluation
from amlstats.results.findings import Catches
from amlstats.results.records import Comparison, Counts, Rank, find_pair
from amlstats.results.tables import Listing
from amlstats.results.view import View
from amlstats.results.wording import leaderboard as wording
from amlstats.stats.metrics import about

MOST_SHOWN_IN_PAIRS = 4
BASELINES = "baseline", "rules"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Leaderboard(Evaluation):
    """An `Evaluation` of several detectors on the same cases, with every pair compared."""

    comparisons: tuple[Comparison, ...]
    ranks: tuple[Rank, ...]
    catches: tuple[Catches, ...] = ()
    """Where the cases that no detector flags have no labels, these decide recall."""
    left_out: int = 0
    """Cases that some detector left unanswered, and that were dropped for all."""

    def winner(self, metric: str) -> str | None:
        """The detector that beats every other on this metric, if one does."""
        name = self.metric_named(metric)
        return next((rank.detector for rank in self.ranks if rank.metric == name and rank.worst == 1), None)

    def comparison(self, a: str, b: str, metric: str) -> Comparison:
        """Detector ``a`` minus detector ``b``."""
        if pair := find_pair(self.comparisons, a, b, self.metric_named(metric)):
            return pair
        raise InputError(f"This result does not compare {a!r} with {b!r} on {metric!r}.")

    def extra_catches(self, a: str, b: str) -> Catches:
        """How many more suspicious cases ``a`` catches than ``b``, and the ratio of their recalls."""
        for pair in self.catches:
            if {pair.a, pair.b} == {a, b}:
                return pair if pair.a == a else pair.reversed()
        raise InputError(
            f"This result has no extra catches of {a!r} over {b!r}. "
            "They stand in for a recall that is undefined."
        )

    def shown_catches(self) -> list[Catches]:
        """The pairs that are shown: the way round that a requirement has them, or with the leader first."""
        required = {gate.pair for gate in self.requirements}
        pairs = [pair for pair in self.shown_comparisons() if pair.metric == "recall" and self.catches]
        found = [self.extra_catches(pair.a, pair.b) for pair in pairs]
        return [c.reversed() if c.extra < 0 and (c.a, c.b) not in required else c for c in found]

    @property
    def baseline(self) -> str:
        """The detector that the others are held against: one named baseline or rules, or else the first."""
        names = self.detectors
        return next((name for name in names if name.casefold() in BASELINES), names[0])

    @property
    def idle(self) -> list[Counts]:
        """The detectors that give suspicious and normal cases all one verdict. They win a rate by default."""
        rows = [row for row in self.counts if row.group is None and row.tp + row.fn and row.fp + row.tn]
        passes_some = bool(self.read and self.read.unreviewed)
        return [row for row in rows if not (row.tp + row.fp and (passes_some or row.tn + row.fn))]

    def beats(self, metric: str) -> dict[str, list[str]]:
        """Each detector that contends on this metric, best estimate first, and those that it beats."""
        idle = {row.detector for row in self.idle if about(metric).of_counts}
        beats: dict[str, list[str]] = {
            rank.detector: [] for rank in self.ranks if rank.metric == metric and rank.detector not in idle
        }
        for pair in self.comparisons:
            if pair.metric == metric and pair.winner and pair.a in beats and pair.b in beats:
                beats[pair.winner].append(pair.b if pair.winner == pair.a else pair.a)
        return beats

    def best(self, metric: str) -> str | None:
        """As `winner`, among the detectors that contend."""
        beats = self.beats(metric)
        return next((name for name, beaten in beats.items() if 0 < len(beaten) == len(beats) - 1), None)

    def ranked(self) -> list[str]:
        """The detectors, those that lose the fewest comparisons first, and the idle ones last."""
        losses = Counter(
            name for m in self.metric_names for beaten in self.beats(m).values() for name in beaten
        )
        idle = {row.detector for row in self.idle}
        return sorted(self.detectors, key=lambda name: (name in idle, losses[name]))

    def shown_comparisons(self) -> list[Comparison]:
        """The pairs as they are always shown: the way round that a requirement has them, or baseline first.

        Among many detectors, these are only the pairs with the baseline and those that a requirement names.
        """
        required, baseline = {gate.pair for gate in self.requirements}, self.baseline
        few, shown = len(self.detectors) <= MOST_SHOWN_IN_PAIRS, []
        for pair in self.comparisons:
            forward, backward = (pair.a, pair.b) in required, (pair.b, pair.a) in required
            if few or forward or backward or baseline in (pair.a, pair.b):
                shown.append(pair.reversed() if not forward and (backward or pair.b == baseline) else pair)
        return shown

    def parts(self) -> dict[str, Any]:
        return super().parts() | self._parts("comparisons", "ranks", *["catches"] * bool(self.catches))

    def own_view(self) -> View:
        return wording.view(self)

    def paper_table(self) -> Listing:
        return wording.paper_table(self)

    def plot_differences(
        self, metrics: Sequence[str] | str | None = None, *, ax: "plots.OnAxes" = None
    ) -> "plots.Figure":
        """Each pair's difference and interval; among many detectors, each one's from the baseline."""
        shown = self.shown_comparisons()
        pairs = [pair for name in self._chosen(metrics, ax) for pair in shown if pair.metric == name]
        if not pairs:
            raise InputError("No two detectors were compared on that metric.")
        return plots.forest.differences(self._canvas(ax), pairs, self.requirements, self.headline)

    def plot_catches(self, *, ax: "plots.OnAxes" = None) -> "plots.Figure":
        """Each pair's extra catches, where they stand in for the difference in recall."""
        if not self.catches:
            raise InputError(
                "This result has no extra catches. They stand in for a recall that is undefined."
            )
        return plots.review.catches(self._canvas(ax), self.shown_catches())

    def pictures(self) -> list["plots.Figure"]:
        found = [self.plot_catches(), self.plot()] if self.catches else [self.plot(), self.plot_differences()]
        return [*found, self.plot_bands()] if self.bands else found
