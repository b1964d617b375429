"""What a leaderboard says: who is best, who is worst, and what is traded for what."""

import math
from dataclasses import replace
from itertools import permutations
from typing import TYPE_CHECKING

from amlstats.errors import plural
from amlstats.results.records import Comparison
from amlstats.results.tables import Listing
from amlstats.results.view import View
from amlstats.results.wording import evaluation, findings, pairs, requirements
from amlstats.results.wording.metrics import WORDS
from amlstats.results.wording.numbers import level, series, verb

if TYPE_CHECKING:
    from amlstats.results.leaderboard import Leaderboard

Beats = dict[str, list[str]]
"""On one metric: each detector, best estimate first, and those that it is shown to beat."""


def _titles(metrics: list[str], last: str = "and") -> str:
    return series([WORDS[metric].title for metric in metrics], last=last)


def _unbeaten(beats: Beats) -> list[str]:
    return [name for name in beats if not any(name in beaten for beaten in beats.values())]


def _trade(board: "Leaderboard", wins: dict[str, Beats]) -> str:
    """What the leader on one metric gives up to a detector that beats it on another."""
    swaps = (
        (x, y, one, other)
        for one, other in permutations(wins, 2)
        for x, beaten in wins[one].items()
        for y in wins[other]
        if y in beaten and x in wins[other][y]
    )
    if not (swap := next(swaps, None)):
        return ""
    x, y, *metrics = swap
    counts = {row.detector: row for row in board.counts if row.group is None}
    if not board.weighted and x in counts and y in counts:
        few, many = sorted((counts[x], counts[y]), key=lambda row: row.tp)
        if many.tp > few.tp and many.fp > few.fp:
            return (
                f"{many.detector} catches {plural(many.tp - few.tp, 'more suspicious case')} "
                f"than {few.detector}, at the cost of {plural(many.fp - few.fp, 'more false alert')}"
            )
    shown = {(row.detector, row.metric): row.show(row.estimate) for row in board.headline if row.telling}
    one, other = (
        WORDS[metric].title
        + (
            f" ({shown[winner, metric]} against {shown[loser, metric]})"
            if {(winner, metric), (loser, metric)} <= shown.keys()
            else ""
        )
        for metric, winner, loser in zip(metrics, (x, y), (y, x), strict=True)
    )
    return f"{x} beats {y} on {one}, but loses to it on {other}"


def _verdict(board: "Leaderboard", wins: dict[str, Beats]) -> list[str]:
    """The verdict on all metrics together, and any trade that it leaves unsaid."""
    names = list(dict.fromkeys(name for beats in wins.values() for name in beats))
    if not wins and len(board.idle) == len(board.detectors) - 1:
        return [f"Only {board.ranked()[0]} tells one case from another."]
    if not wins:
        return ["There is no winner: these cases give no metric on which two detectors can be ranked."]
    beaten = {name for beats in wins.values() for losers in beats.values() for name in losers}
    unbeaten, trade = [name for name in names if name not in beaten], _trade(board, wins)
    if not unbeaten:
        return [f"No detector is best on everything{': ' * bool(trade)}{trade}."]
    if not beaten:
        who = series([name for name in board.detectors if name in names], 4)
        text = f"There is no winner: the evidence does not tell {who} apart on {_titles([*wins], 'or')}."
    elif len(unbeaten) > 1:
        text = (
            f"There is no single winner: {series(unbeaten, 4)} cannot be told apart, and no other beats them."
        )
    elif won := [metric for metric in wins if board.best(metric) == unbeaten[0]]:
        rival = next(iter(beaten)) if len(names) == 2 else "every other detector"
        rest = [metric for metric in wins if metric not in won]
        text = f"{unbeaten[0]} comes out best: it beats {rival} on {_titles(won)}"
        text += f", and is not shown to be worse on {_titles(rest, 'or')}." if rest else "."
    else:
        text = f"There is no outright winner, but {unbeaten[0]} is the only detector that is never beaten."
    return [text] + [f"{trade}."] * bool(trade)


def _standing(beats: Beats, baseline: str, order: list[str]) -> str:
    """Among three or more: who leads, who is worst, and who beats the baseline."""
    leaders = sorted(_unbeaten(beats), key=order.index)
    if len(leaders) == len(beats):
        return "the evidence does not tell the detectors apart"
    worst = [name for name in beats if sum(name in beaten for beaten in beats.values()) == len(beats) - 1]
    if len(leaders) > 1:
        told = [f"{series(leaders, 4)} lead, and cannot be told apart"]
    elif len(beats[leaders[0]]) == len(beats) - 1:
        told = [f"{leaders[0]} is the best"]
    else:
        told = [f"{leaders[0]} leads, but does not beat every other"]
    above = [name for name in order if baseline in beats.get(name, ())]
    if worst:
        told.append(f"{worst[0]} is clearly the worst")
    if above and baseline not in worst and (above != leaders or len(leaders) > 1):
        told.append(f"{series(above, 4)} {verb(above, 'beat')} {baseline}")
    return "; ".join(told)


def _difference(board: "Leaderboard", pair: Comparison) -> str:
    if board.catches and pair.metric == "recall":
        return findings.catch_sentence(
            next(c for c in board.shown_catches() if {c.a, c.b} == {pair.a, pair.b}), pair
        )
    return pairs.difference(pair, board.requirements)


def _reasons(board: "Leaderboard", wins: dict[str, Beats]) -> list[str]:
    sentences, alike, shown = [], dict[str, list[str]](), board.shown_comparisons()
    order = board.ranked()
    for metric, beats in wins.items():
        if len(beats) > 2:
            alike.setdefault(_standing(beats, board.baseline, order), []).append(metric)
        elif pair := next((p for p in shown if p.metric == metric and {p.a, p.b} == set(beats)), None):
            outcome = f"{pair.winner} is better" if pair.winner else "there is no winner"
            sentences.append(f"On {WORDS[metric].title}, {outcome}. {_difference(board, pair)}")
    if any(beaten for beats in wins.values() for beaten in beats.values()):  # Or the verdict has said it all.
        sentences += [f"On {_titles(metrics)}, {text}." for text, metrics in alike.items()]
    for alerts, stem, deed in (False, "raise", "no alert at all"), (True, "flag", "every case"):
        if names := [row.detector for row in board.idle if bool(row.tp + row.fp) == alerts]:
            sentences.append(f"{series(names)} {verb(names, stem)} {deed}, and so cannot win on any rate.")
    return sentences


def _rank_table(board: "Leaderboard") -> Listing:
    metrics = list(dict.fromkeys(rank.metric for rank in board.ranks))
    found = {(rank.detector, rank.metric): str(rank) for rank in board.ranks}
    cells = [[name, *(found.get((name, metric), "") for metric in metrics)] for name in board.ranked()]
    header = ["detector", *(WORDS[name].title for name in metrics)]
    return Listing("Ranks that the cases allow", header, cells if metrics and len(cells) > 2 else [])


def paper_table(board: "Leaderboard") -> Listing:
    best = {metric: board.best(metric) for metric in board.metric_names}
    return evaluation.paper_table(board, {m: name for m, name in best.items() if name == board.winner(m)})


def view(board: "Leaderboard") -> View:
    wins = {metric: beats for metric in board.metric_names if len(beats := board.beats(metric)) > 1}
    verdict, *trade = _verdict(board, wins)
    shown = board.shown_comparisons()
    catches, confidence = board.shown_catches(), board.settings["confidence"]
    tables = [
        _rank_table(board),
        findings.catch_table(catches, [pair for pair in shown if pair.metric == "recall" and catches]),
        *pairs.tables([pair for pair in shown if not math.isnan(pair.delta)], confidence, board.requirements),
    ]
    notes = ["A difference in pt is in percentage points."] * any(
        WORDS[pair.metric].percent for pair in shown
    )
    if len(shown) < len(board.comparisons):
        notes.append(f"The differences shown are those from {board.baseline}; the result holds every pair.")
    if any(pair.overlap and pair.winner for pair in shown):
        notes.append(
            "Two detectors' own intervals can overlap though one wins: the paired test is the sharper."
        )
    found = evaluation.view(board, verdict, trade + _reasons(board, wins), tables, notes)
    if catches:
        terms = findings.CATCH_TERMS.format(level(confidence)) + f" {requirements.TERMS}" * bool(
            board.requirements
        )
        found = replace(
            found, overview=findings.catch_overview(catches), terms=terms, notes=[found.terms, *found.notes]
        )
    if board.left_out:
        left_out = (
            f" Of these, {board.left_out:,} lack an answer from some detector and are left out for all."
        )
        return replace(found, tested=found.tested + left_out)
    return found
