"""An even clock for the model, and what the samples of any clock say of each of its steps."""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numba import njit

from kinegraph.core.arrays import Array, usual_step
from kinegraph.core.channels import Channels
from kinegraph.core.progress import Pulse

USUAL_STEP = 0.1
_CHUNK = 100_000
_LADDER = np.array([0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 30])
_BRIDGED = 100
"""A gap in the samples of up to this many steps is bridged. Nothing is said of a longer one."""


def period_of(time: Array) -> float:
    """The usual time between samples."""
    return usual_step(time[:20_000], USUAL_STEP)


def choose_step(durations: Array, period: float) -> float:
    """Seconds a step: a whole number of sample periods that suits the shorter of the segments' `durations`."""
    short = float(np.quantile(durations, 0.25))
    wanted = max(min(short / 6, 0.2), short / 100)
    rung = _LADDER[max(0, int(np.searchsorted(_LADDER, wanted, "right")) - 1)]
    return float(f"{period * max(1, round(rung / period)):.9g}")


class Clock(NamedTuple):
    """The steps of one recording. Step t covers `[starts[t], ends[t])`."""

    starts: Array
    ends: Array
    step_of: Array
    """(samples,): the step in which each falls."""

    @staticmethod
    def of(time: Array, step: float) -> "Clock":
        period = period_of(time)
        ticks = ((time - time[0] + 0.25 * min(period, step)) / step).astype(np.int64)
        last = np.r_[np.flatnonzero(np.diff(ticks) > max(_BRIDGED, 5 * period / step)), len(time) - 1]
        first = np.r_[0, last[:-1] + 1]
        finish = time[last] + period
        counts = np.maximum(np.ceil((finish - time[0]) / step - 0.01).astype(np.int64), ticks[last] + 1)
        counts -= ticks[first]
        skipped = ticks[first] - (np.cumsum(counts) - counts)
        kept = np.arange(counts.sum()) + np.repeat(skipped, counts)
        ends = np.minimum(time[0] + (kept + 1) * step, np.repeat(finish, counts))
        return Clock(time[0] + kept * step, ends, ticks - np.repeat(skipped, last - first + 1))


class Steps(NamedTuple):
    """(T, C) summaries of the samples in each step, NaN where there are none."""

    mean: Array
    spread: Array
    present: Array
    """The share of the step's samples that are not blank."""

    @staticmethod
    def of(read: Callable[[slice], Array], clock: Clock, pulse: Pulse) -> "Steps":
        """`read` gives the values (samples, C) of a slice of the samples. They are never all held at once."""
        shape = (len(clock.starts), read(slice(1)).shape[1])
        found = Steps(*(np.full(shape, np.nan, np.float32) for _ in Steps._fields))
        cuts = np.unique(np.searchsorted(clock.step_of, clock.step_of[::_CHUNK]))
        for first, last in pairwise([*cuts, len(clock.step_of)]):
            pulse()
            _summarise(
                np.require(read(slice(first, last)), np.float32, ["C", "W"]),
                clock.step_of[first:last],
                *found,
            )
        return found


def named(channels: Channels, names: list[str], rows: slice) -> Array:
    """(rows, names): the values of those channels, NaN where the recording lacks one."""
    where = {name: i for i, name in enumerate(channels.names)}
    return picked(channels.values[rows], [where.get(name, -1) for name in names])


def picked(values: Array, columns: list[int]) -> Array:
    """A copy of `columns` of `values`, NaN for a negative one. An infinite value counts as blank."""
    found: Array = values.take(np.array(columns, np.int64), axis=1)
    found[:, np.array(columns) < 0] = np.nan
    found[np.isinf(found)] = np.nan
    return found


def bridged(values: Array) -> Array:
    """A copy of `values` (T, C) with each NaN on the line between its neighbours, or 0 if there are none."""
    filled = np.array(values, np.float32, order="C")
    _bridge(filled)
    return filled


@njit(nogil=True, cache=True)
def _summarise(values: Array, step_of: Array, mean: Array, spread: Array, present: Array) -> None:
    first = 0
    for last in range(1, len(values) + 1):
        if last < len(values) and step_of[last] == step_of[first]:
            continue
        t = step_of[first]
        for c in range(values.shape[1]):
            count, total, squares = 0, 0.0, 0.0
            for i in range(first, last):
                value = np.float64(values[i, c])
                if abs(value) < 1e18:
                    count, total, squares = count + 1, total + value, squares + value * value
            present[t, c] = count / (last - first)
            if count:
                mean[t, c] = total / count
                spread[t, c] = np.sqrt(max(squares / count - (total / count) ** 2, 0.0))
        first = last


@njit(nogil=True, cache=True)
def _bridge(values: Array) -> None:
    seen = np.full(values.shape[1], -1)
    for t in range(len(values)):
        for c in range(values.shape[1]):
            if not np.isnan(values[t, c]):
                before = values[seen[c] if seen[c] >= 0 else t, c]
                for u in range(seen[c] + 1, t):
                    values[u, c] = before + (values[t, c] - before) * (u - seen[c]) / (t - seen[c])
                seen[c] = t
    for c in range(values.shape[1]):
        for u in range(seen[c] + 1, len(values)):
            values[u, c] = values[seen[c], c] if seen[c] >= 0 else 0
