"""From a problem and weights to labels, a graph and confidence, frame by frame and along time."""

from typing import NamedTuple

import numpy as np

from kinegraph.core.arrays import Array
from kinegraph.core.groups.closeness import logistic
from kinegraph.core.groups.potentials import Potentials, Weights
from kinegraph.core.groups.problem import Problem
from kinegraph.core.groups.scenes import RULED_OUT
from kinegraph.core.groups.search import Options, groups, search
from kinegraph.core.groups.settings import Settings
from kinegraph.core.groups.smoothing import Smoothed, conditional, per_person, smooth
from kinegraph.core.progress import Progress, part, silent

_CAUTION = 2.0
"""Scores are divided by this before they become probabilities."""


class Result(NamedTuple):
    """What the model says of some scenes. Tiers that it does not predict are `UNKNOWN`."""

    activities: Array
    """(frames, scene tiers)."""
    activity_confidence: Array
    """(frames, scene tiers): the probability of each of those labels."""
    actions: Array
    """(rows, person tiers)."""
    action_confidence: Array
    """(rows, person tiers)."""
    edges: Array
    """(pairs,): boolean. `Scenes.layout.first` and `.second` are each pair's rows."""
    strength: Array
    """(pairs,): from 0 to 1."""
    groups: Array
    """(rows,): the same number for the people of a frame whom its graph connects."""


def options(potentials: Potentials, settings: Settings, progress: Progress = silent) -> Options:
    """Each activity's best actions and graph, by the method of `settings`."""
    if settings.paper and settings.graph == "latent":
        from kinegraph.core.groups.paper import alternate  # PuLP is slow to import

        return alternate(
            potentials, potentials.root > potentials.root.max(axis=1, keepdims=True) + RULED_OUT / 2, progress
        )
    return search(potentials, progress=progress)


def in_time(
    problem: Problem, potentials: Potentials, settings: Settings, rates: Array, progress: Progress
) -> Smoothed | None:
    """Time's share of the potentials. The paper's model sees each frame alone."""
    return None if settings.paper else smooth(potentials, problem.states, rates, progress)


def infer(problem: Problem, weights: Weights, rates: Array, settings: Settings, progress: Progress) -> Result:
    potentials, states = problem.potentials(weights, settings.degree), problem.states
    time = in_time(problem, potentials, settings, rates, part(progress, 0, 0.7))
    if time is None:
        found = options(potentials, settings, progress)
        belief = per_person(problem.layout, found.scores)
    else:
        potentials, belief = time.added_to(potentials), time.activity
        wanted = np.eye(belief.shape[1], dtype=bool)[belief.argmax(axis=1)]
        found = search(potentials, wanted, progress=part(progress, 0.7, 1))
    answer, split = found.answer(potentials, belief.argmax(axis=1)), states.tiers.person_tiers
    return Result(
        *labelled(states.activities[:, split:], answer.activity, belief),
        *labelled(states.actions[:, :split], answer.actions, conditional(potentials, answer)),
        answer.edges,
        strength(potentials.edge_scores(answer), potentials.links),
        groups(potentials, answer.edges),
    )


def probabilities(scores: Array, temperature: float = _CAUTION) -> Array:
    odds = np.exp((scores - scores.max(axis=1, keepdims=True)) / temperature)
    probability: Array = odds / odds.sum(axis=1, keepdims=True)
    return probability


def strength(scores: Array, links: Array) -> Array:
    """From 0 to 1 for edges that score `scores`, and 1 between those whom the user has put together."""
    return np.where(links > 0, 1.0, logistic(scores / _CAUTION))


def labelled(states: Array, chosen: Array, scores: Array) -> tuple[Array, Array]:
    """The labels (rows, tiers) of the `chosen` states, and the probability of each under `scores` (rows, states)."""
    labels, probability = states[chosen], probabilities(scores)
    confidence = np.zeros(labels.shape)
    for tier in range(labels.shape[1]):
        confidence[:, tier] = (probability * (states[:, tier] == labels[:, [tier]])).sum(axis=1)
    return labels, confidence
