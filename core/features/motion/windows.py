"""Statistics of signals over windows around each step."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numba import njit

from kinegraph.core.arrays import Array, runs

MEAN, SPREAD, LOWEST, HIGHEST, TREND = range(5)
"""`SPREAD` is the root of the standard deviation. `TREND` is the later half's mean less the earlier half's."""

Window = tuple[int, int, int]
"""A statistic, and the first and last step that it covers, counted from the step that it describes."""


VALUE: list[Window] = [(MEAN, 0, 0)]
RICH: list[Window] = [
    *VALUE,
    *((kind, -half, half) for half in (2, 7, 22) for kind in (MEAN, SPREAD, LOWEST, HIGHEST, TREND)),
    *((SPREAD, -60, 60), (LOWEST, -60, 60), (HIGHEST, -60, 60)),
    *((SPREAD, -10, 0), (SPREAD, 0, 10), (MEAN, -70, 0), (MEAN, 0, 70), (MEAN, -250, 0), (MEAN, 0, 250)),
]
"""For the few signals that say the most."""

_SPAN = 4096


class Block(NamedTuple):
    """Signals (T, C), and the windows over which each is described."""

    signals: Array
    windows: list[Window]
    rooted: bool = False
    """Whether to take signed square roots, which brings products and energies back to the scale of values."""


class Windowed:
    """A table of features (T, D) whose rows are computed when asked for, so that it is never held whole.

    Windows are stretched by `pace`, and those that go further than `reach` steps are left out.
    """

    def __init__(self, blocks: Sequence[Block], reach: int, pace: float = 1.0) -> None:
        self._steps, self._blocks = len(blocks[0].signals), []
        for signals, windows, rooted in blocks:
            kept = [(kind, round(a * pace), round(b * pace)) for kind, a, b in windows if max(-a, b) <= reach]
            if kept and signals.shape[1]:
                self._blocks.append(Block(signals, kept, rooted))
        self._edges = np.cumsum([0, *(len(b.windows) * b.signals.shape[1] for b in self._blocks)])

    def __len__(self) -> int:
        return self._steps

    def __getitem__(self, rows: Array) -> Array:
        """The features of `rows`, which rise."""
        out = np.empty((len(rows), self._edges[-1]), np.float32)
        for first, last in zip(*runs(rows // _SPAN), strict=True):
            for column, (signals, windows, rooted) in zip(self._edges, self._blocks, strict=False):
                table = np.array(windows, np.int64)
                low = max(0, rows[first] + min(0, table[:, 1].min()))
                near = np.require(
                    signals[low : rows[last - 1] + max(0, table[:, 2].max()) + 1], "f4", ["C", "W"]
                )
                _statistics(near, table, rows[first:last] - low, rooted, column, out[first:last])
        return out


def smoothed(signals: Array, half: int) -> Array:
    """The moving mean of `signals` (T, C) over `half` steps to each side."""
    return Windowed([Block(signals, [(MEAN, -half, half)])], half)[np.arange(len(signals))]


def principal_axes(samples: Array, count: int) -> Array:
    """(C, count): the directions in which centred `samples` (N, C) vary most, half whitened by channel."""
    scale = 1 / np.sqrt(samples.std(0) + 1e-3)
    scaled = samples.astype(np.float64) * scale
    axes = np.linalg.eigh(scaled.T @ scaled)[1][:, ::-1][:, :count]
    axes *= np.sign(axes[np.abs(axes).argmax(0), np.arange(axes.shape[1])])
    found: Array = (scale[:, None] * axes).astype(np.float32)
    return found


@njit(nogil=True, cache=True, fastmath=True, error_model="numpy")
def _statistics(signals: Array, windows: Array, rows: Array, rooted: bool, column: int, out: Array) -> None:
    steps, width = signals.shape
    sums, squares = np.zeros((steps + 1, width)), np.zeros((steps + 1, width))
    for t in range(steps):
        for c in range(width):
            value = np.float64(signals[t, c])
            sums[t + 1, c], squares[t + 1, c] = sums[t, c] + value, squares[t, c] + value * value
    found = np.zeros(width, np.float32)
    for i in range(len(rows)):
        for w in range(len(windows)):
            kind = windows[w, 0]
            low = min(max(rows[i] + windows[w, 1], 0), steps - 1)
            high = min(max(rows[i] + windows[w, 2], 0), steps - 1) + 1
            share = 1 / (high - low)
            if kind == MEAN:
                for c in range(width):
                    found[c] = (sums[high, c] - sums[low, c]) * share
            elif kind == SPREAD:
                for c in range(width):
                    mean = (sums[high, c] - sums[low, c]) * share
                    variance = (squares[high, c] - squares[low, c]) * share - mean * mean
                    found[c] = np.sqrt(np.sqrt(np.float32(max(variance, 0))))
            elif kind == TREND:
                t = rows[i]
                later, earlier = 1 / (high - t), 1 / (t + 1 - low)
                for c in range(width):
                    found[c] = (sums[high, c] - sums[t, c]) * later - (
                        sums[t + 1, c] - sums[low, c]
                    ) * earlier
            else:
                sign = np.float32(1 if kind == HIGHEST else -1)
                for c in range(width):
                    found[c] = sign * signals[low, c]
                for t in range(low + 1, high):
                    for c in range(width):
                        found[c] = max(found[c], sign * signals[t, c])
                for c in range(width):
                    found[c] = sign * found[c]
            if rooted:
                for c in range(width):
                    found[c] = np.copysign(np.sqrt(abs(found[c])), found[c])
            place = np.uint64(column + w * width)
            for c in range(width):
                out[i, place + np.uint64(c)] = found[c]
