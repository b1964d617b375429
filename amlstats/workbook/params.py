"""Parameters as they arrive, in a params file or as text, and their conversion to the right types."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import count
from pathlib import Path
from typing import Any

import yaml
from pydantic import TypeAdapter, ValidationError
from pydantic_core import to_jsonable_python

from amlstats.errors import InputError
from amlstats.options import MAX_DIGITS
from amlstats.workbook.study import Params

Overrides = Mapping[str, str | list[str]]
MAX_BYTES = 1_000_000
MAX_DEPTH = 20
MAX_VALUES = 100_000
_TOO_DEEP = f"It is nested more than {MAX_DEPTH} levels deep."
_LONG_NUMBER = rf"[+-]?\d[\da-fA-Fox_:.+-]{{{MAX_DIGITS},}}"


def _as_typed(node: yaml.Node, seen: Iterator[int], depth: int = 0) -> Any:
    """A document with every value as the text that was typed. An alias counts as what it repeats.

    It refuses a repeated key, and what would be slow to build.
    """
    if depth > MAX_DEPTH:
        raise ValueError(_TOO_DEEP)
    if next(seen) > MAX_VALUES:
        raise ValueError(f"It holds over {MAX_VALUES:,} values, counting those that aliases repeat.")
    if isinstance(node, yaml.SequenceNode):
        return [_as_typed(item, seen, depth + 1) for item in node.value]
    if isinstance(node, yaml.MappingNode):
        typed = {}
        for key, value in node.value:
            if (name := str(_as_typed(key, seen, depth + 1))) in typed:
                raise ValueError(f"The key {name!r} is repeated on line {key.start_mark.line + 1}.")
            typed[name] = _as_typed(value, seen, depth + 1)
        return typed
    if re.fullmatch(_LONG_NUMBER, node.value):
        raise ValueError(f"The number {node.value[:10]}... has over {MAX_DIGITS} digits.")
    return node.value


def read_params(path: Path) -> tuple[dict[str, Any], dict[str, Any]]:
    """A params file's values as YAML reads them, and as they were typed."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise ValueError(f"It has over {MAX_BYTES:,} bytes.")
        document = yaml.compose(content, yaml.SafeLoader)
        typed = _as_typed(document, count()) if document else {}
        values = yaml.safe_load(content)
    except OSError as error:
        raise InputError(f"The params file {str(path)!r} cannot be read: {error.strerror}.") from None
    except (yaml.YAMLError, ValueError, LookupError, AttributeError, RecursionError) as error:
        # PyYAML raises Python's own errors for a value that does not fit its tag.
        said = _TOO_DEEP if isinstance(error, RecursionError) else str(error)
        cause = " ".join(said.replace('in "<byte string>", ', "at ").split())
        raise InputError(f"{str(path)!r} is not a valid params file. {cause}") from None
    if values is None:
        return {}, {}
    if not isinstance(values, dict):
        raise InputError(f"{str(path)!r} is not a params file, which holds lines of the form 'key: value'.")
    return {str(key): value for key, value in values.items()}, typed


def check_reading(name: str, value: Any, typed: Any, default: Any) -> None:
    """Refuse a value that YAML turned into another, as it turns ``no`` into False and ``007`` into 7.

    Reading it as typed would be easy, but the same file would then mean something else to papermill.
    """
    if value is None or typed is None or value == typed:
        return
    if name in Params.model_fields:
        try:
            meant = Params.parse({name: typed})
        except InputError:
            return
        changed = meant != Params.parse({name: value})
    else:
        changed = isinstance(default, str) and not isinstance(value, list | dict) and str(value) != typed
    if changed:
        raise InputError(f"YAML reads {name}: {typed!r} as {value!r}. Put the text in quotes.")


def gather(overrides: Iterable[tuple[str, str]]) -> Overrides:
    """``-p KEY VALUE`` pairs as a mapping, in which a repeated key has a list."""
    texts: dict[str, list[str]] = {}
    for key, text in overrides:
        texts.setdefault(key, []).append(text)
    return {key: values if len(values) > 1 else values[0] for key, values in texts.items()}


def like_default(name: str, text: str | list[str], default: Any) -> Any:
    """Text for a notebook's own parameter, as the type of its default."""
    if isinstance(default, list | tuple):
        items = text if isinstance(text, list) else [text]
        return [like_default(name, item, default[0] if default else None) for item in items]
    if not isinstance(default, bool | int | float):
        return text
    try:
        return TypeAdapter(bool if isinstance(default, bool) else int | float).validate_python(text)
    except ValidationError:
        kind = "true or false" if isinstance(default, bool) else "a number"
        raise InputError(f"{name} must be {kind}; got {text!r}.") from None


def validate(given: Mapping[str, Any]) -> dict[str, Any]:
    """Check the options among these parameters, and return all as plain values for papermill and JSON.

    A number, flag or text takes its option's type. Lists and mappings keep the form they were given in.
    """
    options = Params.parse({name: value for name, value in given.items() if name in Params.model_fields})
    options.check()
    single = {name: value for name, value in options.given().items() if isinstance(value, str | int | float)}
    for name in single:
        if isinstance(given[name], list | dict):
            raise InputError(f"{name} takes one value; got {given[name]!r}.")
    return dict(to_jsonable_python({**given, **single}))
