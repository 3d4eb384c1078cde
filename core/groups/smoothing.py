"""What earlier and later frames add to a frame's scores, by forward-backward along tracks."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from kinegraph.core.arrays import Array
from kinegraph.core.features.geometry.tracks import Layout, Tracks, sums
from kinegraph.core.groups.potentials import Answer, Potentials
from kinegraph.core.groups.scenes import RULED_OUT, States
from kinegraph.core.groups.search import search
from kinegraph.core.progress import Progress, part
from kinegraph.core.segmenter.chain import forward_backward
from kinegraph.core.structure import UNKNOWN

_MEMORY = 1.0
"""Seconds of frames that count as one independent look."""
_EDGE_CHANGES = 0.01
"""How often an edge is expected to come or go, a second."""
_CERTAIN = 30.0


def change_rates(states: States, layout: Layout, actions: Array, activities: Array) -> Array:
    """(person tiers + 1,): how often each person tier's label changes a second, and then the scene's."""

    def rate(tracks: Tracks, labels: Array) -> float:
        labels, steps = labels[tracks.order], tracks.steps[1:]
        both = (labels[1:] != UNKNOWN) & (labels[:-1] != UNKNOWN) & np.isfinite(steps)[:, None]
        changes = (both & (labels[1:] != labels[:-1])).any(axis=1).sum()
        return float((changes + 0.5) / (steps[both.any(axis=1)].sum() + 10))

    people = [rate(layout.people, actions[:, [tier]]) for tier in range(states.tiers.person_tiers)]
    return np.array([*people, rate(layout.frames, activities)])


def beliefs(tracks: Tracks, scores: Array, rate: float) -> Array:
    """ln p (rows, states) of a chain along each track that has `scores` and changes state `rate` times a second."""
    size, steps = scores.shape[1], tracks.steps
    if size == 1 or not len(scores):
        return np.zeros(scores.shape)
    scores = (scores - scores.max(axis=1, keepdims=True))[tracks.order]
    weight = np.minimum(np.minimum(steps, np.r_[steps[1:], np.inf]) / _MEMORY, 1)[:, None]
    tempered = np.where(scores < RULED_OUT / 2, -np.inf, np.maximum(scores * weight, -_CERTAIN))
    kept = np.exp(-rate * np.maximum(steps, 1e-3) * size / (size - 1))
    switch = np.log((1 - kept) / (1 + (size - 1) * kept))
    marginals = np.empty(scores.shape)
    marginals[tracks.order] = forward_backward(
        tempered, np.zeros((size, size)), switch, tracks.starts
    ).marginals
    return np.log(np.maximum(marginals, np.exp(-_CERTAIN)))


class Smoothed(NamedTuple):
    """Time's share of the potentials."""

    activity: Array
    """(frames, Y): ln p of each activity, all things considered."""
    person: Array
    """(rows, H), to add to the person potential."""
    edges: Array
    """(pairs,), to add to the geometry."""

    def added_to(self, potentials: Potentials) -> Potentials:
        return replace(
            potentials, person=potentials.person + self.person, geometry=potentials.geometry + self.edges
        )


def conditional(potentials: Potentials, answer: Answer) -> Array:
    """(rows, H): the score of each action for each person, with the rest as in `answer`. Edges may break."""
    layout, (y, h, edges) = potentials.layout, answer
    scores: Array = potentials.person + potentials.context[y[layout.frame]]
    one, other = layout.first[edges], layout.second[edges]
    activity, near = y[layout.frame[one]], potentials.geometry[edges, None]
    for side, partner in ((one, other), (other, one)):
        scores += sums(side, np.maximum(potentials.pair[activity, h[partner]] + near, 0), len(h))
    return scores


def smooth(potentials: Potentials, states: States, rates: Array, progress: Progress) -> Smoothed:
    """Pass messages once along the scene's, each person's and each pair's track."""
    layout = potentials.layout
    options = search(potentials, thorough=False, progress=part(progress, 0, 0.7))
    activity = beliefs(layout.frames, per_person(layout, options.scores), rates[-1])
    answer = options.answer(potentials, activity.argmax(axis=1))
    scores = conditional(potentials, answer)
    person = np.zeros(scores.shape)
    for tier in states.person_tiers:
        progress(0.8, "Smoothing in time")
        labels, index = np.unique(states.actions[:, tier], return_inverse=True)
        own = np.column_stack([scores[:, index == label].max(axis=1) for label in range(len(labels))])
        own -= own.max(axis=1, keepdims=True)
        belief = beliefs(layout.people, own, rates[tier])
        message = belief - belief.max(axis=1, keepdims=True) - own
        person += np.where(own < RULED_OUT / 2, 0, message)[:, index]
    progress(0.9, "Smoothing in time")
    odds = potentials.edge_scores(answer)
    told = np.where(potentials.links < 0, RULED_OUT, odds)
    belief = beliefs(layout.pairs, np.c_[np.zeros(len(odds)), told], _EDGE_CHANGES)
    return Smoothed(activity, person, np.where(potentials.links < 0, 0, belief[:, 1] - belief[:, 0] - odds))


def per_person(layout: Layout, scores: Array) -> Array:
    """Frames' `scores` (frames, Y) below their best, over the number of people. What is ruled out stays so."""
    behind = scores - scores.max(axis=1, keepdims=True)
    return np.where(behind < RULED_OUT / 2, RULED_OUT, behind / np.maximum(layout.counts, 1)[:, None])
