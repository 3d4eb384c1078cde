"""The score of a frame, as tables for inference and as a linear function of the weights for learning.

    f(x,h,y,G) = w0[y]·x_0 + Σ_j w1[h_j]·x_j + Σ_j w2[y,h_j] + Σ_{(j,k)∈G} (w3[y,h_j,h_k] + w4·g_jk)

The paper has no w4. An action's weights are the sum over its *parts*: the labels that make it up by
default, and the action itself in the paper.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from kinegraph.core.arrays import Array
from kinegraph.core.features.geometry.tracks import Layout


class Weights(NamedTuple):
    root: Array
    """w0 (Y, cues)."""
    person: Array
    """w1 (parts, cues)."""
    context: Array
    """w2 (Y, parts)."""
    pair: Array
    """w3 (Y, parts, parts), symmetric in the parts."""
    geometry: Array
    """w4 (1,)."""

    def flat(self) -> Array:
        return np.concatenate([table.ravel() for table in self])

    def shaped(self, flat: Array) -> "Weights":
        """`flat` in the shapes of these weights."""
        pieces = np.split(flat, np.cumsum([table.size for table in self])[:-1])
        return Weights(*(piece.reshape(table.shape) for piece, table in zip(pieces, self, strict=True)))


class Answer(NamedTuple):
    """One labelling and graph for each frame."""

    activity: Array
    """y (frames,)."""
    actions: Array
    """h (rows,)."""
    edges: Array
    """G (pairs,), boolean."""


@dataclass(frozen=True)
class Potentials:
    """All that inference needs to know of some frames."""

    layout: Layout
    root: Array
    """(frames, Y)."""
    person: Array
    """(rows, H)."""
    context: Array
    """(Y, H)."""
    pair: Array
    """(Y, H, H)."""
    geometry: Array
    """(pairs,)."""
    links: Array
    """(pairs,): the graph must join those `TOGETHER` by a path, and no path may join those `APART`."""
    degree: int

    def edge_scores(self, answer: Answer) -> Array:
        """ψ_jk (pairs,) under the answer's labels."""
        layout, h = self.layout, answer.actions
        y = answer.activity[layout.frame[layout.first]]
        scores: Array = self.pair[y, h[layout.first], h[layout.second]] + self.geometry
        return scores

    def score(self, answer: Answer) -> Array:
        """f (frames,)."""
        layout, (y, h, edges) = self.layout, answer
        people = self.person[np.arange(len(h)), h] + self.context[y[layout.frame], h]
        pairs = np.bincount(layout.frame[layout.first], self.edge_scores(answer) * edges, len(y))
        total: Array = self.root[np.arange(len(y)), y] + np.bincount(layout.frame, people, len(y)) + pairs
        return total

    def take(self, frames: Array) -> "Potentials":
        """Those of some frames, in ascending order."""
        layout, rows, pairs = self.layout.take(frames)
        tables = self.root[frames], self.person[rows], self.context, self.pair
        return Potentials(layout, *tables, self.geometry[pairs], self.links[pairs], self.degree)


@dataclass(frozen=True)
class Inputs:
    """The features that the weights multiply."""

    layout: Layout
    people: Array
    """x_j (rows, cues)."""
    pairs: Array
    """g_jk (pairs,)."""
    parts: Array
    """(H, parts): what each action is made of."""
    crowd: Array
    """(frames,): what x_0 is multiplied by, so that it keeps its say as the sums over people grow."""

    @cached_property
    def root(self) -> Array:
        """x_0 (frames, cues)."""
        root: Array = self.layout.frame_mean(self.people) * self.crowd[:, None]
        return root

    def take(self, frames: Array) -> "Inputs":
        layout, rows, pairs = self.layout.take(frames)
        return Inputs(layout, self.people[rows], self.pairs[pairs], self.parts, self.crowd[frames])

    def potentials(self, weights: Weights, degree: int) -> Potentials:
        parts = self.parts
        return Potentials(
            self.layout,
            self.root @ weights.root.T,
            self.people @ (parts @ weights.person).T,
            weights.context @ parts.T,
            parts @ weights.pair @ parts.T,
            self.pairs * weights.geometry[0],
            np.zeros(len(self.pairs), np.int8),
            degree,
        )

    def feature(self, answer: Answer, shares: Array, activities: int) -> Weights:
        """Σ_n shares_n·Φ(x_n, h_n, y_n, G_n), where f = w·Φ."""
        layout, parts = self.layout, self.parts[answer.actions]
        y = np.eye(activities)[answer.activity] * shares[:, None]
        one, other = layout.first[answer.edges], layout.second[answer.edges]
        pair = (y[layout.frame[one]].T[:, None, :] * parts[one].T) @ parts[other]
        return Weights(
            y.T @ self.root,
            (parts * shares[layout.frame, None]).T @ self.people,
            y[layout.frame].T @ parts,
            (pair + pair.transpose(0, 2, 1)) / 2,
            np.array([shares[layout.frame[one]] @ self.pairs[answer.edges]]),
        )
