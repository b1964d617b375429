"""The sample file: drawn cases, with all that it takes to read them back unasked."""

import json
from dataclasses import replace
from typing import Any

from amlstats.cases.export import unescape
from amlstats.cases.table import Table
from amlstats.errors import InputError

FORMAT = 1
ID, LABEL = "id", "label"
WEIGHT, STRATUM, CLUSTER = "sample_weight", "sample_stratum", "sample_cluster"
SAMPLE_ID, DESIGN = "sample_id", "sample_design"
PLACEHOLDER = "amlstats_placeholder"
CASE_TEXT = "case_text"


def restore(table: Table) -> tuple[Table, dict[str, Any]]:
    """A sample's rows as they were drawn, and its design; for any other table, itself and ``{}``.

    The design holds ``format``; ``options``, the load options that apply to the sample; ``detectors``, the
    source's; ``drawn_by``, the detector whose verdict made the strata, or empty for the gold label;
    ``population``, the size of each stratum; ``source_label``, the source's own label column; ``seed``;
    and ``source``, the inputs' hashes.
    """
    column = table.find(DESIGN)
    if column is None:
        return table, {}
    rows = table.to_pandas()
    designs = rows[column].unique()
    if not len(designs):
        return table, {}
    if len(designs) > 1:
        raise InputError(f"{table.name} mixes rows of different samples, whose weights do not add up.")
    try:
        design: dict[str, Any] = json.loads(designs[0])
        newer = design["format"] > FORMAT
    except (ValueError, TypeError, KeyError):
        raise InputError(f"The column {DESIGN} of {table.name} is damaged. Draw the sample again.") from None
    if newer:
        raise InputError(f"{table.name} was written by a later release of amlstats. Upgrade to read it.")
    return replace(table, data=unescape(rows) if table.path else rows, own=False), design
