"""Carrying boxes forward through a video with OpenCV's CSRT tracker."""

from collections.abc import Sequence
from math import hypot
from typing import NamedTuple

import cv2
import numpy as np

from kinegraph.core.detection.boxes import clipped
from kinegraph.core.editing import tracks
from kinegraph.core.editing.people import Rect, named
from kinegraph.core.errors import KinegraphError
from kinegraph.core.formats.media import open_pictures
from kinegraph.core.progress import Progress, silent
from kinegraph.core.project.edit import Edit
from kinegraph.core.project.recording import RecordingData
from kinegraph.core.project.records import HAIR
from kinegraph.core.project.scheme import Scheme

_KEYFRAMES = 0.2
"""Seconds between the keyframes that are kept."""


class Followed(NamedTuple):
    path: list[tuple[int, Rect]]
    """Keyframes by frame, from the one at which following began."""
    lost: bool
    """Whether the tracker gave up early."""
    left: bool
    """Whether it did so at the picture's edge."""


def follow(
    data: RecordingData, people: Sequence[int], first: int, last: int, progress: Progress = silent
) -> dict[int, Followed]:
    """Follow each person from frame `first` to `last`, but not as far as their next keyframe of the user's own."""
    time, last = data.time_of(first), min(last, data.frames - 1)
    starts = {p: data.tracks[p].at(np.array([time]))[0] for p in people if p in data.tracks}
    starts = {person: box for person, box in starts.items() if not np.isnan(box[0])}
    if not starts or last <= first:
        raise KinegraphError("Select someone who is in view, in a video that has frames still to come.")
    stops = {person: min(last, _next_own(data, person, time) - 1) for person in starts}
    paths: dict[int, list[tuple[int, Rect]]] = {
        p: [(first, tuple(box.tolist()))] for p, box in starts.items()
    }
    with open_pictures(data) as pictures:
        picture, trackers = cv2.cvtColor(pictures.read(first), cv2.COLOR_RGB2BGR), {}
        size = picture.shape[1::-1]
        for person, box in starts.items():
            if min((inside := clipped(box[None], *size)[0].round().astype(int).tolist())[2:]) < 8:
                raise KinegraphError(
                    f"The box of {named(data, [person])} is too small to follow. Enlarge it."
                )
            trackers[person] = cv2.TrackerCSRT.create()
            trackers[person].init(picture, inside)
        for frame in range(first + 1, last + 1):
            progress((frame - first) / (last - first), "Following")
            if not (trackers := {person: one for person, one in trackers.items() if frame <= stops[person]}):
                break
            picture = cv2.cvtColor(pictures.read(frame), cv2.COLOR_RGB2BGR)
            for person, tracker in list(trackers.items()):
                found, (x, y, width, height) = tracker.update(picture)
                if found:
                    paths[person].append((frame, (x, y, width, height)))
                if not found or _walking_out(paths[person], size[0]):
                    del trackers[person]
    return {person: _ended(data, path, stops[person], size) for person, path in paths.items()}


def _walking_out(path: list[tuple[int, Rect]], across: int) -> bool:
    """Whether the box has run into a side of the picture. The tracker would stay, and take up someone else."""
    (x, _, width, _), (before, _, was, _) = path[-1][1], path[max(0, len(path) - 6)][1]
    pace = x + width / 2 - before - was / 2
    return (x <= 1 and pace < -1) or (x + width >= across - 1 and pace > 1)


def _next_own(data: RecordingData, person: int, time: float) -> int:
    own = (
        box
        for box in data.tracks[person].boxes
        if box.time > time + HAIR and box.source in ("drawn", "imported")
    )
    return next((data.frame_at(box.time) for box in own), data.frames)


def _ended(data: RecordingData, path: list[tuple[int, Rect]], stop: int, size: tuple[int, ...]) -> Followed:
    frame, (x, y, width, height) = path[-1]
    at_edge = min(x, y, size[0] - x - width, size[1] - y - height) < width / 4
    thinned = [*path[: -1 : max(1, round(_KEYFRAMES / data.step))], path[-1]]
    return Followed(thinned, frame < stop, frame < stop and at_edge)


def _moving(path: list[tuple[int, Rect]]) -> bool:
    """Whether the box went a quarter of its width in about the last second."""
    (x, y, width, _), (before_x, before_y, _, _) = path[-1][1], path[max(0, len(path) - 6)][1]
    return hypot(x - before_x, y - before_y) > width / 4


def as_edit(scheme: Scheme, data: RecordingData, found: dict[int, Followed]) -> Edit:
    """Someone who is lost at the picture's edge leaves the view there, until their next keyframe of the user's own.

    So does someone who is still on the move, with no keyframe to glide to: their box would stay on empty ground.
    """
    found = {person: one for person, one in found.items() if person in data.tracks}
    edit = Edit(f"Follow {named(data, found)}")
    for person, (path, _, left) in found.items():
        edit = edit.then(tracks.followed(data, person, path))
        start = data.time_of(path[-1][0] + 1)
        if left or (_moving(path) and data.tracks[person].boxes[-1].time < start - HAIR):
            end = data.time_of(_next_own(data, person, start - 3 * HAIR))
            edit = edit.then(tracks.leave(scheme, data.after(edit), person, start, end))
    return edit
