"""A network with one hidden layer and a softmax for each tier, trained by Adam with dropout and mixup."""

from typing import NamedTuple

import numpy as np
from numba import njit

from kinegraph.core.arrays import Array
from kinegraph.core.progress import Pulse
from kinegraph.core.segmenter.coder import UNIT
from kinegraph.core.segmenter.states import Columns

BATCH = 128
_DROPOUT = 0.25
_DECAY = 0.1


class Network(NamedTuple):
    inner: Array
    """(D + 1, H): the last row is the bias."""
    outer: Array
    """(H, L)"""
    bias: Array
    """(L,)"""

    @staticmethod
    def random(emphasis: Array, hidden: int, labels: int, rng: np.random.Generator) -> "Network":
        inner, outer = (
            rng.standard_normal(shape, np.float32) * np.float32(0.5 / np.sqrt(shape[0]))
            for shape in [(len(emphasis) + 1, hidden), (hidden, labels)]
        )
        inner[:-1] *= emphasis[:, None]
        return Network(inner, outer, np.zeros(labels, np.float32))

    def scores(self, x: Array) -> Array:
        """(N, L) from coded features (N, D) in single precision."""
        hidden = x @ self.inner[:-1]
        hidden += UNIT * self.inner[-1]
        scores: Array = np.maximum(hidden, 0, out=hidden) @ (self.outer / UNIT) + self.bias
        return scores

    def trained(
        self,
        x: Array,
        emphasis: Array,
        targets: Array,
        columns: Columns,
        batches: Array,
        rate: float,
        rng: np.random.Generator,
        pulse: Pulse,
    ) -> "Network":
        """A copy that has learned from `batches` (steps, BATCH) of rows of `x` and `targets` (N, K columns).

        It learns as if each feature were scaled by `emphasis` (D,).
        """
        gains = np.r_[emphasis, 1].astype(np.float32)
        weights = np.concatenate([part.ravel() for part in self._replace(inner=self.inner / gains[:, None])])
        moments = np.zeros((2, len(weights)), np.float32)
        step = np.arange(1, len(batches) + 1)
        rates = rate * np.minimum(step / 20, 1 - (step - 1) / len(step)) * np.sqrt(1 - 0.99**step)
        kept = rng.integers(256, size=8192 + x.shape[1], dtype=np.uint8) >= 256 * _DROPOUT
        keep = kept.astype(np.float32) / (UNIT * (1 - _DROPOUT))  # each row's dropout is a stretch of this
        draws = rng.random(batches.shape, np.float32)
        edges = np.r_[columns.first, columns.count]
        for first in range(0, len(batches), 100):
            pulse()
            now = slice(first, first + 100)
            _descend(
                x,
                gains,
                targets,
                edges,
                batches[now],
                draws[now],
                rates[now],
                keep,
                len(self.outer),
                weights,
                moments,
            )
        parts = np.split(weights, np.cumsum([part.size for part in self])[:-1])
        inner, outer, bias = (new.reshape(old.shape) for new, old in zip(parts, self, strict=True))
        return Network(inner * gains[:, None], outer, bias)


@njit(nogil=True, cache=True, fastmath=True, error_model="numpy")
def _descend(
    x: Array,
    gains: Array,
    targets: Array,
    edges: Array,
    batches: Array,
    draws: Array,
    rates: Array,
    keep: Array,
    width: int,
    weights: Array,
    moments: Array,
) -> None:
    """One step of Adam for each batch. Every row is mixed with its opposite in the batch, by up to a half."""
    features, labels, size, one = x.shape[1], edges[-1], batches.shape[1], np.float32(1)
    a, b = (features + 1) * width, (features + 1 + labels) * width
    gradient = np.zeros(len(weights), np.float32)
    inner, outer = weights[:a].reshape(features + 1, width), weights[a:b].reshape(width, labels)
    to_inner, to_outer = gradient[:a].reshape(features + 1, width), gradient[a:b].reshape(width, labels)
    inputs, errors = np.zeros((size, features + 1), np.float32), np.zeros((size, labels), np.float32)
    hidden, back = np.zeros((size, width), np.float32), np.zeros((size, width), np.float32)
    for step in range(len(batches)):
        for i in range(size):
            row, other, mix = batches[step, i], batches[step, size - 1 - i], draws[step, i] / np.float32(2)
            offset = np.uint64(draws[step, i] * 2**23) % np.uint64(8192)
            for j in range(features):
                value = (one - mix) * np.float32(x[row, j]) + mix * np.float32(x[other, j])
                inputs[i, j] = value * gains[j] * keep[offset + np.uint64(j)]
            inputs[i, features] = 1
        np.dot(inputs, inner, hidden)
        for i in range(size):
            for j in range(width):
                hidden[i, j] = max(hidden[i, j], np.float32(0))
        np.dot(hidden, outer, errors)
        for c in range(labels):
            gradient[b + c] = 0
        for i in range(size):
            row, other, mix = batches[step, i], batches[step, size - 1 - i], draws[step, i] / np.float32(2)
            for k in range(len(edges) - 1):
                peak, total = np.float32(-1e30), np.float32(0)
                for c in range(edges[k], edges[k + 1]):
                    errors[i, c] += weights[b + c]
                    peak = max(peak, errors[i, c])
                for c in range(edges[k], edges[k + 1]):
                    errors[i, c] = np.exp(max(errors[i, c] - peak, np.float32(-20)))
                    total += errors[i, c]
                known = (one - mix) * (targets[row, k] >= 0) + mix * (targets[other, k] >= 0)
                for c in range(edges[k], edges[k + 1]):
                    wanted = (one - mix) * (targets[row, k] == c) + mix * (targets[other, k] == c)
                    errors[i, c] = errors[i, c] * known / total - wanted
                    gradient[b + c] += errors[i, c]
        np.dot(errors, outer.T, back)
        for i in range(size):
            for j in range(width):
                back[i, j] = back[i, j] if hidden[i, j] > 0 else np.float32(0)
        np.dot(hidden.T, errors, to_outer)
        np.dot(inputs.T, back, to_inner)
        rate, shrink = np.float32(rates[step]), np.float32(1 - _DECAY * rates[step])
        for j in range(len(weights)):
            slope = gradient[j] + np.float32(1e-9)  # keeps the moments of an idle weight clear of denormals
            moments[0, j] += np.float32(0.1) * (slope - moments[0, j])
            moments[1, j] += np.float32(0.01) * (slope * slope + np.float32(1e-10) - moments[1, j])
            weights[j] = weights[j] * shrink - rate * moments[0, j] / np.sqrt(moments[1, j])
