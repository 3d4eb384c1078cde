"""The segments of one person, tier and rater, in order and never overlapping."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from kinegraph.core.arrays import Array
from kinegraph.core.project.records import HAIR, Segment

SPAN = np.dtype([("start", "f8"), ("end", "f8"), ("label", "i8")])
_START, _END = attrgetter("start"), attrgetter("end")


class LaneKey(NamedTuple):
    person: int
    tier: int
    rater: str = ""

    @classmethod
    def of(cls, segment: Segment) -> "LaneKey":
        return cls(*lane_of(segment))


lane_of = attrgetter(*LaneKey._fields)
"""A segment's `LaneKey` as a plain tuple, which is equal to it and much quicker to make."""


def covering(spans: Array, times: Array) -> Array:
    """For each time, the index of the span that holds it, or -1. `spans` has ordered `start` and `end` fields."""
    if not len(spans):
        return np.full(len(times), -1)
    found = np.searchsorted(spans["start"], times + HAIR, "right") - 1
    return np.where((found >= 0) & (times + HAIR < spans["end"][found]), found, -1)


def labels_at(spans: Array, times: Array) -> Array:
    """The id of the label that holds at each time, or 0."""
    return np.append(spans["label"], 0)[covering(spans, times)]


def gaps(spans: Iterable[tuple[float, float]], start: float, end: float) -> list[tuple[float, float]]:
    """The parts of `[start, end)` that none of `spans` covers."""
    found = []
    for first, last in sorted(spans):
        if min(first, end) > start + HAIR:
            found.append((start, min(first, end)))
        start = max(start, last)
    return [*found, (start, end)] if end > start + HAIR else found


def union(spans: Iterable[tuple[float, float]]) -> list[tuple[float, float]]:
    """All that `spans` cover, as spans that are in order and do not touch."""
    return gaps(gaps(spans, -np.inf, np.inf), -np.inf, np.inf)


class Lane:
    """Immutable. `spans` mirrors `segments` as an array, for drawing and sampling."""

    def __init__(self, segments: Iterable[Segment] = ()) -> None:
        self.segments = sorted(segments, key=_START)
        self.spans = np.fromiter(map(attrgetter("start", "end", "label"), self.segments), SPAN)

    def replaced(self, removed: Sequence[Segment], added: Sequence[Segment]) -> "Lane":
        """The lane after an edit. Only the stretch that the edit touches is built again."""
        if not self.segments:
            return Lane(added)
        starts = list(map(_START, (*removed, *added)))
        first = bisect_left(self.segments, min(starts), key=_START)
        last = bisect_right(self.segments, max(starts), key=_START)
        gone = {segment.id for segment in removed}
        lane = Lane([*(s for s in self.segments[first:last] if s.id not in gone), *added])
        lane.segments = self.segments[:first] + lane.segments + self.segments[last:]
        lane.spans = np.concatenate([self.spans[:first], lane.spans, self.spans[last:]])
        return lane

    def overlapping(self, start: float, end: float) -> list[Segment]:
        first = bisect_right(self.segments, start + HAIR, key=_END)
        return self.segments[first : bisect_left(self.segments, end - HAIR, key=_START)]

    def at(self, time: float) -> Segment | None:
        found = int(covering(self.spans, np.array([time]))[0])
        return self.segments[found] if found >= 0 else None
