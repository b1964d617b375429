"""A file that is read: its text, and what a result says of it."""

import codecs
import csv
import gzip
import hashlib
import io
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO
from zipfile import BadZipFile

from amlstats.errors import InputError
from amlstats.io.engine import reading
from amlstats.io.pool import meanwhile

LARGE_BYTES = 8 << 20
HEAD_BYTES = 1 << 20
SHORT_BYTES = 200_000
"""Less text than this is copied in the time that it takes to set up a scan."""
MAX_LINE = 16_000_000
MAX_EMPTY_LINES = 2_000_000
_FILLER = ' \t\r\n,;|"'
ENCODINGS = ["ascii", "utf-8", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "gb18030"]


def ending(name: str) -> str:
    """What says a file's format: ``.csv`` for ``March.CSV.gz``."""
    return Path(name.lower().removesuffix(".gz")).suffix


class InputFile:
    """A file as it was when it was opened. A large one is hashed while it is being counted.

    Attributes
    ----------
    live
        Whether later queries read the file again.
    dot_may_group
        Whether it is saved as in countries where ``1.250`` is over a thousand.
    """

    def __init__(self, path: Path, name: str = "", *, live: bool = False) -> None:
        self.path, self.name, self.live = path.resolve(), name or path.name, live
        self.encoding, self.dot_may_group = "utf-8", False
        self.options_used: set[str] = set()
        self._state = self._stat()
        large = path.stat().st_size >= LARGE_BYTES
        with self.reading():
            self._digest: Callable[[], str] | str = meanwhile(self._hash) if large else self._hash()

    def _stat(self) -> tuple[int, int] | None:
        return (self.path.stat().st_size, self.path.stat().st_mtime_ns) if self.path.exists() else None

    def _hash(self) -> str:
        with self.path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    def describe(self) -> dict[str, str]:
        """Its name, its hash and, unless it is UTF-8, its encoding."""
        found = {"name": self.name, "sha256": self._digest() if callable(self._digest) else self._digest}
        return found if self.encoding == "utf-8" else found | {"encoding": self.encoding}

    def check_unchanged(self) -> None:
        if self.live and self._stat() != self._state:
            raise InputError(f"{self.name} has changed since it was loaded. Load it again.")

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Report whatever goes wrong in reading it as bad input."""
        name = self.name
        try:
            with reading(name):
                yield
        except (UnicodeError, LookupError) as error:
            raise InputError(f"Cannot decode {name}: {error}. Set encoding to the right one.") from None
        except RecursionError:
            raise InputError(f"{name} nests lists or records beyond the limit of about 900 levels.") from None
        except (OSError, EOFError, zlib.error, csv.Error, BadZipFile) as error:
            raise InputError(f"Cannot read {name}: {getattr(error, 'strerror', None) or error}.") from None

    @property
    def gzipped(self) -> bool:
        return self.name.lower().endswith(".gz")

    def _bytes(self) -> IO[bytes]:
        return gzip.open(self.path) if self.gzipped else self.path.open("rb")  # type: ignore[return-value]

    def choose_encoding(self, given: str | None) -> None:
        """Take the given encoding, or else detect it."""
        import chardet

        with self._bytes() as file:
            head = file.read(HEAD_BYTES)
        found = given or chardet.detect(head, max_bytes=HEAD_BYTES, include_encodings=ENCODINGS)["encoding"]
        if found is None:
            raise InputError(
                f"{self.name} is not text in a known encoding. Set encoding, or save it as UTF-8."
            )
        name = codecs.lookup(found).name
        self.encoding = "utf-8" if name in {"ascii", "utf-8-sig"} else name
        self.options_used.add("encoding")

    def scannable(self, closing: bytes = b"") -> bool:
        """Whether DuckDB should try it: it is not short, and has no endless line or run of empty ones.

        DuckDB drops such a line at the end of a file, which in an archive is reached only through the rest.
        Nor does it miss the ``closing`` bracket of a document, which may be one line.
        """
        with self._bytes() as file:
            if not self.gzipped:
                file.seek(max(0, self.path.stat().st_size - 2 * HEAD_BYTES))
            end = b""
            while block := file.read(4 * HEAD_BYTES):
                inner = block.rstrip(_FILLER.encode() + b"\0")
                if len(block) > HEAD_BYTES and not (inner if closing else b"\n" in inner or b"\r" in inner):
                    return False
                end = block.rstrip() or end
            return file.tell() >= SHORT_BYTES and end.endswith(closing)

    def open(self) -> IO[str]:
        """The text, with its line endings as they are."""
        return io.TextIOWrapper(self._bytes(), self.encoding, newline="")

    def lines(self) -> Iterator[str]:
        """The lines, less the byte order mark that starts a file, or each of several joined end to end."""
        filled = number = 0
        with self.open() as file:
            while line := file.readline(MAX_LINE + 1):
                number += 1
                if len(line) > MAX_LINE:
                    raise InputError(
                        f"Line {number} of {self.name} is over the limit of {MAX_LINE:,} characters."
                    )
                if line.strip(_FILLER):
                    filled += 1
                elif number - 10 * filled > MAX_EMPTY_LINES:
                    raise InputError(f"{self.name} is over the limit of {MAX_EMPTY_LINES:,} empty lines.")
                yield line.removeprefix("\ufeff")
