"""Cases: a table, the parts that its columns play, and where it came from."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from amlstats.data.counting import count, listed_out
from amlstats.data.labels import word
from amlstats.data.provenance import Provenance
from amlstats.data.roles import PREDICTED, Roles, listed
from amlstats.data.rows import Rows, read_rows
from amlstats.data.sample_file import PLACEHOLDER
from amlstats.data.segments import find_key, segments
from amlstats.data.source import Source
from amlstats.errors import capital
from amlstats.io.export import export
from amlstats.io.table import Table
from amlstats.options import LoadOptions
from amlstats.stats.arrays import distinct, total_by


@dataclass(frozen=True, eq=False, repr=False)
class Cases:
    """Gold labels and detectors' answers, ready for any question. `amlstats.load_cases` makes them.

    ``given`` are the options that were passed; ``options`` add those that a sample or dataset sets itself.
    """

    source: Source
    given: Mapping[str, Any]
    options: LoadOptions
    table: Table
    roles: Roles
    _view: Callable[["Cases"], Any]
    """Words them for a notebook or a terminal. It is handed in, as data/ has no prose."""
    _counted: dict[tuple[object, ...], Rows] = field(default_factory=dict)

    def rows(self, by: Sequence[str] = (), *, labels: bool = True, period: str | None = None) -> Rows:
        """The cases counted, once, into rows of identical ones, with their segments and budget's period.

        Without ``labels`` none is required, and unlabelled cases are neither dropped nor stood for.
        """
        if (asked := (labels, period, *by)) not in self._counted:
            key = partial(find_key, table=self.table, sources=self.source.tables)
            keys, per = list(map(key, listed(by, [self.table]))), key(period) if period else None
            self._counted[asked] = read_rows(
                self.current(), self.roles, self.options, keys, period=per, labels=labels
            )
        return self._counted[asked]

    def segment_names(self, by: Sequence[str]) -> list[str]:
        """Every segment of the table, whether or not its cases can be graded."""
        keys = [find_key(name, self.table, self.source.tables) for name in listed(by, [self.table])]
        return segments(count(self.current(), keys), keys).texts

    def each(self, *, labels: bool = True) -> Rows:
        """A row for every case, in the input's order."""
        return read_rows(self.current(), self.roles, self.options, each=True, labels=labels)

    def current(self) -> Table:
        """The table, once it is sure that its files are still those that were hashed."""
        for file in self.source.files:
            file.check_unchanged()
        return self.table

    @property
    def placeholder(self) -> bool:
        return self.options.dataset == "golden" or any(t.find(PLACEHOLDER) for t in self.source.tables)

    @property
    def _any_rows(self) -> Rows:
        return next(iter(self._counted.values()), None) or self.rows()

    @property
    def detectors(self) -> list[str]:
        return [detector.name for detector in self.roles.detectors]

    def need_detectors(self) -> None:
        """Refuse cases that hold gold labels only, naming the columns that might be verdicts."""
        if not self.detectors:
            self.table.column(PREDICTED, "predicted (or score)")

    @property
    def columns(self) -> list[str]:
        return self.table.columns

    @property
    def weighted(self) -> bool:
        """Whether the labelled cases stand for more than themselves."""
        return self._any_rows.design.weighted

    @property
    def typology(self) -> str | None:
        """The column that tells kinds of laundering apart, if there is one."""
        label = self.roles.label
        kinds = {
            word(f.value) for f in self._any_rows.folding if (f.column, f.read_as) == (label, "suspicious")
        }
        return self.table.find("typology") or (label if len(kinds) > 1 else None)

    def __len__(self) -> int:
        """The number of labelled cases."""
        design = self._any_rows.design
        return design.cases(design.labelled)

    def to_frame(self) -> pd.DataFrame:
        """Every row and column of the table."""
        return listed_out(self.current()).to_pandas()

    def save(self, path: str | PathLike[str]) -> Path:
        """Write the table as CSV, TSV or Parquet. A sample reads back with its whole design.

        A file with other content is never replaced: it may hold labels or verdicts that someone added.
        """
        return export(self.to_frame(), path, replace=False)

    @cached_property
    def inputs(self) -> list[dict[str, str]]:
        """Each file's name and hash. Data with no file is hashed by its counts, whatever their order."""
        if self.source.files:
            return [file.describe() for file in self.source.files]
        rows = self._any_rows
        arrays = [rows.design.gold, rows.design.weight, rows.design.stratum, rows.amount]
        totals = [rows.design.count, *([rows.scores.counted["checksum"].to_numpy()] if rows.scores else [])]
        for answers in rows.answers.values():
            arrays += [answers.verdict, None if rows.scores else answers.score]
        columns = [np.asarray(a, np.int8 if a.dtype == np.int8 else float) for a in arrays if a is not None]
        ranks = (c - c.min() if c.dtype == np.int8 else np.unique(c, return_inverse=True)[1] for c in columns)
        row, example = distinct(*ranks)
        counts = np.column_stack(
            [*(column[example] for column in columns), *(total_by(row, x) for x in totals)]
        )
        return [{"name": capital(self.table.name), "sha256": hashlib.sha256(counts.tobytes()).hexdigest()}]

    @cached_property
    def provenance(self) -> Provenance:
        """How many cases there are, how they were read, and what was left out."""
        read = Provenance.of(self._any_rows, self.roles, self.options, self.placeholder)
        return replace(read, planned=self.source.design.get("planned"))

    def __repr__(self) -> str:
        return repr(self._view(self))

    def _repr_html_(self) -> Any:
        return self._view(self)._repr_html_()
