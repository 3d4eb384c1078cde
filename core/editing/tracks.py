"""Edits to where people are: keyframes, leaving and coming back, and mending who is who."""

from collections.abc import Iterable, Mapping, Sequence
from math import inf

import numpy as np

from kinegraph.core.editing import links, people
from kinegraph.core.editing.draft import Draft
from kinegraph.core.editing.people import Rect, keyframe, named
from kinegraph.core.errors import KinegraphError
from kinegraph.core.project.edit import Edit
from kinegraph.core.project.lane import covering, gaps
from kinegraph.core.project.recording import RecordingData
from kinegraph.core.project.records import HAIR, NOBODY, Box, Link, Record, Segment, new_id
from kinegraph.core.project.scheme import Scheme


def _boxes(data: RecordingData, person: int) -> list[Box]:
    return data.tracks[person].boxes if person in data.tracks else []


def _holding(data: RecordingData, person: int, time: float) -> Box | None:
    """The keyframe that the person's box comes from at a time, or None while they are out of view."""
    index = int(covering(data.tracks[person].spans, np.array([time]))[0]) if person in data.tracks else -1
    return data.tracks[person].boxes[index] if index >= 0 else None


def _part(data: RecordingData, person: int, start: float, end: float) -> list[Box]:
    """Keyframes that give the person's boxes as they are over `[start, end)`, and none outside it."""
    kept = [box for box in _boxes(data, person) if start - HAIR <= box.time < end - HAIR]
    pins = [data.neighbour(data.neighbour(start, -1), 1)] if start > data.time_of(0) else []
    if any(box.time >= end - HAIR for box in _boxes(data, person)):  # the last of `kept` may be gliding
        pins.append(data.neighbour(end, -1))
    for time in pins:
        old = _holding(data, person, time)
        if old and start - HAIR <= time < end - HAIR and all(abs(box.time - time) > HAIR for box in kept):
            rect = data.tracks[person].at(np.array([time]))[0]
            kept.append(keyframe(data, person, time, old.until, rect)._replace(source=old.source))
    return [box._replace(until=min(box.until, end)) for box in kept]


def _outside(data: RecordingData, person: int, spans: Iterable[tuple[float, float]]) -> list[Box]:
    return [box for start, end in gaps(spans, -inf, inf) for box in _part(data, person, start, end)]


def _retraced(title: str, data: RecordingData, new: Mapping[int, list[Box]]) -> Edit:
    """Give people other keyframes. A suggestion that the user works on is thereby accepted."""
    return Edit.of(
        title,
        [box for person in new for box in _boxes(data, person)],
        [
            box._replace(person=person, source="accepted" if box.source == "suggested" else box.source)
            for person, boxes in new.items()
            for box in boxes
        ],
    )


def _shortened(title: str, scheme: Scheme, data: RecordingData, person: int, kept: list[Box]) -> Edit:
    """Where someone is no longer in view their labels and links go too, or they would be counted and exported."""
    edit, draft = _retraced("", data, {person: kept}), Draft(scheme, data)
    still = people.present(data.after(edit), person, *data.span)
    for was in people.present(data, person, *data.span):
        for start, end in gaps(still, *was):
            links.clear(draft, person, start, end)
            for key in [key for key in data.lanes if key.person == person]:
                draft.erase(key, start, end)
    cleared = draft.edit("")
    return Edit(title + ", clearing their labels there" * bool(cleared)).then(edit).then(cleared)


def set_boxes(data: RecordingData, frame: int, rects: Mapping[int, Rect]) -> Edit:
    """Keyframes at a frame. Someone who is out of view comes back, until their next keyframe or the end."""
    time, new, verb = data.time_of(frame), {}, "Move"
    for person, rect in rects.items():
        others = [box for box in _boxes(data, person) if abs(box.time - time) > HAIR]
        if old := _holding(data, person, time):
            until = old.until
        else:
            later = [box.time for box in others if box.time > time]
            until, verb = min(later, default=data.time_of(data.frames)), "Bring back"
        new[person] = [*others, keyframe(data, person, time, until, rect)]
    return _retraced(f"{verb} {named(data, rects)}", data, new)


def last_seen(data: RecordingData, person: int, time: float) -> Rect:
    """The person's last keyframe up to a time, or else their first."""
    boxes = _boxes(data, person)
    box = next((box for box in reversed(boxes) if box.time <= time + HAIR), boxes[0])
    return box.x, box.y, box.width, box.height


def delete_keyframe(scheme: Scheme, data: RecordingData, person: int, frame: int) -> Edit:
    """The box glides on from the keyframe before, if the person was in view."""
    time = data.time_of(frame)
    old = _holding(data, person, time)
    if old is None or abs(old.time - time) > HAIR:
        raise KinegraphError(f"This frame is not a keyframe of {named(data, [person])}. Go to one first.")
    kept = [box for box in _boxes(data, person) if box != old]
    if not kept:
        raise KinegraphError(f"This is the only keyframe of {named(data, [person])}. Delete them instead.")
    before = _holding(data, person, time - 3 * HAIR)
    kept = [box._replace(until=old.until) if box == before else box for box in kept]
    return _shortened(f"Delete a keyframe of {named(data, [person])}", scheme, data, person, kept)


def leave(scheme: Scheme, data: RecordingData, person: int, start: float, end: float | None = None) -> Edit:
    """Take someone out of view from `start` to `end`, or else for the rest of this appearance."""
    if end is None and person in data.tracks:
        end = data.tracks[person].leaves(start)
    if end is None:
        raise KinegraphError(
            f"There is no box of {named(data, [person])} in this frame. Go to one that has it."
        )
    if not (kept := _outside(data, person, [(start, end)])):
        raise KinegraphError(f"That would leave {named(data, [person])} no box at all. Delete them instead.")
    return _shortened(f"Take {named(data, [person])} out of view", scheme, data, person, kept)


def followed(data: RecordingData, person: int, path: Sequence[tuple[int, Rect]]) -> Edit:
    """Put a tracker's keyframes, by frame, in place of those over the same frames.

    A label that lasted until the person went out of view lasts as long as they now stay.
    """
    times = [data.time_of(frame) for frame, _ in path]
    last = _holding(data, person, times[-1])
    untils = [*times[1:], last.until if last else data.time_of(path[-1][0] + 1)]
    kept = [box for box in _boxes(data, person) if not times[0] - HAIR <= box.time <= times[-1] + HAIR]
    new = [keyframe(data, person, a, b, rect) for a, b, (_, rect) in zip(times, untils, path, strict=True)]
    new[1:] = [box._replace(source="accepted") for box in new[1:]]
    edit = _retraced(f"Follow {named(data, [person])}", data, {person: [*kept, *new]})
    return edit.then(_prolonged(data, person, data.tracks[person].leaves(times[0]) or inf, untils[-1]))


def _prolonged(data: RecordingData, person: int, old_end: float, new_end: float) -> Edit:
    """Nothing is prolonged if any of the person's labels lie ahead, so no rule can come to be broken."""
    lanes = [lane for key, lane in data.lanes.items() if key.person == person and person not in data.wearers]
    if new_end <= old_end + HAIR or any(lane.overlapping(old_end, new_end) for lane in lanes):
        return Edit("")
    ending = [one for lane in lanes if (one := lane.at(old_end - 3 * HAIR)) and one.source == "drawn"]
    return Edit.of("", ending, [one._replace(end=new_end) for one in ending])


def split(data: RecordingData, person: int, frame: int) -> Edit:
    """From this frame on, the person is someone new, who is the first record added."""
    time, new = data.time_of(frame), next(people.newcomers(data))
    if not _part(data, person, -inf, time) or not _part(data, person, time, inf):
        raise KinegraphError("To split a track, go to a frame that has some of it on each side.")
    edit = Edit.of(
        f"Split {named(data, [person])} into {data.people[person].name} and {new.name}", added=[new]
    )
    return edit.then(_exchange(data.after(edit), person, new.id, time))


def swap(data: RecordingData, one: int, other: int, frame: int) -> Edit:
    """From this frame on, each has the other's boxes, with the labels and links that go with them."""
    edit = Edit(f"Swap {named(data, [one, other])}").then(_exchange(data, one, other, data.time_of(frame)))
    if not {one, other} <= data.after(edit).tracks.keys():
        raise KinegraphError("That would leave one of them no box at all. Join them instead.")
    return edit


def _exchange(data: RecordingData, one: int, other: int, time: float) -> Edit:
    twin = {one: other, other: one}
    boxes = {a: [*_part(data, a, -inf, time), *_part(data, b, time, inf)] for a, b in twin.items()}
    if twin.keys() & data.wearers:  # their labels describe their channels, which stay with them
        return _retraced("", data, boxes)
    removed: list[Record] = []
    added: list[Record] = []
    annotations: list[Segment | Link] = [*data.segments, *data.links]
    for old in annotations:
        new = _recast(old, twin)
        if new != old and old.start >= time - HAIR:
            removed.append(old)
            added.append(new)
        elif new != old and old.end > time + HAIR:
            removed.append(old)
            added += [old._replace(end=time), new._replace(id=new_id(), start=time)]
    return _retraced("", data, boxes).then(Edit.of("", removed, added))


def _recast(old: Segment | Link, parts: Mapping[int, int]) -> Segment | Link:
    if isinstance(old, Link):
        one, other = sorted(parts.get(person, person) for person in (old.one, old.other))
        return old._replace(one=one, other=other)
    person, recipient = (parts.get(one, one) for one in (old.person, old.recipient))
    return old._replace(person=person, recipient=NOBODY if recipient == person else recipient)


def join(scheme: Scheme, data: RecordingData, chosen: Sequence[int]) -> Edit:
    """Make several people one: whoever has channels, or else the first seen. Where they overlap, the later counts."""
    if len(chosen) < 2 or len(set(chosen) & set(data.wearers)) > 1:
        raise KinegraphError("Select two or more people to join, of whom at most one has channels.")
    order = sorted(chosen, key=lambda p: (p not in data.wearers, [box.time for box in _boxes(data, p)[:1]]))
    draft, kept = Draft(scheme, data), order[0]
    for gone in order[1:]:
        now = draft.data
        seen = now.tracks[gone].spans.tolist() if gone in now.tracks else []
        boxes = [*_outside(now, kept, seen), *_boxes(now, gone)]
        steps = [people.delete(now, [gone]), _retraced("", now, {kept: boxes})]
        draft.change([record for step in steps for record in step.removed], steps[1].added)
        moved = [_recast(old, {gone: kept}) for old in steps[0].removed if isinstance(old, Segment | Link)]
        aimed = {segment.id for segment in steps[0].added}
        for new in sorted(moved, key=lambda one: one.id not in aimed):
            if isinstance(new, Link):
                if new.one != new.other:
                    links.write(draft, new)
            elif new.start == new.end or new.id in aimed:
                draft.change(added=[new])
            else:
                draft.write(new)
    return draft.edit(f"Join {named(data, order)}")
