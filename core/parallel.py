"""Work on several threads. The kernels and NumPy release the GIL, so it runs on several cores."""

import os
import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from kinegraph.core.errors import Cancelled
from kinegraph.core.progress import Progress

T = TypeVar("T")
U = TypeVar("U")


def in_parallel(work: Callable[[T], U], items: Iterable[T]) -> list[U]:
    """`work` on each item, on a few threads. For short pieces of work within a larger one."""
    with ThreadPoolExecutor(min(6, os.cpu_count() or 1)) as pool:
        return list(pool.map(work, items))


def side_by_side(tasks: Sequence[Callable[[Progress], T]], progress: Progress) -> list[T]:
    """The result of each task, on a thread for each core. `progress` hears the mean of their shares.

    After a failure or Ctrl-C, those that are still running are stopped at their next report.
    """
    total, lock, ended = 0.0, threading.Lock(), threading.Event()

    def run(task: Callable[[Progress], T]) -> T:
        share, last = 0.0, ""

        def report(done: float, doing: str) -> None:
            nonlocal total, share, last
            if ended.is_set():
                raise Cancelled
            with lock:
                total, share, last = total + max(done - share, 0), max(done, share), doing
            progress(min(total / len(tasks), 1), doing)

        result = task(report)
        report(1, last)
        return result

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        try:
            return list(pool.map(run, tasks))
        finally:
            ended.set()
