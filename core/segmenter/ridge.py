"""Ridge regression on each tier's labels, for every fold from one Gram matrix a fold."""

import numpy as np
from scipy.linalg import cho_solve

from kinegraph.core.arrays import Array
from kinegraph.core.segmenter.coder import UNIT
from kinegraph.core.segmenter.states import Columns

_PENALTY = 300.0 * UNIT**2
_CONSTANT = 10 * UNIT
"""The column that carries the bias. It is large, so that the penalty barely touches it."""
_SHARPNESS = 8
"""Turns a fitted share into a log score."""


def moments(x: Array, labels: Array, columns: Columns) -> tuple[Array, Array]:
    """The Gram matrix of each tier's labelled rows (K, D + 1, D + 1), and their sums by label (D + 1, L)."""
    rows = np.full((len(x), x.shape[1] + 1), _CONSTANT, np.float32)
    rows[:, :-1] = x
    whole, grams = rows.T @ rows, []
    for known in (labels >= 0).T:
        most = known.mean(dtype=float) > 0.5  # then it is quicker to take away the other rows
        fewer = rows[~known if most else known]
        grams.append(whole - fewer.T @ fewer if most else fewer.T @ fewer)
    return np.array(grams), rows.T @ columns.one_hot(labels)


def separation(grams: Array, sums: Array, columns: Columns) -> Array:
    """(K, D): each feature's variance between a tier's labels over that within them, beside the tier's usual."""
    found = []
    for gram, own in zip(grams, columns.split(sums.astype(np.float64)), strict=True):
        counts = own[-1] / _CONSTANT + 1e-9
        explained, level = (own[:-1] ** 2 / counts).sum(1), own[:-1].sum(1) ** 2 / counts.sum()
        within = np.maximum(gram.diagonal()[:-1] - explained, 0) + 0.02 * UNIT**2 * counts.sum()
        found.append(np.maximum(explained - level, 0) / within)
    return _to_unit(np.array(found))


def emphasis(separations: Array, focus: float) -> Array:
    """Scales for features (..., D) that favour those that separate labels: not at all at a `focus` of 0."""
    return _to_unit((separations + 0.03) ** focus).astype(np.float32)


def solve(grams: Array, sums: Array, columns: Columns, scales: Array) -> Array:
    """(D + 1, L): weights that give log scores, with the bias last. `scales` (K, D) weigh each tier's features."""
    parts = []
    for gram, own, scale in zip(grams, columns.split(sums), scales, strict=True):
        system = gram.astype(np.float64)
        rounding = 1e-5 * system.diagonal().mean()  # of single precision, which must not outweigh the penalty
        system[np.diag_indices(len(system))] += _PENALTY * np.r_[scale, 1] ** -2.0 + rounding
        parts.append(_solve_positive(system, own))
    weights = np.hstack(parts).astype(np.float32)
    weights[-1] *= _CONSTANT
    return _SHARPNESS * weights


def _solve_positive(matrix: Array, right: Array) -> Array:
    """For a positive definite `matrix`. NumPy factors it, because SciPy would hold the GIL meanwhile."""
    solution: Array = cho_solve((np.linalg.cholesky(matrix).T, False), right, check_finite=False)
    return solution


def _to_unit(values: Array) -> Array:
    scaled: Array = values / np.sqrt(np.mean(values**2, axis=-1, keepdims=True) + 1e-12)
    return scaled
