"""`load_cases`: from files or frames, a known dataset and the built-in detectors, to `Cases`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from amlstats.data import review_sheet, sample_file
from amlstats.data.assembly import assemble, columns_named
from amlstats.data.cases import Cases
from amlstats.data.counting import COUNT
from amlstats.data.join import numbered
from amlstats.data.roles import PREDICTED, Detector, listed
from amlstats.data.source import Source
from amlstats.datasets import DATASETS, golden
from amlstats.detectors import rules
from amlstats.errors import InputError
from amlstats.io.engine import Engine
from amlstats.io.origin import InputFile
from amlstats.io.sources import check_options_used, open_table, split_sources
from amlstats.options import LoadOptions, check_counts, takes
from amlstats.results.wording.cases import cases_view

RULES = "rules"


@takes(LoadOptions)
def load_cases(source: Any = None, **options: Any) -> Cases:
    """Read and check gold labels and the verdicts or scores of one or more detectors.

    Parameters
    ----------
    source
        A file; a folder or a pattern of files, to stack; a data frame (pandas, polars, Spark, a DuckDB
        relation); a dict of arrays; a list of ``{"label": ..., "predicted": ...}``; earlier `Cases`; or a
        list of these, to join on their ids.

    Returns
    -------
    Cases
        What every question takes. Printed, they say how many there are and how each value was read.

    Examples
    --------
    >>> cases = aml.load_cases({"gold": ["mule", "normal"], "llm": [1, 0]}, label="gold", predicted="llm")
    >>> len(cases), cases.detectors
    (2, ['llm'])
    """
    cases = open_cases(source, options)
    cases.rows()
    return cases


def get_golden_dataset(seed: int = 0) -> Cases:
    """Generated transactions, graded by the rule baseline. Every result on them is marked a placeholder.

    Returns
    -------
    Cases
        About 20,000 payments, with the detector ``rules``.

    Examples
    --------
    >>> aml.get_golden_dataset().detectors
    ['rules']
    """
    return load_cases(golden.generate(seed), dataset="golden")


def from_counts(*, tp: int = 0, fp: int = 0, tn: int = 0, fn: int = 0) -> Cases:
    """Cases with this confusion matrix, in the order tp, fp, tn, fn.

    Returns
    -------
    Cases
        They stay counts, so a billion cost no more than ten.

    Examples
    --------
    >>> aml.binary_eval(aml.from_counts(tp=3, fn=1, tn=1_000_000_000)).recall.estimate
    0.75
    """
    check_counts(tp=tp, fp=fp, tn=tn, fn=fn)
    cells = np.array([[1, 1, tp], [0, 1, fp], [0, 0, tn], [1, 0, fn]])
    label, predicted, count = cells[cells[:, 2] > 0].T
    return load_cases({"label": label, PREDICTED: predicted, COUNT: count})


def open_cases(
    data: Any, given: Mapping[str, Any], *, by: Sequence[str] = (), labelled: bool = True
) -> Cases:
    """As `load_cases`, but not yet counted, so that a question can count by its own segments in one pass."""
    given = {name: value for name, value in given.items() if value is not None}
    source, parts = Source(), split_sources(data)
    if isinstance(parts[0], Cases):
        earlier: Cases = parts.pop(0)
        if not (given or parts or any("." in name for name in by)):
            return earlier
        _check_not_read(earlier, given, parts)
        source, given = earlier.source, {**earlier.given, **given}
    asked = LoadOptions.parse(given)
    if asked.replies:
        asked = LoadOptions.parse(given | {"predicted": list(dict.fromkeys(asked.predicted + asked.replies))})
    for part in parts:
        source = _with_table(source, part, asked)
    check_options_used(source.files, given)

    options = _with_own_options(source, asked)
    dotted = [name for name in (options.id or "", *columns_named(options, by)) if "." in name]
    tables = [table.reach(dotted) for table in source.tables]
    if options.replies:
        from amlstats.detectors.replies import with_verdicts  # It brings in the whole judge.

        tables = [with_verdicts(table, listed(options.replies, tables)) for table in tables]
    source = replace(source, tables=tuple(tables))
    names = listed([*options.predicted, *options.score], source.tables)
    known = sample_file.detectors(source.tables[0], source.design) if source.design else []
    if source.transactions and not names and not any(table.find(PREDICTED) for table in source.tables):
        names, known = [RULES], [Detector(RULES, RULES)]
    _check_built_in_scores(source, listed(options.score, source.tables))
    source = with_built_in(source, names)
    table, roles = assemble(source, options, known, by=by, labelled=labelled)
    return Cases(source, given, options, table, roles, cases_view)


def _check_not_read(earlier: Cases, given: Mapping[str, Any], more: Sequence[Any]) -> None:
    """Refuse an option that says how to read a file, once there is no file left to read."""
    for name in ["dataset", "patterns"] if more else ["dataset", "patterns", "encoding", "sheet", "records"]:
        if name in given and given[name] != earlier.given.get(name) and not earlier.source.design:
            raise InputError(
                f"{name} says how to read a file, and these cases are read. Pass the file instead."
            )


def _with_table(source: Source, data: Any, options: LoadOptions) -> Source:
    if data is None and not source.tables:
        if options.dataset != "golden":
            raise InputError("There is no data. Pass a path or a data frame, or set dataset to 'golden'.")
        data = golden.generate()
    if options.patterns and not options.dataset:
        raise InputError("patterns describes the AMLworld dataset. Set dataset to 'amlworld' as well.")
    if isinstance(data, Cases):
        if not data.source.design:
            raise InputError("Loaded cases can only come first in a list. Pass the others' files or frames.")
        data = data.to_frame()
    engine = source.tables[0].engine if source.tables else Engine()
    dataset = DATASETS[options.dataset] if options.dataset else None
    wanted = [
        options.id or "id",
        *columns_named(options),
        *((*dataset.header, dataset.id) if dataset else ()),
    ]
    table = open_table(data, engine, wanted, options.encoding, options.sheet, options.records)
    table, design = sample_file.restore(review_sheet.restore(table, options))
    files = source.files + table.files
    if design and not source.id:
        # A sample holds the weights, so it leads wherever it stands in the list.
        sample_file.check_whole(table, design)
        return Source((table, *source.tables), files, sample_file.ID, design=design)
    if not dataset or source.tables:
        return replace(source, tables=(*source.tables, table), files=files)
    prepared = dataset.prepare(table, options.patterns)
    name = table.name if table.path else f"the {options.dataset} dataset"
    return Source(
        (replace(table, name=name).with_relation(prepared.rows),),
        (*files, *map(InputFile, prepared.extra_inputs)),
        dataset.id,
        numbered=dataset.id == "id" and table.find("id") is None,
        transactions=prepared.transactions,
    )


def _with_own_options(source: Source, asked: LoadOptions) -> LoadOptions:
    """The options that were given, over those that a sample or a dataset sets itself."""
    own = sample_file.design_columns(source.tables[0]) | source.design.get("options", {})
    if asked.dataset and not source.design:
        own["unlabelled"] = DATASETS[asked.dataset].unlabelled
    if not own:
        return asked
    if asked.population:
        own.pop("weight", None)
    normal = own.get("normal_label", {}) | asked.normal_label
    return LoadOptions.parse(own | asked.given() | {"normal_label": normal or None})


def _check_built_in_scores(source: Source, scores: Sequence[str]) -> None:
    """Refuse a built-in detector's verdicts as scores: their 0 and 1 would pass for some."""
    for name in scores if source.transactions else ():
        if name in rules.BUILT_IN and not any(table.find(name) for table in source.tables):
            raise InputError(f"{name!r} holds that detector's verdicts. Set score to '{name}_score'.")


def with_built_in(source: Source, names: Sequence[str]) -> Source:
    """A dataset with the columns of the built-in detectors that are named and that no table has."""
    if source.transactions is None:
        return source
    table, *others = source.tables
    missing = [name.removesuffix("_score") for name in names if not any(t.find(name) for t in source.tables)]
    if asked := rules.BUILT_IN.keys() & missing:
        verdicts = rules.assess(source.transactions(), table.engine, asked)
        new = ", ".join(name for name in verdicts.columns if not table.find(name))
        sql = (
            f"SELECT own.*, {new} FROM {{rows}} own LEFT JOIN (SELECT id, {new} FROM {{verdicts}}) USING (id)"
        )
        table = table.with_relation(table.engine.query(sql, rows=numbered(table), verdicts=verdicts))
    return replace(source, tables=(table, *others))
