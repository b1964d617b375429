"""The errors, the exit statuses, and the phrases that messages share."""

from collections.abc import Iterable
from difflib import get_close_matches

FINE, FAILED, BAD_INPUT, NOT_MET = range(4)
"""The commands' exit statuses."""


class InputError(ValueError):
    """The data or an option cannot be used. The message names the cause and the way out."""

    def __init__(self, message: str) -> None:
        # A table with no file has a name such as "the data", which may open the message.
        super().__init__(capital(message) if message.startswith("the ") else message)

    def _render_traceback_(self) -> list[str]:
        """What Jupyter shows in place of the traceback."""
        return [f"{type(self).__name__}: {self}"]


class RunError(RuntimeError):
    """A notebook did not run to its end, or its report could not be written. The first line says why."""


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def plural(count: float, noun: str) -> str:
    """``1 case``, ``1,200 cases``."""
    return f"{count:,.0f} {noun}{'' if count == 1 else 's'}"


def some(values: Iterable[object], limit: int = 5) -> str:
    """The first few values, quoted, for a message."""
    listed = [repr(value)[:80] for value in values]
    return ", ".join(listed[:limit]) + (", ..." if len(listed) > limit else "")


def suggest(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the known names nearest to a wrong one."""
    folded = {real.casefold(): real for real in known}
    wrong = name.casefold()
    near = get_close_matches(wrong, folded, n=3) + [key for key in folded if wrong in key]
    if near:
        return f"Did you mean {' or '.join(repr(folded[key]) for key in list(dict.fromkeys(near))[:3])}?"
    return f"Choose from {some(folded.values(), 20)}."
