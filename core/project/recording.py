"""All that a project knows of one recording, as an immutable snapshot."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from operator import attrgetter
from pathlib import Path
from typing import Any

import numpy as np

from kinegraph.core.arrays import Array
from kinegraph.core.bulk import grouped
from kinegraph.core.project.edit import Edit
from kinegraph.core.project.lane import Lane, LaneKey, labels_at, lane_of
from kinegraph.core.project.records import HAIR, Box, Link, Media, Person, Record, Recording, Segment, natural
from kinegraph.core.project.track import Track

_NO_LANE = Lane()


@lru_cache(maxsize=4)
def _even_clock(start: float, step: float, frames: int) -> Array:
    """Shared between the snapshots of a recording, because each edit makes a new one."""
    times = start + np.arange(frames) * step
    times.flags.writeable = False
    return times


@dataclass(frozen=True, eq=False)
class RecordingData:
    recording: Recording
    folder: Path
    """The project's folder, where the relative paths of media start."""
    media: tuple[Media, ...] = ()
    people: dict[int, Person] = field(default_factory=dict)
    tracks: dict[int, Track] = field(default_factory=dict)
    """By person, for those who have boxes."""
    lanes: dict[LaneKey, Lane] = field(default_factory=dict)
    points: tuple[Segment, ...] = ()
    links: tuple[Link, ...] = ()

    @property
    def id(self) -> int:
        return self.recording.id

    @property
    def name(self) -> str:
        return self.recording.name

    def after(self, edit: Edit) -> "RecordingData":
        """The snapshot once `edit` is applied. What the edit leaves alone is shared."""
        ours = Edit(edit.title, self._own(edit.removed), self._own(edit.added))
        return self.changed_by(ours) if ours else self

    def changed_by(self, ours: Edit) -> "RecordingData":
        """As `after`, for an edit that is all about this recording."""
        changes: dict[str, Any] = {"recording": (ours.adds(Recording) or [self.recording])[0]}
        if ours.touches(Media):
            changes["media"] = tuple(
                sorted(ours.applied(Media, self.media), key=lambda m: (m.relative, m.options))
            )
        if ours.touches(Person):
            people = sorted(
                ours.applied(Person, self.people.values()), key=lambda person: natural(person.name)
            )
            changes["people"] = {person.id: person for person in people}
        if ours.touches(Link):
            changes["links"] = tuple(sorted(ours.applied(Link, self.links), key=lambda link: link.start))
        if ours.touches(Box):
            changes["tracks"] = self._tracks_after(ours)
        if ours.touches(Segment):
            changes["lanes"] = self._lanes_after(ours)
            points = (point for point in ours.applied(Segment, self.points) if point.start == point.end)
            changes["points"] = tuple(sorted(points, key=lambda point: point.start))
        return replace(self, **changes)

    def _own(self, records: Iterable[Record]) -> tuple[Record, ...]:
        own = self.id
        return tuple(record for record in records if getattr(record, "recording", record.id) == own)

    def _tracks_after(self, edit: Edit) -> dict[int, Track]:
        gone = {box.id for box in edit.removes(Box)}
        going, coming = (grouped(side, attrgetter("person")) for side in (edit.removes(Box), edit.adds(Box)))
        tracks = dict(self.tracks)
        for person in going | coming:
            kept = [box for box in tracks[person].boxes if box.id not in gone] if person in tracks else []
            tracks[person] = Track(kept + coming[person])
        return {person: track for person, track in tracks.items() if track.boxes}

    def _lanes_after(self, edit: Edit) -> dict[LaneKey, Lane]:
        going, coming = (
            grouped([segment for segment in side if segment.end > segment.start], lane_of)
            for side in (edit.removes(Segment), edit.adds(Segment))
        )
        keys = map(LaneKey._make, going | coming)
        lanes = self.lanes | {key: self.lane(key).replaced(going[key], coming[key]) for key in keys}
        return {key: lane for key, lane in lanes.items() if lane.segments}

    def lane(self, key: LaneKey) -> Lane:
        return self.lanes.get(key, _NO_LANE)

    @property
    def segments(self) -> list[Segment]:
        """Every rater's segments, point events included."""
        return [*(segment for lane in self.lanes.values() for segment in lane.segments), *self.points]

    @cached_property
    def raters(self) -> list[str]:
        """Blank, which is the project's own user, and then the others by name."""
        return sorted({"", *(key.rater for key in self.lanes)})

    def labels_at(self, person: int, tier: int, times: Array) -> Array:
        """The id of the label at each time, or 0. Where raters differ, the first of `raters` counts."""
        labels = np.zeros(len(times), np.int64)
        for rater in self.raters:
            labels = np.where(labels, labels, labels_at(self.lane(LaneKey(person, tier, rater)).spans, times))
        return labels

    def keeping(self, keep: Callable[[Segment | Link], bool]) -> "RecordingData":
        """A snapshot with only some of the segments and links, for holding labels out."""
        annotations: list[Segment | Link] = [*self.segments, *self.links]
        return self.after(Edit("", tuple(record for record in annotations if not keep(record))))

    @property
    def pictures(self) -> Media | None:
        return next((media for media in self.media if media.kind == "pictures"), None)

    @property
    def wearers(self) -> list[int]:
        """The people who have channels."""
        return [person for person in self.people if any(media.person == person for media in self.media)]

    @property
    def tracked(self) -> list[int]:
        """The people who have boxes that are more than a detector's suggestion."""
        return [
            person for person in self.people if person in self.tracks and not self.tracks[person].suggested
        ]

    @property
    def span(self) -> tuple[float, float]:
        if not self.media:
            return 0.0, self.recording.frames / self.recording.rate
        return min(m.start + m.offset for m in self.media), max(m.end + m.offset for m in self.media)

    @property
    def frames(self) -> int:
        """The number of pictures or, without any, of samples."""
        leading = self._leading
        return leading.frames if leading else self.recording.frames

    @property
    def _leading(self) -> Media | None:
        return self.pictures or max(self.media, key=lambda media: media.frames, default=None)

    @property
    def step(self) -> float:
        """The mean time between frames."""
        leading = self._leading
        return (leading.end - leading.start) / leading.frames if leading else 1 / self.recording.rate

    @cached_property
    def frame_times(self) -> Array:
        """When each picture is shown. Without pictures, an even clock over the recording."""
        leading = self._leading
        if leading and leading.ticks:
            return np.asarray(np.frombuffer(leading.ticks, "<f8") + leading.offset)
        return _even_clock(leading.start + leading.offset if leading else 0.0, self.step, self.frames)

    def frame_at(self, time: float) -> int:
        return max(0, int(np.searchsorted(self.frame_times, time + HAIR, "right")) - 1)

    def time_of(self, frame: int) -> float:
        """When a frame starts. One past the last gives the end of the last."""
        if frame < self.frames:
            return float(self.frame_times[frame])
        leading = self._leading
        end = leading.end + leading.offset if leading else self.span[1]
        return end + (frame - self.frames) * self.step

    def floor(self, time: float) -> float:
        """The start of the frame that holds a time. Where channels outlast the pictures, frames go on evenly."""
        first, last = self.time_of(0), self.time_of(self.frames)
        if first <= time + HAIR < last:
            return self.time_of(self.frame_at(time))
        edge = first if time < first else last
        return max(edge + math.floor((time + HAIR - edge) / self.step) * self.step, self.span[0])

    def neighbour(self, time: float, by: int) -> float:
        """The start of the next frame after a time (`by` is 1), or of the last frame before it (-1)."""
        if by < 0:
            return self.floor(time - 3 * HAIR)
        if self.time_of(0) <= time + HAIR < self.time_of(self.frames):
            return self.time_of(self.frame_at(time) + 1)
        return min(self.floor(time + self.step), self.span[1])

    def nearest(self, time: float) -> float:
        """The nearest moment at which a frame starts or ends."""
        return min(self.floor(time), self.neighbour(time, 1), key=lambda one: abs(one - time))

    def scene_frames(self) -> Array:
        """The frames that stand for the scene: those of every track, in order."""
        frames = [
            self.tracks[person].frames(self.frame_times, self.recording.stride) for person in self.tracked
        ]
        return np.unique(np.concatenate([np.zeros(0, int), *frames]))
