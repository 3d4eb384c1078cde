"""Some frames' inputs together with what the user has said of them."""

from dataclasses import dataclass, replace

import numpy as np

from kinegraph.core.arrays import Array
from kinegraph.core.features.geometry.tracks import Layout
from kinegraph.core.groups.potentials import Inputs, Potentials, Weights
from kinegraph.core.groups.scenes import States
from kinegraph.core.structure import UNKNOWN

_FIXED = 1e3
"""What an edge of a fixed graph gains, and any other loses."""


@dataclass(frozen=True)
class Problem:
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
        tiers, split = self.states.tiers, self.actions.shape[1]
        given = np.isin(np.arange(len(tiers.structure.sizes)), tiers.given)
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
