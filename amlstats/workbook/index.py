"""The page that lists a folder's reports, and which of them failed when last run."""

from collections.abc import Mapping
from pathlib import Path

from amlstats.errors import RunError
from amlstats.workbook.folder import publish, read_result
from amlstats.workbook.page import TEMPLATES

INDEX = "index.html"
FAILURES = ".failures"
"""A folder with one file for each report whose latest run failed, holding the reason."""


def update_index(out: Path, outcomes: Mapping[str, Exception | None]) -> None:
    """Note how the named runs ended, and list the reports again."""
    try:
        for name, error in outcomes.items():
            note = out / FAILURES / f"{name}.txt"
            if error is None:
                note.unlink(missing_ok=True)
            else:
                note.parent.mkdir(parents=True, exist_ok=True)
                note.write_text(str(error).partition("\n")[0], encoding="utf-8", errors="backslashreplace")
        failures = {note.stem: note.read_text(encoding="utf-8") for note in out.glob(f"{FAILURES}/*.txt")}
    except OSError as error:
        raise RunError(f"Cannot write to {str(out)!r}: {error.strerror}.") from None
    results = {folder.name: result for folder in out.glob("*") if (result := read_result(folder))}
    names = sorted({*results, *failures}, key=lambda name: (name not in failures, name != "overview", name))
    html = TEMPLATES.get_template(INDEX).render(
        title="Reports", names=names, results=results, failures=failures
    )
    publish(out, {INDEX: html})
