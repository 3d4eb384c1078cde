"""What an export holds, by names, in the two shapes that writers need."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import PurePosixPath
from typing import Literal

from kinegraph.core.bulk import paced
from kinegraph.core.formats.contents import Span
from kinegraph.core.formats.media import whereabouts
from kinegraph.core.formats.registry import IMAGES
from kinegraph.core.formats.sightings import Sightings, sightings
from kinegraph.core.formats.source import members
from kinegraph.core.formats.syntax.sheet import key
from kinegraph.core.progress import Progress
from kinegraph.core.project.filled import Filled, filled
from kinegraph.core.project.prediction import Prediction
from kinegraph.core.project.recording import RecordingData
from kinegraph.core.project.records import NOBODY
from kinegraph.core.project.scheme import Scheme
from kinegraph.core.wording import listed

PREDICTED = "predicted"

Part = Literal[
    "boxes",
    "links",
    "segments",
    "point events",
    "notes",
    "recipients",
    "raters",
    "confidences",
    "marks of acceptance",
]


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
        self._report = 0.0, "Exporting"

    def __iter__(self) -> Iterator[RecordingData]:
        for done, data in enumerate(self.recordings):
            self._report = done / len(self.recordings), f"Exporting {data.name}"
            self.pulse()
            yield data

    def pulse(self) -> None:
        """For a writer to call within a long recording, so that the export can be cancelled."""
        self._progress(*self._report)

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
            "marks of acceptance": any(segment.source == "accepted" for segment in segments),
        }
        if lost := [part for part in parts if present[part]]:
            self.notes.append(f"Left out, since this format has no place for them: {', '.join(lost)}.")

    def left_out_of_boxes(self) -> None:
        """For the formats that hold labels only where there is a box."""
        unboxed = [
            data.name
            for data in self.recordings
            if any(lane.person not in data.tracks if lane.person else not data.tracks for lane in data.lanes)
        ]
        if unboxed:
            self.notes.append(
                f"Labels that go with no box were left out, in {listed(unboxed)}. The segments table holds them."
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

        def lane(item: Filled) -> tuple[int, int, str]:
            s = item.segment
            return order[s.person], tiers[s.tier].position, "" if one_rater else s.rater

        found = sorted(
            paced(filled(data, self.prediction(data), one_rater, self.pulse), self.pulse), key=lane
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
            for s, confidence in paced(found, self.pulse)
        ]

    def people(self, data: RecordingData, turns: bool = False) -> Sightings:
        """A row for each keyframe and each usual step after it or, with `turns`, only where a track turns."""
        return sightings(self.scheme, data, self.prediction(data), self.pulse, turns)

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
