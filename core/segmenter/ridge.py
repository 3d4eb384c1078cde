"""Ridge regression on each tier's labels, for every fold from one Gram matrix a fold."""

import numpy as np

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
        fewer = rows[~known] if known.mean(dtype=float) > 0.5 else rows[known]
        grams.append(whole - fewer.T @ fewer if known.mean(dtype=float) > 0.5 else fewer.T @ fewer)
    return np.array(grams), rows.T @ columns.one_hot(labels)


def separation(grams: Array, sums: Array, columns: Columns) -> Array:
    """(D,): each feature's variance between labels over that within them, on the tier where that is highest."""
    best = np.zeros(len(sums) - 1)
    for gram, own in zip(grams, columns.split(sums.astype(np.float64)), strict=True):
        counts = own[-1] / _CONSTANT + 1e-9
        explained, level = (own[:-1] ** 2 / counts).sum(1), own[:-1].sum(1) ** 2 / counts.sum()
        within = np.maximum(gram.diagonal()[:-1] - explained, 0) + 0.02 * UNIT**2 * counts.sum()
        best = np.maximum(best, (explained - level) / within)
    return best


def solve(grams: Array, sums: Array, columns: Columns, emphasis: Array) -> Array:
    """(D + 1, L): weights that give log scores, with the bias last. `emphasis` (D,) scales each feature."""
    penalty, weights = _PENALTY * np.diag(np.r_[emphasis, 1] ** -2.0), np.zeros_like(sums)
    alike = grams[:, -1]
    for tier, gram in enumerate(grams):
        same = (alike == alike[tier]).all(1)
        if same.argmax() == tier:  # tiers that are labelled on the same rows share one factorisation
            weights[:, same[columns.tier_of]] = np.linalg.solve(
                gram + penalty, sums[:, same[columns.tier_of]]
            )
    weights[-1] *= _CONSTANT
    return _SHARPNESS * weights
