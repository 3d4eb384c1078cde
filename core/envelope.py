"""Channels cut down to what a screen can show, at a cost that does not grow with the recording."""

import re
from collections import defaultdict

import numpy as np

from kinegraph.core.arrays import Array, usual_step
from kinegraph.core.channels import GAP, Channels

FACTOR = 8


def channel_groups(channels: Channels) -> dict[str, list[int]]:
    """The columns that belong in one plot, such as the three axes of a sensor, by a name for them."""
    groups: dict[str, list[int]] = defaultdict(list)
    for column, (name, unit) in enumerate(zip(channels.names, channels.units, strict=True)):
        stem = re.sub(
            r"[\s_.]+[xyzw]$|(?<=[a-z])[XYZ]$|^[xyz]$", "", name, flags=re.IGNORECASE * (name[-2:-1] in " _.")
        )
        stem = name.partition("_")[0] if stem == name else stem or "x, y, z"
        groups[f"{stem} ({unit})" if unit else stem].append(column)
    return dict(groups)


class Envelope:
    """The least and greatest values of some channels over ever longer blocks of samples."""

    def __init__(self, time: Array, values: Array) -> None:
        self._gap = GAP * usual_step(time[:100_000], 1.0)
        self._levels = [(time, values, values)]
        while len(time) > 2000:
            time, low, high = self._levels[-1]
            blocks = np.arange(0, len(time), FACTOR)
            time = time[blocks]
            self._levels.append((time, np.fmin.reduceat(low, blocks), np.fmax.reduceat(high, blocks)))
        known = np.concatenate(self._levels[-1][1:], axis=None)
        known = known[np.isfinite(known)]
        self.low, self.high = (float(known.min()), float(known.max())) if len(known) else (0.0, 1.0)

    def trace(self, start: float, end: float, pixels: int) -> tuple[Array, Array]:
        """Times (N,) and values (N, channels) to join with lines, with NaN wherever the line must break."""
        time, values, _ = self._levels[0]
        first, last = np.searchsorted(time, [start, end])
        if last - first <= 2 * pixels:
            shown = slice(max(first - 1, 0), last + 1)
            breaks = np.flatnonzero(np.diff(time[shown]) > self._gap) + 1
            return np.insert(time[shown], breaks, time[shown][breaks]), np.insert(
                values[shown], breaks, np.nan, axis=0
            )
        depth = min(int(np.log((last - first) / pixels / 2) / np.log(FACTOR)), len(self._levels) - 1)
        edges = np.linspace(start, end, pixels + 1)
        filled = np.flatnonzero(np.diff(np.searchsorted(time, edges)))
        coarse, low, high = self._levels[depth]
        stop = np.searchsorted(coarse, end)
        blocks = np.minimum(np.searchsorted(coarse, edges[filled]), stop - 1)
        extremes = np.stack(
            [np.fmin.reduceat(low[:stop], blocks), np.fmax.reduceat(high[:stop], blocks)], axis=1
        )
        extremes[1::2] = extremes[
            1::2, ::-1
        ].copy()  # up one column and down the next, so that joins are short
        times, values = np.repeat(edges[filled], 2), extremes.reshape(2 * len(filled), -1)
        breaks = np.flatnonzero(np.diff(times) > self._gap + edges[1] - edges[0]) + 1
        return np.insert(times, breaks, times[breaks]), np.insert(values, breaks, np.nan, axis=0)
