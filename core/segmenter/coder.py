"""Features as bytes, which is how the cues read them."""

from typing import NamedTuple

import numpy as np
from numba import njit

from kinegraph.core.arrays import Array
from kinegraph.core.segmenter.trees import CANDIDATES

UNIT = 32
"""The byte that stands for one standard deviation."""


class Coder(NamedTuple):
    """Standardises features, shuffles them and rounds them to bytes."""

    order: Array
    centre: Array
    gain: Array

    @staticmethod
    def fit(features: Array) -> "Coder":
        """A coder for rows like `features`, which repeats columns to give the trees enough."""
        count = features.shape[1]
        order = np.random.default_rng(0).permutation(max(count, CANDIDATES)) % count
        centre, spread = features.mean(0, dtype=np.float64), features.std(0)
        varies = spread > 1e-4 * np.abs(centre) + 1e-6
        gain = np.divide(UNIT, spread, out=np.zeros(count), where=varies)
        return Coder(order.astype(np.uint32), centre.astype(np.float32), gain.astype(np.float32))

    def __call__(self, features: Array) -> Array:
        out = np.empty((len(features), len(self.order)), np.int8)
        _code(np.require(features, np.float32, ["C", "W"]), self.order, self.centre, self.gain, out)
        return out


class Linear(NamedTuple):
    """The paper's cues: a score for each label that is linear in the features."""

    coder: Coder
    weights: Array
    bias: Array

    def __call__(self, features: Array) -> Array:
        scores: Array = self.coder(features).astype(np.float32) @ self.weights + self.bias
        return scores


@njit(nogil=True, cache=True, fastmath=True)
def _code(features: Array, order: Array, centre: Array, gain: Array, out: Array) -> None:
    coded = np.zeros(len(centre), np.int8)
    for i in range(len(features)):
        for c in range(len(centre)):
            value = (features[i, c] - centre[c]) * gain[c]
            coded[c] = np.int8(np.rint(min(max(value, np.float32(-127)), np.float32(127))))
        for c in range(len(order)):
            out[i, c] = coded[order[c]]
