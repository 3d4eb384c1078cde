"""One frame of a scene: the user's word wherever there is one, and the model's everywhere else."""

from collections.abc import Sequence
from math import dist, isnan
from typing import NamedTuple

import numpy as np

from kinegraph.core.editing.people import Rect, facing_tier
from kinegraph.core.project.lane import LaneKey, labels_at
from kinegraph.core.project.prediction import Prediction
from kinegraph.core.project.recording import RecordingData
from kinegraph.core.project.records import HAIR, NOBODY, Label, Tier
from kinegraph.core.project.scheme import DIRECTIONS, Scheme
from kinegraph.core.scene import graph
from kinegraph.core.scene.graph import Edge, Graphs, Group, Pair, Stretch

_BLOCK = 16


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


class _Block(NamedTuple):
    """The boxes and the user's labels in `_BLOCK` frames, which cost little more to look up than those in one."""

    boxes: dict[int, tuple[bool, list[Rect]]]
    """By person, with whether they are a suggestion."""
    labels: dict[tuple[int, int], list[int]]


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
        self._block: tuple[int, _Block] | None = None

    def predicted(self, time: float) -> Guess:
        rows = self._prediction.segments
        now = rows[(rows["start"] <= time + HAIR) & (time + HAIR < rows["end"])].tolist()
        labels = {(person, tier): (label, confidence) for person, tier, label, _, _, confidence in now}
        return Guess(labels, self.graphs.predicted_at(time))

    def at(self, frame: int, guess: Guess | None = None) -> Moment:
        """A frame under the kept prediction, or under another guess."""
        time = self._data.time_of(frame)
        guess, block, people = guess or self.predicted(time), self._block_of(frame), {}

        def said(person: int, tier: Tier) -> Said | None:
            own, labels = block.labels.get((person, tier.id)), self._scheme.labels
            if own and own[frame % _BLOCK] and (person or not guess.supposed):
                return Said(labels[own[frame % _BLOCK]], None)
            label, confidence = guess.labels.get((person, tier.id), (NOBODY, 0.0))
            return Said(labels[label], confidence) if label in labels else None

        for person, (suggested, boxes) in block.boxes.items():
            if not isnan((box := boxes[frame % _BLOCK])[0]):
                actions = [one for tier in self._tiers if (one := said(person, tier))]
                facing = said(person, self._facing) if self._facing else None
                people[person] = Figure(self._data.people[person].name, box, suggested, actions, facing)
        activity = [one for tier in self._scheme.owned_by("scene") if (one := said(NOBODY, tier))]
        links = [link for link in self.graphs.links_at(time) if link.one in people and link.other in people]
        groups = graph.groups(list(people), links, guess.edges)
        edges = graph.edges(
            groups, links, guess.edges, lambda pair: dist(*(feet(people[p].box) for p in pair))
        )
        levels = graph.levels(groups, [one for one in self._stretches if one.start <= time + HAIR < one.end])
        return Moment(frame, people, activity, edges, groups, levels, guess.supposed)

    def _block_of(self, frame: int) -> _Block:
        data, first, kept = self._data, frame - frame % _BLOCK, self._block
        if kept is None or kept[0] != first:
            times = np.array([data.time_of(one) for one in range(first, first + _BLOCK)])
            boxes = {
                person: (track.suggested, list(map(tuple, track.at(times).tolist())))
                for person in data.people
                if (track := data.tracks.get(person))
                and track.boxes[0].time - HAIR <= times[-1]
                and times[0] < track.boxes[-1].until
            }
            keys = (LaneKey(person, tier) for person in (NOBODY, *boxes) for tier in self._scheme.tiers)
            labels = {
                key[:2]: labels_at(data.lanes[key].spans, times).tolist() for key in keys if key in data.lanes
            }
            kept = self._block = first, _Block(boxes, labels)
        return kept[1]


def feet(box: Rect) -> tuple[float, float]:
    return box[0] + box[2] / 2, box[1] + box[3]
