"""Drawing a sample that carries its weights, from a table of any size."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any

import pandas as pd

from amlstats.cases import sample_file
from amlstats.cases.cases import Cases
from amlstats.cases.engine import literal, quote, reading
from amlstats.cases.labels import NORMAL, SUSPICIOUS, fold
from amlstats.cases.numbers import number_sql
from amlstats.cases.roles import Detector
from amlstats.cases.table import HIDDEN, ORDER, fold_name
from amlstats.errors import InputError, plural
from amlstats.load import open_cases
from amlstats.options import LoadOptions, SampleOptions, takes
from amlstats.stats.design import GOLD

MOST_DRAWN = 1_000_000
_ROW, _KEY = f"{HIDDEN}row", f"{HIDDEN}key"


class _Draw(SampleOptions, LoadOptions):
    pass


@dataclass(frozen=True)
class _Stratum:
    """The rows that meet an SQL condition, how many there are, and how many to draw."""

    name: str
    condition: str
    size: int
    drawn: int = 0


def _open(source: Any, given: Mapping[str, Any], *, labelled: bool) -> tuple[Cases, _Draw]:
    options = _Draw.parse(given)
    cases = open_cases(source, options.given(LoadOptions), labelled=labelled)
    own = cases.options
    if own.weight or own.population or (labelled and own.unlabelled == "reweight"):
        raise InputError("These cases are weighted, and so already a sample. Draw from the full data.")
    if any(detector.present for detector in cases.roles.detectors):
        raise InputError("Draw the sample from the gold file, without subset; join the verdicts afterwards.")
    return cases, options


def _text(column: str) -> str:
    return f"coalesce(CAST({quote(column)} AS VARCHAR), '')"


def _classes(cases: Cases, column: str) -> dict[int, tuple[str, int]]:
    """For each class of a column of labels or verdicts, the SQL condition and the number of rows."""
    with reading():
        found = dict(cases.current().relation.aggregate(f"{_text(column)}, count(*)").fetchall())
    meaning = fold(column, found, cases.roles.normal.get(column), cases.options)
    classes = {}
    for value in NORMAL, SUSPICIOUS:
        texts = [text for text in found if meaning[text] == value]
        classes[value] = (
            f"{_text(column)} IN ({', '.join(map(literal, texts)) or 'NULL'})",
            sum(map(found.__getitem__, texts)),
        )
    return classes


def _draw(cases: Cases, strata: list[_Stratum], seed: int) -> pd.DataFrame:
    """The rows with the lowest seeded hashes in each stratum, shuffled together, with weights and ids.

    The hash is of the id, so row order and file format change nothing. With no ids it is of the label,
    the verdicts and a running number among rows that share them, so the counts do not change either.
    """
    if sum(stratum.drawn for stratum in strata) > MOST_DRAWN:
        raise InputError(f"A sample is limited to {MOST_DRAWN:,} cases.")
    table, roles = cases.current(), cases.roles
    position = ORDER if ORDER in table.relation.columns else "row_number() OVER ()"
    rows = table.relation.project(f"*, {position} - 1 AS {_ROW}")
    alike = [
        f"lower(trim({_text(c)}))" for c in (roles.label, *(d.verdict for d in roles.detectors)) if c
    ] or ["''"]
    identity = f"trim({_text(roles.id)})" if roles.id else _ROW
    if roles.id and str(rows.project(quote(roles.id)).types[0]) in {"DOUBLE", "FLOAT"}:
        identity = rf"regexp_replace({identity}, '\.0$', '')"
    key = (
        identity
        if roles.id
        else f"{', '.join(alike)}, row_number() OVER (PARTITION BY {', '.join(alike)} ORDER BY {_ROW})"
    )
    picks = [
        f"(SELECT {_ROW}, md5(concat_ws('|', {seed}, {key})) AS {_KEY}, {literal(s.name)} AS {HIDDEN}stratum "
        f"FROM {{rows}} WHERE {s.condition} ORDER BY {_KEY} LIMIT {s.drawn})"
        for s in strata
    ]
    with reading():
        picked = table.engine.keep(table.engine.query(" UNION ALL ".join(picks), rows=rows))
        sql = (
            f"SELECT *, CAST({identity} AS VARCHAR) AS {HIDDEN}id "
            f"FROM {{rows}} JOIN {{picked}} USING ({_ROW}) ORDER BY md5({_KEY})"
        )
        drawn = table.engine.query(sql, rows=rows, picked=picked).to_arrow_table()
    found: pd.DataFrame = drawn.to_pandas(integer_object_nulls=True)
    return found


def _sample(cases: Cases, strata: list[_Stratum], seed: int, drawn_by: str) -> Cases:
    drawn, roles = _draw(cases, strata, seed), cases.roles
    ids, stratum = drawn[f"{HIDDEN}id"], drawn[f"{HIDDEN}stratum"]
    added: dict[str, Any] = {
        sample_file.ID: ids,
        sample_file.LABEL: drawn[roles.label] if roles.label else None,
        sample_file.WEIGHT: stratum.map({s.name: s.size / s.drawn for s in strata if s.drawn}),
        sample_file.STRATUM: stratum,
    }
    if roles.cluster:
        cluster = drawn[roles.cluster].astype("str")
        added[sample_file.CLUSTER] = cluster.fillna("case " + ids) if roles.loose_clusters else cluster
    if cases.placeholder:
        added[sample_file.PLACEHOLDER] = True
    if cases.annotate:
        added |= {str(name): column.to_numpy() for name, column in cases.annotate(ids.tolist()).items()}

    # The source keeps any column whose name the sample needs for something else, under another name.
    roles_of = {sample_file.ID: roles.id, sample_file.LABEL: roles.label}
    moved = {
        c: f"source_{c}" for c in cases.columns if fold_name(c) in roles_of and roles_of[fold_name(c)] != c
    }
    rows = drawn[[c for c in cases.columns if c in moved or fold_name(c) not in added]].rename(columns=moved)

    def moved_to(column: str | None) -> str | None:
        return moved.get(column or "", column)

    normal = {sample_file.LABEL if c == roles.label else moved_to(c): v for c, v in roles.normal.items()}
    options = {
        "weight": sample_file.WEIGHT,
        "strata": sample_file.STRATUM,
        "cluster": roles.cluster and sample_file.CLUSTER,
        "normal_label": {c: v for c, v in normal.items() if c not in roles.other_labels},
        "positive_labels": cases.options.positive_labels,
        "missing_labels": cases.options.missing_labels,
        "unanswered": cases.options.unanswered,
    }
    design = json.dumps(
        {
            "format": sample_file.FORMAT,
            "options": {name: value for name, value in options.items() if value},
            "detectors": [
                {
                    name: value
                    for name, value in asdict(
                        replace(d, verdict=moved_to(d.verdict), score=moved_to(d.score))
                    ).items()
                    if value is not None
                }
                for d in roles.detectors
            ],
            "drawn_by": drawn_by,
            "population": {s.name: s.size for s in strata},
            "rows": len(rows),
            "source_label": roles.label,
            "source_id": roles.id,
            "seed": seed,
            "source": [file.describe() for file in cases.files],
        },
        ensure_ascii=False,
    )
    identity = json.dumps([sorted(ids), [[s.name, s.size] for s in strata]]).encode()
    added |= {
        sample_file.SAMPLE_ID: f"s{hashlib.sha256(identity).hexdigest()[:16]}",
        sample_file.DESIGN: design,
    }
    sample = open_cases(rows.assign(**added), {})
    return replace(sample, files=cases.files, table=replace(sample.table, name="The sample"))


@takes(SampleOptions, LoadOptions)
def balanced_sample(source: Any = None, **options: Any) -> Cases:
    """Draw as many suspicious cases as normal ones, each carrying the weight that restores the population.

    Where one class has too few, all of it is taken and the other makes up the size.
    ``sample.save(path)`` writes a file that reads back with no options.
    """
    cases, draw = _open(source, options, labelled=True)
    assert cases.roles.label is not None
    checked = cases if cases.options.unanswered else cases.reload({"unanswered": "drop"}, [])
    if checked.rows().design.reweighted:
        raise InputError(
            "No non-alert has a label, so no sample could show what is missed. Review some first."
        )
    classes = _classes(cases, cases.roles.label)
    suspicious, normal = (
        _Stratum(name, *classes[at]) for name, at in (("suspicious", SUSPICIOUS), ("normal", NORMAL))
    )
    if not (suspicious.size and normal.size and 2 <= draw.size <= suspicious.size + normal.size):
        raise InputError(
            f"Cannot draw a balanced sample of {draw.size:,} from {suspicious.size:,} suspicious and "
            f"{plural(normal.size, 'normal case')}."
        )
    positives = min(suspicious.size, max(draw.size // 2, draw.size - normal.size))
    strata = [replace(suspicious, drawn=positives), replace(normal, drawn=draw.size - positives)]
    return _sample(cases, strata, draw.seed, GOLD)


def _alerts(cases: Cases, detector: Detector) -> dict[int, tuple[str, int]]:
    relation = cases.current().relation
    with reading():
        if detector.verdict:
            classes = _classes(cases, detector.verdict)
            # An unanswered case was reviewed by nobody, unless it is to count as an alert.
            named = SUSPICIOUS if cases.options.unanswered != "alert" else NORMAL
            alert = classes[named][0] if named == SUSPICIOUS else f"NOT ({classes[named][0]})"
        elif detector.score and detector.threshold is not None:
            alert = f"{number_sql(relation, detector.score)} >= {detector.threshold!r}::DOUBLE"
        else:
            raise InputError("Non-alerts need a verdict. Set threshold to get one from the scores.")
        alert = f"coalesce({alert}, false)"
        alerts, total = relation.aggregate(f"count(*) FILTER ({alert}), count(*)").fetchall()[0]
    return {SUSPICIOUS: (alert, alerts), NORMAL: (f"NOT {alert}", total - alerts)}


@takes(SampleOptions, LoadOptions)
def sample_below_line(source: Any = None, **options: Any) -> Cases:
    """Keep all of the first detector's alerts, and draw ``size`` of its non-alerts for review.

    The source needs no labels. Save the sample, fill in its column ``label``, and give it to `below_line`.
    """
    cases, draw = _open(source, options, labelled=False)
    if not cases.detectors:
        cases.table.column("predicted", "predicted (or score)")
    detector = cases.roles.detectors[0]
    classes = _alerts(cases, detector)
    alerts, rest = _Stratum("alert", *classes[SUSPICIOUS]), _Stratum("non-alert", *classes[NORMAL])
    if draw.size > rest.size:
        raise InputError(f"Cannot draw {draw.size:,} from {plural(rest.size, 'non-alert')}.")
    return _sample(
        cases, [replace(alerts, drawn=alerts.size), replace(rest, drawn=draw.size)], draw.seed, detector.name
    )
