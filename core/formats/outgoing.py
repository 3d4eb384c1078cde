"""What an export holds, by names, in the two shapes that writers need."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from math import ceil
from pathlib import PurePosixPath
from typing import Literal, NamedTuple

import numpy as np

from kinegraph.core.arrays import Array
from kinegraph.core.formats.contents import Span
from kinegraph.core.formats.filled import filled
from kinegraph.core.formats.grouping import groups_of
from kinegraph.core.formats.media import whereabouts
from kinegraph.core.formats.registry import IMAGES
from kinegraph.core.formats.source import members
from kinegraph.core.formats.syntax.sheet import key
from kinegraph.core.progress import Progress
from kinegraph.core.project.lane import Lane, covering
from kinegraph.core.project.prediction import Prediction
from kinegraph.core.project.recording import RecordingData
from kinegraph.core.project.records import HAIR, NOBODY
from kinegraph.core.project.scheme import Scheme

PREDICTED = "predicted"
GROUP = "group"

Part = Literal["boxes", "links", "segments", "point events", "notes", "recipients", "raters", "confidences"]


class Said(NamedTuple):
    """The labels of one person in one frame, with those of the scene."""

    frame: int
    person: str
    box: tuple[float, float, float, float]
    labels: dict[str, str]
    """By tier."""
    group: str
    predicted: list[str]
    """The tiers, and `GROUP`, that a model filled."""


class Outgoing:
    def __init__(
        self,
        scheme: Scheme,
        recordings: Sequence[RecordingData],
        predictions: Callable[[RecordingData], Prediction] | None,
        progress: Progress,
    ) -> None:
        self.scheme, self.recordings = scheme, recordings
        self.predicted = predictions is not None
        self.notes: list[str] = []
        self.delimiter = ","
        self._predictions, self._progress = predictions, progress

    def __iter__(self) -> Iterator[RecordingData]:
        for done, data in enumerate(self.recordings):
            self._progress(done / len(self.recordings), f"Exporting {data.name}")
            yield data

    def prediction(self, data: RecordingData) -> Prediction | None:
        return self._predictions(data) if self._predictions else None

    def left_out(self, *parts: Part) -> None:
        """Note whichever of these the project has, as things that the format cannot hold."""
        segments = [segment for data in self.recordings for segment in data.segments]
        present = {
            "boxes": any(data.tracked for data in self.recordings),
            "links": any(data.links for data in self.recordings),
            "segments": bool(segments),
            "point events": any(data.points for data in self.recordings),
            "notes": any(segment.note for segment in segments),
            "recipients": any(segment.recipient for segment in segments),
            "raters": any(segment.rater for segment in segments),
            "confidences": self.predicted,
        }
        if lost := [part for part in parts if present[part]]:
            self.notes.append(f"This format cannot hold {', '.join(lost)}, so they were left out.")

    def left_out_of_boxes(self) -> None:
        """For the formats that hold labels only where there is a box."""
        unboxed = [
            data.name
            for data in self.recordings
            if any(lane.person not in data.tracks if lane.person else not data.tracks for lane in data.lanes)
        ]
        if unboxed:
            names = ", ".join(unboxed[:5]) + ", ..." * (len(unboxed) > 5)
            self.notes.append(
                f"Labels that go with no box were left out, in {names}. The segments table holds them."
            )
        self.left_out("point events", "notes", "recipients", "raters")

    def columns(self, reserved: Iterable[str]) -> list[str]:
        """The names of the tiers that can be told from the format's own columns, and from each other."""
        taken, names = set(reserved), []
        for tier in self.scheme.tiers.values():
            if key(tier.name) in taken or not key(tier.name):
                self.notes.append(f"The tier {tier.name} has the name of another column, and was left out.")
            else:
                names.append(tier.name)
                taken.add(key(tier.name))
        return names

    def spans(self, data: RecordingData, one_rater: bool = False) -> list[tuple[Span, float | None]]:
        """Each segment with its confidence, which is None for the user's. By person, tier, rater and time."""
        tiers, labels = self.scheme.tiers, self.scheme.labels
        names = {NOBODY: ""} | {person.id: person.name for person in data.people.values()}
        order = {person: place for place, person in enumerate(names)}
        found = filled(data, self.prediction(data), one_rater)
        found.sort(
            key=lambda f: (
                order[f.segment.person],
                tiers[f.segment.tier].position,
                "" if one_rater else f.segment.rater,
            )
        )
        return [
            (
                Span(
                    tiers[s.tier].name,
                    labels[s.label].name,
                    s.start,
                    s.end,
                    data.name,
                    names[s.person],
                    s.rater,
                    s.note,
                    names[s.recipient],
                    s.source,
                ),
                confidence,
            )
            for s, confidence in found
        ]

    def labels_at(
        self, data: RecordingData, times: dict[int, Array]
    ) -> dict[int, list[dict[str, tuple[str, bool]]]]:
        """For each person and each of their times: by tier, the label and whether it is the model's."""
        lanes = defaultdict(list)
        for segment, _ in filled(data, self.prediction(data), one_rater=True):
            if segment.end > segment.start:
                lanes[segment.person, segment.tier].append(segment)
        built = {who: Lane(segments) for who, segments in lanes.items()}
        found = {}
        for person, moments in times.items():
            rows: list[dict[str, tuple[str, bool]]] = [{} for _ in moments]
            for tier in self.scheme.tiers.values():
                if lane := built.get((NOBODY if tier.owner == "scene" else person, tier.id)):
                    for row, index in zip(rows, covering(lane.spans, moments).tolist(), strict=True):
                        if index >= 0:
                            segment = lane.segments[index]
                            row[tier.name] = self.scheme.labels[segment.label].name, not segment.id
            found[person] = rows
        return found

    def people(self, data: RecordingData, stride: int | None = None) -> list[Said]:
        """A row for each keyframe, and every `stride` frames while it holds. By frame, then person."""
        frames, boxes = {}, {}
        for person in data.tracked:
            track = data.tracks[person]
            own = track.frames(data.frame_times, stride or data.recording.stride)
            kept = np.array([box.source != "suggested" for box in track.boxes])
            frames[person] = own[kept[covering(track.spans, data.frame_times[own])]]
            boxes[person] = track.at(data.frame_times[frames[person]]).tolist()
        labels = self.labels_at(data, {person: data.frame_times[own] for person, own in frames.items()})
        present: dict[int, dict[int, int]] = defaultdict(dict)
        for person, own in frames.items():
            for row, frame in enumerate(own.tolist()):
                present[frame][person] = row
        rows = []
        for frame, groups in self._groups(data, {frame: list(present[frame]) for frame in sorted(present)}):
            for person, row in present[frame].items():
                said = labels[person][row]
                number, guessed = groups.get(person, (0, False))
                predicted = [tier for tier, (_, modelled) in said.items() if modelled] + [GROUP] * guessed
                names = {tier: label for tier, (label, _) in said.items()}
                rows.append(
                    Said(
                        frame,
                        data.people[person].name,
                        tuple(boxes[person][row]),
                        names,
                        str(number or ""),
                        predicted,
                    )
                )
        return rows

    def _groups(
        self, data: RecordingData, present: dict[int, list[int]]
    ) -> Iterator[tuple[int, dict[int, tuple[int, bool]]]]:
        prediction = self.prediction(data)
        if prediction and not (
            len(prediction.edges) or np.isin(prediction.segments["person"], [NOBODY, *data.tracked]).any()
        ):
            prediction = None
        starts, ends = np.array([(link.start, link.end) for link in data.links]).reshape(-1, 2).T
        for frame, people in present.items():
            time = float(data.frame_times[frame])
            links = [data.links[i] for i in np.flatnonzero((starts <= time + HAIR) & (time + HAIR < ends))]
            edges = (
                np.sort(prediction.edges_at(time), order="strength")[["one", "other"]].tolist()[::-1]
                if prediction
                else None
            )
            groups = groups_of(people, [(link.one, link.other, link.together) for link in links], edges)
            if not data.links:
                groups = {person: (number, True) for person, (number, _) in groups.items() if prediction}
            yield frame, groups

    def picture_names(self, data: RecordingData) -> list[str]:
        """The file of each frame, with as much of its path as tells it from others. Empty if frames are not files."""
        media = data.pictures
        if media and media.format == "image":
            name = PurePosixPath(media.relative).name
            return [media.relative if self._photos[name] > 1 else name]
        if media and media.format == "clip" and (folder := whereabouts(data.folder, media)):
            files = members(folder, IMAGES)
            return [f"{folder.name}/{file.name}" for file in files] if len(files) == data.frames else []
        return []

    @cached_property
    def _photos(self) -> Counter[str]:
        return Counter(
            PurePosixPath(data.pictures.relative).name for data in self.recordings if data.pictures
        )

    def size(self, data: RecordingData, rows: Sequence[Said]) -> tuple[int, int]:
        """Of the pictures or, without any, enough to hold every box."""
        if data.pictures:
            return data.pictures.width, data.pictures.height
        width, height = (max([1, *(ceil(said.box[k] + said.box[k + 2]) for said in rows)]) for k in (0, 1))
        return width, height
