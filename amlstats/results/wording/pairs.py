"""Differences between two detectors, as sentences and tables."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from amlstats.errors import plural
from amlstats.results.records import Comparison, Gate, grouped
from amlstats.results.tables import Cell, Listing
from amlstats.results.view import View
from amlstats.results.wording.metrics import WORDS
from amlstats.results.wording.numbers import level, p_text, roughly
from amlstats.results.wording.requirements import scale_of

if TYPE_CHECKING:
    from amlstats.results.paired import Paired


def _remark(pair: Comparison, noun: str = "case") -> str:
    trust = f"The {pair.method} interval disagrees with the test here; believe the test."
    return f"{trust * pair.interval_disagrees} {_plan(pair, noun)}".strip()


def _plan(pair: Comparison, noun: str) -> str:
    """What would settle an undecided pair."""
    if pair.delta == 0:
        return "A tie here does not show that they are equal."
    if pair.too_small:
        return "That difference is too small for any study of a sensible size to show."
    if pair.cases_needed is None:
        return ""
    needed = f"{roughly(pair.cases_needed)} {noun}s"
    if pair.short_of and pair.short_needed not in (None, pair.cases_needed):
        needed += f", {roughly(pair.short_needed or 0)} of them {pair.short_of},"
    return f"If that difference is real, a study of about {needed} would show it 4 times in 5."


def difference(pair: Comparison, gates: Sequence[Gate] = (), noun: str = "case") -> str:
    """The difference and, if it is undecided, what would settle it."""
    scale = scale_of(pair, gates)
    text = f"The difference, {pair.a} minus {pair.b}, is {scale.value(pair.delta)}"
    return f"{text}, and could be from {scale.span(pair.low, pair.high)}. {_remark(pair, noun)}".strip()


def table(
    caption: str, pairs: Sequence[Comparison], confidence: float, gates: Sequence[Gate] = ()
) -> Listing:
    adjusted = any(pair.p_adjusted != pair.p_value for pair in pairs if pair.test)
    header = ["pair", "difference", "p", "adjusted p", "winner", "own intervals"]

    def cells(pair: Comparison) -> list[str | Cell]:
        outcome = "undecided" if pair.p_adjusted >= 1 - confidence else "they differ" if pair.test else ""
        return [
            f"{pair.a} minus {pair.b}",
            scale_of(pair, gates).cell(pair.delta, pair.low, pair.high),
            p_text(pair.p_value),
            p_text(pair.p_adjusted) * adjusted,
            pair.winner or outcome,
            {True: "overlap", False: "apart", None: ""}[pair.overlap],
        ]

    return Listing(
        f"{caption}, with {level(confidence)} intervals", header, [*map(cells, pairs)], [*map(_remark, pairs)]
    )


def tables(pairs: Sequence[Comparison], confidence: float, gates: Sequence[Gate] = ()) -> list[Listing]:
    """A table for each metric."""
    metrics = grouped(pairs, lambda pair: WORDS[pair.metric].title)
    return [table(f"Differences in {title}", own, confidence, gates) for title, own in metrics.items()]


def view(result: "Paired") -> View:
    """Of per-task scores."""
    pair = result.comparison
    verdict = f"{pair.winner} scores higher" if pair.winner else "there is no winner"
    listing = table("Difference in mean score", [pair], result.settings["confidence"])
    sentences = [f"Over {plural(result.tasks, 'task')}, {verdict}.", difference(pair, noun="task")]
    return View(sentences, [replace(listing, remarks=())])
