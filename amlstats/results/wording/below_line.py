"""What the plan and the outcome of a review of non-alerts say."""

import math
from typing import TYPE_CHECKING

from amlstats.errors import capital, plural
from amlstats.results.tables import Cell, Listing
from amlstats.results.view import View
from amlstats.results.wording import cases, estimates
from amlstats.results.wording.metrics import WORDS
from amlstats.results.wording.numbers import level, number

if TYPE_CHECKING:
    from amlstats.results.below_line import BelowLine, ReviewPlan


def method(confidence: float, population: int | None) -> str:
    bound = "hypergeometric bound" if population else "binomial bound (Clopper and Pearson, 1934)"
    return (
        "The reviewed non-alerts are taken to be a simple random sample. The share of non-alerts that are "
        f"suspicious has an exact one-sided {level(confidence)} {bound}."
    )


def plan_view(plan: "ReviewPlan") -> View:
    findings, among = plan.settings["findings"], f" of the {plan.population:,}" if plan.population else ""
    found = f"at most {findings:,} of them {'is' if findings == 1 else 'are'}" if findings else "none is"
    return View(
        [
            f"Review {plan.size:,}{among} non-alerts, drawn at random.",
            f"If {found} suspicious, then with {level(plan.settings['confidence'])} confidence "
            f"under {number(plan.settings['tolerance'])} of all non-alerts are.",
        ]
    )


def plan_table(plan: "ReviewPlan") -> Listing:
    header = ["non-alerts", "to review", "may be found suspicious", "miss rate ruled out"]
    counts = (
        f"{n:,}" if n is not None else "" for n in (plan.population, plan.size, plan.settings["findings"])
    )
    caption = f"A review of non-alerts, at {level(plan.settings['confidence'])} confidence."
    return Listing(caption, header, [[*counts, number(plan.settings["tolerance"])]])


def view(result: "BelowLine") -> View:
    confidence, name = result.settings["confidence"], result.name(result.recall.detector)
    sentences = [
        f"{capital(cases.the_detector(name))} missed at most "
        f"{plural(result.most_missed, 'suspicious case')} among "
        f"{plural(result.non_alerts, 'non-alert')}, with {level(confidence)} confidence.",
        f"The review found {plural(result.found, 'suspicious case')} in {result.reviewed:,} of them, "
        f"so at most {number(result.miss_rate.high)} of non-alerts are suspicious.",
    ]
    rows = [row for row in (result.miss_rate, result.recall) if not math.isnan(row.estimate)]
    if result.caught is not None and len(rows) > 1:
        sentences.append(
            f"The alerts hold {plural(result.caught, 'suspicious case')}, "
            f"so recall is from {result.recall.interval}."
        )
    header = ["detector", "non-alerts", "reviewed", "found suspicious", "missed at most"]
    counts = (f"{n:,}" for n in (result.non_alerts, result.reviewed, result.found, result.most_missed))
    cells: list[str | Cell] = [name * bool(result.read), *counts, *map(estimates.estimate_cell, rows)]
    note = (
        "The other end of each interval is certain: it counts only the misses found. The figures are for "
        "these non-alerts, not for later ones. The binomial bound, which takes no credit for drawing without "
        f"replacement, allows {plural(result.most_missed_binomial, 'missed case')}."
    )
    return View(
        sentences,
        notes=[note],
        tested=cases.what_was_tested(result, cases.the_detector(name)),
        overview=Listing("", header + [WORDS[row.metric].title for row in rows], [cells]),
        terms="A non-alert is a case that the detector let pass. "
        + estimates.terms([row.metric for row in rows], result.settings),
    )
