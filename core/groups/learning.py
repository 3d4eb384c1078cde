"""The latent structural SVM: minimise ½‖w − w̄‖² + C·Σ_n (L_n − R_n).

    L_n = max_{y,h,G} Δ + f(x_n,h,y,G)        R_n = max f(x_n,h,y,G) over what the user left open

The paper has w̄ = 0 and Δ = [y ≠ y_n]. By default w̄ trusts the cues and the counts of labels, and Δ adds each
wrong action and each edge that goes against a link, over the number of people.
"""

from dataclasses import dataclass, replace

import numpy as np

from kinegraph.core.arrays import Array
from kinegraph.core.features.geometry_tracks import Layout
from kinegraph.core.groups import bundle
from kinegraph.core.groups.closeness import edge_targets
from kinegraph.core.groups.cues import spread
from kinegraph.core.groups.potentials import Inputs, Potentials, Weights
from kinegraph.core.groups.scenes import RULED_OUT, States
from kinegraph.core.groups.search import search
from kinegraph.core.groups.settings import Settings
from kinegraph.core.progress import Progress
from kinegraph.core.structure import UNKNOWN

_EFFORT = {"default": (0.002, 120, 8), "paper": (0.1, 600, 60)}
"""For each method: C, the most frames learned from, and the most steps."""
_TRUST = 6.0
"""The score of a cue of 1."""
_ROOT = 1.0
_CONTEXT = 0.8
_DISAGREEMENT = 1.0
"""What an edge loses when its two people have different labels on a tier."""
_FIXED = 1e4


@dataclass(frozen=True)
class Problem:
    """Some frames' inputs with what the user has said of them."""

    states: States
    inputs: Inputs
    actions: Array
    """(rows, person tiers)."""
    activities: Array
    """(frames, scene tiers)."""
    links: Array
    """(pairs,)."""
    fixed: Array | None
    """(pairs,): the graph, when it is not latent."""

    @property
    def layout(self) -> Layout:
        return self.inputs.layout

    @property
    def labels(self) -> Array:
        """(rows, tiers)."""
        return np.hstack([self.actions, self.activities[self.layout.frame]])

    def take(self, frames: Array) -> "Problem":
        _, rows, pairs = self.layout.take(frames)
        said = self.actions[rows], self.activities[frames], self.links[pairs]
        return Problem(
            self.states, self.inputs.take(frames), *said, None if self.fixed is None else self.fixed[pairs]
        )

    def hidden(self) -> "Problem":
        """Without the user's labels and links, except on given tiers."""
        given, split = (
            np.isin(np.arange(len(self.states.tiers.structure.sizes)), self.states.tiers.given),
            self.actions.shape[1],
        )
        actions = np.where(given[:split], self.actions, UNKNOWN)
        activities = np.where(given[split:], self.activities, UNKNOWN)
        return replace(self, actions=actions, activities=activities, links=np.zeros_like(self.links))

    def evidence(self) -> tuple[Array, Array]:
        """0 or `RULED_OUT` for each activity (frames, Y) and each action (rows, H)."""
        return self.states.activity_evidence(self.activities), self.states.action_evidence(self.labels)

    def potentials(
        self, weights: Weights, degree: int, evidence: tuple[Array, Array] | None = None
    ) -> Potentials:
        """The potentials with the scheme, the labels and the links held fixed."""
        free, (root, person) = self.inputs.potentials(weights, degree), evidence or self.evidence()
        held = replace(
            free, root=free.root + root, person=free.person + person, context=free.context + self.states.clash
        )
        if self.fixed is None:
            return replace(held, links=self.links)
        return replace(held, geometry=np.where(self.fixed, _FIXED, -_FIXED), degree=len(self.actions))

    def labelled(self) -> Array:
        """(frames,): whether the user has said anything to learn from."""
        layout, scored = self.layout, self.labels[:, self.states.scored]
        said = np.r_[layout.frame[(scored >= 0).any(axis=1)], layout.frame[layout.first[self.links != 0]]]
        return np.bincount(said, minlength=len(layout.times)) > 0


def learn(problem: Problem, settings: Settings, progress: Progress) -> Weights:
    """The weights for the labelled frames of `problem`."""
    c, most, steps = _EFFORT[settings.method]
    prior = _prior(problem, settings)
    frames = spread(np.flatnonzero(problem.labelled()), most)
    if not len(frames):
        return prior
    risk, centre = Risk(problem.take(frames), settings), prior.flat()
    scale = _freedom(prior, problem, settings).flat()

    def shifted(w: Array) -> tuple[float, Array]:
        value, slope = risk(prior.shaped(centre + scale * w))
        return value, scale * slope

    strength = 1 / ((settings.c or c) * len(frames))
    return prior.shaped(
        centre + scale * bundle.minimise(shifted, len(centre), strength, steps, progress=progress)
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
        losses = (
            free.root + self._activity_loss,
            free.person + self._action_loss,
            free.geometry - self._targets,
        )
        free = replace(free, root=losses[0], person=losses[1], geometry=losses[2])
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


def _prior(problem: Problem, settings: Settings) -> Weights:
    """w̄. The cues are the scores of each label and then a 1; the default's parts are the person labels."""
    states, (parts, cues) = problem.states, (problem.inputs.parts.shape[1], problem.inputs.people.shape[1])
    activities = states.one_hot(states.activities)
    size = len(activities)
    shapes = (size, cues), (parts, cues), (size, parts), (size, parts, parts), (1,)
    prior = Weights(*map(np.zeros, shapes))
    if settings.paper:
        return prior
    prior.root[:, :-1] = _ROOT * _TRUST * activities
    prior.person[:, :parts] = _TRUST * np.eye(parts)
    prior.geometry[:] = 1
    possible = states.activity_evidence(problem.activities) == 0
    said = (
        (problem.activities >= 0).any(axis=1, keepdims=True) * possible / possible.sum(axis=1, keepdims=True)
    )
    counts = said.T @ problem.layout.frame_mean(states.one_hot(problem.labels))
    for tier in states.person_tiers:
        if tier == states.tiers.facing:
            continue
        columns = states.columns[tier]
        seen = counts[:, columns]
        # How often each label goes with each activity, beside the commonest, with a floor for the unseen.
        share = (seen + 0.02 * seen.sum(axis=1, keepdims=True) + 0.1) / (
            seen.max(axis=1, keepdims=True) * 1.02 + 0.1
        )
        prior.context[:, columns] = _CONTEXT * np.log(np.minimum(share, 1)) * (size > 1)
        prior.pair[:, columns, columns] = _DISAGREEMENT * (np.eye(seen.shape[1]) - 1)
    return prior


def _freedom(prior: Weights, problem: Problem, settings: Settings) -> Weights:
    """How far each weight may move from w̄, as a multiple of the usual."""
    others, edges = settings.graph != "root", settings.graph not in ("root", "none")
    scales = 1, others, others, edges, not settings.paper and problem.links.any()
    return Weights(*(np.full(table.shape, float(scale)) for table, scale in zip(prior, scales, strict=True)))
