"""w̄, the weights that the default model starts from: trust in the cues, and counts of labels.

A few labelled scenes cannot settle hundreds of free weights. They can settle these.
"""

from itertools import product

import numpy as np

from kinegraph.core.arrays import Array, runs
from kinegraph.core.features.geometry.tracks import sums
from kinegraph.core.groups.potentials import Weights
from kinegraph.core.groups.problem import Problem
from kinegraph.core.groups.settings import Settings

_TRUST = 6.0
"""The score of a cue of 1."""
_CONTEXT = 0.8
_DISAGREEMENT = 1.0
"""What an edge loses when its two people have different labels on a tier."""
_ENOUGH = 5
"""Recordings of an activity at which its counts are half believed."""
_BLENDS = (1.0, 0.75, 0.5, 0.25, 0.0)
_SUSPICION = 1.0
"""How much better the own cue must do, in nats over the root of the episodes: it can learn a scene by heart."""
_ROOTS = (0.5, 1.0, 2.0)


def prior_weights(problem: Problem, settings: Settings) -> Weights:
    """The cues are each label's score, each person label's probability, and 1. The parts are the person labels."""
    states, parts, cues = problem.states, problem.inputs.parts.shape[1], problem.inputs.people.shape[1]
    size = len(states.activities)
    prior = Weights(*map(np.zeros, ((size, cues), (parts, cues), (size, parts), (size, parts, parts), (1,))))
    if settings.paper:
        return prior
    prior.person[:, :parts] = _TRUST * np.eye(parts)
    prior.geometry[:] = 1
    possible = states.activity_evidence(problem.activities) == 0
    said = (
        (problem.activities >= 0).any(axis=1, keepdims=True) * possible / possible.sum(axis=1, keepdims=True)
    )
    counts = said.T @ problem.layout.frame_mean(states.one_hot(problem.labels))
    makeup = np.zeros((size, cues))
    recording = problem.layout.recording
    recordings = np.minimum(sums(recording, said, recording.max(initial=0) + 1), 1).sum(axis=0)
    for tier in states.person_tiers:
        if tier == states.tiers.facing:
            continue
        columns = states.columns[tier]
        seen = _evened(counts[:, columns], recordings)
        total, commonest = seen.sum(axis=1, keepdims=True), seen.max(axis=1, keepdims=True)
        probabilities = slice(states.width + columns.start, states.width + columns.stop)
        makeup[:, probabilities] = (seen + 0.01) / (total + 0.01 * seen.shape[1])
        # How often each label goes with each activity, beside the commonest, with a floor for the unseen.
        share = (seen + 0.02 * total + 0.1) / (commonest + 0.02 * total + 0.1)
        prior.context[:, columns] = _CONTEXT * np.log(share) * (size > 1)
        prior.pair[:, columns, columns] = _DISAGREEMENT * (np.eye(seen.shape[1]) - 1)
    prior.root[:] = _root(problem, said, makeup)
    return prior


def _evened(counts: Array, recordings: Array) -> Array:
    """`counts` (Y, labels) with all but each row's highest drawn towards their mean.

    Who else happened to be about says little of an activity that few `recordings` (Y,) have shown.
    """
    others = counts < counts.max(axis=1, keepdims=True)
    mean = (counts * others).sum(axis=1, keepdims=True) / np.maximum(others.sum(axis=1, keepdims=True), 1)
    doubt = 1 / (1 + (recordings[:, None] / _ENOUGH) ** 2)
    evened: Array = counts + others * doubt * (mean - counts)
    return evened


def _root(problem: Problem, said: Array, makeup: Array) -> Array:
    """w0: whichever blend of two witnesses best foretells the activities that were `said` (frames, Y).

    One is the activity's own cue, which needs many scenes. The other is how near the frame's mix of
    actions is to each activity's usual `makeup` (Y, cues), which needs few.
    """
    own = np.c_[
        problem.states.one_hot(problem.states.activities),
        np.zeros((len(makeup), makeup.shape[1] - problem.states.width)),
    ]
    mix = makeup.copy()
    mix[:, -1] = -(makeup**2).sum(axis=1) / 2
    frames = problem.layout.frame_mean(problem.inputs.people)

    episodes = len(runs(problem.layout.recording * len(makeup) + said.argmax(axis=1))[0])

    def blend(share: float, scale: float) -> Array:
        root: Array = _TRUST * scale * (share * own + (1 - share) * mix)
        return root

    def surprise(choice: tuple[float, float]) -> float:
        scores = frames @ blend(*choice).T
        scores -= scores.max(axis=1, keepdims=True)
        total = (said * (np.log(np.exp(scores).sum(axis=1, keepdims=True)) - scores)).sum()
        return float(total / max(said.sum(), 1) + _SUSPICION * choice[0] / np.sqrt(max(episodes, 1)))

    return blend(*min(product(_BLENDS if makeup.any() else (1.0,), _ROOTS), key=surprise))
