"""Many slow calls at once.

Threads, so that it also runs under a notebook's event loop; daemon threads, because an executor's
would hold up an interrupt until each request had used all its retries.
"""

from collections.abc import Callable, Sequence
from queue import SimpleQueue
from threading import Event, Thread
from typing import TypeVar

from amlstats.progress import progress

T = TypeVar("T")


def run_all(task: Callable[[T], bool], items: Sequence[T], concurrency: int, label: str) -> None:
    """Call ``task`` on each item, starting no more once one returns False or raises.

    Calls that are under way are waited for, unless the user interrupts.
    """
    waiting = iter(items)
    stop = Event()
    finished: SimpleQueue[None] = SimpleQueue()
    errors: list[Exception] = []

    def work() -> None:
        for item in waiting:
            try:
                if not stop.is_set() and not task(item):
                    stop.set()
            except Exception as error:
                errors.append(error)
                stop.set()
            finished.put(None)

    try:
        for _ in range(min(concurrency, len(items))):
            Thread(target=work, daemon=True).start()
        for _ in progress(range(len(items)), label):
            finished.get()
    finally:
        stop.set()
    if errors:
        raise errors[0]
