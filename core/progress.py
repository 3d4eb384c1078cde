"""One callback through which long work reports, and is stopped."""

from collections.abc import Callable, Collection, Iterator
from typing import TypeVar

T = TypeVar("T")
Progress = Callable[[float, str], None]
"""Called with the share done (0 to 1) and what is happening. It may raise `Cancelled`."""
Pulse = Callable[[], None]
"""Called often during work that has no share to report. It may raise `Cancelled`."""


def silent(done: float, doing: str) -> None:
    """Report to no one."""


def part(progress: Progress, start: float, end: float) -> Progress:
    """A callback whose 0 to 1 covers `start` to `end` of `progress`."""
    return lambda done, doing: progress(start + (end - start) * done, doing)


def each(items: Collection[T], progress: Progress, doing: str) -> Iterator[T]:
    """The items, with a report before each."""
    for done, item in enumerate(items):
        progress(done / len(items), doing)
        yield item
