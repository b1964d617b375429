"""Does a detector name the right kind of laundering, and not only flag the case?"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from amlstats.data import labels
from amlstats.data.counting import Coded
from amlstats.data.roles import TYPOLOGY, Detector
from amlstats.errors import InputError
from amlstats.options import IntervalOptions, LoadOptions, takes
from amlstats.questions.steps.graded import Graded, infer
from amlstats.questions.steps.measure import estimate
from amlstats.questions.steps.request import Request
from amlstats.results.records import Estimate
from amlstats.results.typologies import NORMAL, UNNAMED, Confusion, Typologies
from amlstats.stats.arrays import Bools, Ints, distinct, total_by
from amlstats.stats.classes import OF_A_CLASS, Classes

MAX_TYPOLOGIES = 30
MOST_STRANGE_NAMES = 5
"""Of the names that no label has, the confusion matrix shows the commonest so many."""
OTHER = "(another typology)"
_SAY_NO_KIND = labels.WORDS.keys() - {*labels.TYPOLOGIES, "fraud", "laundering", "money laundering"}


def _spellings(column: Coded, suspicious: Bools, count: Ints) -> dict[str, str]:
    """The typologies of the suspicious rows, the commonest first, each with its commonest spelling."""
    cases = column.tally(count * suspicious)
    numbered = {"1"} if "2" in map(labels.word, cases) else set()
    found: dict[str, str] = {}
    for text in sorted(cases, key=lambda text: (-cases[text], text)):
        if labels.word(text) not in _SAY_NO_KIND - numbered:
            found.setdefault(labels.word(text), text)
    return found


def _classes(column: Coded, suspicious: Bools, names: dict[str, str], order: Sequence[str]) -> Ints:
    """Each row's place in ``order``, which begins with normal and ends with the unnamed."""
    place = {name: number for number, name in enumerate(order)}
    of_text = np.array([place[names.get(labels.word(text), UNNAMED)] for text in column.texts])
    return np.where(suspicious, of_text[column.codes], 0)


def _named_in(detector: Detector) -> str | None:
    return detector.details.get(TYPOLOGY, detector.verdict)


def _grade(request: Request, column: str, detector: Detector) -> tuple[list[Confusion], list[Estimate]]:
    """Nothing, if the detector names no typology."""
    own = _named_in(detector)
    if own is None or not detector.gives_verdicts:
        return [], []
    answers = request.rows.answers[detector.name]
    graded = Graded(request, answers.ungraded)
    design, alerts = graded.design, graded.axis(detector.name, answers).values == 1
    true_column, named_column = (request.rows.counted.coded[name] for name in (column, own))
    true_column, named_column = (Coded(c.codes[graded.kept], c.texts) for c in (true_column, named_column))

    known = dict(sorted(_spellings(true_column, design.gold == 1, design.count).items()))
    if not 0 < len(known) <= MAX_TYPOLOGIES:
        raise InputError(
            f"Column {column!r} gives the suspicious cases {len(known):,} typologies, and from 1 to "
            f"{MAX_TYPOLOGIES} are needed. Name the column of true typologies with typology."
        )
    said = _spellings(named_column, alerts, design.count)
    if not said:
        return [], []
    strange = [name for name in said if name not in known]
    said |= dict.fromkeys(strange[MOST_STRANGE_NAMES:], OTHER) | known
    order = [NORMAL, *known.values(), *dict.fromkeys(said[name] for name in strange), UNNAMED]
    true = _classes(true_column, design.gold == 1, known, order)
    named = _classes(named_column, alerts, said, order)

    cell, example = distinct(true, named)
    cases = total_by(cell, design.count * design.labelled) * detector.runs // design.runs
    confusion = [
        Confusion(detector.name, order[true[row]], order[named[row]], int(count))
        for row, count in zip(example, cases, strict=True)
        if count
    ]
    classes = Classes(len(known))
    targets = {(None, f"macro_{metric}"): classes.macro(metric) for metric in OF_A_CLASS} | {
        (name, metric): classes.of_class(metric, kind)
        for kind, name in enumerate(known.values(), 1)
        for metric in OF_A_CLASS
    }
    tabulated = classes.tabulate(
        graded.tabulator, *(np.minimum(codes, classes.other) for codes in (true, named))
    )
    inference = infer(request, tabulated, list(targets.values()))
    return confusion, [estimate(detector.name, key, inference, at) for at, key in enumerate(targets)]


@takes(IntervalOptions, LoadOptions)
def typologies(
    source: Any = None, verdicts: Any = None, *, typology: str | None = None, **options: Any
) -> Typologies:
    """The confusion matrix among typologies, each one's recall, precision and F1, and their macro averages.

    A detector names a typology as its verdict, or in a column such as ``predicted_typology``. One that names
    none is left out.

    Parameters
    ----------
    typology
        The column of true typologies. By default the column ``typology``, or else the label.

    Returns
    -------
    Typologies
        ``result.macro_recall`` and ``result.of("mule", "recall")`` have intervals; see also ``matrix()``.

    Examples
    --------
    >>> result = aml.typologies(["mule", "mule", "cycle", "normal"], ["mule", "cycle", "cycle", "mule"])
    >>> result.of("mule", "recall").estimate, result.macro_recall.estimate
    (0.5, 0.75)
    """
    request = Request.of(source, verdicts, options)
    cases = request.cases
    if cases.options.unit or cases.options.amount:
        raise InputError("typologies does not take unit or amount, which are for suspicious against normal.")
    if request.options.method == "delong":
        raise InputError("DeLong's method is for roc_auc, which typologies does not give.")
    column = cases.table.column(typology or cases.table.find(TYPOLOGY) or cases.roles.label or "", TYPOLOGY)
    carried = (column, *filter(None, map(_named_in, cases.roles.detectors)))
    request = replace(request, cases=replace(cases, roles=replace(cases.roles, carried=carried), _counted={}))
    graded = [_grade(request, column, detector) for detector in request.cases.roles.detectors]
    if not any(metrics for _, metrics in graded):
        raise InputError(
            "No detector names a typology, as its verdict or in a column such as 'predicted_typology'. "
            "amlstats judge asks for one with --typologies."
        )
    return Typologies(
        settings=request.settings() | {"typology": column},
        source=request.cases,
        confusion=tuple(cell for confusion, _ in graded for cell in confusion),
        metrics=tuple(row for _, metrics in graded for row in metrics),
    )
