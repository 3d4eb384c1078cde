"""Labelling: the edits that put segments on the timeline and change them."""

from collections.abc import Iterable, Sequence
from typing import Literal

from kinegraph.core.editing.draft import Draft
from kinegraph.core.errors import KinegraphError
from kinegraph.core.project.edit import Edit
from kinegraph.core.project.lane import LaneKey, gaps
from kinegraph.core.project.recording import RecordingData
from kinegraph.core.project.records import HAIR, NOBODY, Segment, Source, new_id
from kinegraph.core.project.scheme import Scheme

Side = Literal["start", "end"]


def new_segment(
    scheme: Scheme,
    data: RecordingData,
    person: int,
    label: int,
    start: float,
    end: float,
    source: Source = "drawn",
    rater: str = "",
) -> Segment:
    """A segment that belongs to the person, or to the scene if its label's tier does."""
    tier = scheme.tiers[scheme.labels[label].tier]
    owner = NOBODY if tier.owner == "scene" else person
    return Segment(new_id(), data.id, owner, tier.id, label, float(start), float(end), source, rater)


def write(scheme: Scheme, data: RecordingData, segments: Iterable[Segment], title: str) -> Edit:
    """Put segments over whatever is there. Those of no length become point events."""
    draft = Draft(scheme, data)
    for segment in segments:
        if segment.end > segment.start + HAIR:
            draft.write(segment)
        else:
            draft.change(added=[segment._replace(end=segment.start)])
    return draft.edit(title)


def relabel(scheme: Scheme, data: RecordingData, segments: Iterable[Segment], label: int) -> Edit:
    """Give segments another label of their tier. Their notes and recipients stay."""
    draft = Draft(scheme, data)
    for old in segments:
        new = old._replace(label=label, source="drawn")
        draft.change([old], [new])
        if new.end > new.start:
            draft.settle(new)
    return draft.edit(f"Relabel as {scheme.labels[label].name}")


def amend(scheme: Scheme, data: RecordingData, old: Segment, new: Segment) -> Edit:
    """Change a segment's label, times, note or recipient. Whatever it then covers gives way."""
    if (new.label, new.start, new.end) == (old.label, old.start, old.end):
        return Edit.of("Change a note or recipient", [old], [new])
    if old.end > old.start and new.end <= new.start + HAIR:
        raise KinegraphError("The end must come after the start.")
    draft = Draft(scheme, data)
    draft.change([old])
    for start, end in gaps([(new.start, new.end)], old.start, old.end):
        draft.orphan(old, start, end)
    if new.end > new.start:
        for other in draft.data.lane(LaneKey.of(new)).overlapping(new.start, new.end):
            draft.cut(other, new.start, new.end)
        draft.settle(new)
    draft.change(added=[new._replace(source="drawn")])
    return draft.edit(f"Change {scheme.labels[old.label].name}")


def erase(scheme: Scheme, data: RecordingData, keys: Iterable[LaneKey], start: float, end: float) -> Edit:
    draft = Draft(scheme, data)
    for key in keys:
        draft.erase(key, start, end)
    return draft.edit("Clear a range")


def delete(scheme: Scheme, data: RecordingData, segments: Sequence[Segment]) -> Edit:
    draft = Draft(scheme, data)
    draft.change(segments)
    for segment in segments:
        draft.orphan(segment, segment.start, segment.end)
    what = scheme.labels[segments[0].label].name if len(segments) == 1 else f"{len(segments)} segments"
    return draft.edit(f"Delete {what}")


def move_boundary(scheme: Scheme, data: RecordingData, segment: Segment, side: Side, time: float) -> Edit:
    """Move one end of a segment. A neighbour that touches it follows, and both keep at least a frame."""
    if segment.start == segment.end:
        return Edit.of("Move a point event", [segment], [segment._replace(start=time, end=time)])
    lane, old = data.lane(LaneKey.of(segment)), getattr(segment, side)
    index = lane.segments.index(segment) + (side == "end")
    before = lane.segments[index - 1] if index else None
    after = lane.segments[index] if index < len(lane.segments) else None
    low, high = min(data.span[0], old), max(data.span[1], old)
    if before and before.end < old - HAIR:
        low, before = before.end, None
    if after and after.start > old + HAIR:
        high, after = after.start, None
    low = min(before.start + data.step, old) if before else low
    high = max(after.end - data.step, old) if after else high
    time = float(min(max(time, low), high))
    draft = Draft(scheme, data)
    draft.change(
        [one for one in (before, after) if one],
        [one for one in (before and before._replace(end=time), after and after._replace(start=time)) if one],
    )
    grown, shrunk = (before, after) if time > old else (after, before)
    start, end = sorted((old, time))
    if shrunk and not (grown and grown.label == shrunk.label):
        draft.orphan(shrunk, start, end)
    if grown and end > start:
        draft.settle(grown._replace(start=start, end=end))
    return draft.edit("Move a boundary")


def split(segments: Iterable[Segment], time: float) -> Edit:
    inside = [segment for segment in segments if segment.start + HAIR < time < segment.end - HAIR]
    if not inside:
        raise KinegraphError("Put the playhead inside a segment to split it.")
    halves = [
        half for s in inside for half in (s._replace(end=time), s._replace(id=new_id(), start=time, note=""))
    ]
    return Edit.of("Split", inside, halves)


def merge(scheme: Scheme, data: RecordingData, segments: Sequence[Segment]) -> Edit:
    """One segment from the first of a lane's segments to the last, with the first's label and every note."""
    if len(segments) < 2 or len({LaneKey.of(segment) for segment in segments}) > 1:
        raise KinegraphError("Select two or more segments of one lane to merge them.")
    start, end = min(s.start for s in segments), max(s.end for s in segments)
    parts = data.lane(LaneKey.of(segments[0])).overlapping(start, end)
    if len(parts) < 2:
        raise KinegraphError("Point events cannot be merged. Select segments that have a length.")
    notes = "; ".join(dict.fromkeys(part.note for part in parts if part.note))
    merged = parts[0]._replace(end=parts[-1].end, note=notes, source="drawn")
    draft = Draft(scheme, data)
    draft.change(parts, [merged])
    draft.settle(merged)
    return draft.edit("Merge")
