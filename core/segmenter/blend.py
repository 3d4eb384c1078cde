"""A weighted product of several opinions on each tier, with the weights that held-out labels bear out."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kinegraph.core.arrays import Array
from kinegraph.core.segmenter.states import Columns

_FLOOR = np.float32(0.01)
"""No opinion can rule a label out."""
_LEAST_WEIGHT = 0.7
_MOST_ROWS = 5000
_SPREADS = (0.3, 0.3)
"""Of the prior on the weights and on the biases."""


class Blend(NamedTuple):
    weights: Array
    """(opinions, L), never negative, and equal within a tier."""
    bias: Array
    """(L,)"""

    def __call__(self, opinions: Sequence[Array], columns: Columns) -> Array:
        """(N, L): p ∝ exp(bias)·Π opinion^weight, from probabilities (N, L)."""
        scores = self.bias + self.weights[0] * np.log(opinions[0] + _FLOOR)
        for weight, opinion in zip(self.weights[1:], opinions[1:], strict=True):
            scores += weight * np.log(opinion + _FLOOR)
        return columns.softmax(scores)

    def topped_up(self, shares: Sequence[float]) -> "Blend":
        """With weight added in those `shares` wherever a tier's total is too little to tell labels apart.

        A cue that is of no use on other recordings may still serve the rest of the labelled ones.
        """
        lacking = np.maximum(_LEAST_WEIGHT - self.weights.sum(0), 0)
        return self._replace(
            weights=(self.weights + np.outer(shares, lacking) / sum(shares)).astype(np.float32)
        )

    @staticmethod
    def usual(weights: Sequence[float], columns: Columns) -> "Blend":
        every = np.outer(weights, np.ones(columns.count))
        return Blend(every.astype(np.float32), np.zeros(columns.count, np.float32))

    @staticmethod
    def fit(
        opinions: Sequence[Array], labels: Array, columns: Columns, usual: Sequence[float], worth: Array
    ) -> "Blend":
        """The MAP blend for `labels` (N, K), under a prior centred on the `usual` weights.

        Neighbouring steps say much the same, so each tier's labels count as `worth` (K,) observations in all.
        """
        blend = Blend.usual(usual, columns)
        for tier, (first, size) in enumerate(zip(columns.first, columns.sizes, strict=True)):
            rows, own = np.flatnonzero(labels[:, tier] >= 0), slice(first, first + size)
            if len(rows) and size > 1:
                rows = rows[:: 1 + len(rows) // _MOST_ROWS]
                logs = np.log(np.stack([opinion[rows, own].T for opinion in opinions]) + _FLOOR)
                found = _newton(
                    np.ascontiguousarray(logs), labels[rows, tier], usual, worth[tier] / len(rows)
                )
                blend.weights[:, own], blend.bias[own] = found[: len(usual), None], found[len(usual) :]
        return blend


def _newton(logs: Array, labels: Array, usual: Sequence[float], weight: float) -> Array:
    """The weights and then the biases of one tier, from log opinions (M, S, N), by projected Newton steps."""
    count, size, rows = logs.shape
    centre = np.r_[usual, np.zeros(size)]
    precision = np.repeat(np.array(_SPREADS) ** -2, [count, size])
    observed = np.r_[logs[:, labels, np.arange(rows)].sum(1, np.float64), np.bincount(labels, minlength=size)]

    def cost(point: Array) -> tuple[float, Array]:
        single = point.astype(np.float32)
        scores = np.tensordot(single[:count], logs, 1) + single[count:, None]
        peaks = scores.max(0)
        p = np.exp(np.maximum(scores - peaks, -20))
        totals = p.sum(0)
        loss = (np.log(totals) + peaks).sum(dtype=np.float64) - observed @ point
        return weight * loss + 0.5 * precision @ (point - centre) ** 2, p / totals

    point: Array = centre
    value, p = cost(point)
    for _ in range(12):
        weighted = logs * p
        means, mixed = np.vstack([weighted.sum(1), p]), weighted.sum(2)
        squares = weighted.reshape(count, -1) @ logs.reshape(count, -1).T
        hessian = np.block([[squares, mixed], [mixed.T, np.diag(p.sum(1))]]) - means @ means.T
        hessian = weight * hessian + np.diag(precision)
        gradient = weight * (means.sum(1) - observed) + precision * (point - centre)
        free = (np.arange(len(point)) >= count) | (point > 0) | (gradient < 0)
        step = np.zeros(len(point))
        step[free] = np.linalg.solve(hessian[np.ix_(free, free)], gradient[free])
        if step @ gradient < 0.05:
            break
        for length in (1, 0.3, 0.1, 0.01):
            tried = point - length * step
            tried[:count] = np.maximum(tried[:count], 0)
            lower, their = cost(tried)
            if lower < value:
                point, value, p = tried, lower, their
                break
    return point
