"""One frame inferred again under other evidence, with its score taken apart by potential."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from kinegraph.core.arrays import Array
from kinegraph.core.groups.inference import in_time, labelled, probabilities, strength
from kinegraph.core.groups.model import GroupActivityModel
from kinegraph.core.groups.potentials import Answer, Potentials
from kinegraph.core.groups.problem import Problem
from kinegraph.core.groups.scenes import RULED_OUT, Scenes, States
from kinegraph.core.groups.search import Options, groups, search
from kinegraph.core.groups.smoothing import Smoothed, conditional, per_person
from kinegraph.core.progress import Progress, part, silent


class Shares(NamedTuple):
    """An answer's score as a sum: over `scene`, over `people`, and over `pairs` where there is an edge."""

    answer: Answer
    score: float
    scene: dict[str, float]
    people: dict[str, Array]
    pairs: dict[str, Array]
    rivals: Array
    """(rows,): each person's next best action, or −1 if no other is allowed."""
    lead: dict[str, Array]
    """What puts each person's action ahead of its rival."""
    confidence: Array
    """(rows, tiers)."""
    strength: Array
    groups: Array


@dataclass(frozen=True)
class Frame:
    states: States
    plain: Potentials
    """With no evidence and no regard to time."""
    potentials: Potentials
    """With time, and with all evidence but the activity's, so that every activity has a score."""
    time: Smoothed
    """Here `activity` too is a term to add."""
    said: Array
    """(1, Y): the evidence on the activity."""
    distance: Array
    """(pairs,)."""

    @cached_property
    def options(self) -> Options:
        return search(self.potentials)

    @cached_property
    def allowed(self) -> Array:
        """(Y,)."""
        allowed: Array = self._behind[0] > RULED_OUT / 2
        return allowed

    @cached_property
    def probability(self) -> Array:
        """(Y,)."""
        probability: Array = probabilities(self._behind)[0]
        return probability

    @cached_property
    def _behind(self) -> Array:
        return per_person(self.potentials.layout, self.options.scores + self.said)

    def held(self) -> Potentials:
        """With all the evidence."""
        return replace(self.potentials, root=self.potentials.root + self.said)

    def ranked(self) -> list[Shares]:
        """Each activity's best answer, the frame's own first."""
        order = np.argsort(-(self.options.scores + self.said)[0], kind="stable")
        return [self.shares(self.options.answer(self.potentials, np.array([y]))) for y in order]

    def shares(self, answer: Answer) -> Shares:
        plain, layout, (y, h, edges) = self.plain, self.plain.layout, answer
        rows, scores = np.arange(len(h)), conditional(self.potentials, answer)
        tables = {"own": plain.person, "activity": plain.context[y[layout.frame]], "time": self.time.person}
        scene = {"scene": float(plain.root[0, y[0]]), "time": float(self.time.activity[0, y[0]])}
        people = {name: table[rows, h] for name, table in tables.items()}
        actions = plain.pair[y[0], h[layout.first], h[layout.second]]
        pairs = {"geometry": plain.geometry, "actions": actions, "time": self.time.edges}
        others = np.where(np.arange(scores.shape[1]) == h[:, None], -np.inf, scores)
        rivals = others.argmax(axis=1)
        tables["partners"] = scores - self.potentials.person - self.potentials.context[y[0]]
        return Shares(
            answer,
            sum(scene.values())
            + float(np.sum([*people.values()]) + np.sum([*pairs.values()], axis=0) @ edges),
            scene,
            people,
            pairs,
            np.where(others[rows, rivals] > scores[rows, h] + RULED_OUT / 2, rivals, -1),
            {name: table[rows, h] - table[rows, rivals] for name, table in tables.items()},
            labelled(self.states.actions, h, scores)[1],
            strength(self.potentials.edge_scores(answer), self.potentials.links),
            groups(self.potentials, edges),
        )


class Explainer:
    """Keeps what the other frames of some scenes say about each, so that one can be inferred again quickly."""

    def __init__(self, model: GroupActivityModel, scenes: Scenes, progress: Progress = silent) -> None:
        self._model, self._distance = model, scenes.bodies.distance
        self._problem = problem = model.problem(scenes, part(progress, 0, 0.5))
        potentials = problem.potentials(model.weights_, model.settings.degree)
        self._time = in_time(problem, potentials, model.settings, model.rates_, part(progress, 0.5, 1))

    def frame(
        self,
        index: int,
        actions: Array | None = None,
        activities: Array | None = None,
        links: Array | None = None,
        degree: int | None = None,
    ) -> Frame:
        """A frame under its own evidence, or under other `actions`, `activities` (1, tiers) or `links` (pairs,)."""
        frames, weights, usual = np.array([index]), self._model.weights_, self._model.settings.degree
        was, (_, rows, pairs) = self._problem.take(frames), self._problem.layout.take(frames)
        plain = was.inputs.potentials(weights, usual)
        time = Smoothed(*map(np.zeros_like, (plain.root, plain.person, plain.geometry)))
        if self._time is not None:
            time = Smoothed(time.activity, self._time.person[rows], self._time.edges[pairs])
            time = time._replace(activity=self._activity_term(was, time, self._time.activity[frames]))
        given = {"actions": actions, "activities": activities, "links": links}
        now = replace(was, **{name: value for name, value in given.items() if value is not None})  # type: ignore[arg-type]
        free = replace(now, activities=now.hidden().activities).potentials(
            weights, usual if degree is None else degree
        )
        potentials = replace(time.added_to(free), root=plain.root + time.activity)
        return Frame(was.states, plain, potentials, time, now.evidence()[0], self._distance[pairs])

    def _activity_term(self, problem: Problem, time: Smoothed, belief: Array) -> Array:
        """(1, Y): what takes the frame's own scores to the `belief` that smoothing gave it."""
        potentials = problem.potentials(self._model.weights_, self._model.settings.degree)
        own = per_person(problem.layout, search(time.added_to(potentials)).scores)
        return np.where(own > RULED_OUT / 2, belief - belief.max() - own, 0) * len(problem.actions)
