"""The rows that results are made of."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Literal, NamedTuple, TypeVar

from amlstats.errors import InputError
from amlstats.results.wording.metrics import WORDS
from amlstats.results.wording.notes import note_text
from amlstats.results.wording.numbers import Scale
from amlstats.stats.arrays import Floats
from amlstats.stats.metrics import about
from amlstats.stats.power import Reach

Row = TypeVar("Row")
Key = TypeVar("Key")


def grouped(rows: Iterable[Row], key: Callable[[Row], Key]) -> dict[Key, list[Row]]:
    """The rows of each key, in the order in which they come."""
    groups: dict[Key, list[Row]] = {}
    for row in rows:
        groups.setdefault(key(row), []).append(row)
    return groups


@dataclass(frozen=True)
class Counts:
    """A confusion matrix, in raw cases: never weighted."""

    detector: str
    group: str | None
    tp: int
    fp: int
    tn: int
    fn: int


NoValue = Literal["undefined", "empty stratum", "one class", "unknown alerts"]
Misleading = Literal["collapsed", "inverted", "unseen false alerts"]
Weak = Literal["too wide", "thin group", "undefined resamples", "weights alone"]


class Note(NamedTuple):
    """A caveat on an estimate, and the counts that its sentence in wording/notes.py names."""

    kind: NoValue | Misleading | Weak
    counts: tuple[int, ...] = ()


@dataclass(frozen=True, repr=False)
class Estimate:
    """One metric of one detector, with its interval. What is undefined is NaN, and ``note`` says why.

    Attributes
    ----------
    method
        The method that this row really got.
    as_sampled
        The figure with no weights and at the sample's own prevalence, where that is another.
    worst, best
        What the unanswered cases could make the figure, if there are any.
    notes
        The caveats, as values. ``note`` is their text.
    """

    detector: str
    group: str | None
    metric: str
    estimate: float
    low: float = math.nan
    high: float = math.nan
    method: str | None = None
    note: str | None = field(init=False)
    undefined_resamples: int = 0
    as_sampled: float | None = None
    worst: float | None = None
    best: float | None = None
    normal_cases_needed: int | None = None
    notes: tuple[Note, ...] = field(default=(), repr=False)
    _weight: float = field(default=0, compare=False, repr=False)
    _reach: Reach | None = field(default=None, compare=False, repr=False)
    _resamples: Callable[[], Floats] | None = field(default=None, compare=False, repr=False)

    derived: ClassVar = ("width",)

    def __post_init__(self) -> None:
        text = "; ".join(note_text(self.metric, *note) for note in self.notes)
        object.__setattr__(self, "note", text or None)

    @property
    def width(self) -> float:
        return self.high - self.low

    @property
    def telling(self) -> bool:
        """Whether the estimate says anything: a precision of 100% does not if false positives go unseen."""
        return not math.isnan(self.estimate) and not (self.normal_cases_needed and self.estimate in (0, 1))

    @property
    def standing(self) -> float:
        """A key that sorts one metric's estimates best first, and the undefined ones last."""
        if math.isnan(self.estimate):
            return math.inf
        return self.estimate if about(self.metric).better == "lower" else -self.estimate

    @property
    def resamples(self) -> Floats:
        """The metric in each resample of the textbook bootstrap; NaN where it is undefined."""
        if self._resamples is None:
            raise InputError(
                "Only a result with intervals has resamples, and it loses them when it is pickled."
            )
        return self._resamples()

    @property
    def scale(self) -> Scale:
        return Scale(WORDS[self.metric].percent)

    def show(self, value: float | None) -> str:
        return self.scale.value(value)

    @property
    def interval(self) -> str:
        return self.scale.span(self.low, self.high)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_resamples": None}

    def __float__(self) -> float:
        return self.estimate

    def __str__(self) -> str:
        return self.scale.figure(self.estimate, self.low, self.high)

    def __repr__(self) -> str:
        return f"{WORDS[self.metric].title} {self}" + (f": {self.note}" if self.note else "")


@dataclass(frozen=True)
class Comparison:
    """One metric of detector ``a`` minus that of ``b``, on the same cases.

    Attributes
    ----------
    p_adjusted
        The p-value after Holm's correction within the metric. It alone names the ``winner``.
    overlap
        Whether the two detectors' own intervals overlap: the simpler and blunter rule.
    cases_needed
        For an undecided pair, the cases in all, at the present mix, that would give 80% power.
    short_of, short_needed
        The kind of case that this metric depends on, and how many of that kind that makes.
    more_needed
        How many more of that kind that is; of any kind, if there is no ``short_of``.
    too_small
        No study of a sensible size would find this difference, so none is planned.
    interval_disagrees
        The interval is by another ``method`` and contradicts the test, which is the one to believe.
    """

    a: str
    b: str
    metric: str
    delta: float
    low: float
    high: float
    method: str | None
    test: Literal["mcnemar", "guarded", "delong"] | None
    p_value: float
    p_adjusted: float = math.nan
    winner: str | None = None
    overlap: bool | None = None
    cases_needed: int | None = None
    short_of: str | None = None
    short_needed: int | None = None
    more_needed: int | None = None
    too_small: bool = False
    interval_disagrees: bool = False
    _reach: Reach | None = field(default=None, compare=False, repr=False)

    def reversed(self) -> "Comparison":
        """The same comparison as ``b`` minus ``a``."""
        reach = self._reach and -self._reach
        return replace(
            self, a=self.b, b=self.a, delta=-self.delta, low=-self.high, high=-self.low, _reach=reach
        )

    def __str__(self) -> str:
        return Scale(WORDS[self.metric].percent, difference=True).figure(self.delta, self.low, self.high)


def find_pair(pairs: Iterable[Comparison], a: str, b: str, metric: str) -> Comparison | None:
    """The comparison of ``a`` minus ``b``, whichever way round it was made."""
    for pair in pairs:
        if pair.metric == metric and {pair.a, pair.b} == {a, b}:
            return pair if pair.a == a else pair.reversed()
    return None


@dataclass(frozen=True)
class Ratio:
    """One metric of detector ``a`` over that of ``b``, on the same cases. A limit may be infinite."""

    a: str
    b: str
    metric: str
    estimate: float
    low: float
    high: float
    method: str | None
    _reach: Reach | None = field(default=None, compare=False, repr=False)
    """On the scale of (a - b) / (a + b)."""

    scale: ClassVar = Scale(percent=False)

    @property
    def interval(self) -> str:
        return self.scale.span(self.low, self.high)

    def reversed(self) -> "Ratio":
        """The same as ``b`` over ``a``."""
        inverses = (1 / value if value else math.inf for value in (self.estimate, self.high, self.low))
        estimate, low, high = inverses
        return Ratio(
            self.b, self.a, self.metric, estimate, low, high, self.method, self._reach and -self._reach
        )

    def __str__(self) -> str:
        return self.scale.figure(self.estimate, self.low, self.high)


@dataclass(frozen=True)
class Rank:
    """The ranks that a detector could hold, given the pairs that were decided."""

    detector: str
    metric: str
    best: int
    worst: int

    def __str__(self) -> str:
        return str(self.best) if self.best == self.worst else f"{self.best} to {self.worst}"


@dataclass(frozen=True)
class Gate:
    """A requirement and how it came out. For a difference or a ``ratio``, ``pair`` names the two detectors.

    An inconclusive one has a plan to settle it, in the same fields as a `Comparison`. With ``too_small``,
    the estimate lies too near the limit for that. A requirement on ``each`` segment has a gate in every one.
    """

    requirement: str
    detector: str
    verdict: Literal["passed", "failed", "inconclusive"]
    metric: str
    estimate: float
    low: float
    high: float
    at_most: bool
    limit: float
    pair: tuple[str, str] | None = None
    cases_needed: int | None = None
    short_of: str | None = None
    short_needed: int | None = None
    more_needed: int | None = None
    too_small: bool = False
    group: str | None = None
    each: Literal["segment", "period"] | None = None
    ratio: bool = False
    only_alerts: bool = False
    """It cannot be met, whatever its interval: the cases may be only the alerts of a detector in it."""

    derived: ClassVar = ("evidence",)

    @property
    def subject(self) -> str:
        """The detector that has to meet it."""
        return self.pair[0] if self.pair else self.detector

    @property
    def scale(self) -> Scale:
        if self.ratio:
            return replace(Ratio.scale, limits=[self.limit])
        return Scale(WORDS[self.metric].percent, self.pair is not None, [self.limit])

    @property
    def evidence(self) -> str:
        """The estimate and its interval, as text."""
        return self.scale.figure(self.estimate, self.low, self.high)

    def judges(self, row: Estimate | Comparison) -> bool:
        if isinstance(row, Comparison):
            overall_difference = self.group is None and not self.ratio
            return overall_difference and (self.metric, self.pair) == (row.metric, (row.a, row.b))
        return (self.metric, self.detector, self.group) == (row.metric, row.detector, row.group)


@dataclass(frozen=True)
class Contrast:
    """One segment's metric against that of all the others. Holm's ``p_adjusted`` decides ``differs``."""

    detector: str
    group: str
    metric: str
    estimate: float
    rest: float
    p_value: float
    p_adjusted: float = math.nan
    differs: bool = False

    derived: ClassVar = ("delta",)

    @property
    def delta(self) -> float:
        return self.estimate - self.rest


@dataclass(frozen=True)
class Repeats:
    """What a detector's repeated runs show.

    Attributes
    ----------
    agreement
        The chance that two runs give a case the same verdict.
    narrowing_by_runs, narrowing_by_cases
        The share by which twice the runs would narrow each rate's interval, and twice the cases any.
    """

    detector: str
    runs: int
    agreement: Estimate
    narrowing_by_runs: Mapping[str, float]
    narrowing_by_cases: float = 1 - math.sqrt(1 / 2)


@dataclass(frozen=True)
class Cost:
    """What asking a detector once about one case takes, on average."""

    detector: str
    tokens: float | None
    seconds: float | None
