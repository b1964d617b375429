"""Numbers that were saved as text, with decimal points or decimal commas."""

from amlstats.errors import InputError
from amlstats.io.engine import Relation, quote

_GROUPED = r"[+-]?[1-9]\d{{0,2}}(\{mark}\d{{3}})+"


def _fits(text: str, decimal: str, group: str) -> str:
    whole = rf"({_GROUPED.format(mark=group)}|[+-]?\d*)"
    return rf"regexp_full_match({text}, '{whole}(\{decimal}\d*)?([eE][+-]?\d+)?%?')"


def number_sql(
    relation: Relation, column: str, *, dot_may_group: bool = False, saved_alike: bool = True
) -> str:
    """An expression for the column as finite numbers.

    The whole column decides what a comma means and, with the table's ``dot_may_group``, what a dot means.
    Where its files were not ``saved_alike``, each value must show that itself.
    """
    name = quote(column)
    plain = f"TRY_CAST({name} AS DOUBLE)"
    in_doubt = dot_may_group and str(relation.project(name).types[0]) == "VARCHAR"
    if not in_doubt and not _unreadable(relation, name, plain)[0]:
        return plain
    text = rf"regexp_replace(CAST({name} AS VARCHAR), '[\s\x{{a0}}\x{{202f}}'']', '', 'g')"
    point, comma = _fits(text, ".", ","), _fits(text, ",", ".")
    mark = "[.,]" if in_doubt else ","
    only_point, only_comma, either = relation.aggregate(
        f"min({text}) FILTER ({point} AND NOT {comma}), min({text}) FILTER ({comma} AND NOT {point}), "
        f"min({text}) FILTER ({point} AND {comma} AND regexp_matches({text}, '{mark}'))"
    ).fetchall()[0]
    if only_point and only_comma:
        raise InputError(f"Column {column!r} mixes decimal marks, as in {only_point!r} and {only_comma!r}.")
    if either and not (saved_alike and (only_point or only_comma)):
        raise InputError(
            f"In column {column!r}, the {'comma' if ',' in either else 'dot'} of {either!r} could mark "
            "decimals or thousands. Save the file with commas between its fields, decimal points, and no "
            "thousands separator."
        )
    digits = f"replace(replace({text}, '.', ''), ',', '.')" if only_comma else f"replace({text}, ',', '')"
    value = f"TRY_CAST(replace({digits}, '%', 'e-2') AS DOUBLE)"
    number = f"CASE WHEN {comma if only_comma else point} THEN {value} END"
    count, example = _unreadable(relation, name, number)
    if count:  # It is of distinct rows, and not of cases, so the message leaves it out.
        found = repr(example[:80]) if example else "a blank or NaN"
        raise InputError(f"Column {column!r} must hold finite numbers only, but has {found}.")
    return number


def _unreadable(relation: Relation, name: str, number: str) -> tuple[int, str | None]:
    bad = relation.filter(f"NOT coalesce(isfinite({number}), false)")
    count, example = bad.aggregate(f"count(*), min(CAST({name} AS VARCHAR))").fetchall()[0]
    return count, example
