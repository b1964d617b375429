"""From the tables that were opened to one table and the parts that its columns play."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from amlstats.cases import sample_file
from amlstats.cases.counting import count
from amlstats.cases.join import Joined, Side, check_ids, join
from amlstats.cases.roles import (
    PREDICTED,
    Detector,
    Roles,
    check_keys,
    find_detectors,
    for_column,
    listed,
    tags,
)
from amlstats.cases.table import Table
from amlstats.errors import InputError, suggest
from amlstats.options import LoadOptions

ATTEMPT = "attempt"


def wanted_columns(options: LoadOptions) -> list[str]:
    """Names that the header of some table should hold."""
    named = [options.label or "label", options.id or "id", options.cluster, options.weight, PREDICTED]
    return [*filter(None, named), *listed([*options.predicted, *options.score, *options.strata], [])]


def assemble(
    tables: Sequence[Table],
    options: LoadOptions,
    *,
    computed: Sequence[Table],
    known: Sequence[Detector],
    design: Mapping[str, Any],
    dataset_id: str | None,
    numbered: bool,
    by: str | None,
    labelled: bool,
) -> tuple[Table, Roles]:
    """Join the tables and find each column.

    The first table may be a sample with a ``design``, or a dataset whose ids are in ``dataset_id``.
    ``known`` are its own detectors, and ``computed`` tables hold more of its columns.
    """
    label = options.label or "label"
    if not design and not dataset_id:
        tables = sorted(tables, key=lambda table: table.find(label) is None)
    first = tables[0]
    own_id = sample_file.ID if design else dataset_id
    id = _id(first, options.id, own_id) if options.id or own_id or len(tables) > 1 else None
    if id and not numbered and len(tables) == 1:
        check_ids(first, id)
    if computed and own_id:
        sides = [Side(table, own_id, table.name, trusted=True) for table in (first, *computed)]
        first = join(sides, subset=False).table
    tables = [first, *tables[1:]]

    found = find_detectors(tables, options, known)
    joined = Joined(first, [{name: name for name in first.columns}], [None])
    if id and len(tables) > 1:
        sides = [Side(first, id, "", trusted=numbered)]
        for table, tag, own in zip(tables[1:], tags(tables)[1:], found[1:], strict=True):
            _check_sample(first, table)
            extras = [
                label,
                options.cluster,
                options.weight,
                *options.strata,
                by and by.removesuffix(":month"),
            ]
            if not own and not any(table.find(name) for name in extras if name):
                table.column(next(iter([*options.predicted, *options.score]), PREDICTED), "predicted")
            judged = table.find("prompt_sha256") or (options.id is None and not table.find(id))
            sides.append(Side(table, table.column("id" if judged else options.id or id, "id"), tag))
        joined = join(sides, subset=options.subset)

    detectors, golds, normal, normal_keys = [], {}, {}, []
    for table, own, renamed, present in zip(tables, found, joined.renamed, joined.present, strict=True):
        folded = [(d.verdict, d.name) for d in own if d.verdict]
        if column := table.find(label):
            golds[renamed[column]] = present
            folded.append((column, label))
        for column, name in folded:
            normal_keys += [renamed[column], name, column]
            if (value := for_column(options.normal_label, *normal_keys[-3:])) is not None:
                normal[renamed[column]] = value
        for d in own:
            verdict, score = (renamed.get(column or "") for column in (d.verdict, d.score))
            detectors.append(replace(d, verdict=verdict, score=score, present=present))
    if options.normal_label != LoadOptions.parse(design.get("options", {})).normal_label:
        check_keys("normal_label", options.normal_label, normal_keys)
    if labelled and not golds:
        first.column(label, "label")

    table, gold = joined.table, next(iter(golds), None)
    golds.pop(gold or "", None)
    cluster = table.column(options.cluster) if options.cluster else dataset_id and table.find(ATTEMPT)
    relabelled = bool(design) and gold not in (sample_file.LABEL, design["source_label"])
    return table, Roles(
        gold,
        tuple(detectors),
        golds,
        normal,
        id or table.find("id"),
        cluster=None if cluster == id else cluster,
        loose_clusters=bool(dataset_id) and cluster == table.find(ATTEMPT),
        strata=tuple(_stratum(name, table, detectors) for name in listed(options.strata, [table])),
        weight=options.weight and table.column(options.weight),
        drawn_by="another label" if relabelled and not design["drawn_by"] else design.get("drawn_by"),
    )


def _id(table: Table, named: str | None, own: str | None) -> str:
    return (named and table.find(named)) or table.column(own or named or "id", "id")


def _stratum(name: str, table: Table, detectors: Sequence[Detector]) -> str:
    column = table.find(name) or next((d.verdict or d.score for d in detectors if d.answers_to(name)), None)
    if column is None:
        raise InputError(f"{table.name} has no column {name!r}. {suggest(name, table.columns)}")
    return column


def _samples(table: Table) -> set[str]:
    column = table.find(sample_file.SAMPLE_ID)
    if column is None:
        return set()
    counted = count(table, [column], [])
    return set(counted.coded[column].tally(counted.count)) - {""}


def _check_sample(gold: Table, verdicts: Table) -> None:
    if verdicts.find("prompt_sha256") and _samples(verdicts) - _samples(gold):
        raise InputError(
            f"{verdicts.name} holds verdicts on a sample that {gold.name} is not. "
            "Join it to the sample file that was judged, which has the weights."
        )
