"""What the agreement of detectors says."""

from dataclasses import replace
from typing import TYPE_CHECKING

from amlstats.errors import plural
from amlstats.results.tables import Cell, Listing
from amlstats.results.view import View
from amlstats.results.wording import estimates, evaluation
from amlstats.results.wording.metrics import WORDS
from amlstats.stats.metrics import AGREEMENT

if TYPE_CHECKING:
    from amlstats.results.agreement import Agreement, PairAgreement


def _verdict(pairs: tuple["PairAgreement", ...]) -> str:
    ranked = sorted(pairs, key=lambda pair: pair.agreement.estimate)
    least, most = ranked[0], ranked[-1]
    low, high = (pair.agreement.show(pair.agreement.estimate) for pair in (least, most))
    if len(pairs) == 1:
        flagged = plural(most.both + most.only_a + most.only_b, "labelled case")
        return (
            f"{most.a} and {most.b} give the same verdict on {high} of cases; "
            f"of the {flagged} that either flags, both flag {most.both:,}."
        )
    return (
        f"{most.a} and {most.b} agree most, on {high} of cases; "
        f"{least.a} and {least.b} agree least, on {low}."
    )


def view(result: "Agreement") -> View:
    board, pairs, sentences = (
        result.board.own_view(),
        result.pairs,
        evaluation.opening(result.board, result.board.failing_segments),
    )
    sentences += [_verdict(pairs)] + [
        f"Agreeing is not being right: {p.a} and {p.b} give the same wrong verdict "
        f"on {plural(p.both_wrong, 'case')}."
        for p in pairs[: estimates.MOST_TOLD]
        if p.both_wrong
    ]
    header = ["pair", "both flag", "1st only", "2nd only", "neither"]
    cells = [
        [
            Cell(f"{p.a} and {p.b}"),
            *(Cell(f"{count:,}") for count in (p.both, p.only_a, p.only_b, p.neither)),
            *(estimates.estimate_cell(getattr(p, name)) for name in AGREEMENT),
        ]
        for p in pairs
    ]
    terms = estimates.terms(AGREEMENT, result.settings) + f" {evaluation.WEIGHTED}" * result.weighted
    own = estimates.meanings(result.board.metric_names, result.settings)
    return replace(
        board,
        sentences=sentences + estimates.caveats(result.metrics),
        overview=Listing("", header + [WORDS[name].title for name in AGREEMENT], cells),
        terms=terms,
        notes=[own],
    )
