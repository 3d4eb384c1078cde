"""Each person's scores for every label, from their own features: the x_j of the potentials.

They come from ridge regression on the features and on random tanh functions of them. In training each
row is scored by the regression that did not see its fold.
"""

from typing import NamedTuple

import numpy as np

from kinegraph.core.arrays import Array
from kinegraph.core.progress import Progress

_COMPONENTS = 160
_RANDOM = 500
_ROWS = 5000
_CHUNK = 4096
_PENALTY = 0.03
_BALANCES = ((1.0, 1.0), (1.0, 30.0), (30.0, 1.0), (0.1, 0.1))
"""Multiples of the penalty on the first block and on the others. The first pair stands unless another is better."""


def spread(indices: Array, most: int) -> Array:
    """At most `most` of `indices`, evenly spread."""
    return indices if len(indices) <= most else indices[np.linspace(0, len(indices) - 1, most).astype(int)]


class Expansion(NamedTuple):
    """Standardises a block of features, cuts it down if it is wide, and adds random tanh functions of it."""

    centre: Array
    gain: Array
    basis: Array
    mixing: Array
    offset: Array

    @staticmethod
    def fit(features: Array, random: int = _RANDOM, sharpness: float = 1.0) -> "Expansion":
        sample = features[spread(np.arange(len(features)), 3000)].astype(float)
        known = np.isfinite(sample)
        count = np.maximum(known.sum(axis=0), 1)
        centre = np.where(known, sample, 0).sum(axis=0) / count
        centred = np.where(known, sample - centre, 0)
        deviation = np.sqrt((centred**2).sum(axis=0) / count)
        gain = np.where(deviation > 1e-5, 1 / np.maximum(deviation, 1e-5), 0)
        generator, basis = np.random.default_rng(0), np.eye(len(centre))
        if len(centre) > _COMPONENTS:  # two steps of subspace iteration towards the principal components
            basis, scaled = generator.normal(size=(len(centre), _COMPONENTS)), centred * gain
            for _ in range(2):
                basis = np.linalg.qr(scaled.T @ (scaled @ basis))[0]
            basis *= np.sqrt(_COMPONENTS / len(centre))
        mixing = generator.normal(size=(basis.shape[1], random)) * sharpness / np.sqrt(basis.shape[1])
        tables = centre, gain, basis, mixing, generator.normal(size=random)
        return Expansion(*(table.astype(np.float32) for table in tables))

    @property
    def width(self) -> int:
        return sum(self.mixing.shape)

    def __call__(self, features: Array) -> Array:
        scaled = np.clip((features.astype(np.float32) - self.centre) * self.gain, -4, 4)
        scaled[np.isnan(scaled)] = 0
        reduced = scaled @ self.basis
        return np.hstack([0.3 * reduced, np.tanh(reduced @ self.mixing + self.offset)])


class Cues(NamedTuple):
    expansions: list[Expansion]
    """One for each block of features."""
    weights: Array
    """(expanded features + 1, labels)."""

    def __call__(self, blocks: list[Array], progress: Progress) -> Array:
        """(rows, labels): about 1 for the label that holds on each tier and 0 for the others."""
        return self.by_fold(blocks, self.weights[None], np.zeros(len(blocks[0]), int), progress)

    def design(self, blocks: list[Array], rows: Array | slice) -> Array:
        parts = [expand(block[rows]) for expand, block in zip(self.expansions, blocks, strict=True)]
        return np.hstack([*parts, np.ones((len(parts[0]), 1), np.float32)])

    def by_fold(self, blocks: list[Array], weights: Array, folds: Array, progress: Progress) -> Array:
        scores = np.zeros((len(folds), weights.shape[2]))
        for fold in np.unique(folds):
            members = np.flatnonzero(folds == fold)
            for rows in np.array_split(members, 1 + len(members) // _CHUNK):
                progress((fold + rows[0] / len(folds)) / len(weights), "Scoring each person")
                scores[rows] = self.design(blocks, rows) @ weights[fold]
        return scores


def fit_cues(
    blocks: list[Array], targets: list[Array], folds: Array, progress: Progress
) -> tuple[Cues, Array]:
    """The cues for `targets`, one (rows, labels) indicator a tier, and each row's scores out of fold.

    A row of zeros is unlabelled. With a single fold the scores are those of the cues themselves.
    """
    cues = Cues([Expansion.fit(block) for block in blocks], np.zeros(0))
    widths = [expansion.width for expansion in cues.expansions]
    count, solved = folds.max() + 1, []
    for number, target in enumerate(targets):
        done = 0.8 * number / len(targets)
        progress(done, "Learning what each action looks like")
        rows = spread(np.flatnonzero(target.any(axis=1)), _ROWS)
        wanted = target[rows].astype(np.float32)
        design, members = cues.design(blocks, rows), [folds[rows] == fold for fold in range(count)]
        parts = [design[member] for member in members]
        grams = _leave_out([part.T @ part for part in parts])
        moments = _leave_out([part.T @ wanted[m] for part, m in zip(parts, members, strict=True)])
        best, chosen = -1.0, np.zeros(0)
        for first, other in _BALANCES if len(blocks) > 1 and count > 1 else _BALANCES[:1]:
            shape = np.r_[np.repeat([first] + [other] * (len(blocks) - 1), widths), 1e-4]
            weights = np.zeros(moments.shape, np.float32)
            for fold, gram in enumerate(grams):
                progress(done, "Learning what each action looks like")
                penalty = _PENALTY * (gram[-1, -1] + 50) * shape
                weights[fold] = np.linalg.solve(gram + np.diag(penalty), moments[fold])
            right = sum(
                ((part @ weights[fold]).argmax(axis=1) == wanted[members[fold]].argmax(axis=1)).sum()
                for fold, part in enumerate(parts)
            )
            if right > best:
                best, chosen = right + 0.01 * len(rows), weights
        solved.append(chosen)
    weights = np.concatenate([np.zeros((count + 1, sum(widths) + 1, 0), np.float32), *solved], axis=2)
    cues = cues._replace(weights=weights[-1])
    return cues, cues.by_fold(blocks, weights, folds, lambda done, doing: progress(0.8 + 0.2 * done, doing))


def _leave_out(sums: list[Array]) -> Array:
    """The total of `sums` without each in turn, and then the whole. A lone one is never left out."""
    total = np.sum(sums, axis=0, dtype=float)
    return np.array([*(total - part * (len(sums) > 1) for part in sums), total])
