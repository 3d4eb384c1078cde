"""Each person's scores for every label, from their own features: the x_j of the potentials.

They come from ridge regression on the features and on random tanh functions of them. In training each
row is scored by the regression that did not see its fold.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from kinegraph.core.arrays import Array
from kinegraph.core.progress import Progress, Pulse, part

_COMPONENTS = 160
_RANDOM = (450, 60, 150, 150)
"""Random functions of each block: geometry, left and right, then appearance and motion."""
_SHARPNESS = 0.35
_FLOOR = 0.05
"""Geometry that varies less than this, such as the rounding of boxes of one shape, is not blown up."""
_ROWS = 5000
_CHUNK = 4096
_PENALTY = 0.003
_OFF = 1e6
_BALANCES = ((1, _OFF, 3), (1, 1, 3), (1, _OFF, 100), (100, _OFF, 3), (15, 15, 15))
"""Multiples of the penalty on geometry, on left and right, and on the rest. Each tier takes the first, unless
another is clearly better out of fold."""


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
    def fit(features: Array, random: int, floor: float = 0.0) -> "Expansion":
        sample = features[spread(np.arange(len(features)), 3000)].astype(float)
        known = np.isfinite(sample)
        count = np.maximum(known.sum(axis=0), 1)
        centre = np.where(known, sample, 0).sum(axis=0) / count
        centred = np.where(known, sample - centre, 0)
        deviation = np.sqrt((centred**2).sum(axis=0) / count)
        gain = (deviation > 1e-5) / np.maximum(deviation, max(floor, 1e-5))
        generator, basis = np.random.default_rng(0), np.eye(len(centre))
        if len(centre) > _COMPONENTS:  # two steps of subspace iteration towards the principal components
            basis, scaled = generator.normal(size=(len(centre), _COMPONENTS)), centred * gain
            for _ in range(2):
                basis = np.linalg.qr(scaled.T @ (scaled @ basis))[0]
            basis *= np.sqrt(_COMPONENTS / len(centre))
        mixing = generator.normal(size=(basis.shape[1], random)) * _SHARPNESS / np.sqrt(basis.shape[1])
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
    expansions = [
        Expansion.fit(block, _RANDOM[number > 0], floor=_FLOOR * (number < 2))
        for number, block in enumerate(blocks)
    ]
    cues, widths = Cues(expansions, np.zeros(0)), [expansion.width for expansion in expansions]
    balances = _BALANCES[: 1 if not folds.any() else 2 if len(blocks) == 2 else None]
    shapes = [np.r_[np.repeat([*balance, balance[-1]][: len(blocks)], widths), 1e-4] for balance in balances]
    weights = [np.zeros((folds.max() + 2, sum(widths) + 1, 0), np.float32)] * (len(targets) + 1)
    alike: dict[bytes, list[int]] = {}  # tiers that are labelled on the same rows share their regressions
    for tier, target in enumerate(targets):
        alike.setdefault(target.any(axis=1).tobytes(), []).append(tier)
    for number, tiers in enumerate(alike.values()):
        check = partial(progress, 0.8 * number / len(alike), "Learning what each action looks like")
        check()
        rows = spread(np.flatnonzero(targets[tiers[0]].any(axis=1)), _ROWS)
        wanted = np.hstack([targets[tier][rows] for tier in tiers], dtype=np.float32)
        ridge = _Ridge(cues.design(blocks, rows), wanted, folds[rows], folds.max() + 1, check)
        ends, best = np.cumsum([targets[tier].shape[1] for tier in tiers]), dict[int, Array]()
        for shape in shapes:
            solved, scores = ridge.solve(shape)
            for tier, columns in zip(tiers, np.split(np.arange(ends[-1]), ends[:-1]), strict=True):
                right = scores[:, columns].argmax(axis=1) == wanted[:, columns].argmax(axis=1)
                if tier not in best or _clearly_better(right, best[tier], folds[rows]):
                    best[tier], weights[tier] = right, solved[:, :, columns]
    stacked = np.concatenate(weights, axis=2)
    cues = cues._replace(weights=stacked[-1])
    return cues, cues.by_fold(blocks, stacked, folds, part(progress, 0.8, 1))


def _clearly_better(right: Array, before: Array, folds: Array) -> bool:
    """Whether the folds' mean gain in accuracy is a point more than its standard error."""
    gains = np.array(
        [right[folds == fold].mean() - before[folds == fold].mean() for fold in np.unique(folds)]
    )
    return bool(gains.mean() > 0.01 + gains.std() / np.sqrt(max(len(gains) - 1, 1)))


class _Ridge:
    """Regressions that each leave out one fold, and one on all rows. A lone fold is never left out.

    It keeps to NumPy's solver. SciPy has a BLAS of its own, and the two pools of threads would hold each other up.
    """

    def __init__(self, design: Array, wanted: Array, folds: Array, count: int, check: Pulse) -> None:
        self._design, self._wanted, self._check = design, wanted, check
        self._left_out = [(folds == fold) & (count > 1) for fold in range(count + 1)]
        self._grams, self._moments = [], []
        for fold in range(count if len(design) > design.shape[1] else 0):
            check()
            rows = design[folds == fold]
            self._grams.append(rows.T @ rows)
        if self._grams:
            self._whole = np.sum(self._grams, axis=0, dtype=float)
            self._moments = [design.T @ (wanted * ~out[:, None]) for out in self._left_out]

    def solve(self, shape: Array) -> tuple[Array, Array]:
        """The weights (folds + 1, features, labels) under penalties in proportion to `shape`, and held-out scores."""
        design, wanted = self._design, self._wanted
        weights = np.zeros((len(self._left_out), len(shape), wanted.shape[1]), np.float32)
        whole = self._whole if self._grams else (design / shape) @ design.T
        scores = np.zeros(wanted.shape)
        for fold, out in enumerate(self._left_out):
            self._check()
            seen = ~out
            penalty = _PENALTY * (seen.sum() + 50)
            if self._grams:
                gram = whole - self._grams[fold] if out.any() else whole.copy()
                gram[np.diag_indices_from(gram)] += penalty * shape
                weights[fold] = np.linalg.solve(gram, self._moments[fold])
            else:  # with fewer rows than features, the dual is the smaller system
                dual = np.linalg.solve(whole[np.ix_(seen, seen)] + penalty * np.eye(seen.sum()), wanted[seen])
                weights[fold] = design[seen].T @ dual / shape[:, None]
            scores[out] = design[out] @ weights[fold]
        return weights, scores
