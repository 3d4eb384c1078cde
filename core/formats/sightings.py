"""The people of a recording as an export holds them: a row for each person in each frame, kept by column."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from kinegraph.core.arrays import Array
from kinegraph.core.bulk import slices
from kinegraph.core.formats.sampling import Sampler, changes
from kinegraph.core.progress import Pulse
from kinegraph.core.project.grouping import groups_of
from kinegraph.core.project.lane import covering
from kinegraph.core.project.prediction import EDGE, Prediction
from kinegraph.core.project.recording import RecordingData
from kinegraph.core.project.records import HAIR, NOBODY
from kinegraph.core.project.scheme import Scheme

GROUP = "group"


class Said(NamedTuple):
    """What is said of one person, and of the scene. Many rows share one."""

    person: str
    labels: dict[str, str]
    """By tier."""
    group: str
    predicted: list[str]
    """The tiers, and `GROUP`, that a model filled."""


class Sighting(NamedTuple):
    frame: int
    person: str
    box: list[float]
    labels: dict[str, str]
    group: str
    predicted: list[str]


@dataclass(frozen=True)
class Sightings:
    """By frame, then person."""

    frames: Array
    boxes: Array
    """(rows, 4): x, y, width and height."""
    sayings: Array
    """For each row, its place in `said`."""
    leaving: Array
    """For each row, whether the person has none in the next frame."""
    said: list[Said]

    def __len__(self) -> int:
        return len(self.frames)

    def __iter__(self) -> Iterator[Sighting]:
        for frame, box, place in zip(
            self.frames.tolist(), self.boxes.tolist(), self.sayings.tolist(), strict=True
        ):
            person, labels, group, predicted = self.said[place]
            yield Sighting(frame, person, box, labels, group, predicted)

    def __getitem__(self, rows: Array | slice) -> "Sightings":
        return Sightings(
            self.frames[rows], self.boxes[rows], self.sayings[rows], self.leaving[rows], self.said
        )

    def parts(self, pulse: Pulse) -> Iterator["Sightings"]:
        """A few thousand rows at a time."""
        return (self[rows] for rows in slices(len(self), pulse))

    def each(self, texts: list[str]) -> list[str]:
        """From a text for each of `said`, the text of each row."""
        return list(map(texts.__getitem__, self.sayings.tolist()))

    @property
    def names(self) -> list[str]:
        """The people, as they first appear."""
        return list(dict.fromkeys(self.each([said.person for said in self.said])))


def sightings(
    scheme: Scheme, data: RecordingData, prediction: Prediction | None, pulse: Pulse, turns: bool
) -> Sightings:
    """With `turns`, only the rows from which every other frame follows by holding labels and gliding boxes."""
    tracked, clock, sampler = data.tracked, data.frame_times, Sampler(scheme, data, prediction, pulse)
    if not tracked:
        return Sightings(np.zeros(0, int), np.zeros((0, 4)), np.zeros(0, int), np.zeros(0, bool), [])
    columns = []
    for person in tracked:
        pulse()
        track = data.tracks[person]
        own = track.frames(clock, 1 if turns else data.recording.stride)
        if any(suggested := [box.source == "suggested" for box in track.boxes]):
            own = own[~np.array(suggested)[covering(track.spans, clock[own])]]
        columns.append(
            (np.full(len(own), person), own, track.at(clock[own]).T, sampler.codes(person, clock[own]))
        )
    people, frames, boxes, labels = (np.concatenate(column, axis=-1) for column in zip(*columns, strict=True))
    order = np.argsort(frames, kind="stable")  # until the end, rows are by person, then frame
    groups = np.zeros_like(people)
    groups[order] = _groups(data, prediction, frames[order], people[order], pulse)

    codes = np.vstack([people, groups, labels])
    changed = changes(codes)
    places: dict[tuple[int, ...], int] = {}
    runs = [places.setdefault(tuple(code), len(places)) for code in codes[:, changed].T.tolist()]
    said = []
    for person, group, *label_codes in places:
        named, predicted = sampler.named(label_codes)
        said.append(
            Said(data.people[person].name, named, str(abs(group) or ""), predicted + [GROUP] * (group < 0))
        )

    leaving = np.ones(len(frames), bool)
    leaving[:-1] = (np.diff(frames) != 1) | (np.diff(people) != 0)
    if turns:
        bent = np.ones(len(frames), bool)
        bent[1:-1] = (np.abs(np.diff(boxes, 2)) >= 1e-7).any(axis=0)
        order = order[(changed | bent | leaving | np.roll(leaving, 1))[order]]
    return Sightings(frames, boxes.T, np.array(runs, int)[np.cumsum(changed) - 1], leaving, said)[order]


def _groups(
    data: RecordingData, prediction: Prediction | None, frames: Array, people: Array, pulse: Pulse
) -> Array:
    """For rows in order of frame: the number of the group, negative if it took the model to know it, or else 0.

    They are worked out once for each stretch of frames that have the same people, links and edges.
    """
    if prediction and not (
        len(prediction.edges) or np.isin(prediction.segments["person"], [NOBODY, *data.tracked]).any()
    ):
        prediction = None
    codes = np.zeros(len(frames), np.int64)
    if not len(frames) or not (prediction or data.links):
        return codes
    edges = prediction.edges if prediction else np.zeros(0, EDGE)
    edges = edges[np.lexsort([edges[name] for name in ("other", "one", "strength")])[::-1]]
    pairs = edges[["one", "other"]].tolist()
    links = [(link.one, link.other, link.together) for link in data.links]

    seen, firsts, counts = np.unique(frames, return_index=True, return_counts=True)
    times = data.frame_times[seen] + HAIR
    # Each link and edge holds from one place in `seen` until another.
    linked = np.searchsorted(times, np.reshape([(link.start, link.end) for link in data.links], (-1, 2)).T)
    joined = np.searchsorted(times, [edges["start"], edges["end"]])
    a_frame_ago = people[np.arange(len(people)) - np.repeat(counts, counts)]
    recast = np.logical_or.reduceat(people != a_frame_ago, firsts) | (np.diff(counts, prepend=0) != 0)
    cuts = np.unique(np.concatenate([np.flatnonzero(recast), linked.ravel(), joined.ravel(), [len(seen)]]))

    def holding(spans: Array, place: int) -> list[int]:
        return list(np.flatnonzero((spans[0] <= place) & (place < spans[1])).tolist())

    for first, last in pairwise(cuts.tolist()):
        pulse()
        row, count = firsts[first], counts[first]
        present = people[row : row + count].tolist()
        graph = [pairs[i] for i in holding(joined, first)] if prediction else None
        groups = groups_of(present, [links[i] for i in holding(linked, first)], graph)
        numbers = (groups.get(person, (0, False)) for person in present)
        own = [-number if guessed or not links else number for number, guessed in numbers]
        codes[row : row + count * (last - first)] = own * (last - first)
    return codes
