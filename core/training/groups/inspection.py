"""Why the group model says what it says of one frame, and what it would say otherwise.

People, tiers and labels are ids. An `Option`'s score is the sum of its own, its people's and its edges' shares.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from kinegraph.core.arrays import Array
from kinegraph.core.features.geometry.bodies import METRES
from kinegraph.core.groups.explanation import Explainer, Frame, Shares
from kinegraph.core.groups.scenes import APART, TOGETHER
from kinegraph.core.progress import Progress, part, silent
from kinegraph.core.project.lane import SPAN, covering
from kinegraph.core.project.recording import RecordingData
from kinegraph.core.project.records import NOBODY
from kinegraph.core.project.results import Model
from kinegraph.core.project.scheme import Scheme
from kinegraph.core.structure import UNKNOWN
from kinegraph.core.training.groups.learner import read, restore
from kinegraph.core.training.groups.samples import links_at
from kinegraph.core.training.layout import Layout

WORDS = {
    "scene": "the scene as a whole",
    "own": "how they look and move",
    "activity": "how well that fits the activity",
    "partners": "what their partners are doing",
    "geometry": "where they stand and how they move",
    "actions": "how well their actions go together",
    "time": "the moments before and after",
}
"""Each key of `shares` and `lead`, in plain words."""
_LINKS = {True: TOGETHER, False: APART, None: 0}


class PersonScore(NamedTuple):
    labels: dict[int, int]
    """By tier, for the tiers that the model predicts."""
    confidence: dict[int, float]
    shares: dict[str, float]
    """`own`, `activity` and `time`."""
    rival: dict[int, int]
    """The next best labels. Empty if the user or the scheme allows no others."""
    lead: dict[str, float]
    """How far `own`, `activity`, `partners` and `time` each put `labels` ahead of `rival`."""
    group: int
    """The id of one member of their group, the same for all of it."""


class PairScore(NamedTuple):
    joined: bool
    """Whether the graph has this edge. Only then do its shares count."""
    strength: float
    """From 0 to 1."""
    shares: dict[str, float]
    """`geometry`, `actions` and `time`."""
    link: bool | None
    """The user's word: together, apart, or none."""
    metres: float


class Option(NamedTuple):
    """One activity, with the best actions and graph under it."""

    labels: dict[int, int]
    """By scene tier. Empty if the model has none."""
    score: float
    probability: float
    allowed: bool
    """False if the user's labels rule it out."""
    shares: dict[str, float]
    """`scene` and `time`."""
    people: dict[int, PersonScore]
    pairs: dict[tuple[int, int], PairScore]
    """Every pair of people in view, the lower id first."""


class Place(NamedTuple):
    """On the ground, in rough metres: x to the right and z away from the camera."""

    x: float
    z: float
    facing: tuple[float, float]
    """(x, z), of length 1 when certain and shorter when guessed."""
    velocity: tuple[float, float]


class Proof(NamedTuple):
    verdict: Literal["optimal", "beaten", "undecided"]
    """`undecided` if time ran out, or if the labels, links and degree limit cannot all hold."""
    gain: float
    better: Option | None


class Table(NamedTuple):
    """Learned weights for a heat map: the higher, the better two labels go together."""

    kind: Literal["action by activity", "action by action"]
    activity: tuple[int, ...]
    """For `action by action`, the scene's labels under which it holds."""
    rows: list[tuple[int, ...]]
    columns: list[tuple[int, ...]]
    """Each row and column is one label, or several that hold at once."""
    values: Array


@dataclass(frozen=True)
class Explanation:
    start: float
    end: float
    """With `start`, the model's step that holds the time asked for."""
    options: list[Option]
    """The answer first, then the other allowed activities by score, then those that are ruled out."""
    places: dict[int, Place]
    frame: Frame


class Inspector:
    """One recording under one model. Making it costs as much as predicting, so do that on a worker thread.

    After that `explain` is quick. Make a new one when boxes, the scheme or the model change, and after
    edits to labels and links when convenient: until then they count in their own frame but not in its neighbours.
    """

    def __init__(
        self, model: Model, scheme: Scheme, data: RecordingData, progress: Progress = silent
    ) -> None:
        self._scheme, (self._vocabulary, estimator) = scheme, restore(model, scheme)
        self._sample = read(model, scheme, data, part(progress, 0, 0.6))
        scenes = self._sample.scenes
        self._steps = np.zeros(len(scenes.times), SPAN)
        self._steps["start"], self._steps["end"] = scenes.times, self._sample.ends
        self.degree = estimator.settings.degree
        """The limit that the model predicts with."""
        self.extent = (-1.0, 0.0, 1.0, 1.0)
        """The least x and z and the greatest x and z of nearly all `Place`s, for a plan that keeps still."""
        if len(scenes.times):
            self._explainer = Explainer(estimator, scenes, part(progress, 0.6, 1))
            self._places = np.c_[
                scenes.bodies.ground * METRES, estimator.facing(scenes), scenes.bodies.heading * METRES
            ]
            (left, near), (right, far) = np.quantile(self._places[:, :2], [0.005, 0.995], axis=0).tolist()
            self.extent = (left, near, right, far)

    def explain(
        self,
        time: float,
        data: RecordingData | None = None,
        degree: int | None = None,
        labels: Mapping[tuple[int, int], int] | None = None,
        links: Mapping[tuple[int, int], bool | None] | None = None,
    ) -> Explanation | None:
        """Infer the frame at `time` again, or give None if no one is in view.

        `data` is a newer snapshot, whose labels and links then hold. On top of those, `labels` supposes a label
        (0 for none) for a (person or `NOBODY`, tier), and `links` supposes two people together, apart or unlinked.
        """
        index = int(covering(self._steps, np.array([time]))[0])
        if index < 0:
            return None
        scenes, data, now = self._sample.scenes, data or self._sample.data, np.array([time])
        rows = slice(*scenes.layout.row_starts[index : index + 2])
        people = scenes.person[rows].tolist()
        actions = np.vstack(
            [self._read(self._vocabulary.people, data, who, now, labels or {}) for who in people]
        )
        activities = self._read(self._vocabulary.scene, data, NOBODY, now, labels or {})
        told = np.zeros((len(people), len(people)), np.int8)
        one, other, together = links_at(data, now, np.zeros(len(people), int), scenes.person[rows]).T
        told[one, other] = together
        for pair, link in (links or {}).items():
            if set(pair) <= set(people):
                told[people.index(min(pair)), people.index(max(pair))] = _LINKS[link]
        linked = told.T[np.tril_indices(len(people), -1)]
        frame = self._explainer.frame(
            index, actions, activities, linked, self.degree if degree is None else degree
        )
        places = {
            who: Place(x, z, (a, b), (u, v))
            for who, (x, z, a, b, u, v) in zip(people, self._places[rows].tolist(), strict=True)
        }
        options = [self._option(frame, shares) for shares in frame.ranked()]
        return Explanation(
            float(scenes.times[index]), float(self._sample.ends[index]), options, places, frame
        )

    def prove(self, explanation: Explanation, seconds: float = 10.0) -> Proof:
        """Ask the integer program whether the first option is the optimum. It may take all of `seconds`."""
        from kinegraph.core.groups.program import exact  # PuLP is slow to import

        frame = explanation.frame
        optimum = exact(frame.held(), seconds)
        if optimum is None:
            return Proof("undecided", 0.0, None)
        gain = optimum.score - explanation.options[0].score
        return (
            Proof("beaten", gain, self._option(frame, frame.shares(optimum.answer)))
            if gain > 1e-5
            else Proof("optimal", 0.0, None)
        )

    def _read(
        self,
        layout: Layout,
        data: RecordingData,
        person: int,
        now: Array,
        supposed: Mapping[tuple[int, int], int],
    ) -> Array:
        found = layout.read(self._scheme, data, person, now)
        for k, (tier, known) in enumerate(zip(layout.tiers, layout.labels, strict=True)):
            if (label := supposed.get((person, tier))) is not None:
                found[0, k] = known.index(label) if label in known else UNKNOWN
        return found

    def _option(self, frame: Frame, shares: Shares) -> Option:
        layout, states, tiers = frame.potentials.layout, frame.states, self._vocabulary.layout
        ids, (activity, actions, edges) = layout.person.tolist(), shares.answer
        people = {}
        for j, who in enumerate(ids):
            labels, contested = _named(tiers, states.actions[actions[j]]), shares.rivals[j] >= 0
            people[who] = PersonScore(
                labels,
                {tier: float(shares.confidence[j, tiers.tiers.index(tier)]) for tier in labels},
                {name: float(values[j]) for name, values in shares.people.items()},
                _named(tiers, states.actions[shares.rivals[j]]) if contested else {},
                {name: float(values[j]) for name, values in shares.lead.items() if contested},
                ids[shares.groups[j]],
            )
        columns = (
            layout.first,
            layout.second,
            edges,
            shares.strength,
            frame.potentials.links,
            frame.distance * METRES,
        )
        pairs = {
            (ids[j], ids[k]): PairScore(
                edge,
                strength,
                dict(zip(shares.pairs, terms, strict=True)),
                link > 0 if link else None,
                metres,
            )
            for j, k, edge, strength, link, metres, *terms in zip(
                *(c.tolist() for c in (*columns, *shares.pairs.values())), strict=True
            )
        }
        y = int(activity[0])
        named = _named(tiers, states.activities[y])
        return Option(
            named,
            shares.score,
            float(frame.probability[y]),
            bool(frame.allowed[y]),
            shares.scene,
            people,
            pairs,
        )


def learned_tables(model: Model, scheme: Scheme) -> list[Table]:
    """Action by activity if the model has scene tiers, then action by action under each activity."""
    vocabulary, estimator = restore(model, scheme)
    states, weights, layout = estimator.states_, estimator.weights_, vocabulary.layout
    activities = [tuple(_named(layout, state).values()) for state in states.activities]
    parts: list[tuple[int, ...]] = [(label,) for tier in states.person_tiers for label in layout.labels[tier]]
    if estimator.settings.paper:
        parts = [tuple(_named(layout, state).values()) for state in states.actions]
    kept = [i for i, labels in enumerate(parts) if labels and set(labels) <= scheme.labels.keys()]
    names = [parts[i] for i in kept]
    tables = []
    if states.scene_tiers:
        tables.append(Table("action by activity", (), activities, names, weights.context[:, kept]))
    tables += [
        Table("action by action", y, names, names, pair[np.ix_(kept, kept)])
        for y, pair in zip(activities, weights.pair, strict=True)
    ]
    return tables if kept else []


def _named(layout: Layout, state: Array) -> dict[int, int]:
    return {layout.tiers[k]: layout.labels[k][label] for k, label in enumerate(state.tolist()) if label >= 0}
