"""The DuckDB connection behind files. It leaves no named copy of their rows."""

import glob
import mmap
import os
import re
import subprocess
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache, cached_property
from itertools import count, islice
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import TYPE_CHECKING, Any, TypeAlias
from uuid import uuid4

import pyarrow as pa

from amlstats.errors import InputError

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection, DuckDBPyRelation

    Relation: TypeAlias = DuckDBPyRelation
else:
    Relation = Any  # Data in memory needs no DuckDB, which is imported on first use.

LEAST_MEMORY, THREAD_MEMORY = 2500e6, 400e6
"""DuckDB's bytes in all, or for each thread if that is more. Beyond them, work spills to disk."""
_BATCH_CELLS = 200_000
_MAPPED_FROM = 1 << 20
"""Fewer bytes are held in memory, since a mapped file stays open and a folder may have thousands."""


def quote(name: str) -> str:
    """A column name as an SQL identifier."""
    return '"' + name.replace('"', '""') + '"'


def literal(value: str) -> str:
    """Text as an SQL string."""
    return "'" + value.replace("'", "''") + "'"


def literal_path(path: Path) -> str:
    """A path as an SQL string, which DuckDB would otherwise read as a pattern."""
    return literal(glob.escape(str(path)))


def share_memory(cores: int, available: float) -> tuple[int, float]:
    """How many threads to run, and in how many bytes. Threads are given up before any goes short."""
    memory = min(available, max(LEAST_MEMORY, cores * THREAD_MEMORY))
    return max(1, min(cores, int(memory / THREAD_MEMORY))), memory


@cache
def _spill_folder() -> tuple[TemporaryDirectory[str], object]:
    """A private folder, and a shell that removes it once this process has ended, even by a signal."""
    folder = TemporaryDirectory(prefix="amlstats-", ignore_cleanup_errors=True)
    if os.name != "posix":
        return folder, None
    wait_then_remove = ["/bin/sh", "-c", 'trap "" TERM; read _; rm -rf -- "$0"', folder.name]
    quiet = subprocess.DEVNULL
    return folder, subprocess.Popen(
        wait_then_remove, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, start_new_session=True
    )


class Engine:
    """One in-memory database, opened on first use."""

    def __init__(self) -> None:
        self._names = (f"amlstats_{number}" for number in count())

    @cached_property
    def connection(self) -> "DuckDBPyConnection":
        import duckdb

        spill = Path(_spill_folder()[0].name, uuid4().hex)
        connection = duckdb.connect(
            config={"temp_directory": str(spill), "autoinstall_known_extensions": False}
        )
        own = connection.sql("SELECT current_setting('threads'), current_setting('memory_limit')").fetchall()
        size, unit = own[0][1].split()
        threads, memory = share_memory(own[0][0], float(size) * 1024 ** "bKMGTP".index(unit[0]))
        connection.execute(
            f"SET threads = {threads}; SET memory_limit = '{memory:.0f}B'; SET TimeZone = 'UTC'"
        )
        # DuckDB draws its bar on standard output, which may be carrying JSON.
        with suppress(duckdb.InvalidInputException):  # A kernel with no widgets has no bar to set.
            connection.execute(f"SET enable_progress_bar = {sys.stdout.isatty()}")
        return connection

    def query(self, sql: str, **tables: Any) -> Relation:
        """A lazy query, in which ``{name}`` stands for the relation or frame passed under that name."""
        for key, table in tables.items():
            name = next(self._names)
            self.connection.register(name, table)
            sql = sql.replace(f"{{{key}}}", name)
        return self.connection.sql(sql)

    def attempt(self, sql: str) -> list[Any] | None:
        """The rows of a query, or None if the file that it scans is malformed."""
        import duckdb

        try:
            return self.connection.sql(sql).fetchall()
        except (duckdb.InvalidInputException, duckdb.IOException, duckdb.NotImplementedException):
            return None

    def keep(self, relation: Relation) -> Relation:
        """Compute a relation once, for several uses."""
        name = next(self._names)
        relation.create(name)
        return self.connection.table(name)

    def view(self, relation: Relation, name: str = "") -> str:
        """A name for a relation in SQL. Given an earlier name, queries built on that now get these rows."""
        name = name or next(self._names)
        relation.create_view(name)
        return name

    def union(self, queries: Sequence[str]) -> Relation:
        """The rows of each query in turn."""
        return self.connection.sql(" UNION ALL ".join(f"({sql})" for sql in queries))

    def store(self, names: Sequence[str], rows: Iterable[Sequence[str]]) -> Relation:
        """Equally long rows of text, with empty text as null. They lie in a file that has no name."""
        schema, rows, width = pa.schema([(name, pa.large_string()) for name in names]), iter(rows), len(names)
        with TemporaryFile() as file:
            with pa.ipc.new_stream(file, schema) as stream:
                # A flat list, unlike a list of rows, gives the garbage collector nothing to search.
                while cells := [c or None for row in islice(rows, 1 + _BATCH_CELLS // width) for c in row]:
                    stream.write_batch(
                        pa.record_batch([cells[at::width] for at in range(width)], schema=schema)
                    )
            large = file.tell() >= _MAPPED_FROM
            file.flush()
            file.seek(0)
            content = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) if large else file.read()
        return self.connection.from_arrow(pa.ipc.open_stream(pa.py_buffer(content)).read_all())


_UNREADABLE = {"InvalidInputException", "IOException", "NotImplementedException", "ConnectionException"}


@contextmanager
def reading(name: str = "the data") -> Iterator[None]:
    """Report a malformed file as bad input. Scans are lazy, so it may show at any query."""
    try:
        yield
    except Exception as error:
        if type(error).__name__ not in _UNREADABLE:
            raise
        text = str(error).split("Error: ", 1)[-1]
        file = re.search(r"^\s*file = (.*)$", text, re.MULTILINE)
        where = Path(file[1]).name if file else name
        # The later lines quote the row, which may name a customer.
        cause = re.sub(r"""(?<=["'])\S*/""", "", text.partition("\n")[0]).rstrip(".")[:300]
        hint = " If it is not UTF-8, set encoding." if "unicode" in text else ""
        raise InputError(f"Cannot read {where}: {cause.replace('on Line:', 'on line')}.{hint}") from None
