"""One frame of a scene: the user's word wherever there is one, and the model's everywhere else."""

from collections.abc import Sequence
from math import dist
from typing import NamedTuple

import numpy as np

from kinegraph.core.editing.people import Rect, facing_tier
from kinegraph.core.project.lane import LaneKey
from kinegraph.core.project.prediction import Prediction
from kinegraph.core.project.recording import RecordingData
from kinegraph.core.project.records import HAIR, NOBODY, Label, Tier
from kinegraph.core.project.scheme import DIRECTIONS, Scheme
from kinegraph.core.scene import graph
from kinegraph.core.scene.graph import Edge, Graphs, Group, Pair, Stretch


class Said(NamedTuple):
    label: Label
    confidence: float | None
    """None if it is the user's."""

    @property
    def own(self) -> bool:
        return self.confidence is None


class Figure(NamedTuple):
    name: str
    box: Rect
    suggested: bool
    labels: list[Said]
    """On every tier but facing."""
    facing: Said | None

    @property
    def direction(self) -> int | None:
        """The index in `DIRECTIONS`."""
        name = self.facing.label.name.casefold() if self.facing else ""
        return DIRECTIONS.index(name) if name in DIRECTIONS else None


class Guess(NamedTuple):
    """What a model says of one frame."""

    labels: dict[tuple[int, int], tuple[int, float]]
    """The label and its confidence, by person (or `NOBODY`) and tier."""
    edges: dict[Pair, float]
    supposed: bool = False
    """Whether its activity is only being tried, and so stands in for the user's."""


class Moment(NamedTuple):
    frame: int
    people: dict[int, Figure]
    """Those in view."""
    activity: list[Said]
    edges: list[Edge]
    groups: list[Group]
    levels: list[int]
    """Each group's, as in `Stretch`."""
    supposed: bool = False


class Moments:
    """The frames of one snapshot of a recording."""

    def __init__(
        self, scheme: Scheme, data: RecordingData, prediction: Prediction, stretches: Sequence[Stretch] = ()
    ) -> None:
        self._scheme, self._data, self._prediction = scheme, data, prediction
        self.graphs = Graphs(data, prediction)
        self._stretches = stretches
        self._facing = facing_tier(scheme)
        self._tiers = [tier for tier in scheme.owned_by("person") if tier != self._facing]
        self._tracks = [
            (person, track, track.boxes[0].time - HAIR, track.boxes[-1].until)
            for person in data.people
            if (track := data.tracks.get(person))
        ]

    def predicted(self, time: float) -> Guess:
        rows = self._prediction.segments
        now = rows[(rows["start"] <= time + HAIR) & (time + HAIR < rows["end"])].tolist()
        labels = {(person, tier): (label, confidence) for person, tier, label, _, _, confidence in now}
        return Guess(labels, self.graphs.predicted_at(time))

    def at(self, frame: int, guess: Guess | None = None) -> Moment:
        """A frame under the kept prediction, or under another guess."""
        time = self._data.time_of(frame)
        guess, now, people = guess or self.predicted(time), np.array([time]), {}
        for person, track, first, last in self._tracks:
            if first <= time < last and not np.isnan((box := track.at(now)[0].tolist())[0]):
                labels = [said for tier in self._tiers if (said := self._said(person, tier, time, guess))]
                facing = self._said(person, self._facing, time, guess) if self._facing else None
                people[person] = Figure(
                    self._data.people[person].name, tuple(box), track.suggested, labels, facing
                )
        activity = [
            said for tier in self._scheme.owned_by("scene") if (said := self._said(NOBODY, tier, time, guess))
        ]
        links = [link for link in self.graphs.links_at(time) if link.one in people and link.other in people]
        groups = graph.groups(list(people), links, guess.edges)
        edges = graph.edges(
            groups, links, guess.edges, lambda pair: dist(*(feet(people[p].box) for p in pair))
        )
        levels = graph.levels(groups, [one for one in self._stretches if one.start <= time + HAIR < one.end])
        return Moment(frame, people, activity, edges, groups, levels, guess.supposed)

    def _said(self, person: int, tier: Tier, time: float, guess: Guess) -> Said | None:
        lane, labels = self._data.lanes.get(LaneKey(person, tier.id)), self._scheme.labels
        if lane and (person or not guess.supposed) and (segment := lane.at(time)):
            return Said(labels[segment.label], None)
        label, confidence = guess.labels.get((person, tier.id), (NOBODY, 0.0))
        return Said(labels[label], confidence) if label in labels else None


def feet(box: Rect) -> tuple[float, float]:
    return box[0] + box[2] / 2, box[1] + box[3]
