"""Samples that carry their weights."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from amlstats.data import sample_file
from amlstats.data.cases import Cases
from amlstats.data.counting import listed_out
from amlstats.data.drawing import DRAWN_ID, DRAWN_STRATUM, Quota, draw
from amlstats.data.ids import check_ids
from amlstats.data.labels import NORMAL, SUSPICIOUS
from amlstats.data.roles import Detector
from amlstats.data.rows import read_rows
from amlstats.data.sampling_frame import SamplingFrame
from amlstats.datasets import case_text
from amlstats.errors import InputError, plural
from amlstats.io.table import HIDDEN, ORDER, fold_name, pick
from amlstats.options import LoadOptions, SampleOptions, takes
from amlstats.questions.load import RULES, open_cases, with_built_in
from amlstats.stats.arrays import total_by
from amlstats.stats.design import GOLD, Design


class _Draw(SampleOptions, LoadOptions):
    pass


def open_population(source: Any, given: Mapping[str, Any], *, labelled: bool) -> Cases:
    """All the cases, once it is sure that a sample can be drawn from them."""
    cases = open_cases(source, given, labelled=labelled)
    own = cases.options
    if cases.roles.weight or own.population or (labelled and own.unlabelled == "reweight"):
        raise InputError("These cases are weighted, and so already a sample. Draw from the full data.")
    if own.unit:
        raise InputError("A sample is drawn row by row. To sample units, pass a table with a row for each.")
    if own.detector or own.run or cases.roles.runs > 1:
        raise InputError("Draw the sample from a table with one row a case; join the runs afterwards.")
    if own.strata:
        raise InputError("strata says how a sample was drawn, and this one makes its own. Leave it out.")
    if any(detector.present for detector in cases.roles.detectors):
        raise InputError("Draw the sample from the gold file, without subset; join the verdicts afterwards.")
    if cases.roles.id and not cases.source.numbered:  # Grading lets ids be blank, or repeat in a cluster.
        check_ids(cases.table, cases.roles.id)
    table = listed_out(cases.current())
    if cases.source.transactions:
        table = with_built_in(replace(cases.source, tables=(table,)), [RULES]).tables[0]
    return replace(cases, table=table)


def as_sample(
    frame: SamplingFrame, drawn: pd.DataFrame, strata: Mapping[str, Quota], seed: int, drawn_by: str
) -> Cases:
    """Drawn rows as cases that carry their design."""
    cases, roles = frame.cases, frame.cases.roles
    drawn = drawn[[DRAWN_ID, DRAWN_STRATUM, *map(frame.names.__getitem__, cases.columns)]]
    drawn = drawn.set_axis([DRAWN_ID, DRAWN_STRATUM, *cases.columns], axis=1)
    population = {name: stratum.cases for name, stratum in strata.items()}
    ids, names = drawn[DRAWN_ID], drawn[DRAWN_STRATUM].map(dict(enumerate(strata)))
    added: dict[str, Any] = {
        sample_file.ID: ids,
        sample_file.LABEL: drawn[roles.label] if roles.label else None,
        sample_file.WEIGHT: names.map(population) / names.map(names.value_counts()),
        sample_file.STRATUM: names,
    }
    if roles.cluster:
        cluster = drawn[roles.cluster].astype("string")
        added[sample_file.CLUSTER] = cluster.fillna("case " + ids) if roles.loose_clusters else cluster
    if cases.placeholder:
        added[sample_file.PLACEHOLDER] = True
    if cases.source.transactions:
        own = drawn[cases.source.id or sample_file.ID]
        texts = case_text.describe(cases.source.transactions(), own.tolist(), cases.table.engine)
        added[sample_file.CASE_TEXT] = own.map(texts)
        added |= {name: drawn[name] for name in (RULES, f"{RULES}_score") if name in drawn}

    # A column whose name the sample needs for something else stays, under another name.
    owners = {sample_file.ID: roles.id, sample_file.LABEL: roles.label}
    moved = {c: f"source_{c}" for c in cases.columns if owners.get(fold_name(c), c) != c}
    rows = drawn[[c for c in cases.columns if c in moved or fold_name(c) not in added]].rename(columns=moved)
    design = _design(cases, population, len(rows), moved) | {"drawn_by": drawn_by, "seed": seed}
    identity = json.dumps([sorted(ids), population]).encode()
    added[sample_file.SAMPLE_ID] = f"s{hashlib.sha256(identity).hexdigest()[:16]}"
    added[sample_file.DESIGN] = json.dumps(design, ensure_ascii=False)
    sample = open_cases(rows.assign(**added), {})
    source = replace(sample.source, files=cases.source.files)
    return replace(sample, source=source, table=replace(sample.table, name="The sample"))


def _design(
    cases: Cases, population: Mapping[str, int], rows: int, moved: Mapping[str, str]
) -> dict[str, Any]:
    """What `sample_file.restore` needs to read the sample as its source was read."""
    roles, named = cases.roles, {**moved, cases.roles.label or "": sample_file.LABEL}
    options = {
        "weight": sample_file.WEIGHT,
        "strata": sample_file.STRATUM,
        "cluster": roles.cluster and sample_file.CLUSTER,
        "amount": roles.amount,
        "normal_label": {
            named.get(c, c): value for c, value in roles.normal.items() if c not in roles.other_labels
        },
    } | {name: getattr(cases.options, name) for name in ("positive_labels", "missing_labels", "unanswered")}
    detectors = [
        {
            key: value if key == "name" else moved.get(value, value)
            for key, value in vars(d).items()
            if key in ("name", "verdict", "score", "threshold") and value is not None
        }
        for d in roles.detectors
    ]
    return {
        "format": sample_file.FORMAT,
        "options": {name: value for name, value in options.items() if value},
        "detectors": detectors,
        "population": population,
        "rows": rows,
        "source_label": roles.label,
        "source_id": roles.id,
        "source": [file.describe() for file in cases.source.files],
    }


@takes(SampleOptions, LoadOptions)
def balanced_sample(source: Any = None, **options: Any) -> Cases:
    """Draw as many suspicious cases as normal ones, each carrying the weight that restores the population.

    Where one class has too few, all of it is taken and the other makes up the size.

    Returns
    -------
    Cases
        The sample. ``sample.save(path)`` writes a file that reads back with no options.

    Examples
    --------
    >>> sample = aml.balanced_sample(aml.from_counts(tp=40, fn=10, fp=50, tn=900), size=20)
    >>> sorted(set(sample.to_frame()["sample_weight"]))
    [5.0, 95.0]
    """
    asked = _Draw.parse(options)
    cases = open_population(source, asked.given(LoadOptions), labelled=True)
    assert cases.roles.label is not None
    frame = SamplingFrame(cases, cases.roles.detectors, cases.roles.label)
    if (design := _as_labelled(frame)).reweighted:
        raise InputError("No non-alert has a label, so no sample could show what is missed.")
    normal, suspicious = (design.cases(design.gold == gold) for gold in (NORMAL, SUSPICIOUS))
    if not (suspicious and normal and 2 <= asked.size <= suspicious + normal):
        raise InputError(
            f"Cannot draw a balanced sample of {asked.size:,} from {suspicious:,} suspicious and "
            f"{plural(normal, 'normal case')}."
        )
    positives = min(suspicious, max(asked.size // 2, asked.size - normal))
    strata = {
        "suspicious": Quota([SUSPICIOUS], suspicious, positives),
        "normal": Quota([NORMAL], normal, asked.size - positives),
    }
    drawn = draw(frame, frame.classes(cases.roles.label), strata, asked.seed)
    sample = as_sample(frame, drawn, strata, asked.seed, GOLD)
    if cases.roles.cluster or cases.roles.amount:  # Only those of the drawn cases matter.
        read_rows(sample.table, replace(sample.roles, detectors=()), sample.options)
    return sample


def _as_labelled(frame: SamplingFrame) -> Design:
    """The labels as grading would check and read them. Scores count by their verdicts, so few rows differ."""
    roles, options = frame.cases.roles, frame.cases.options
    labels = filter(None, [roles.id, roles.label, *roles.other_labels, *roles.other_labels.values(), ORDER])
    names, columns, detectors = {frame.names[c]: c for c in labels if c in frame.names}, ["*"], []
    for at, (detector, own) in enumerate(zip(roles.detectors, frame.readings, strict=True)):
        if own.verdict:
            name = names[f"given_{at}"] = f"{HIDDEN}verdict_{at}"
            columns.append(f"if({own.answered}, {own.verdict}, NULL) AS given_{at}")
            detectors.append(Detector(detector.name, name))
    rows = pick(frame.rows.then(f"SELECT {', '.join(columns)} FROM {{rows}}").frame, names)
    roles = replace(roles, detectors=tuple(detectors), cluster=None, amount=None, unchecked_id=None)
    # A verdict may be missing for now: the sample is where a judge gives them.
    options = options.model_copy(update={"unanswered": options.unanswered or "drop"})
    return read_rows(replace(frame.table, data=rows), roles, options).design


@takes(SampleOptions, LoadOptions)
def sample_below_line(source: Any = None, **options: Any) -> Cases:
    """Keep all of the first detector's alerts, and draw ``size`` of its non-alerts for review.

    The source needs no labels. An unanswered case is an alert only if ``unanswered`` says so.

    Returns
    -------
    Cases
        The sample. Save it, fill in its column ``label``, and give it to `below_line`.

    Examples
    --------
    >>> sample = aml.sample_below_line({"predicted": [1] * 5 + [0] * 95}, size=10)
    >>> sample.to_frame()["sample_stratum"].value_counts().to_dict()
    {'non-alert': 10, 'alert': 5}
    """
    asked = _Draw.parse(options)
    cases = open_population(source, asked.given(LoadOptions), labelled=False)
    cases.need_detectors()
    frame = SamplingFrame(cases, cases.roles.detectors[:1])
    if (verdict := frame.readings[0].verdict) is None:
        raise InputError("Non-alerts need a verdict. Set threshold to get one from the scores.")
    verdicts, held = frame.rows.cases_by(verdict)
    passed, alerts = map(int, total_by(verdicts, held, 2))
    if asked.size > passed:
        raise InputError(f"Cannot draw {asked.size:,} from {plural(passed, 'non-alert')}.")
    strata = {"alert": Quota([1], alerts, alerts), "non-alert": Quota([0], passed, asked.size)}
    return as_sample(frame, draw(frame, verdict, strata, asked.seed), strata, asked.seed, cases.detectors[0])
