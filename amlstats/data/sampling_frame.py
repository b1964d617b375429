"""The cases to draw from, with their labels and answers read in their own engine.

The engine sends each column's few distinct words. `read_answers` checks them and says what they mean, and
that goes back as SQL.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from math import inf
from typing import Self

import narwhals as nw
import numpy as np
import pandas as pd

from amlstats.data.answers import FloatType, Folding, least_alerting, read_answers, read_classes
from amlstats.data.cases import Cases
from amlstats.data.counting import COUNT, count
from amlstats.data.ids import keyed
from amlstats.data.join import numbered
from amlstats.data.labels import MISSING, NORMAL, SUSPICIOUS
from amlstats.data.roles import Detector
from amlstats.errors import InputError
from amlstats.io.engine import quote
from amlstats.io.numbers import number_sql
from amlstats.io.sql import Select, double, finite
from amlstats.io.table import aliases, pick

_PLAIN, _SPELT = "0", "00"
"""What stands for any number that the engine can read, and for any with a decimal comma or the like."""


@dataclass(frozen=True)
class Reading:
    """The columns that hold one detector's `Answers`, by its place among the detectors."""

    verdict: str | None
    score: str | None
    answered: str
    float_type: FloatType
    folding: Folding

    @classmethod
    def of(cls, place: int, detector: Detector, float_type: FloatType, folding: Folding = ()) -> Self:
        verdict = f"verdict_{place}" if detector.gives_verdicts else None
        return cls(verdict, detector.score and f"score_{place}", f"answered_{place}", float_type, folding)


class SamplingFrame:
    """Cases as ``rows`` in DuckDB or Spark, under working ``names``, and how to read some detectors."""

    def __init__(self, cases: Cases, detectors: Sequence[Detector], label: str | None = None) -> None:
        table, id = cases.table, cases.roles.id
        engine = None if isinstance(table.data, pd.DataFrame) else table.data.implementation
        self._spark = bool(engine and engine.is_spark_like())
        if self._spark and not id:
            raise InputError("Rows in Spark have no order, so a sample needs their ids. Name them with id.")
        if table.own or not (id and (self._spark or engine is nw.Implementation.DUCKDB)):
            table = table.with_relation(table.relation if id else numbered(table))
        assert not isinstance(table.data, pd.DataFrame)
        self.cases, self.table, self.names = cases, table, aliases(table.data.columns)
        rows = keyed(table.data, self.names, id) if id else pick(table.data, self.names)
        self.rows, self._kinds = Select.of(table, rows), rows.collect_schema()
        words = dict.fromkeys(filter(None, [label, *(d.verdict for d in detectors)]))
        scores = dict.fromkeys(d.score for d in detectors if d.score)
        self._survey(list(words), list(scores))
        self.size = int(self._words.count.sum())
        self._add({f"{self.names[column]}_number": self._as_number(column) for column in scores})
        self.readings = [self._read(place, detector) for place, detector in enumerate(detectors)]

    def classes(self, column: str) -> str:
        """A column of labels or verdicts as `NORMAL`, `SUSPICIOUS` or `MISSING`."""
        read, _ = read_classes(self._words, column, None, self.cases.roles, self.cases.options)
        stored = self._found[f"{self.names[column]}_hex"]
        known = (f"WHEN {self._among(column, stored[read == x])} THEN {x}" for x in (NORMAL, SUSPICIOUS))
        return f"CASE {' '.join(known)} ELSE {MISSING} END"

    def _add(self, columns: dict[str, str]) -> None:
        listed = ", ".join(["*", *(f"{sql} AS {name}" for name, sql in columns.items())])
        self.rows = self.rows.then(f"SELECT {listed} FROM {{rows}}")

    def _survey(self, words: Sequence[str], scores: Sequence[str]) -> None:
        """Count the distinct words, and the stand-ins of numbers."""
        shown = {self.names[column]: self.names[column] for column in words}
        shown |= {f"{name}_hex": f"hex(CAST({name} AS STRING))" for name in shown}
        for column in scores:
            text = f"CAST({self.names[column]} AS STRING)"
            shown[f"{self.names[column]}_word"] = f"""CASE WHEN {finite(self._cast(column))} THEN '{_PLAIN}'
                WHEN regexp_extract({text}, '^ *[-+]?[.,]?[0-9]', 0) <> '' THEN '{_SPELT}' ELSE {text} END"""
        listed = ", ".join(f"{sql} AS {name}" for name, sql in shown.items())
        found = self.rows.fetch(f"SELECT {listed}, count(*) AS {COUNT} FROM {{rows}} GROUP BY ALL")
        if found.empty:
            raise InputError(f"{self.table.name} has no rows.")
        named = found.rename(columns={self.names[column]: column for column in words})
        raw = {column: found[f"{self.names[column]}_word"] for column in scores}
        # Numbers are read far sooner than text.
        raw |= {column: x.astype(float) for column, x in raw.items() if (x.dropna() == _PLAIN).all()}
        self._found = found
        self._words = replace(count(replace(self.table, data=named, own=False), words), raw=raw)

    def _among(self, column: str, hexadecimal: Iterable[str]) -> str:
        texts = ", ".join(f"'{digits}'" for digits in sorted(set(hexadecimal)))
        return f"hex(CAST({self.names[column]} AS STRING)) IN ({texts})" if texts else "false"

    def _cast(self, column: str) -> str:
        name, kind = self.names[column], self._kinds[self.names[column]]
        as_it_is = kind.is_float() or kind.is_integer() or kind == nw.Boolean
        return f"TRY_CAST({name if as_it_is else f'CAST({name} AS STRING)'} AS DOUBLE)"

    def _as_number(self, column: str) -> str:
        """A column of scores as doubles. Those that are missing are null or NaN."""
        name, table, texts = self.names[column], self.table, self._found[f"{self.names[column]}_word"]
        read = read_answers(self._words, Detector(column, score=column), self.cases.roles, self.cases.options)
        assert read.score is not None
        given = np.isfinite(read.score)
        if (texts[given] == _PLAIN).all() and not (table.dot_may_group and self._kinds[name] == nw.String):
            return self._cast(column)
        if self._spark:
            raise InputError(
                f"Column {column!r} holds text that Spark cannot read as numbers. Cast it first."
            )
        missing = self._among(column, (text.encode().hex().upper() for text in texts[~given].dropna()))
        numbers = self.rows.frame.to_native().filter(f"{name} IS NOT NULL AND NOT ({missing})")
        numbers = numbers.project(f"{name} AS {quote(column)}")
        sql = number_sql(numbers, column, dot_may_group=table.dot_may_group, saved_alike=table.saved_alike)
        return sql.replace(quote(column), name)

    def _read(self, place: int, detector: Detector) -> Reading:
        """Add a detector's columns. A missing answer is an alert only if ``unanswered`` says so."""
        options, alert = self.cases.options, self.cases.options.unanswered == "alert"
        narrow = detector.score and self._kinds[self.names[detector.score]] == nw.Float32
        folding = read_answers(self._words, detector, self.cases.roles, options).folding
        own = Reading.of(place, detector, np.float32 if narrow else np.float64, folding)
        columns, answered = {}, []
        if detector.score and own.score:
            number = f"{self.names[detector.score]}_number"
            answered.append(f"coalesce({finite(number)}, false)")
            self._add({own.score: f"if({finite(number)}, {number}, {double(inf if alert else -inf)})"})
        if detector.verdict and own.verdict:
            classes = self.classes(detector.verdict)
            answered.append(f"{classes} <> {MISSING}")
            columns[own.verdict] = f"coalesce(nullif({classes}, {MISSING}), {int(alert)})"
        elif detector.threshold is not None and own.verdict:
            cut = double(least_alerting(detector.threshold, own.float_type))
            columns[own.verdict] = f"CAST({own.score} >= {cut} AS INT)"
        self._add(columns | {own.answered: " AND ".join(answered)})
        return own
