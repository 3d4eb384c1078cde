"""Laying imported segments or links over those that are already there."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable
from typing import TypeVar

from kinegraph.core.project.lane import gaps
from kinegraph.core.project.records import HAIR, Link, Segment, new_id

S = TypeVar("S", Segment, Link)


def _says(record: Segment | Link) -> int:
    return record.label if isinstance(record, Segment) else bool(record.together)


def united(incoming: Iterable[S], clash: Callable[[S, S], Exception], join_touching: bool = False) -> list[S]:
    """One lane of a file, in order. Records that overlap and agree become one; those that disagree are refused."""
    found: list[S] = []
    for record in sorted(incoming, key=lambda record: (record.start, -record.end)):
        if found and record.start < found[-1].end + (HAIR if join_touching else -HAIR):
            last = found[-1]
            if _says(last) == _says(record):
                found[-1] = last._replace(end=max(last.end, record.end))
                continue
            if record.start < last.end - HAIR:
                raise clash(last, record)
        found.append(record)
    return found


def overlaid(
    existing: list[S], incoming: list[S], replace: bool, precision: float, clash: Callable[[S, S], Exception]
) -> tuple[list[S], list[S]]:
    """What goes and what comes, in one lane. Both lists are in order, and neither overlaps itself.

    What the lane already says is not added again. What it says otherwise is refused, or with `replace` cut away.
    An overlap no longer than the file's `precision` is its rounding, and yields to what is there.
    """
    if not existing:
        return [], incoming
    starts, ends = [record.start for record in existing], [record.end for record in existing]
    cuts: dict[S, list[tuple[float, float]]] = {}
    added: list[S] = []
    for record in incoming:
        kept = []
        for old in existing[bisect_right(ends, record.start + HAIR) : bisect_left(starts, record.end - HAIR)]:
            if (
                _says(old) == _says(record)
                or min(old.end, record.end) - max(old.start, record.start) <= precision
            ):
                kept.append((old.start, old.end))
            elif replace:
                cuts.setdefault(old, []).append((record.start, record.end))
            else:
                raise clash(old, record)
        added += _remains(record, kept, precision if kept else 0.0)
    return list(cuts), added + [part for old, spans in cuts.items() for part in _remains(old, spans, 0.0)]


def _remains(record: S, covered: list[tuple[float, float]], shortest: float) -> list[S]:
    parts = gaps(covered, record.start, record.end)
    return [
        record._replace(id=new_id(), start=start, end=end) for start, end in parts if end - start > shortest
    ]
