"""A project's recordings as the group model's arrays, and its results as predictions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from kinegraph.core.arrays import Array, runs
from kinegraph.core.features.geometry.tracks import ranges
from kinegraph.core.groups.inference import Result
from kinegraph.core.groups.scenes import APART, TOGETHER, Scenes, Tiers
from kinegraph.core.project.prediction import EDGE, STEP, Prediction
from kinegraph.core.project.recording import RecordingData
from kinegraph.core.project.records import HAIR, NOBODY
from kinegraph.core.project.scheme import DIRECTIONS, FACING, Scheme
from kinegraph.core.training.layout import Layout, overlapping

STEP_SECONDS = 0.2
"""The model looks at a video at most this often, and also wherever a person or a label comes or goes."""
_CONTEXT_SECONDS = 60.0
"""As far as any feature looks."""


@dataclass(frozen=True)
class Vocabulary:
    """The tiers that a model knows, the people's and then the scene's, and the part that each plays."""

    layout: Layout
    scene_tiers: int
    given: tuple[int, ...]
    facing: int | None
    directions: tuple[int, ...]

    @classmethod
    def of(cls, scheme: Scheme) -> "Vocabulary":
        people, scene = (
            [t for t in scheme.owned_by(owner) if scheme.labels_of(t.id)] for owner in ("person", "scene")
        )
        facing = next((k for k, tier in enumerate(people) if tier.name.casefold() == FACING), None)
        names = (
            [] if facing is None else [label.name.casefold() for label in scheme.labels_of(people[facing].id)]
        )
        return cls(
            Layout.of(scheme, [tier.id for tier in people + scene]),
            len(scene),
            tuple(k for k, tier in enumerate(people + scene) if tier.given),
            facing if set(names) & set(DIRECTIONS) else None,
            tuple(DIRECTIONS.index(name) if name in DIRECTIONS else -1 for name in names),
        )

    def to_json(self) -> dict[str, Any]:
        roles = [self.scene_tiers, list(self.given), self.facing, list(self.directions)]
        return {"layout": self.layout.to_json(), "roles": roles}

    @classmethod
    def from_json(cls, settings: dict[str, Any]) -> "Vocabulary":
        scene_tiers, given, facing, directions = settings["roles"]
        return cls(Layout.from_json(settings["layout"]), scene_tiers, tuple(given), facing, tuple(directions))

    @property
    def people(self) -> Layout:
        return self.layout.split(self.scene_tiers)[0]

    @property
    def scene(self) -> Layout:
        return self.layout.split(self.scene_tiers)[1]

    def tiers(self, scheme: Scheme) -> Tiers:
        """Under the scheme's present rules. A label that has been deleted is forbidden with itself."""
        structure = self.layout.structure(scheme)
        deleted = [
            ((k, i), (k, i))
            for k, labels in enumerate(self.layout.labels)
            for i, label in enumerate(labels)
            if label not in scheme.labels and any(other in scheme.labels for other in labels)
        ]
        structure = replace(structure, forbidden=(*structure.forbidden, *deleted))
        return Tiers(structure, self.scene_tiers, self.given, self.facing, self.directions)


@dataclass(frozen=True)
class Sample:
    """One recording at the model's steps. Each of its frames stands for the time up to its end."""

    data: RecordingData
    scenes: Scenes
    """Its people are ids."""
    ends: Array
    """(frames,): seconds."""
    regular: Array
    """(frames,): whether the frame would be a step whatever the labels were."""

    def rows_by_person(self) -> dict[int, Array]:
        people = self.scenes.layout.people
        return {
            int(self.scenes.person[rows[0]]): rows
            for rows in np.split(people.order, people.starts[1:])
            if len(rows)
        }


def sample(
    vocabulary: Vocabulary, scheme: Scheme, data: RecordingData, around: Array | None = None
) -> Sample:
    """The steps at which someone is in view, or only those near the spans `around` (N, 2)."""
    times, ends, regular = _steps(vocabulary, data)
    if around is not None:
        near = overlapping(times - _CONTEXT_SECONDS, times + _CONTEXT_SECONDS, around)
        times, ends, regular = times[near], ends[near], regular[near]
    tiers = vocabulary.people
    found = [(np.zeros(0, int), np.zeros(0, int), np.zeros((0, 4)), np.zeros((0, len(tiers.tiers)), int))]
    for person in sorted(data.tracked):
        spans = data.tracks[person].spans
        steps = np.arange(*np.searchsorted(times, [spans["start"][0] - HAIR, spans["end"][-1] - HAIR]))
        boxes = data.tracks[person].at(times[steps])
        steps, boxes = steps[~np.isnan(boxes[:, 0])], boxes[~np.isnan(boxes[:, 0])]
        found.append(
            (steps, np.full(len(steps), person), boxes, tiers.read(scheme, data, person, times[steps]))
        )
    step, person_ids, boxes, actions = map(np.concatenate, zip(*found, strict=True))
    order = np.argsort(step, kind="stable")
    kept, frame = np.unique(step[order], return_inverse=True)
    times, pictures = times[kept], data.pictures
    size = (pictures.width, pictures.height) if pictures else (np.nan, np.nan)
    scenes = Scenes(
        np.zeros(len(times), int),
        times,
        frame,
        person_ids[order],
        boxes[order],
        actions[order],
        vocabulary.scene.read(scheme, data, NOBODY, times),
        links_at(data, times, frame, person_ids[order]),
        np.full((len(times), 2), size, float),
    )
    return Sample(data, scenes, ends[kept], regular[kept])


def _steps(vocabulary: Vocabulary, data: RecordingData) -> tuple[Array, Array, Array]:
    """The start and end of every step, and `Sample.regular`."""
    clock, usual = np.append(data.frame_times, data.time_of(data.frames)), data.scene_frames()
    usual = usual[runs(np.floor((clock[usual] + HAIR) / STEP_SECONDS))[0]]
    comings = [data.tracks[person].stays[side] for person in data.tracked for side in ("start", "end")]
    regular = np.union1d(usual, _frames(clock, np.concatenate([np.zeros(0), *comings])))
    bounds = [lane.spans[side] for lane in data.lanes.values() for side in ("start", "end")]
    cuts = np.union1d(
        regular, _frames(clock, np.concatenate([said_spans(vocabulary, data).ravel(), *bounds]))
    )
    return clock[cuts[:-1]], clock[cuts[1:]], np.isin(cuts[:-1], regular)


def said_spans(vocabulary: Vocabulary, data: RecordingData) -> Array:
    """(spans, 2): the start and end of each link, and of each label that the model can learn from."""
    taught = {tier for k, tier in enumerate(vocabulary.layout.tiers) if k not in vocabulary.given}
    owners = {NOBODY, *data.tracked}
    lanes = [lane.spans for key, lane in data.lanes.items() if key.tier in taught and key.person in owners]
    links = np.array([(link.start, link.end) for link in data.links]).reshape(-1, 2)
    return np.concatenate([links, *(np.c_[spans["start"], spans["end"]] for spans in lanes)])


def _frames(clock: Array, times: Array) -> Array:
    """The first frame at or after each time."""
    frames: Array = np.minimum(np.searchsorted(clock, times - HAIR), len(clock) - 1)
    return frames


def links_at(data: RecordingData, times: Array, frame: Array, person: Array) -> Array:
    """The user's links as `Scenes.links`, for rows in order of `frame` and then of `person`."""
    if not data.links or not len(frame):
        return np.zeros((0, 3), int)
    pairs = np.array([(link.one, link.other, TOGETHER if link.together else APART) for link in data.links])
    first, last = np.searchsorted(times, np.array([(link.start, link.end) for link in data.links]).T - HAIR)
    link, frames = np.repeat(np.arange(len(pairs)), last - first), ranges(first, last)
    ids = np.union1d(person, pairs[:, :2])
    keys = frame * len(ids) + np.searchsorted(ids, person)
    wanted = frames[:, None] * len(ids) + np.searchsorted(ids, pairs[link, :2])
    rows = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
    links: Array = np.c_[rows, pairs[link, 2]][(keys[rows] == wanted).all(axis=1)]
    return links


def joined(parts: Sequence[Scenes]) -> Scenes:
    """The scenes of several recordings as one. Features that some lack are blank there."""
    frames = np.cumsum([0, *(len(scenes.times) for scenes in parts)])
    rows = np.cumsum([0, *(len(scenes.frame) for scenes in parts)])

    def stacked(name: str) -> Array:
        return np.concatenate([getattr(scenes, name) for scenes in parts])

    def features(name: str) -> Array | None:
        some = next((found for scenes in parts if (found := getattr(scenes, name)) is not None), None)
        if some is None:
            return None
        table = np.full((rows[-1], some.shape[1]), np.nan, some.dtype)
        for scenes, first, last in zip(parts, rows, rows[1:], strict=False):
            if getattr(scenes, name) is not None:
                table[first:last] = getattr(scenes, name)
        return table

    links = [
        s.links + np.array([row, row, 0]) for s, row in zip(parts, rows, strict=False) if s.links is not None
    ]
    return Scenes(
        np.repeat(np.arange(len(parts)), np.diff(frames)),
        stacked("times"),
        stacked("frame") + np.repeat(frames[:-1], np.diff(rows)),
        stacked("person"),
        stacked("boxes"),
        stacked("actions"),
        stacked("activities"),
        np.concatenate(links),
        stacked("sizes"),
        features("appearance"),
        features("motion"),
    )


def split(result: Result, parts: Sequence[Scenes]) -> list[Result]:
    """The result for `joined(parts)`, part by part."""
    sizes = [(len(s.times), len(s.frame), len(s.layout.first)) for s in parts]
    frames, rows, pairs = np.cumsum(sizes, axis=0)[:-1].T
    cuts = frames, frames, rows, rows, pairs, pairs, rows
    return [Result(*part) for part in zip(*map(np.split, result, cuts), strict=True)]


def prediction(vocabulary: Vocabulary, scheme: Scheme, sample: Sample, result: Result) -> Prediction:
    scenes = sample.scenes
    starts, ends = scenes.times[scenes.frame], sample.ends[scenes.frame]
    scene = result.activities, result.activity_confidence
    segments = [vocabulary.scene.segments(scheme, NOBODY, scenes.times, sample.ends, *scene)]
    people = vocabulary.people
    for person, rows in sample.rows_by_person().items():
        said = result.actions[rows], result.action_confidence[rows]
        segments.append(people.segments(scheme, person, starts[rows], ends[rows], *said))
    steps = []
    for who, when, labels, confidence in (
        (scenes.person, starts, result.actions, result.action_confidence),
        (NOBODY, scenes.times, *scene),
    ):
        table = np.zeros(len(when), STEP)
        table["person"], table["start"], table["confidence"] = who, when, confidence.prod(axis=1)
        steps.append(table[np.argsort(table["person"], kind="stable")] if (labels >= 0).any() else table[:0])
    return Prediction(np.concatenate(segments), _edges(sample, result), np.concatenate(steps))


def _edges(sample: Sample, result: Result) -> Array:
    """One for each unbroken run of steps over which two people are joined."""
    scenes, layout = sample.scenes, sample.scenes.layout
    starts, ends = scenes.times[scenes.frame], sample.ends[scenes.frame]
    pairs = layout.pairs.order[result.edges[layout.pairs.order]]
    one, other = layout.first[pairs], layout.second[pairs]
    fresh = np.ones(len(pairs), bool)
    fresh[1:] = (np.diff(scenes.person[one]) != 0) | (np.diff(scenes.person[other]) != 0)
    fresh[1:] |= starts[one][1:] > ends[one][:-1] + HAIR
    first, last = runs(np.cumsum(fresh))
    edges = np.zeros(len(first), EDGE)
    edges["one"], edges["other"] = scenes.person[one[first]], scenes.person[other[first]]
    edges["start"], edges["end"] = starts[one[first]], ends[one[last - 1]]
    edges["strength"] = np.bincount(np.cumsum(fresh) - 1, result.strength[pairs]) / (last - first)
    return edges
