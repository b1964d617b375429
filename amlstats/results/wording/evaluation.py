"""What an evaluation says: the verdict, what was tested, a row for each detector, the reasons and details."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from amlstats.errors import capital, plural
from amlstats.results.records import Cost, Estimate, Gate
from amlstats.results.tables import MOST_ROWS_SHOWN, Cell, Listing
from amlstats.results.view import View
from amlstats.results.wording import calls, cases, estimates, findings, requirements, segments
from amlstats.results.wording.metrics import WORDS
from amlstats.results.wording.numbers import number, series
from amlstats.stats.metrics import about

if TYPE_CHECKING:
    from amlstats.results.evaluation import Evaluation
    from amlstats.results.result import Estimates

DEEDS = {
    "recall_at_budget": "catches {} of suspicious cases within a budget of {budget}",
    "recall_at_fpr": "catches {} of suspicious cases when up to {at_fpr} of normal ones may raise an alert",
    "recall": "catches {} of suspicious cases",
    "fpr": "raises a false alert on {} of normal cases",
    "alert_rate": "raises an alert on {} of cases",
}
WEIGHTED = "The counts are of the sample; the rates are weighted, to stand for all cases."
ONLY_ALERTS = (
    "Every case here is an alert, so the data may hold only the alerts: "
    "it then says nothing of recall or of the false positive rate, and no requirement on them can be met."
)


def metrics_shown(result: "Evaluation") -> list[str]:
    """The metrics for the first table and picture: not those that a review was never meant to give."""
    given = [row.metric for row in result.metrics if not estimates.lacks_stratum(row)]
    return list(dict.fromkeys(given)) or result.metric_names


def scorecard(
    result: "Estimates",
    caption: str,
    keys: Sequence[tuple[str, str | None]],
    metrics: Sequence[str],
    costs: Sequence[Cost] = (),
    best: Mapping[str, str | None] = {},
    noun: str = "segment",
) -> Listing:
    """A row for each detector and group in ``keys``: counts, how its requirements came out, and metrics."""
    in_part = result.read is not None and result.read.unreviewed  # Its counts would lack the misses.
    counts = {(row.detector, row.group): row for row in result.counts if not in_part}
    found = {(row.detector, row.group, row.metric): row for row in result.metrics}
    groups, cost_of = {group for _, group in keys}, {cost.detector: cost for cost in costs}
    total, sampled = estimates.total_label(groups) * (len(groups) > 1), " in the sample" * result.weighted
    header = ["detector", noun, f"caught{sampled}", f"false alerts{sampled}", "requirement"]
    named, rows = len(result.detectors) > 1 or len(keys) == 1, []
    for detector, group in keys:
        count, gates = counts.get((detector, group)), result.gates_of(detector, group)
        cells: list[str | Cell] = [result.name(detector) * named, total if group is None else group]
        cells += [f"{count.tp:,} of {count.tp + count.fn:,}", f"{count.fp:,}"] if count else ["", ""]
        cells.append(requirements.status(gates))
        for metric in metrics:
            row = found.get((detector, group, metric))
            cell = estimates.estimate_cell(row, gates) if row else Cell("")
            cells.append(
                cell._replace(mark="best") if group is None and best.get(metric) == detector else cell
            )
        rows.append(cells + calls.cost_cells(cost_of.get(detector) if group is None else None))
    return Listing(caption, header + [WORDS[metric].title for metric in metrics] + calls.COST_HEADER, rows)


def _segment_table(result: "Evaluation") -> Listing:
    noted: dict[tuple[str, str | None], list[str]] = {}
    for row in result.metrics:
        if row.group != result.metrics[0].group:
            told = noted.setdefault((row.detector, row.group), [])
            told += [f"{WORDS[row.metric].title}: {row.note}"] * bool(row.note)
    differing = [row for row in result.segments if row.differs and (row.detector, row.group) in noted]
    for found in differing:
        noted[found.detector, found.group].append(segments.remark(found))
    keys = list(noted)
    if len(keys) > MOST_ROWS_SHOWN:  # Those that the answer names are not to be cut off.
        named: set[tuple[str, str | None]] = {(row.detector, row.group) for row in differing}
        named |= {
            (g.subject, g.group)
            for g in (*result.requirements, *result.failing_segments)
            if g.verdict == "failed"
        }
        keys.sort(key=lambda key: key not in named)
    table = scorecard(result, "By segment", keys, result.metric_names)
    return replace(table, remarks=[". ".join(noted[key]) for key in keys])


def paper_table(result: "Evaluation", best: Mapping[str, str | None] = {}) -> Listing:
    assert result.read is not None
    caption = f"Results on {cases.size(result.read, result.needs_labels)}."
    if prevalence := result.settings.get("prevalence"):
        caption += f" They are restated for a prevalence of {number(prevalence)}."
    confidence = result.settings.get("confidence")
    caption = cases.caption(caption, confidence, result.placeholder)
    if confidence and any(best.values()):
        caption += (
            f" Bold: beats every other detector in paired tests, Holm-adjusted p < {1 - confidence:.3g}."
        )
    keys = list(dict.fromkeys((row.detector, row.group) for row in result.metrics))
    return scorecard(result, caption, keys, result.metric_names, result.costs, best)


def opening(result: "Estimates", failing_segments: Sequence[Gate] = ()) -> list[str]:
    """What is said before all else: that these may be the wrong cases, and who met the requirements."""
    gates, sentences = result.requirements, []
    if gates:
        but = " on all cases together, but not in every segment" * bool(failing_segments and result.passed)
        sentences.append(f"{requirements.verdict(result)}{but}.")
    if result.read and result.read.only_alerts:
        return [ONLY_ALERTS, *sentences]
    by_segment = [*(gate for gate in gates if gate.each), *failing_segments]
    return sentences + requirements.reasons(result) + segments.judged(by_segment, result.called, gates)


def _deeds(result: "Evaluation", rows: Sequence[Estimate]) -> str:
    """What one detector does, in counts where they are the whole story."""
    count, told = next(iter(result.counts), None), {row.metric: row for row in rows if row.telling}
    if count and not (result.weighted or result.repeats) and count.tp + count.fn and count.fp + count.tn:
        return (
            f"caught {count.tp:,} of {plural(count.tp + count.fn, 'suspicious case')}, and raised "
            f"{plural(count.fp, 'false alert')} among {plural(count.fp + count.tn, 'normal case')}"
        )
    limits = estimates.limits(result.settings)
    deeds = [
        deed.format("an estimated " * result.weighted + told[name].show(told[name].estimate), **limits)
        for name, deed in DEEDS.items()
        if name in told
    ]
    figures = [f"{WORDS[name].full} {row.show(row.estimate)}" for name, row in told.items()]
    return ", and ".join(deeds[:2]) or (
        f"has {series(figures, 4)}" if figures else "cannot be measured on these cases"
    )


def _verdict(result: "Evaluation") -> str:
    rows = [row for row in result.headline if row.telling]
    if len(result.detectors) == 1:
        return f"{capital(result.called(result.detectors[0]))} {_deeds(result, rows)}."
    opening = f"The {len(result.detectors)} detectors were each measured, and not tested against each other"
    ranked = sorted((row for row in rows if row.metric == rows[0].metric), key=float)
    if len(ranked) < 2:
        return f"{opening}."
    low, high = (f"{row.show(row.estimate)} ({row.detector})" for row in (ranked[0], ranked[-1]))
    return f"{opening}: {WORDS[ranked[0].metric].full} runs from {low} to {high}."


def tested(result: "Evaluation") -> str:
    names = [result.called(detector) for detector in result.detectors]
    what = series(names) if len(names) <= 4 else f"the {len(names)} detectors below"
    text = cases.what_was_tested(result, what)
    if (group := result.metrics[0].group) is not None:
        text += f" These figures are for the segment {group}."
    if prevalence := result.settings.get("prevalence"):
        text += f" The rates are restated as if {number(prevalence)} of cases were suspicious."
    return f"{text} {requirements.demands(result.requirements, len(names))}".strip()


def view(
    result: "Evaluation",
    verdict: str = "",
    reasons: Sequence[str] = (),
    tables: Sequence[Listing] = (),
    notes: Sequence[str] = (),
) -> View:
    """The view, with what a kind of evaluation adds to it. Its ``verdict`` yields to any requirement's."""
    assert result.read is not None
    gates, settings, group = result.requirements, result.settings, result.metrics[0].group
    sentences = opening(result, result.failing_segments)
    sentences += [verdict or _verdict(result)] * bool(verdict or not gates)
    sentences += [*reasons, *segments.differing(result.segments, result.called)]
    sentences += findings.band_sentences(result.bands)
    sentences += estimates.caveats(result.headline)
    sentences += calls.sentences(result.repeats, result.called)

    metrics = metrics_shown(result)
    first = [gate.metric for gate in gates] + [name for name in metrics if name.startswith("recall_at")]
    shown = list(dict.fromkeys(first + metrics))[: 3 if result.counts else 4]
    shown += [name for name in metrics if about(name).by_amount and name not in shown]
    terms = [
        estimates.terms(shown, settings),
        *[WEIGHTED] * bool(result.weighted and result.counts and not result.read.unreviewed),
    ]
    terms += [calls.TERMS] * bool(result.read.runs and result.counts)
    terms += [requirements.TERMS] * bool(gates)
    given = [row for row in result.headline if row.metric in metrics]
    order = sorted(result.ranked(), key=lambda name: requirements.standing(result.gates_of(name, group)))
    return View(
        sentences,
        [
            requirements.table(gates, result.name),
            _segment_table(result),
            *tables,
            calls.table(result.repeats),
            *findings.band_tables(result.bands, settings.get("confidence", 0)),
            estimates.estimate_table(given, settings.get("confidence"), gates),
            estimates.count_table([row for row in result.counts if row.group == group]),
        ],
        [estimates.meanings([name for name in metrics if name not in shown], settings), *notes],
        tested=tested(result),
        overview=scorecard(result, "", [(name, group) for name in order], shown, result.costs),
        terms=" ".join(terms),
        alarm=result.passed is False,
    )
