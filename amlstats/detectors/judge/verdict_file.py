"""The verdict file: one JSON line for each run of each case, written as each arrives, and never mixed."""

import json
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from hashlib import sha256
from pathlib import Path
from threading import Lock
from typing import Any

from filelock import FileLock, Timeout

from amlstats.detectors.judge.reply import FAILED, Answer
from amlstats.errors import InputError
from amlstats.io.atomic import replacing

Line = dict[str, Any]
Call = tuple[str, int]
"""A case's id, and the number of its run, from 1."""
FORMATS = (1, 2)
"""A line of format 2 has a ``run``, so that a file can hold a case several times."""
_OPENING = b'{"id": '
_DIFFERENCES = {
    "model": "by another model",
    "prompt_sha256": "with another prompt, typologies or ask_confidence",
    "settings_sha256": "with another temperature or extra_body",
    "sample_id": "for another sample",
    "case_sha256": "from other case content",
}
_WAY_OUT = "It was left as it is. Name another file with --out, or move this one away."


def digest(text: str) -> str:
    return sha256(text.encode(errors="replace")).hexdigest()


def stamps(
    texts: Mapping[str, str],
    sample_id: str | None,
    repeats: int,
    model: str,
    template: str,
    settings: Mapping[str, Any],
) -> dict[Call, Line]:
    """For each call, all that a verdict must have been made from to belong in the file."""
    shared = {
        "model": model,
        "prompt_sha256": digest(template),
        "settings_sha256": digest(json.dumps(settings, sort_keys=True)),
        "sample_id": sample_id,
    }
    cases = {case: {"case_sha256": digest(text), **shared} for case, text in texts.items()}
    return {
        (case, run): stamp | ({"run": run, "format": 2} if repeats > 1 else {"format": 1})
        for run in range(1, repeats + 1)
        for case, stamp in cases.items()
    }


class VerdictFile:
    """The line of each call, kept in step with the file. Use `open_verdicts`."""

    def __init__(self, path: Path, stamps: Mapping[Call, Line]) -> None:
        self.path = path
        self.lines: dict[Call, Line] = {}
        self.failed_before: set[Call] = set()
        self._stamps = stamps
        self._lock = Lock()
        for line in _read(path) if path.exists() else ():
            call = line["id"], line.pop("run", 1)
            if line["unanswered"] == FAILED:
                self.failed_before.add(call)
            else:
                self._check(call, line)
                self.lines[call] = line | stamps[call]
        self._rewrite()
        self._stream = path.open("ab")

    def add(self, call: Call, answer: Answer) -> None:
        """Put an answer on disk, from any thread. A failure never takes the place of a reply."""
        line = {"id": call[0], **vars(answer), **self._stamps[call]}
        with self._lock:
            if answer.unanswered != FAILED or call not in self.lines:
                self._stream.write(_encode(line))
                self._stream.flush()
                self.lines[call] = line

    def close(self) -> None:
        """Leave one line a call, run by run and in the order of the cases."""
        with self._lock:
            self._stream.close()
            if self.lines:
                self._rewrite()
            else:
                self.path.unlink(missing_ok=True)

    def _check(self, call: Call, line: Line) -> None:
        case, run = call
        if (case, 1) not in self._stamps:
            raise InputError(f"{self.path} holds the case {case!r}, which is not among these. {_WAY_OUT}")
        if call not in self._stamps:
            raise InputError(f"{self.path} holds {run} runs or more. Set repeats to as many as it holds.")
        for field, difference in _DIFFERENCES.items():
            if line[field] != self._stamps[call][field]:
                detail = f" ({line['model']!r})" if field == "model" else ""
                raise InputError(f"{self.path} holds verdicts made {difference}{detail}. {_WAY_OUT}")

    def _rewrite(self) -> None:
        with replacing(self.path) as draft, draft.open("wb") as stream:
            stream.writelines(_encode(self.lines[call]) for call in self._stamps if call in self.lines)


@contextmanager
def open_verdicts(path: Path, stamps: Mapping[Call, Line]) -> Iterator[VerdictFile]:
    """The file, repaired, and held against any other run."""
    if path.suffix.casefold() != ".jsonl":
        raise InputError(f"Verdicts are written as JSON lines, so out must end in .jsonl; got {path.name!r}.")
    path = path.resolve()
    lock = FileLock(path.with_name(f".{path.name}.lock"), timeout=0)
    try:
        with lock, closing(VerdictFile(path, stamps)) as file:
            yield file
    except Timeout:
        raise InputError(f"Another run is writing {path}. Wait for it, or name another file.") from None
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error}.") from None


def _read(path: Path) -> Iterator[Line]:
    """The file's lines, without a last one that a kill cut short."""
    fields = {"id", "predicted", "unanswered", "format", *_DIFFERENCES}
    with path.open("rb") as stream:
        for number, raw in enumerate(stream, start=1):
            try:
                line = json.loads(raw)
            except (ValueError, RecursionError):
                torn = not raw.endswith(b"\n") and _OPENING.startswith(raw[: len(_OPENING)])
                if torn or not raw.strip():
                    continue
                line = None
            whole = isinstance(line, dict) and fields <= line.keys()
            if not (whole and isinstance(line["id"], str) and isinstance(line.get("run", 1), int)):
                raise InputError(f"Line {number} of {path} is not a verdict of this judge. {_WAY_OUT}")
            if line["format"] not in FORMATS:
                raise InputError(f"{path} was written by a later release of amlstats. {_WAY_OUT}")
            yield line


def _encode(line: Line) -> bytes:
    # Half a surrogate pair, which a broken reply can hold, would make the line unreadable to the loader.
    return json.dumps(line, ensure_ascii=False).encode(errors="replace") + b"\n"
