"""What every result shares: it shows, plots and serialises itself."""

import math
import platform
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, fields, is_dataclass, replace
from functools import cache, cached_property
from importlib.metadata import version
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from amlstats.data.cases import Cases
from amlstats.data.provenance import Provenance
from amlstats.errors import InputError, suggest
from amlstats.io.export import export
from amlstats.results import plots
from amlstats.results.records import Counts, Estimate, Gate, grouped
from amlstats.results.tables import Listing
from amlstats.results.view import View
from amlstats.results.wording import cases, methods
from amlstats.stats.metrics import about

FORMAT = 1


@cache
def _versions() -> dict[str, str]:
    packages = "amlstats", "numpy", "scipy", "pandas", "duckdb"
    return {name: version(name) for name in packages} | {"python": platform.python_version()}


def plain(value: Any) -> Any:
    """A value as JSON can hold it: records as dicts, with their ``derived`` properties, and NaN as None."""
    if is_dataclass(value):
        names = [field.name for field in fields(value) if field.repr]
        return {name: plain(getattr(value, name)) for name in [*names, *getattr(value, "derived", ())]}
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | np.ndarray):
        return [plain(item) for item in value]
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, Path):
        return value.name
    return None if isinstance(value, float) and not math.isfinite(value) else value


def frame(records: Any) -> pd.DataFrame:
    """Records as a frame in which an undefined number is NaN."""
    table = pd.DataFrame(plain(records))
    numbers = table.columns.intersection(
        ["estimate", "delta", "low", "high", "width", "p_value", "p_adjusted"]
    )
    return table.astype(dict.fromkeys(numbers, float))


def one_of(known: Collection[str], noun: str, name: str) -> str:
    """The name, if it is among those that a result has."""
    if name not in known:
        raise InputError(f"This result has no {noun} {name!r}. {suggest(str(name), known)}")
    return name


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Result:
    """The answer to one question. A kind of result gives its own `parts`, `own_view` and `plot`."""

    settings: Mapping[str, Any]
    source: Cases | Provenance | None = None

    @property
    def read(self) -> Provenance | None:
        return self.source.provenance if isinstance(self.source, Cases) else self.source

    @property
    def placeholder(self) -> bool:
        return self.source is not None and self.source.placeholder

    @property
    def needs_labels(self) -> bool:
        """Whether some figure rests on the labelled cases, and not on all."""
        return any(about(row.metric).needs_labels for row in self.parts().get("metrics", ()))

    @property
    def weighted(self) -> bool:
        """Whether the labelled cases stand for more than themselves, so that counts are not rates."""
        return bool(self.read and self.read.population)

    @property
    def passed(self) -> bool | None:
        """Whether every requirement passed, if there are any; an inconclusive one has not."""
        return all(gate.verdict == "passed" for gate in self.parts().get("requirements", ()))

    @cached_property
    def files(self) -> list[str]:
        """The names of the input files."""
        return [file.name for file in self.source.source.files] if isinstance(self.source, Cases) else []

    def name(self, detector: str) -> str:
        """The name under which a detector is shown."""
        alone = self.read is not None and len(self.read.unanswered_by_detector) == 1
        return cases.own_name(detector, self.files) if alone else detector

    def _stored(self) -> Provenance | None:
        return (
            replace(self.source.provenance, inputs=self.source.inputs)
            if isinstance(self.source, Cases)
            else self.source
        )

    def __getstate__(self) -> dict[str, Any]:
        """A pickled result keeps the provenance of its cases, but not their table."""
        return vars(self) | {"source": self._stored(), "files": self.files}

    def parts(self) -> dict[str, Any]:
        """The keys of `to_dict` that are this kind of result's own. ``metrics`` is always one."""
        raise NotImplementedError

    def _parts(self, *names: str) -> dict[str, Any]:
        return {name: getattr(self, name) for name in names}

    def own_view(self) -> View:
        """What this kind of result has to say: a function in wording/."""
        raise NotImplementedError

    def procedure(self) -> str:
        """How the intervals and tests were made, if there are any."""
        return methods.inference(self)

    def view(self) -> View:
        """The answer and its details, with the warnings and the notes that any result can have."""
        own = self.own_view()
        notes = [note for note in (*own.notes, self.procedure(), *cases.notes(self)) if note]
        sentences = [*own.sentences, *cases.warnings(self)]
        return replace(own, sentences=sentences, notes=notes, placeholder=self.placeholder)

    def plot(self, *, ax: "plots.OnAxes" = None) -> "plots.Figure":
        """The result as a picture. Given ``ax``, its panels go on those axes, from the first panel on."""
        raise NotImplementedError

    def _canvas(self, ax: "plots.OnAxes") -> "plots.Canvas":
        return plots.Canvas(ax, self.placeholder, self.settings.get("confidence"))

    def pictures(self) -> list["plots.Figure"]:
        """The pictures that a report shows."""
        return [self.plot()]

    def answer(self) -> View:
        """The verdict, what was tested, one table, and the reasons."""
        return replace(self.view(), tables=(), notes=())

    def details(self) -> View:
        """The further tables and the notes."""
        view = self.view()
        return View(tables=view.tables, notes=view.notes)

    def __repr__(self) -> str:
        return repr(self.view())

    def _repr_html_(self) -> str:
        return self.view()._repr_html_()

    def methods(self) -> View:
        """A paragraph for a paper on how the figures were computed, and the works that it cites."""
        return methods.paragraph(self)

    def paper_table(self) -> Listing:
        """The one table that stands for the result."""
        view = self.view()
        table = view.overview or view.tables[0]
        caption = cases.caption(view.sentences[0], self.settings.get("confidence"), self.placeholder)
        return replace(table, caption=caption)

    def to_latex(self) -> str:
        """The main table, for the package booktabs. Bold marks a detector that beats every other."""
        return self.paper_table().latex()

    def to_markdown(self) -> str:
        """The same table as `to_latex`, in Markdown."""
        return self.paper_table().markdown()

    @property
    def provenance(self) -> dict[str, Any]:
        """The inputs' hashes, how they were read, and the versions that computed the result."""
        read = plain(self._stored()) or {"placeholder": False, "inputs": [], "unlabelled": 0}
        found: dict[str, Any] = read | {"versions": dict(_versions())}
        return found

    def to_dict(self) -> dict[str, Any]:
        """All of the result, unrounded. This is a report's result.json."""
        view = self.view()
        summary = [*view.sentences[:1], view.tested, *view.sentences[1:]]
        notes = list(filter(None, [view.terms, *view.notes]))
        head = {"format": FORMAT, "summary": list(filter(None, summary)), "settings": self.settings}
        common = {"provenance": self.provenance, "counts": [], "metrics": [], "comparisons": []}
        found: dict[str, Any] = plain(head | common | self.parts() | {"notes": notes})
        return found

    def to_frame(self) -> pd.DataFrame:
        """The rows of ``metrics``."""
        return frame(self.parts()["metrics"])

    def save(self, path: str | PathLike[str]) -> Path:
        """Write `to_frame` as CSV, TSV or Parquet. Names stay text in a spreadsheet.

        It never replaces an input, and replaces another file only if that has the same header.
        """
        return self._export(self.to_frame(), path)

    def _export(self, rows: pd.DataFrame, path: str | PathLike[str]) -> Path:
        return export(rows, path, inputs=self.source.source.files if isinstance(self.source, Cases) else ())


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Estimates(Result):
    """A result whose figures are estimates by detector, group and metric."""

    metrics: tuple[Estimate, ...]
    counts: tuple[Counts, ...] = ()
    requirements: tuple[Gate, ...] = ()

    @property
    def detectors(self) -> list[str]:
        return list(dict.fromkeys(row.detector for row in self.metrics))

    @property
    def groups(self) -> list[str]:
        """The segments, periods or typologies."""
        return list(dict.fromkeys(row.group for row in self.metrics if row.group is not None))

    @property
    def metric_names(self) -> list[str]:
        return list(dict.fromkeys(row.metric for row in self.metrics))

    def ranked(self) -> list[str]:
        """The detectors, in the order in which to list them."""
        return self.detectors

    def gates_of(self, detector: str, group: str | None) -> list[Gate]:
        """The requirements that one detector had to meet in one group or, with None, anywhere."""
        return self._gates.get((detector, group), [])

    @cached_property
    def _gates(self) -> dict[tuple[str, str | None], list[Gate]]:
        gates = self.requirements
        return grouped(gates, lambda g: (g.subject, g.group)) | grouped(gates, lambda g: (g.subject, None))

    def metric_named(self, name: str) -> str:
        """This result's metric of that name, in whatever letter case."""
        return one_of(self.metric_names, "metric", str(name).strip().casefold())

    def metrics_named(self, names: Sequence[str] | str) -> list[str]:
        """The same for a list, or for names between commas."""
        listed = names.split(",") if isinstance(names, str) else names
        return list(dict.fromkeys(map(self.metric_named, listed)))

    def called(self, detector: str) -> str:
        """A detector's name in a sentence."""
        return cases.the_detector(self.name(detector)) if len(self.detectors) == 1 else detector
