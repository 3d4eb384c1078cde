"""Where each box sits among frames, tracks and pairs, and averages along those."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from numba import njit

from kinegraph.core.arrays import Array, runs


class Tracks:
    """Rows gathered into sequences in time: a person's boxes, a pair's meetings or a recording's frames.

    The rows of one key must already be in order of time.
    """

    def __init__(self, keys: Array, times: Array) -> None:
        self.order = np.argsort(keys, kind="stable")
        """(rows,): the rows, one track after another."""
        keys = keys[self.order]
        self.starts = np.flatnonzero(np.r_[True, keys[1:] != keys[:-1]][: len(keys)])
        """(tracks,): where each track begins in `order`."""
        self.times = np.array(times, float)

    @cached_property
    def steps(self) -> Array:
        """(rows,) in `order`: the seconds since the track's previous row, and infinity at its first."""
        steps = np.diff(self.times[self.order], prepend=0.0)
        steps[self.starts] = np.inf
        return steps

    def pieces(self, rows: int) -> Iterator[tuple[Array, "Tracks"]]:
        """Whole tracks, about `rows` rows at a time: which rows, and their tracks."""
        bounds = np.r_[self.starts, len(self.order)]
        for first, last in zip(*runs(self.starts // rows), strict=True):
            chosen = self.order[bounds[first] : bounds[last]]
            yield (
                chosen,
                Tracks(
                    np.repeat(np.arange(last - first), np.diff(bounds[first : last + 1])), self.times[chosen]
                ),
            )

    def mean(self, values: Array, before: float, after: float | None = None) -> Array:
        """Each row's mean of `values` (rows, columns) over its track, from `before` seconds back to `after` on."""
        return self._windows(values, before, before if after is None else after)[0]

    def deviation(self, values: Array, reach: float) -> Array:
        """The standard deviation over the same windows."""
        deviation: Array = np.sqrt(np.maximum(self.mean(values**2, reach) - self.mean(values, reach) ** 2, 0))
        return deviation

    def count(self, reach: float) -> Array:
        """(rows,): how many rows of its track lie within `reach` seconds of each row."""
        return self._windows(np.zeros((len(self.order), 0)), reach, reach)[1]

    def _windows(self, values: Array, before: float, after: float) -> tuple[Array, Array]:
        means, counts = np.empty(values.shape), np.empty(len(values))
        bounds, values = np.r_[self.starts, len(self.order)], np.ascontiguousarray(values, float)
        _window_means(values, self.times, self.order, bounds, float(before), float(after), means, counts)
        return means, counts

    def slope(self, values: Array, before: float, after: float | None = None) -> Array:
        """The least-squares change of `values` a second over the same windows; 0 in a window of one row."""
        t = (self.times - self.times.min(initial=np.inf))[:, None]
        means = self.mean(np.hstack([t, t * t, values, t * values]), before, after)
        level, product = np.split(means[:, 2:], 2, axis=1)
        spread = means[:, 1:2] - means[:, :1] ** 2
        return np.where(spread > 1e-4, (product - means[:, :1] * level) / np.maximum(spread, 1e-4), 0)


class Layout:
    """The index arrays of some frames. A *row* is one person in one frame, and rows are in frame order.

    The pairs of a frame of n people are in the order (0,1), (0,2), (1,2), (0,3) ... (n−2,n−1).
    """

    def __init__(self, recording: Array, times: Array, frame: Array, person: Array) -> None:
        self.recording, self.times, self.frame, self.person = recording, times, frame, person
        self.counts = np.bincount(frame, minlength=len(times))
        self.row_starts = np.r_[0, np.cumsum(self.counts)]
        self.pair_starts = np.r_[0, np.cumsum(self.counts * (self.counts - 1) // 2)]
        self._place = np.arange(len(frame)) - self.row_starts[frame]
        self._first_pair = np.cumsum(self._place) - self._place
        self.second = np.repeat(np.arange(len(frame)), self._place)
        """(pairs,): the later row of each pair."""
        self.first = np.arange(len(self.second)) - (self._first_pair - self.row_starts[frame])[self.second]

    def pair(self, one: Array, other: Array) -> Array:
        """The index of the pair of two rows of one frame."""
        index: Array = self._first_pair[np.maximum(one, other)] + self._place[np.minimum(one, other)]
        return index

    def take(self, frames: Array) -> tuple["Layout", Array, Array]:
        """The layout of some frames (ascending), with the indices here of their rows and their pairs."""
        rows, pairs = (
            ranges(starts[frames], starts[frames + 1]) for starts in (self.row_starts, self.pair_starts)
        )
        frame = np.repeat(np.arange(len(frames)), self.counts[frames])
        return Layout(self.recording[frames], self.times[frames], frame, self.person[rows]), rows, pairs

    @cached_property
    def _track(self) -> Array:
        person = np.unique(self.person, return_inverse=True)[1]
        return np.unique(self.recording[self.frame] * len(person) + person, return_inverse=True)[1]

    @cached_property
    def people(self) -> Tracks:
        return Tracks(self._track, self.times[self.frame])

    @cached_property
    def pairs(self) -> Tracks:
        one, other = self._track[self.first], self._track[self.second]
        keys = np.minimum(one, other) * len(self.frame) + np.maximum(one, other)
        return Tracks(keys, self.times[self.frame[self.first]])

    @cached_property
    def frames(self) -> Tracks:
        return Tracks(self.recording, self.times)

    def frame_mean(self, values: Array) -> Array:
        """(frames, columns): the mean of `values` (rows, columns) over each frame's people; 0 with no one."""
        mean: Array = sums(self.frame, values, len(self.times)) / np.maximum(self.counts, 1)[:, None]
        return mean

    def neighbour_sum(self, of_first: Array, of_second: Array) -> Array:
        """(rows, columns): the sum over each row's pairs, of the values (pairs, columns) for its side."""
        total: Array = sums(self.first, of_first, len(self.frame)) + sums(
            self.second, of_second, len(self.frame)
        )
        return total

    def neighbour_least(self, values: Array) -> Array:
        """(rows,): the least of `values` (pairs,) over each row's pairs, or infinity for someone alone."""
        least = np.full(len(self.frame), np.inf)
        _lower_rows(self.first, self.second, values, least)
        return least


def ranges(first: Array, last: Array) -> Array:
    """The integers from each of `first` up to its `last`, one range after another."""
    lengths = last - first
    found: Array = np.arange(lengths.sum()) + np.repeat(last - np.cumsum(lengths), lengths)
    return found


def sums(index: Array, values: Array, size: int) -> Array:
    """(size, columns): the sum of the rows of `values` that have each `index`."""
    out = np.zeros((size, values.shape[1]))
    _add_rows(np.ascontiguousarray(index, np.int64), np.ascontiguousarray(values, float), out)
    return out


@njit(nogil=True, cache=True)
def _add_rows(index: Array, values: Array, out: Array) -> None:
    for row in range(len(index)):
        for column in range(values.shape[1]):
            out[index[row], column] += values[row, column]


@njit(nogil=True, cache=True)
def _lower_rows(first: Array, second: Array, values: Array, out: Array) -> None:
    for pair in range(len(values)):
        out[first[pair]] = min(out[first[pair]], values[pair])
        out[second[pair]] = min(out[second[pair]], values[pair])


@njit(nogil=True, cache=True)
def _window_means(
    values: Array,
    times: Array,
    order: Array,
    bounds: Array,
    before: float,
    after: float,
    out: Array,
    counts: Array,
) -> None:
    total = np.zeros(values.shape[1])
    for track in range(len(bounds) - 1):
        low = high = bounds[track]
        total[:] = 0
        for place in range(bounds[track], bounds[track + 1]):
            row = order[place]
            while high < bounds[track + 1] and times[order[high]] <= times[row] + after + 1e-6:
                for column in range(len(total)):
                    total[column] += values[order[high], column]
                high += 1
            while times[order[low]] < times[row] - before - 1e-6:
                for column in range(len(total)):
                    total[column] -= values[order[low], column]
                low += 1
            counts[row] = high - low
            for column in range(len(total)):
                out[row, column] = total[column] / (high - low)
