"""A report on disk: three files that appear together, and never take the place of a user's."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from amlstats.errors import InputError, RunError

GENERATOR = "amlstats.workbook.report"
"""Every generated file says this, which is how a later run knows that it may replace the file."""
PAGE = "report.html"
RESULT = "result.json"


def notebook_name(folder: Path) -> str:
    """The executed notebook is named after the folder, so a new report leaves none of the old behind."""
    return f"{folder.resolve().name}.ipynb"


def is_generated(path: Path) -> bool:
    """Whether an earlier run wrote this file."""
    return os.access(path, os.R_OK) and path.is_file() and f'"{GENERATOR}"'.encode() in path.read_bytes()


def check_destination(folder: Path, *names: str) -> None:
    """Raise an `InputError` unless these files, by default a report's, can be written without loss."""
    existing = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
    if not existing.is_dir() or not os.access(existing, os.W_OK | os.X_OK):
        raise InputError(f"Cannot write to {str(folder)!r}: {str(existing)!r} is not a writable folder.")
    for name in names or (notebook_name(folder), PAGE, RESULT):
        if (folder / name).exists() and not is_generated(folder / name):
            raise InputError(
                f"{str(folder / name)!r} is not from an earlier report, and would be overwritten. "
                "Move it, or choose another folder."
            )


def publish(folder: Path, files: Mapping[str, str]) -> None:
    """Write the files out of sight, then rename them into place. The folder's other files stay."""
    check_destination(folder, *files)
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".amlstats-", dir=folder if folder.exists() else folder.parent) as top:
            staged = Path(top, "staged")
            staged.mkdir()
            for name, text in files.items():
                (staged / name).write_text(text, encoding="utf-8", errors="backslashreplace")
            if folder.exists():
                for name in files:
                    (staged / name).replace(folder / name)
            else:
                staged.rename(folder)
    except OSError as error:
        raise RunError(f"Cannot write to {str(folder)!r}: {error.strerror}.") from None


def read_result(folder: Path) -> dict[str, Any] | None:
    """The result.json of the report in this folder, if there is a whole one."""
    try:
        whole = is_generated(folder / RESULT) and (folder / PAGE).is_file()
        return dict(json.loads((folder / RESULT).read_bytes())) if whole else None
    except ValueError:
        return None
