"""The strata of a design: from columns or verdicts, with their true sizes where those are known."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from amlstats.data import sample_file
from amlstats.data.counting import Coded, Counted, count
from amlstats.data.labels import MISSING, WORDS, word
from amlstats.data.roles import Roles
from amlstats.data.segments import BLANK, groups
from amlstats.errors import InputError, plural, some, suggest
from amlstats.options import MAX_GROUPS, LoadOptions
from amlstats.stats.arrays import Floats, Ints, distinct, ratio, total_by
from amlstats.stats.design import GOLD, Design

UNEVEN_REVIEW = 5.0
"""Standard errors by which alerts and non-alerts may differ in how often they were labelled."""


def stratify(
    design: Design,
    counted: Counted,
    verdicts: Mapping[str, Ints],
    roles: Roles,
    options: LoadOptions,
    segment: Coded | None,
    labels: bool,
) -> Design:
    """The design with the strata that the options, or a sample file, declare.

    Without ``labels``, every case stands for itself, so strata matter only if the cases have weights.
    """
    if not labels and not (roles.weight or options.population):
        return design
    parts, drawn_by = _declared(design, counted, verdicts, roles, options)
    columns = [part.codes for part in parts]
    unlabelled = options.unlabelled if labels and design.reweighted else None
    if unlabelled == "drop":
        columns.append(design.labelled.view(np.int8))
    if unlabelled == "reweight" and not parts:
        if not verdicts:
            raise InputError("To reweight, name the strata in which cases were labelled, or set threshold.")
        columns, drawn_by = list(verdicts.values()), set(verdicts)
    known_sizes = options.population or roles.drawn_by is not None
    if unlabelled == "reweight" and segment and not known_sizes and _known_without_label(segment, design):
        columns.append(segment.codes)
    if not columns:
        return design
    stratum, example = distinct(*columns)
    if len(example) > MAX_GROUPS:
        raise InputError(f"That makes {len(example):,} strata. The limit is {MAX_GROUPS:,}.")
    design = replace(design, stratum=stratum, drawn_by=frozenset(drawn_by))
    if unlabelled == "reweight":
        _check_evenly_labelled(design, verdicts)
    names = ["/".join(part.texts[part.codes[row]] for part in parts) for row in example]
    return _with_totals(design, names, counted, roles, options)


def _declared(
    design: Design, counted: Counted, verdicts: Mapping[str, Ints], roles: Roles, options: LoadOptions
) -> tuple[list[Coded], set[str]]:
    """The values of the strata columns, and the detectors, or `GOLD`, that they say made the strata."""
    if options.population and (roles.weight or not roles.strata):
        raise InputError(
            "population takes the place of weight, and needs strata to name the column it counts."
        )
    parts = [part for name in roles.strata if (part := _part(name, counted, verdicts, roles))]
    if roles.strata and not parts:
        raise InputError(
            f"To stratify by the score {roles.strata[0]!r}, set threshold, or add its column of bands."
        )
    detectors = {d.name for d in roles.detectors if any(map(d.answers_to, roles.strata))}
    if detectors and not (design.weighted or options.population):
        raise InputError(
            f"The cases were sampled by the verdicts of {some(sorted(detectors))}, so they need weight, or "
            "population as in {'alert': 500, 'non-alert': 50000}."
        )
    others = GOLD if roles.label in roles.strata else None, roles.drawn_by
    return parts, detectors | {name for name in others if name is not None}


def _check_evenly_labelled(design: Design, verdicts: Mapping[str, Ints]) -> None:
    for name, verdict in verdicts.items():
        if unevenly_labelled(design, verdict):
            raise InputError(
                f"Within the strata, the alerts of {name!r} were labelled at another rate than its "
                f"non-alerts, so one cannot stand for the other. Add {name!r} to strata."
            )


def _with_totals(
    design: Design, names: list[str], counted: Counted, roles: Roles, options: LoadOptions
) -> Design:
    """The design with the true size of each named stratum, if a plan, the options or a sample gives it."""
    if roles.planned:
        return _as_planned(design, names, roles)
    if options.population:
        sizes = _totals(names, total_by(design.stratum_of, design.count) / design.runs, options.population)
        return replace(design, totals=sizes * design.runs)
    if roles.drawn_by is None or design.weight is None:
        return design
    as_drawn = roles.strata == (counted.table.find(sample_file.STRATUM),) and len(set(names)) == len(names)
    return replace(design, totals=_sample_totals(names, counted, roles) if as_drawn else design.sizes)


def _as_planned(design: Design, names: list[str], roles: Roles) -> Design:
    """The design of a planned review. The strata that have no case here come last."""
    if roles.weight != sample_file.WEIGHT or not set(names) <= set(roles.planned):
        raise InputError("A review's plan says how it was drawn. Leave out strata, weight and population.")
    strata = [roles.planned[name] for name in dict.fromkeys([*names, *roles.planned])]
    return replace(
        design,
        totals=np.array([cases * design.runs for cases, _ in strata], float),
        drawn_by=frozenset(strata[0][1]),
        unseen=tuple(verdicts for _, verdicts in strata[len(names) :]),
    )


def _known_without_label(segment: Coded, design: Design) -> bool:
    """Whether unlabelled cases have a segment, as they have a month and do not have a typology."""
    names = (segment.texts[code] for code in np.unique(segment.codes[~design.labelled]))
    return any(name != BLANK and WORDS.get(word(name)) != MISSING for name in names)


def _sample_totals(names: list[str], counted: Counted, roles: Roles) -> Floats:
    """What each stratum of the whole sample stands for, though only a part may have labels and verdicts.

    Strata that the part lacks come last.
    """
    assert roles.weight is not None
    whole = count(counted.table, roles.strata, [roles.weight])
    strata = groups(sample_file.STRATUM, whole.coded[roles.strata[0]], whole.count)
    totals = total_by(strata.codes, whole.count * whole.numbers(roles.weight))
    sizes = {name.casefold(): size for name, size in zip(strata.texts, totals, strict=True)}
    return np.array([sizes.pop(name.casefold()) for name in names] + list(sizes.values()))


def unevenly_labelled(design: Design, verdict: Ints) -> bool:
    """Whether being labelled depends on the verdict within some stratum, beyond all doubt."""
    assert design.stratum is not None
    slot, slots = 2 * design.stratum + verdict, 2 * int(design.stratum.max()) + 2
    cases = total_by(slot, design.count, slots).reshape(-1, 2)
    labelled = total_by(slot, design.count * design.labelled, slots).reshape(-1, 2)
    share = labelled.sum(1) / cases.sum(1)
    variance = share * (1 - share) * ratio(cases.prod(1), cases.sum(1))
    gap = np.abs(labelled[:, 1] - share * cases[:, 1])
    return bool((gap > UNEVEN_REVIEW * np.sqrt(variance) + 3).any())


def _part(name: str, counted: Counted, verdicts: Mapping[str, Ints], roles: Roles) -> Coded | None:
    """The values of one of the strata columns. A score with no threshold only says what made the others."""
    if name not in counted.coded:
        detector = next(d for d in roles.detectors if d.score == name)
        return Coded(verdicts[detector.name], ["0", "1"]) if detector.name in verdicts else None
    if blank := counted.coded[name].tally(counted.count).get(""):
        raise InputError(f"Column {name!r} gives no stratum for {plural(blank, 'case')}. Each needs one.")
    return groups(name, counted.coded[name], counted.count)


def _totals(names: list[str], cases: Floats, population: Mapping[str, float]) -> Floats:
    sizes = {}
    for key, size in population.items():
        meaning = WORDS.get(word(key), MISSING)
        matches = {name for name in names if word(name) == word(key)}
        matches = matches or {name for name in names if MISSING != meaning == WORDS.get(word(name))}
        if len(matches) != 1:
            raise InputError(
                f"population names the stratum {key!r}, which has no case here. {suggest(key, names)}"
            )
        sizes[name := matches.pop()] = size
        if size < (sampled := cases[names.index(name)]):
            raise InputError(f"population gives {key!r} {size:,.0f} cases, but {sampled:,.0f} are here.")
    if lacking := [name for name in names if name not in sizes]:
        raise InputError(f"population gives no size for the strata {some(lacking)}.")
    return np.array([sizes[name] for name in names])
