"""Where one person is in the pictures."""

from collections.abc import Iterable
from functools import cached_property
from itertools import chain
from operator import attrgetter

import numpy as np

from kinegraph.core.arrays import Array
from kinegraph.core.project.lane import covering
from kinegraph.core.project.records import HAIR, Box

_NUMBERS = attrgetter("time", "until", "x", "y", "width", "height")


class Track:
    """Immutable. A person's keyframes in order, and the boxes between them."""

    def __init__(self, boxes: Iterable[Box] = ()) -> None:
        self.boxes = sorted(boxes, key=attrgetter("time"))

    @cached_property
    def _keyframes(self) -> Array:
        """(K, 6): time, until, x, y, width and height."""
        return np.fromiter(chain.from_iterable(map(_NUMBERS, self.boxes)), float).reshape(-1, 6)

    @cached_property
    def spans(self) -> Array:
        """How long each keyframe lasts."""
        spans = np.zeros(len(self.boxes), [("start", "f8"), ("end", "f8")])
        spans["start"], spans["end"] = self._keyframes[:, :2].T
        spans["end"][:-1] = np.minimum(spans["end"][:-1], spans["start"][1:])
        return spans

    @cached_property
    def _glides(self) -> Array:
        """(K, 4): how far the box moves and grows while each keyframe lasts."""
        now, following = self._keyframes[:-1], self._keyframes[1:]
        glides = np.zeros((len(self.boxes), 4))
        glides[:-1] = np.where(following[:, :1] <= now[:, 1:2] + HAIR, following[:, 2:] - now[:, 2:], 0)
        return glides

    @property
    def suggested(self) -> bool:
        return all(box.source == "suggested" for box in self.boxes)

    def at(self, times: Array) -> Array:
        """(T, 4): x, y, width and height at each time, or NaN where the person is absent."""
        index = covering(self.spans, times)
        boxes = np.full((len(times), 4), np.nan)
        present = index >= 0
        index = index[present]
        spans = self.spans[index]
        elapsed = times[present] - spans["start"]
        share = np.where(elapsed > HAIR, elapsed / (spans["end"] - spans["start"]), 0)[:, None]
        boxes[present] = self._keyframes[index, 2:] + share * self._glides[index]
        return boxes

    @cached_property
    def stays(self) -> Array:
        """The start and end of each unbroken stay in view."""
        breaks = self.spans["start"][1:] > self.spans["end"][:-1] + HAIR
        stays: Array = self.spans[np.append(True, breaks)]
        stays["end"] = self.spans["end"][np.append(breaks, True)]
        return stays

    def stay(self, time: float) -> tuple[float, float] | None:
        """When the person came into view and when they go, or None if they are out of view at `time`."""
        index = int(covering(self.stays, np.array([time]))[0])
        return None if index < 0 else self.stays[index].tolist()

    def leaves(self, time: float) -> float | None:
        return stay[1] if (stay := self.stay(time)) else None

    def frames(self, frame_times: Array, stride: int) -> Array:
        """The frames that stand for the track: each keyframe, and every `stride`-th frame while it holds."""
        firsts = np.searchsorted(frame_times, self.spans["start"] - HAIR)
        lasts = np.searchsorted(frame_times, self.spans["end"] - HAIR)
        counts = -((firsts - lasts) // stride)  # rounded up
        steps = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
        return np.asarray(np.repeat(firsts, counts) + stride * steps)
