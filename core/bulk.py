"""Working through very many records: quickly, and without falling silent."""

import gc
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, groupby, islice
from typing import TypeVar

from kinegraph.core.progress import Pulse

T = TypeVar("T")
K = TypeVar("K", bound=Hashable)
BATCH = 5_000
"""Items between pulses: a few hundredths of a second of work."""


def unheard() -> None:
    """The pulse of work that no one can cancel."""


def batches(items: Iterable[T], pulse: Pulse, size: int = BATCH) -> Iterator[list[T]]:
    """The items in lists, with a pulse after each full one."""
    rest = iter(items)
    while batch := list(islice(rest, size)):
        yield batch
        if len(batch) == size:
            pulse()


def paced(items: Iterable[T], pulse: Pulse) -> Iterator[T]:
    """The items one by one, with a pulse now and then."""
    return chain.from_iterable(batches(items, pulse))


def slices(count: int, pulse: Pulse, size: int = BATCH) -> Iterator[slice]:
    """The batches of arrays that have `count` rows."""
    for first in range(0, count, size):
        pulse()
        yield slice(first, first + size)


def grouped(items: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    """The items of each key, in their order. A key that none has gives an empty list."""
    groups: dict[K, list[T]] = defaultdict(list)
    for value, run in groupby(items, key):
        groups[value] += run
    return groups


@contextmanager
def collector_paused() -> Iterator[None]:
    """Python's search for cycles would walk every record made so far, again and again, and find nothing."""
    running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if running:
            gc.enable()
