"""The log odds that two people share an edge, from their geometry: the g_jk of the potentials.

A built-in rule holds until there are links. Logistic regression then learns a correction to it.

People link few pairs, and mostly those who are together. Alone, such links would teach that everyone is. So the
other pairs in a frame with links vote for the rule, and the correction is held small while the links are few.
"""

from typing import NamedTuple

import numpy as np

from kinegraph.core.arrays import Array
from kinegraph.core.features.geometry.pairs import closeness
from kinegraph.core.features.geometry.tracks import Layout
from kinegraph.core.groups.cues import Expansion, spread
from kinegraph.core.groups.kernels import spanning
from kinegraph.core.groups.scenes import APART, TOGETHER
from kinegraph.core.progress import Progress, part

_PAIRS = 12_000
_SILENT_PAIRS = 1_500
_SILENCE = 10.0
"""The most that the pairs without links weigh, as a multiple of those with them."""
_ENOUGH = 20
"""Linked pairs of people. The penalty is 1 from here on, and grows as the inverse square of fewer."""
_RANDOM = 150
_CHUNK = 20_000


class Closeness(NamedTuple):
    expansion: Expansion
    weights: Array

    def __call__(self, features: Array, progress: Progress) -> Array:
        """(pairs,), from the columns of `Relations.pairs`."""
        chunks = np.array_split(features, 1 + len(features) // _CHUNK)
        odds = []
        for number, chunk in enumerate(chunks):
            progress(number / len(chunks), "Scoring each pair")
            odds.append(closeness(chunk) + self.design(chunk) @ self.weights)
        return np.concatenate(odds)

    def design(self, features: Array) -> Array:
        return np.hstack([self.expansion(features), np.ones((len(features), 1), np.float32)])


def edge_targets(layout: Layout, links: Array, odds: Array) -> Array:
    """(pairs,): `TOGETHER` for the likeliest edges that span each linked group, `APART` as linked, else 0.

    A link does not ask for an edge: the two ends of a queue are together through those between.
    """
    together = np.flatnonzero(links == TOGETHER)
    together = together[np.argsort(-odds[together], kind="stable")]
    targets = np.where(links == APART, APART, 0)
    targets[together[spanning(len(layout.frame), layout.first[together], layout.second[together])]] = TOGETHER
    return targets


def fit_closeness(
    layout: Layout, features: Array, links: Array, folds: Array, progress: Progress
) -> tuple[Closeness, Array]:
    """The log odds learned from `links` (pairs,), and each pair's out of its fold."""
    rule = closeness(features)
    targets = edge_targets(layout, links, rule)
    expansion = Expansion.fit(features, _RANDOM)
    model = Closeness(expansion, np.zeros(expansion.width + 1, np.float32))
    if not targets.any():
        return model, rule
    frame, lengths = layout.frame[layout.first], layout.pairs.count(np.inf)
    known, share = _examples(lengths, targets != 0, (links == 0) & np.isin(frame, frame[links != 0]))
    design = model.design(features[known])
    wanted = np.where(targets[known], targets[known] == TOGETHER, logistic(rule[known]))
    penalty = max(1.0, _ENOUGH / (1 / lengths[links != 0]).sum()) ** 2
    model = model._replace(weights=_newton(design, rule[known], wanted, share, penalty, model.weights))
    odds, count = np.zeros(len(features)), folds.max() + 1
    for fold in np.unique(folds):
        report = part(progress, fold / count, (fold + 1) / count)
        report(0, "Learning who stands together")
        seen = (folds[known] != fold) | (not folds.any())
        weights = _newton(design[seen], rule[known][seen], wanted[seen], share[seen], penalty, model.weights)
        odds[folds == fold] = model._replace(weights=weights)(features[folds == fold], report)
    return model, odds


def _examples(lengths: Array, stated: Array, silent: Array) -> tuple[Array, Array]:
    """Some of the pairs of each mask, and their weights. `lengths` is how many frames each pair is seen in."""
    # The frames of one pair say much the same, so a long meeting counts for less than its length.
    worth = lengths**-0.5
    taught, voting = spread(np.flatnonzero(stated), _PAIRS), spread(np.flatnonzero(silent), _SILENT_PAIRS)
    share = worth[taught] * np.count_nonzero(stated) / len(taught)
    votes = worth[voting] / worth[voting].sum() * min(worth[silent].sum(), _SILENCE * share.sum())
    return np.r_[taught, voting], np.r_[share, votes]


def logistic(odds: Array) -> Array:
    probability: Array = 0.5 + 0.5 * np.tanh(odds / 2)
    return probability


def _newton(design: Array, base: Array, wanted: Array, share: Array, penalty: float, weights: Array) -> Array:
    """The MAP weights of p(wanted) = σ(base + design·w), by Newton's method with step halving from `weights`."""

    def cost(w: Array) -> float:
        odds = base + design @ w
        return float(share @ (np.logaddexp(0, odds) - wanted * odds) + penalty / 2 * (w @ w))

    lowest = cost(weights)
    for _ in range(30):
        p = logistic(base + design @ weights)
        gradient = (share * (p - wanted)).astype(np.float32) @ design + penalty * weights
        scaled = design * np.sqrt(share * p * (1 - p)).astype(np.float32)[:, None]
        hessian = scaled.T @ scaled + penalty * np.eye(len(weights))
        step = np.linalg.solve(hessian, gradient).astype(np.float32)
        if step @ gradient < 1e-3 * lowest + 1e-6:
            break
        while (reached := cost(weights - step)) > lowest and np.abs(step).max() > 1e-5:
            step /= 2
        weights, lowest = weights - step, reached
    return weights
