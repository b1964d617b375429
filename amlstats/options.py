"""Every option, declared once with its type and help, for the API, params files and command line.

Each option also parses from text, which is how the command line delivers it.
"""

import inspect
import re
from collections.abc import Callable, Iterable, Mapping
from functools import wraps
from numbers import Integral
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Self, TypeVar, Union, cast, get_args, get_origin

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError
from pydantic.fields import FieldInfo

from amlstats.errors import InputError, suggest

MAX_RESAMPLES = 1_000_000
MAX_GROUPS = 20_000
MAX_DETECTORS = 100
MAX_DIGITS = 100
MAX_COUNT = 2_000_000_000
COLUMNS_OR_ARRAYS = ("predicted", "score", "weight", "cluster", "strata", "by", "unit", "amount")
"""The options that are arrays where the labels are one."""
EVERY_COLUMN = ""
"""The key under which a per-column option keeps a value that was given for all columns."""


def _many(value: Any) -> list[Any]:
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def _texts(value: Any) -> list[str]:
    return [str(item) for item in _many(value)]


def _pairs(value: Any) -> dict[str, Any]:
    """A mapping, a lone value, or any number of ``KEY=VALUE`` texts."""
    if hasattr(value, "items"):
        return {str(key): item for key, item in value.items()}
    parts = [str(item).rpartition("=") for item in _many(value)]
    pairs = {key: item for key, _, item in parts}
    if len(pairs) < len(parts):
        raise ValueError("takes one value for each name, as NAME=VALUE")
    return pairs


def _whole(least: int, most: int | None = None) -> BeforeValidator:
    def check(value: Any) -> int:
        number = int(value) if isinstance(value, str) and value.strip().isdecimal() else value
        if isinstance(number, bool) or not isinstance(number, Integral) or int(number) < least:
            raise ValueError(f"must be a {'positive' if least else 'non-negative'} integer")
        if most is not None and int(number) > most:
            raise ValueError(f"must be a positive integer of at most {most:,}")
        return int(number)

    return BeforeValidator(check)


def _check_digits(name: str, value: Any) -> None:
    """Refuse a number so long that Python would be slow to read it, or would not print it."""
    if isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            _check_digits(name, item)
    elif (isinstance(value, int) and abs(value) >= 10**MAX_DIGITS) or (
        isinstance(value, str) and len(value) > MAX_DIGITS and re.search(rf"\d{{{MAX_DIGITS + 1}}}", value)
    ):
        raise InputError(f"{name} holds a number of over {MAX_DIGITS} digits.")


def check_counts(**counts: Any) -> None:
    """Refuse an argument that is not a number of cases."""
    for name, count in counts.items():
        _check_digits(name, count)
        if isinstance(count, bool) or not isinstance(count, Integral) or not 0 <= int(count) <= MAX_COUNT:
            raise InputError(f"{name} must be a whole number from 0 to {MAX_COUNT:,}; got {count!r}.")


def _share(value: Any) -> Any:
    return float(value[:-1]) / 100 if isinstance(value, str) and value.endswith("%") else value


def _ungrouped(value: Any) -> Any:
    return value.replace(",", "") if re.fullmatch(r"\d{1,3}(,\d{3})+", str(value)) else value


Text = Annotated[str, BeforeValidator(str)]
Texts = Annotated[tuple[str, ...], BeforeValidator(_texts)]
Count = Annotated[int, _whole(1)]
Share = Annotated[float, Field(gt=0, lt=1), BeforeValidator(_share)]
Number = Annotated[float, Field(allow_inf_nan=False)]
Method = Literal["auto", "percentile", "bca", "wilson", "exact", "delong"]


def option(default: Any, help: str, **limits: Any) -> Any:
    """Declare an option."""
    return Field(default, description=help, **limits)


class Options(BaseModel):
    """A validated set of options. ``None`` stands for "not given"."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> Self:
        """Validate the options, or raise an `InputError` that names each wrong one."""
        for name in given.keys() - cls.model_fields.keys():
            raise InputError(f"Unknown option {name!r}. {suggest(str(name), cls.model_fields)}")
        for name, value in given.items():
            if value is not None:
                _check_digits(name, value)
        try:
            return cls.model_validate({name: value for name, value in given.items() if value is not None})
        except ValidationError as error:
            raise InputError(" ".join(map(_complaint, error.errors()))) from None

    def given(self, *kinds: type["Options"]) -> dict[str, Any]:
        """The options that were set, as keywords; only those of ``kinds``, if any are named."""
        own, fields = self.model_fields_set, [kind.model_fields for kind in kinds or [type(self)]]
        return {
            name: value
            for name, value in vars(self).items()
            if name in own and any(name in f for f in fields)
        }


def _complaint(error: Mapping[str, Any]) -> str:
    if error["type"] == "missing":
        return f"{error['loc'][0]} is required."
    rule = error["msg"].removeprefix("Value error, ").removeprefix("Input ")
    return f"{error['loc'][0]} {rule}; got {error['input']!r}."


class LoadOptions(Options):
    """Which columns hold what, and how the cases were sampled."""

    label: Text | None = option(None, "Column of gold labels; 'label' by default.")
    predicted: Texts = option((), "Columns of verdicts, one for each detector; 'predicted' by default.")
    score: Texts = option((), "Columns of scores, higher for more suspicious; in the order of predicted.")
    replies: Texts = option((), "Columns of an LLM's raw replies or chat completions, one for each detector.")
    threshold: Annotated[dict[str, Number], BeforeValidator(_pairs)] = option(
        {}, "Alert on scores at or above this: one number, or DETECTOR=NUMBER for each."
    )
    id: Text | None = option(None, "Column that names each case; 'id' by default when files are joined.")
    detector: Text | None = option(None, "Column that names the detector, where each has rows of its own.")
    run: Text | None = option(None, "Column that tells a detector's repeated runs on one case apart.")
    only: Annotated[dict[str, Text], BeforeValidator(_pairs)] = option(
        {}, "Keep only the cases with this value, as COLUMN=VALUE; COLUMN:month for a date's month."
    )
    subset: bool = option(False, "Let gold cases be missing from verdict files; they are counted.")
    by_position: bool = option(False, "Join files that have no ids row by row, trusting their order.")
    dataset: Literal["amlworld", "elliptic", "paysim", "golden"] | None = option(
        None, "The known dataset that the first file holds; 'golden' needs no file."
    )
    patterns: Path | None = option(None, "AMLworld's patterns file, if it is not beside the transactions.")
    encoding: str | None = option(None, "Text encoding of the files; detected by default.")
    sheet: Text | None = option(None, "The sheet to read, where a workbook has several with data.")
    records: Text | None = option(None, "The list of cases inside a JSON file, as a dotted name: out.items.")
    normal_label: Annotated[dict[str, Text], BeforeValidator(_pairs)] = option(
        {}, "A further value that means normal: one value, or COLUMN=VALUE for each."
    )
    positive_labels: Texts = option((), "Further values that mean suspicious; 'rest' for all but normal.")
    missing_labels: Texts = option((), "Further values that mean no label or no verdict.")
    unlabelled: Literal["drop", "reweight"] | None = option(
        None, "Leave out cases with no gold label, or let the labelled ones of their stratum stand for them."
    )
    unanswered: Literal["alert", "normal", "wrong", "drop"] | None = option(
        None, "What a blank or failed verdict counts as."
    )
    unit: Texts = option(
        (), "Columns whose cases are rolled up and graded as one, such as a customer's month."
    )
    amount: Text | None = option(None, "Column of each case's money, for the metric value_recall.")
    cluster: Text | None = option(None, "Column that ties dependent cases together, such as the customer.")
    strata: Texts = option((), "Columns within whose values the cases were sampled.")
    weight: Text | None = option(None, "Column that says how many cases each sampled one stands for.")
    population: Annotated[
        dict[str, Annotated[Number, Field(gt=0), BeforeValidator(_ungrouped)]], BeforeValidator(_pairs)
    ] = option({}, "True size of each stratum, as STRATUM=SIZE, in place of weights.")


class MetricOptions(Options):
    """What to measure."""

    metrics: Texts = option((), "Metrics to report; recall, precision and fpr by default.")
    by: Texts = option((), "Also report each value of these columns; COLUMN:month for a date's month.")
    prevalence: Share | None = option(None, "Restate the metrics at this share of suspicious cases.")
    zero_division: Annotated[float, Field(ge=0, le=1)] | None = option(
        None, "Report this for an undefined metric, in place of NaN."
    )
    at_fpr: Share | None = option(None, "With scores, report the recall at this false positive rate.")
    budget: Count | None = option(None, "With scores, report the recall within this many alerts.")
    budget_per: Text | None = option(
        None, "Give the budget to each value of this column, such as booked:month."
    )


class SeedOption(Options):
    """The seed of every draw."""

    seed: Annotated[int, _whole(0)] = option(0, "Seed of every random draw.")


class ConfidenceOption(Options):
    """The level of every interval."""

    confidence: Share = option(0.95, "Confidence level.")


class IntervalOptions(ConfidenceOption, SeedOption):
    """How intervals are made."""

    bootstrap: Annotated[int, _whole(1, MAX_RESAMPLES)] = option(2000, "Number of resamples.")
    method: Method = option("auto", "Interval method; 'auto' is the one that keeps its coverage.")


class GateOptions(Options):
    """Requirements that are stated beforehand and judged by the interval."""

    require: Texts = option((), "A requirement, such as 'fpr <= 2%' or 'new.recall - old.recall >= -3%'.")


class EvalOptions(GateOptions, IntervalOptions, MetricOptions, LoadOptions):
    """All that a question about detectors takes."""


class QuestionOptions(Options):
    """The other questions that ``eval`` can ask."""

    trend: Text | None = option(
        None, "Column of periods, such as booked:month: test the latest against the earlier ones."
    )
    typology: Text | None = option(None, "Column of true typologies: grade the typologies that are named.")
    overlap: bool = option(
        False, "Show what each detector adds to the others, and what retiring it would lose."
    )


class SampleOptions(SeedOption):
    """How many cases to draw."""

    size: Count = option(300, "Number of cases to draw.")


class ReviewOptions(Options):
    """What a review is for, and what is known beforehand."""

    goal: Literal["compare", "precision", "recall"] | None = option(
        None, "What the review is to show; compare for several detectors, and precision for one, by default."
    )
    margin: Share | None = option(None, "In place of size: find the size that gives this half-width.")
    assume_precision: Share | None = option(
        None, "The share of alerts to plan on as suspicious; 10% by default, or 50% for the goal precision."
    )
    earlier: Any = option(None, "An earlier month with labels, which guides the plan and is never pooled.")
    columns: Texts = option((), "Columns that the reviewer sees; all but the detectors' by default.")


class PlanOptions(ConfidenceOption):
    """What a review of non-alerts has to show."""

    tolerance: Share = option(0.05, "The share of suspicious cases among non-alerts to rule out.")
    findings: Annotated[int, _whole(0, 100_000)] = option(0, "Suspicious cases that the review may find.")


class JudgeOptions(Options):
    """Which model judges the cases, and what it sees of them."""

    base_url: Text = option(..., "Address of an OpenAI-compatible API, such as http://127.0.0.1:8000/v1.")
    model: Text = option(..., "Name of the model, as the server knows it.")
    api_key_env: Text | None = option(
        None, "Environment variable that holds the key; by default OPENAI_API_KEY, for OpenAI alone."
    )
    prompt: Text | None = option(None, "A prompt template that contains {case}, or the file that holds one.")
    columns: Texts = option((), "Columns that the judge may see; a sample's case_text by default.")
    allow_columns: Texts = option((), "Those of the columns to show although they seem to tell the label.")
    typologies: Texts = option((), "Also ask which of these typologies a suspicious case shows.")
    ask_confidence: bool = option(False, "Also ask for a confidence, which is saved as a score.")
    repeats: Annotated[int, _whole(1, 100)] = option(1, "Number of times to ask about each case.")
    id: Text = option("id", "Column that names each case.")
    label: Text | None = option(
        None, "Column of gold labels, which the judge never sees; 'label' by default, or 'none'."
    )
    concurrency: Annotated[int, _whole(1, 512)] = option(8, "Number of requests under way at once.")
    timeout: Annotated[Number, Field(gt=0, le=86_400)] = option(300.0, "Seconds to wait for a silent server.")
    retries: Annotated[int, _whole(0)] = option(4, "Further tries after a rate limit, time-out or outage.")
    retry_unanswered: bool = option(False, "Ask again where the reply held no verdict.")
    max_tokens: Count | None = option(
        None, "Longest reply, thinking included; the server's limit by default."
    )
    temperature: Annotated[Number, Field(ge=0)] | None = option(
        None, "Sampling temperature; the server's by default."
    )
    extra_body: Any = option(None, "Further request fields, as a JSON object.")
    encoding: str | None = option(None, "Text encoding of the file; detected by default.")
    records: Text | None = option(None, "The list of cases inside a JSON file, as a dotted name: out.items.")
    sheet: Text | None = option(None, "The sheet to read, where a workbook has several with data.")


F = TypeVar("F", bound=Callable[..., Any])


def _accepted(kind: Any) -> str:
    """The type that a caller may pass, given the type that the option has once it is parsed."""
    origin, parts = get_origin(kind), get_args(kind)
    if origin in (Union, UnionType):
        return " | ".join(_accepted(part) for part in parts if part is not NoneType)
    if origin is Annotated:
        return _accepted(parts[0])
    if origin is tuple:
        return "str | Sequence[str]"
    if origin is dict:
        return "{0} | Mapping[str, {0}]".format(_accepted(parts[1]))
    return "str | Path" if kind is Path else str(kind).removeprefix("typing.") if origin else kind.__name__


def _keyword(name: str, field: FieldInfo, *, arrays: bool) -> inspect.Parameter:
    default = inspect.Parameter.empty if field.is_required() else field.default
    kind = _accepted(field.annotation) + " | ArrayLike" * arrays
    if default in (None, (), {}):
        kind, default = f"{kind} | None", None
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=kind)


def takes(*kinds: type[Options]) -> Callable[[F], F]:
    """Declare a function's ``**options``: they join its signature and docstring, and any other is refused."""

    def declare(function: F) -> F:
        signature = inspect.signature(function)
        own = [p for p in signature.parameters.values() if p.kind is not p.VAR_KEYWORD]
        fields = {name: field for kind in kinds for name, field in kind.model_fields.items()}
        keywords = [
            _keyword(name, field, arrays=name in COLUMNS_OR_ARRAYS and "by" in fields)
            for name, field in fields.items()
            if name not in signature.parameters
        ]
        declared = {parameter.name for parameter in own + keywords}

        @wraps(function)
        def checked(*args: Any, **given: Any) -> Any:
            for name in sorted(given.keys() - declared):
                if given.pop(name) is not None:
                    hint = "" if name in EvalOptions.model_fields else f" {suggest(name, sorted(declared))}"
                    raise InputError(f"{function.__name__} takes no option {name!r}.{hint}")
            return function(*args, **given)

        checked.__signature__ = signature.replace(parameters=own + keywords)  # type: ignore[attr-defined]
        entries = "".join(f"{name}\n    {field.description}\n" for name, field in fields.items())
        before, returns, after = (inspect.getdoc(function) or "").partition("\n\nReturns\n")
        checked.__doc__ = f"{before}\n\nOther Parameters\n{'-' * 16}\n{entries.rstrip()}{returns}{after}"
        return cast(F, checked)

    return declare
