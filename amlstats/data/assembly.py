"""From the tables that were opened to one table and the parts that its columns play."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain

from amlstats.data import sample_file
from amlstats.data.answers import present_rows
from amlstats.data.counting import count
from amlstats.data.ids import NO_COLUMN, check_ids
from amlstats.data.join import POSITION, join, joined_names, present_flag, with_positions
from amlstats.data.labels import word
from amlstats.data.long_form import gather, spread
from amlstats.data.roles import (
    PREDICTED,
    Detector,
    Roles,
    check_keys,
    find_detectors,
    for_column,
    listed,
    settle_detectors,
    tags,
    with_details,
)
from amlstats.data.sample_file import SAMPLE_ID
from amlstats.data.segments import find_key
from amlstats.data.source import Source
from amlstats.data.subset import keep_only
from amlstats.data.units import owner_keys
from amlstats.errors import InputError
from amlstats.io.table import Table
from amlstats.options import LoadOptions

ATTEMPT = "attempt"
_JUDGED = "prompt_sha256"
"""A column that only the judge's verdict files have."""
_LIKE_AN_ID = ("case_id", "caseid", "transaction_id", "transactionid", "txn_id")
"""Where there is no column ``id``, repeats in one of these are refused as they would be there."""
_LIKE_A_WEIGHT = re.compile(
    r"(?i)(sampl(e|ing)|samp|survey|design|case|row|obs|final|pop(ulation)?|freq(uency)?|ipw?|p|"
    r"(inverse|inv)?.?prob(ability)?)?[ _.-]?(weights?|wg?ts?|ipw)|样本权重|抽样权重|权重"
)


def _case_columns(options: LoadOptions, by: Sequence[str], tables: Sequence[Table]) -> list[str]:
    """The named columns that describe a case, whichever detector answers it."""
    lists = listed([*options.strata, *options.only, *by], tables)
    named = [options.label or "label", options.cluster, options.weight, options.amount, *lists]
    return [name.removesuffix(":month") for name in named if name]


def columns_named(options: LoadOptions, by: Sequence[str] = ()) -> list[str]:
    """The columns that the options name or imply, but for the id."""
    answers = [PREDICTED, options.detector, options.run, *listed([*options.predicted, *options.score], [])]
    return [*_case_columns(options, [*options.unit, *by], []), *filter(None, answers)]


def assemble(
    source: Source, options: LoadOptions, known: Sequence[Detector], *, by: Sequence[str], labelled: bool
) -> tuple[Table, Roles]:
    """Join the tables and find each column. The table with the gold labels leads.

    ``known`` are the detectors that a sample or dataset holds, which serve where none are named.
    """
    label = options.label or "label"
    tables = source.tables if source.id else sorted(source.tables, key=lambda t: t.find(label) is None)
    if labelled:
        tables[0].column(label, "label")
    found = find_detectors(tables, options, known)
    id = _lead_id(tables, source, options)
    _check_usable(tables, found, source, options, by)
    if options.by_position:
        tables, ids = with_positions(tables, options.id or "id"), [POSITION] * len(tables)
    else:
        ids = [id or "", *(_further_id(table, id or "", source, options) for table in tables[1:])]

    gathered = [_a_row_a_case(*parts, options, by) for parts in zip(tables, found, ids, strict=True)]
    tables = [table for table, _ in gathered]
    found = settle_detectors([own for _, own in gathered], tags(tables), options)
    names = joined_names(tables, ids, tags(tables))
    table = join(tables, ids, names, subset=options.subset, surplus=bool(source.design))
    table = keep_only(table, tables, options.only)

    roles = replace(_labels_and_answers(tables, found, names, source, options), id=id)
    roles = _with_design(roles, table, tables, source, options)
    if len(tables) == 1:  # A join checks its own ids.
        roles = replace(roles, unchecked_id=_id_to_check(tables[0], roles, source, options))
    return spread(table, roles), roles


def _check_usable(
    tables: Sequence[Table],
    found: list[list[Detector]],
    source: Source,
    options: LoadOptions,
    by: Sequence[str],
) -> None:
    """Refuse an option that these tables cannot serve, and a table that does not belong with the first."""
    if options.by_position and (options.subset or options.detector or options.run):
        raise InputError("subset, detector and run need ids to tell cases apart. Leave out by_position.")
    if options.subset and len(tables) == 1:
        raise InputError("subset lets verdict files cover part of the gold file, but there is one table.")
    if options.only and (source.design or options.population):
        raise InputError("only cannot cut up a sample whose strata have known sizes. Use by instead.")
    for option, name in ("detector", options.detector), ("run", options.run):
        if name and not any(table.find(name) for table in tables):
            tables[-1].column(name, option)
    for table, own in zip(tables[1:], found[1:], strict=True):
        if table.find(_JUDGED) and _values(table, SAMPLE_ID) - _values(tables[0], SAMPLE_ID):
            raise InputError(
                f"{table.name} holds verdicts on a sample that {tables[0].name} is not. "
                "Join it to the sample file that was judged, which has the weights."
            )
        # A file that gives nothing would have its detector missing from the result without a word.
        if not (own or any(map(table.find, columns_named(options, by)))):
            table.column(next(iter([*options.predicted, *options.score]), PREDICTED), "predicted")


def _labels_and_answers(
    tables: Sequence[Table],
    found: list[list[Detector]],
    names: Sequence[Mapping[str, str]],
    source: Source,
    options: LoadOptions,
) -> Roles:
    """The labels and detectors of all tables, under the ``names`` that the join gave their columns."""
    label, detectors, golds = options.label or "label", list[Detector](), {}
    for place, (table, own, renamed) in enumerate(zip(tables, found, names, strict=True)):
        present = present_flag(place) if options.subset and place else None
        detectors += [replace(d.renamed(renamed), present=present) for d in own]
        if column := table.find(label):
            golds[renamed[column]] = present

    # normal_label may call a column by any name that it goes by.
    before = {new: old for renamed in names for old, new in renamed.items()}
    titles = dict.fromkeys(golds, label) | {d.verdict: d.name for d in detectors if d.verdict}
    keys = {column: (column, title, before[column]) for column, title in titles.items()}
    stored = source.design.get("options", {}).get("normal_label", {})
    check_keys("normal_label", options.normal_label, [*chain(*keys.values()), *stored])
    values = {column: for_column(options.normal_label, *own) for column, own in keys.items()}
    normal = {column: value for column, value in values.items() if value is not None}
    return Roles(next(iter(golds), None), tuple(detectors), dict(list(golds.items())[1:]), normal)


def _with_design(
    roles: Roles, table: Table, tables: Sequence[Table], source: Source, options: LoadOptions
) -> Roles:
    """The roles with the columns that say how the cases were sampled, and how they hang together."""
    attempt = table.find(ATTEMPT) if source.id and not source.design else None
    cluster = table.column(options.cluster) if options.cluster else attempt
    unit = tuple(find_key(name, table, tables) for name in listed(options.unit, [table]))
    if unit:
        _check_whole(table, options)
        if roles.runs > 1:
            raise InputError("Repeated runs cannot be rolled up into units. Keep one run, or leave out unit.")
        cluster = cluster if options.cluster or not owner_keys(unit) else None
    drawn_by = source.design.get("drawn_by")
    if drawn_by == "" and roles.label not in map(
        table.find, (sample_file.LABEL, source.design["source_label"])
    ):
        drawn_by = "another label"
    return replace(
        roles,
        cluster=cluster,
        loose_clusters=attempt is not None and cluster == attempt,
        strata=tuple(_stratum(name, table, roles.detectors) for name in listed(options.strata, [table])),
        weight=_weight(table, options, roles.detectors),
        drawn_by=drawn_by,
        planned=sample_file.planned(tables[0], source.design, roles.detectors),
        unit=unit,
        amount=options.amount and table.column(options.amount),
    )


def _a_row_a_case(
    table: Table, own: list[Detector], id: str, options: LoadOptions, by: Sequence[str]
) -> tuple[Table, list[Detector]]:
    """A table and its detectors, out of any long form. A verdict file declares its own runs."""
    judged = bool(table.find(_JUDGED))
    named_by, run = (name and table.find(name) for name in (options.detector, options.run))
    if judged:
        run = run or table.find("run")
        own = [_with_confidence(table, detector) for detector in own]
    own = with_details(table, own, of_calls=bool(judged or named_by or run))
    if not (named_by or run):
        return table, own
    if not own:
        table.column(PREDICTED, "predicted (or score)")
    of_case = list(filter(None, map(table.find, _case_columns(options, by, [table]))))
    return gather(table, own, id, named_by, run, of_case)


def _with_confidence(verdicts: Table, detector: Detector) -> Detector:
    """A judge's detector with its score, if every verdict came with one."""
    score = verdicts.find("score")
    if detector.score or not (score and detector.verdict):
        return detector
    counted = count(verdicts, [detector.verdict, score])
    answered, scored = (present_rows(counted, column) for column in (detector.verdict, score))
    return replace(detector, score=score) if scored.any() and scored[answered].all() else detector


def _check_whole(table: Table, options: LoadOptions) -> None:
    """Refuse to roll up anything less than all the cases of each unit."""
    weight = options.weight and options.weight != NO_COLUMN
    if weight or options.population or options.subset or (options.strata and not options.unlabelled):
        raise InputError(
            f"{table.name} is a sample, which cannot be rolled up: a unit is suspicious, or alerts, if any "
            "of its cases does, and the sample lacks some of them. Use all the cases, or sample a table "
            "that has a row for each unit."
        )


def _lead_id(tables: Sequence[Table], source: Source, options: LoadOptions) -> str | None:
    """The first table's id. Only a join on ids, or the long form, needs one."""
    table, needed = tables[0], not options.by_position and bool(tables[1:] or options.detector or options.run)
    if options.id == NO_COLUMN and not (needed or source.id or table.find(NO_COLUMN)):
        return None
    if not (options.id or source.id or needed):
        return table.find("id")
    # The option may be meant for the files that are joined to a sample or dataset.
    own = (source.id or table.find("id")) if needed or source.design else None
    return table.find(options.id or source.id or "id") or _id_column(table, own or options.id or "id", needed)


def _further_id(table: Table, lead: str, source: Source, options: LoadOptions) -> str:
    name = "id" if table.find(_JUDGED) else options.id or source.design.get("source_id") or lead
    return table.find(name) or (not options.id and table.find("id")) or _id_column(table, name, True)


def _id_column(table: Table, name: str, joined: bool) -> str:
    return table.column(name, "id", otherwise="If there are no ids, set by_position." if joined else "")


def _id_to_check(table: Table, roles: Roles, source: Source, options: LoadOptions) -> str | None:
    """The column in which counting is to look for repeats. A sample's or a dataset's is checked at once."""
    id = roles.id or (None if options.id else next(filter(None, map(table.find, _LIKE_AN_ID)), None))
    if id is None or id in (options.cluster and roles.cluster, *roles.unit):
        return None  # The rows of one id are declared to be one cluster or unit.
    if source.id and not (source.numbered and id == source.id):
        check_ids(table, id)
    return None if source.id or options.detector or options.run else id


def _stratum(name: str, table: Table, detectors: Sequence[Detector]) -> str:
    columns = (d.verdict or d.score for d in detectors if d.answers_to(name))
    return table.find(name) or next(columns, None) or table.column(name)


def _weight(table: Table, options: LoadOptions, detectors: Sequence[Detector]) -> str | None:
    """The column of weights. One that looks the part cannot go unused without the user's word."""
    if options.weight == NO_COLUMN and not table.find(NO_COLUMN):
        if sample_file.design_columns(table):
            raise InputError(f"{table.name} is a sample, and its weights cannot be switched off.")
        return None
    if options.weight or options.population:
        return options.weight and table.column(options.weight)
    for column in filter(_LIKE_A_WEIGHT.fullmatch, table.columns):
        if any(d.answers_to(column) for d in detectors):
            continue
        values = set(map(word, _values(table, column)))
        if len(values) > 1 and any(re.match(r"[.,]?\d", value) for value in values):
            raise InputError(
                f"{table.name} has an uneven column {column!r} that is not in use. Set weight to {column!r} "
                f"if it says how many cases each row stands for, or to {NO_COLUMN!r} if it does not."
            )
    return None


def _values(table: Table, name: str) -> set[str]:
    column = table.find(name)
    return set(count(table, [column]).tally(column)) - {""} if column else set()
