"""The paper's learning: MAP weights under a Gaussian prior, by L-BFGS, from whatever is labelled."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import OptimizeResult, minimize

from kinegraph.core.arrays import Array
from kinegraph.core.progress import Progress, silent
from kinegraph.core.segmenter.inference import expected_counts, settle, sweeps
from kinegraph.core.segmenter.potentials import Potentials
from kinegraph.core.segmenter.states import StateSpace
from kinegraph.core.structure import UNKNOWN

_COUPLING_SPREAD = 0.1
"""Under mean field, the prior's spread on F̆ beside that on F_k. ln Z̃ is loose where coupling is strong."""


class Batch(NamedTuple):
    """Sequences laid end to end."""

    x: Array
    """(T, D): features."""
    labels: Array
    """(T, K), reconciled."""
    starts: Array


class Weights(NamedTuple):
    cues: Array
    """(D, L): from features to labels."""
    bias: Array
    """(L,)"""
    potentials: Potentials

    def scores(self, x: Array) -> Array:
        """(T, L)"""
        scores: Array = x @ self.cues.astype(x.dtype) + self.bias.astype(x.dtype)
        return scores


class Objective:
    """−Σ log p(what is known | X) + ½·Σ (w / spread)², and its gradient, on the weights as one vector.

    The prior has the spread `prior` on the cues, and `order_prior` on the weights between labels.
    """

    def __init__(self, space: StateSpace, batches: Sequence[Batch], prior: float, order_prior: float) -> None:
        self.space, self.batches = space, batches
        columns, tiers = space.columns, len(space.structure.sizes)
        roots = np.isin(np.arange(tiers), [family[0] for family in space.structure.families()])
        self._free = [
            np.ones((batches[0].x.shape[1], columns.count), bool),
            np.ones(columns.count, bool),
            columns.same_tier,
            np.triu(~columns.same_tier),
            np.triu(np.outer(roots, roots), 1),
        ]
        coupling = order_prior * (_COUPLING_SPREAD if len(space.chains) > 1 else 1)
        spreads = [prior, order_prior, order_prior, coupling, coupling]
        self.spread = np.repeat(spreads, [free.sum() for free in self._free])
        self._observed = [self._observe(batch) for batch in batches]
        self.loss = np.inf
        """The last value without the prior. Below 0, learning has begun to exploit the slack in ln Z̃."""

    def weights(self, vector: Array) -> Weights:
        parts = [np.zeros(free.shape) for free in self._free]
        cuts = np.cumsum([free.sum() for free in self._free])[:-1]
        for part, free, values in zip(parts, self._free, np.split(vector, cuts), strict=True):
            part[free] = values
        cues, bias, moves, together, changes = parts
        return Weights(cues, bias, Potentials.plain(moves, together + together.T, changes + changes.T))

    def vector(self, weights: Weights) -> Array:
        parts = [weights.cues, weights.bias, *weights.potentials[:3]]
        return np.concatenate([part[free] for part, free in zip(parts, self._free, strict=True)])

    def __call__(self, vector: Array, progress: Progress = silent) -> tuple[float, Array]:
        weights, self.loss, gradient = self.weights(vector), 0.0, vector / self.spread**2
        for batch, observed in zip(self.batches, self._observed, strict=True):
            progress(0, "")
            scores = weights.scores(batch.x)
            log_z, marginals, counts = self.expect(weights.potentials, scores, batch.starts, None)
            if observed is None:
                clamped, known, their = self.expect(weights.potentials, scores, batch.starts, batch.labels)
                marginals, counts = marginals - known, counts - their
            else:
                clamped, counts = float(observed @ vector), counts - observed
            counts[: weights.cues.size] += (batch.x.T @ marginals).ravel()
            counts[weights.cues.size :][: len(weights.bias)] += marginals.sum(0, dtype=np.float64)
            self.loss += log_z - clamped
            gradient += counts
        return self.loss + 0.5 * float(np.sum((vector / self.spread) ** 2)), gradient

    def expect(
        self, potentials: Potentials, scores: Array, starts: Array, known: Array | None
    ) -> tuple[float, Array, Array]:
        """ln Z̃, the marginals (T, L), and the expected counts between labels as a vector of weights."""
        beliefs = settle(sweeps(self.space, potentials, scores, starts, known, count_moves=True))
        counts = Weights(0.0 * self._free[0], 0.0 * self._free[1], expected_counts(self.space, beliefs))
        return beliefs.log_z, beliefs.marginals, self.vector(counts)

    def _observe(self, batch: Batch) -> Array | None:
        """The counts in a batch that is wholly labelled, which no weight changes."""
        if (batch.labels == UNKNOWN).any():
            return None
        zero = self.weights(0 * self.spread)
        _, hot, counts = self.expect(zero.potentials, zero.scores(batch.x), batch.starts, batch.labels)
        observed: Array = counts + self.vector(Weights(batch.x.T @ hot, hot.sum(0), zero.potentials))
        return observed


def learn(objective: Objective, iterations: int, progress: Progress = silent) -> Weights:
    """The weights that minimise `objective`, or the last before the bound ran away."""
    sound, done = np.zeros(len(objective.spread)), 0

    def scaled(point: Array) -> tuple[float, Array]:
        value, gradient = objective(
            point * objective.spread, lambda *_: progress(done / iterations, "Learning the weights")
        )
        return value, gradient * objective.spread

    def watch(intermediate_result: OptimizeResult) -> None:
        nonlocal sound, done
        if objective.loss < 0:
            raise StopIteration
        sound, done = intermediate_result.x.copy(), done + 1

    options = {"maxiter": iterations, "ftol": 1e-7}
    minimize(scaled, sound, jac=True, method="L-BFGS-B", callback=watch, options=options)
    return objective.weights(sound * objective.spread)
