"""Finding people in a project's pictures. They arrive as suggestions."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from kinegraph.core.arrays import Array, runs
from kinegraph.core.detection import boxes as rectangles
from kinegraph.core.detection.detectors import Detector, detector
from kinegraph.core.detection.linking import Path, link
from kinegraph.core.detection.names import BUILT_IN, EVERY
from kinegraph.core.editing.people import keyframe, newcomers
from kinegraph.core.errors import Cancelled, KinegraphError
from kinegraph.core.formats.media import open_pictures
from kinegraph.core.progress import Progress, each, part, silent
from kinegraph.core.project.edit import Edit
from kinegraph.core.project.recording import RecordingData
from kinegraph.core.project.records import HAIR, Box, Person, Record
from kinegraph.core.project.store import Project
from kinegraph.core.wording import counted

_SAME = 0.35
"""The overlap above which a detection is of someone who has a box already."""
_GLANCE, _NOISE = (128, 96), 8
"""The size at which frames are compared, and the difference in any pixel of that which is only noise."""


class _Search(NamedTuple):
    recording: int
    frames: Array
    seen: list[Array]
    """The boxes in each frame, as far as the search has got."""


def find_people(
    project: Project,
    recordings: Sequence[int] | None = None,
    span: tuple[float, float] = (-np.inf, np.inf),
    name: str = BUILT_IN,
    every: float = EVERY,
    accept: bool = False,
    progress: Progress = silent,
    skipped: Callable[[KinegraphError], None] | None = None,
) -> int:
    """Search some recordings, or all, over a span. Keep the result as one undo step, and say how many people it has.

    A recording whose pictures cannot be read fails the whole run, unless `skipped` is there to be told of it.
    A search that is cancelled keeps whom it has found.
    """
    chosen = project.load_all() if recordings is None else [project.load(one) for one in recordings]
    plans = [(data, frames) for data in chosen if data.pictures and len(frames := _frames(data, span, every))]
    if not plans:
        raise KinegraphError(
            f"{project.path.name}: there are no pictures to search{' there' * bool(chosen)}. Import a video or photos."
        )
    progress(0, "Loading the detector")
    detect, searches = detector(name), list[_Search]()
    shares = np.cumsum([0, *(len(frames) for _, frames in plans)]) / sum(len(frames) for _, frames in plans)
    try:
        for (data, frames), before, after in zip(plans, shares, shares[1:], strict=False):
            searches.append(_Search(data.id, frames, []))
            try:
                for boxes in _detections(data, frames, detect, part(progress, before, after)):
                    searches[-1].seen.append(boxes)
            except KinegraphError as error:
                if skipped is None:
                    raise
                skipped(error)
    except Cancelled:
        with Project(project.path) as afresh:  # cancelling may also stop the queries of `project`
            _keep(afresh, searches, span[1], accept)
        raise
    return _keep(project, searches, span[1], accept)


def _keep(project: Project, searches: list[_Search], end: float, accept: bool) -> int:
    added: list[Record] = []
    with project.database.writing():  # the user may have drawn people meanwhile
        for recording, frames, seen in searches:
            data, reached = project.load(recording), len(seen)
            until = data.time_of(frames[reached]) if reached < len(frames) else end
            added += _suggestions(data, frames[:reached], seen, until)
        if accept:
            added = [one._replace(source="accepted") if isinstance(one, Box) else one for one in added]
        count = sum(isinstance(record, Person) for record in added)
        project.apply(Edit.of(f"Find {counted(count, 'person')}", added=added))
    return count


def _frames(data: RecordingData, span: tuple[float, float], every: float) -> Array:
    frames = np.arange(*np.searchsorted(data.frame_times, np.array(span) - HAIR))
    elapsed = data.frame_times[frames] - data.frame_times[frames[:1]] + HAIR
    return frames[runs(elapsed // every)[0]] if every > HAIR else frames


def _detections(data: RecordingData, frames: Array, detect: Detector, progress: Progress) -> Iterator[Array]:
    """A frame in which nothing has changed since the last that was searched has the same boxes."""
    searched, boxes = None, np.zeros((0, 4))
    with open_pictures(data) as pictures:
        for frame in each(frames.tolist(), progress, f"Finding people in {data.name}"):
            picture = pictures.read(frame)
            small = cv2.resize(picture, _GLANCE, interpolation=cv2.INTER_AREA)
            if searched is None or cv2.absdiff(small, searched).max() > _NOISE:
                searched, boxes = (
                    small,
                    rectangles.clipped(detect(picture), picture.shape[1], picture.shape[0]),
                )
            yield boxes[(boxes[:, 2:] >= 2).all(axis=1)]


def _suggestions(data: RecordingData, frames: Array, found: list[Array], end: float) -> list[Record]:
    """Detections of people who have a box already are passed over, and a track must be seen a few times."""
    times = data.frame_times[frames]
    ends = np.append(times[1:], min(end, data.time_of(data.frames)))
    fresh = [np.ones(len(boxes), bool) for boxes in found]
    for track in data.tracks.values():
        known = track.at(times)
        for index in np.flatnonzero(~np.isnan(known[:, 0])):
            fresh[index] &= rectangles.overlap(found[index], known[index : index + 1])[:, 0] < _SAME
    paths = link(times, (boxes[new] for boxes, new in zip(found, fresh, strict=True)))
    records: list[Record] = []
    names = newcomers(data)
    for path in sorted(paths, key=lambda path: (path[0][0], path[0][1][0])):
        if len(path) >= min(3, (len(times) + 1) // 2):
            person, seen = next(names), [index for index, _ in path]
            spans = zip(times[seen].tolist(), [*times[seen[1:]].tolist(), float(ends[seen[-1]])], strict=True)
            boxes = [
                keyframe(data, person.id, *span, box)
                for span, box in zip(spans, _steadied(path), strict=True)
            ]
            records += [person, *(box._replace(source="suggested") for box in boxes)]
    return records


def _steadied(path: Path) -> Array:
    """(N, 4): the boxes with their sizes evened out, since a size that jumps reads as a leap in depth."""
    boxes = np.array([box for _, box in path])
    sizes = np.array([np.median(boxes[max(0, i - 2) : i + 3, 2:], axis=0) for i in range(len(boxes))])
    return np.hstack([boxes[:, :2] + (boxes[:, 2:] - sizes) / 2, sizes])
