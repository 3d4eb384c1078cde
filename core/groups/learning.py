"""The latent structural SVM: minimise ½‖w − w̄‖² + C·Σ_n (L_n − R_n).

    L_n = max_{y,h,G} Δ + f(x_n,h,y,G)        R_n = max f(x_n,h,y,G) over what the user left open

The paper has w̄ = 0 and Δ = [y ≠ y_n]. By default w̄ trusts the cues and the counts of labels, and Δ adds each
wrong action and each edge that goes against a link, over the number of people.
"""

from dataclasses import replace

import numpy as np

from kinegraph.core.arrays import Array
from kinegraph.core.groups import bundle
from kinegraph.core.groups.closeness import edge_targets
from kinegraph.core.groups.cues import spread
from kinegraph.core.groups.potentials import Weights
from kinegraph.core.groups.prior import prior_weights
from kinegraph.core.groups.problem import Problem
from kinegraph.core.groups.scenes import RULED_OUT
from kinegraph.core.groups.search import search
from kinegraph.core.groups.settings import Settings
from kinegraph.core.progress import Progress
from kinegraph.core.structure import UNKNOWN

_EFFORT = {"default": (120, 8), "paper": (600, 80)}
"""For each method: the most frames learned from, and the most steps."""


def learn(problem: Problem, settings: Settings, progress: Progress) -> Weights:
    """The weights for the labelled frames of `problem`."""
    most, steps = _EFFORT[settings.method]
    prior = prior_weights(problem, settings)
    frames = spread(np.flatnonzero(problem.labelled()), most)
    if not len(frames):
        return prior
    risk, centre = Risk(problem.take(frames), settings), prior.flat()
    scale = _freedom(prior, problem, settings).flat()

    def shifted(w: Array) -> tuple[float, Array]:
        value, slope = risk(prior.shaped(centre + scale * w))
        return value, scale * slope

    start = prior.shaped(np.zeros(len(centre)))
    start.pair[:] = 1e-3 * settings.paper  # at w3 = 0 there are no edges, and no gradient would ever make one
    strength = 1 / (settings.c * len(frames))
    return prior.shaped(
        centre + scale * bundle.minimise(shifted, start.flat(), strength, steps, progress=progress)
    )


class Risk:
    """The mean of L_n − R_n, and a subgradient."""

    def __init__(self, problem: Problem, settings: Settings) -> None:
        self._truth, self._free, self._degree = problem, problem.hidden(), settings.degree
        self._known, self._given = problem.evidence(), self._free.evidence()
        states, crowd = problem.states, problem.inputs.crowd
        self._shares = 1 / (crowd * len(crowd))
        self._activity_loss = (self._known[0] == RULED_OUT) * crowd[:, None]
        self._action_loss = np.zeros(self._known[1].shape)
        self._targets = np.zeros(len(problem.links))
        if not settings.paper:
            for tier in states.person_tiers:
                known = problem.actions[:, [tier]]
                self._action_loss += (known != UNKNOWN) & (known != states.actions[:, tier])
            self._targets = edge_targets(problem.layout, problem.links, problem.inputs.pairs).astype(float)

    def __call__(self, weights: Weights) -> tuple[float, Array]:
        layout, inputs = self._truth.layout, self._truth.inputs
        truth = self._truth.potentials(weights, self._degree, self._known)
        completed = search(truth, self._known[0] == 0, thorough=False).answer(truth)
        free = self._free.potentials(weights, self._degree, self._given)
        free = replace(
            free,
            root=free.root + self._activity_loss,
            person=free.person + self._action_loss,
            geometry=free.geometry - self._targets,
        )
        rival = search(free, thorough=False).answer(free)
        wanted = np.bincount(layout.frame[layout.first], self._targets > 0, len(self._shares))
        reached = truth.score(completed)
        margins = free.score(rival) + wanted - reached
        # Labels that break the scheme have no true score, and teach nothing.
        shares = self._shares * ((margins > 0) & (reached > RULED_OUT / 2))
        rival_feature, true_feature = (
            inputs.feature(a, shares, len(weights.root)).flat() for a in (rival, completed)
        )
        return float(shares @ margins), rival_feature - true_feature


def _freedom(prior: Weights, problem: Problem, settings: Settings) -> Weights:
    """How far each weight may move from w̄, as a multiple of the usual."""
    others, edges = settings.graph != "root", settings.graph not in ("root", "none")
    scales = 1, others, others, edges, not settings.paper and problem.links.any()
    return Weights(*(np.full(table.shape, float(scale)) for table, scale in zip(prior, scales, strict=True)))
