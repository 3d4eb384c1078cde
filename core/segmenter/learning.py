"""The paper's learning: MAP weights under a Gaussian prior, by L-BFGS, from whatever is labelled."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import Bounds, OptimizeResult, minimize

from kinegraph.core.arrays import Array
from kinegraph.core.progress import Progress, silent
from kinegraph.core.segmenter.inference import expected_counts, settle, sweeps
from kinegraph.core.segmenter.potentials import Potentials
from kinegraph.core.segmenter.states import StateSpace
from kinegraph.core.structure import UNKNOWN

_MOST_COUPLING = 0.4
"""The limit on each weight of F̆ under mean field. Strong coupling makes ln Z̃ loose, and learning exploits that."""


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
        scores: Array = np.add((self.cues.astype(x.dtype).T @ x.T).T, self.bias.astype(x.dtype), order="C")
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
        sizes = [free.sum() for free in self._free]
        limit = _MOST_COUPLING if len(space.chains) > 1 else np.inf
        self.spread = np.repeat([prior, *[order_prior] * 4], sizes)
        self.limit = np.repeat([np.inf, np.inf, np.inf, limit, 5 * limit], sizes)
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
            counts[: weights.cues.size] += (marginals.T @ batch.x).T.ravel()  # BLAS is quicker this way round
            counts[weights.cues.size :][: len(weights.bias)] += (
                np.ones(len(marginals), marginals.dtype) @ marginals
            )
            self.loss += log_z - clamped
            gradient += counts
        return self.loss + 0.5 * float(np.sum((vector / self.spread) ** 2)), gradient

    def expect(
        self, potentials: Potentials, scores: Array, starts: Array, known: Array | None
    ) -> tuple[float, Array, Array]:
        """As `infer`, with the counts as a vector of weights."""
        log_z, marginals, counts = self.infer(potentials, scores, starts, known)
        return log_z, marginals, self.vector(Weights(0.0 * self._free[0], 0.0 * self._free[1], counts))

    def infer(
        self, potentials: Potentials, scores: Array, starts: Array, known: Array | None
    ) -> tuple[float, Array, Potentials]:
        """ln Z̃, the marginals (T, L), and the expected counts between labels."""
        beliefs = settle(sweeps(self.space, potentials, scores, starts, known, learning=True))
        return beliefs.log_z, beliefs.marginals, expected_counts(self.space, beliefs)

    def preconditioner(self) -> tuple[Array, Array]:
        """About the inverse root of the curvature: a matrix (D, D) for the cues, and a factor for every weight.

        A chain is in doubt only near its changes, so the curvature is the data's own times the rate of change.
        """
        zero, counts, gram = self.weights(0 * self.spread), 0 * self.spread, np.zeros(1)
        changes = steps = 1
        for batch in self.batches:
            _, hot, found = self.expect(zero.potentials, zero.scores(batch.x), batch.starts, batch.labels)
            counts += found + self.vector(zero._replace(bias=hot.sum(0)))
            gram = gram + batch.x.T @ batch.x
            changes += int(np.count_nonzero(np.diff(batch.labels, axis=0)))
            steps += batch.labels.size
        variances, axes = np.linalg.eigh(gram)
        roots = (0.1 * changes / steps * variances.clip(0) + self.spread[0] ** -2) ** -0.5
        factors = (3 * changes / steps * counts + self.spread**-2) ** -0.5
        factors[: zero.cues.size] = 1
        return axes * roots @ axes.T, factors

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
    whitening, scale = objective.preconditioner()
    cues = len(whitening) * objective.space.columns.count

    def stretched(point: Array) -> Array:
        """A symmetric map, so it serves for the weights and for their gradient."""
        return np.concatenate(
            [(whitening @ point[:cues].reshape(len(whitening), -1)).ravel(), (scale * point)[cues:]]
        )

    def scaled(point: Array) -> tuple[float, Array]:
        value, gradient = objective(
            stretched(point), lambda *_: progress(done / iterations, "Learning the weights")
        )
        return value, stretched(gradient)

    def watch(intermediate_result: OptimizeResult) -> None:
        nonlocal sound, done
        if objective.loss < 0:
            raise StopIteration
        sound, done = intermediate_result.x.copy(), done + 1

    options = {"maxiter": iterations, "maxfun": iterations + 10, "ftol": 1e-7}
    bounds = Bounds(-objective.limit / scale, objective.limit / scale)
    minimize(scaled, sound, jac=True, method="L-BFGS-B", bounds=bounds, callback=watch, options=options)
    return objective.weights(stretched(sound))
