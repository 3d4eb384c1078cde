"""A file's segments, as changes to the project."""

import math
from functools import cache
from operator import attrgetter

from kinegraph.core.bulk import grouped, paced
from kinegraph.core.formats import limits
from kinegraph.core.formats.contents import Contents, Named, Span
from kinegraph.core.formats.placing.draft import Draft, origin_of
from kinegraph.core.formats.placing.overlay import overlaid, united
from kinegraph.core.formats.syntax.cells import shown
from kinegraph.core.project.lane import LaneKey, lane_of
from kinegraph.core.project.recording import RecordingData
from kinegraph.core.project.records import HAIR, NOBODY, Label, Segment, new_id


def place_spans(draft: Draft, contents: Contents, labels: dict[Named, Label], own: int = NOBODY) -> None:
    """`own` is the recording of a file that holds channels as well as labels."""
    by_name = grouped(contents.spans, attrgetter("recording"))
    recordings = {"": own} if own else draft.recordings_for(by_name or contents.aliases, contents)
    for name, spans in by_name.items():
        _place(draft, recordings[name], spans, contents, labels)


def _place(
    draft: Draft, recording: int, spans: list[Span], contents: Contents, labels: dict[Named, Label]
) -> None:
    data = draft.data(recording)
    shift = (
        sum(m.offset for m in data.media if m.path == str(draft.path) and m.person == data.wearers[0])
        if contents.channels
        else 0.0
    )
    spans = _on_clock(draft, data, spans, shift)
    of_scene = {tier.name for tier in draft.scheme.owned_by("scene")}
    people = draft.people(
        recording, (s.person for s in spans if s.tier not in of_scene), not contents.blank_is_someone
    )
    recipients = {"": NOBODY} | draft.people(recording, (s.recipient for s in spans if s.recipient), False)
    lines, segments = {}, []
    for span in paced(spans, draft.pulse):
        label = labels[span.tier, span.label]
        person = NOBODY if span.tier in of_scene else people[span.person]
        end = span.start if span.end - span.start < 2 * HAIR else span.end
        rater = span.rater or draft.options.rater
        segments.append(
            Segment(
                new_id(),
                recording,
                person,
                label.tier,
                label.id,
                span.start,
                end,
                span.source,
                rater,
                span.note,
                recipients[span.recipient],
            )
        )
        lines[segments[-1].id] = span.line
    add_segments(draft, recording, segments, lines, contents.precision)
    last = max(span.end for span in spans)
    if not data.media:
        frames = min(limits.FRAMES, math.ceil((last - HAIR) * data.recording.rate))
        draft.lengthen(recording, frames)
    elif outside := [s for s in spans if s.start > data.span[1] + HAIR or s.end < data.span[0] - HAIR]:
        draft.note(
            f"{len(outside):,} of its {len(spans):,} segments for {data.name} lie outside the recording, which runs "
            f"from {shown(data.span[0])} to {shown(data.span[1])} s. Check that their times are in seconds"
        )


def _on_clock(draft: Draft, data: RecordingData, spans: list[Span], shift: float) -> list[Span]:
    """Dates and epoch stamps are counted from the recording's origin."""
    origin = origin_of(data)
    placed = []
    for span in paced(spans, draft.pulse):
        if span.end < span.start - HAIR:
            raise draft.error(
                f"{span.label} ends at {shown(span.end)} s, before its start at {shown(span.start)} s",
                span.line,
            )
        if span.start > limits.SECONDS and origin is not None:
            span = span._replace(start=round(span.start - origin, 6), end=round(span.end - origin, 6))
        elif shift:
            span = span._replace(start=span.start + shift, end=span.end + shift)
        if not -limits.SECONDS <= span.start <= span.end + HAIR <= limits.SECONDS:
            raise draft.error(
                f"this time is a date, or years long, and does not fit {data.name}. Give seconds on its clock",
                span.line,
            )
        placed.append(span)
    return placed


def add_segments(
    draft: Draft,
    recording: int,
    segments: list[Segment],
    lines: dict[int, int],
    precision: float,
    join: bool = False,
) -> None:
    """`lines` says where in the file each segment came from. With `join`, equal labels that touch become one."""
    data, title = draft.data(recording), draft.scheme.title

    def described(segment: Segment) -> str:
        return (
            f"{title(segment.label)} ({shown(round(segment.start, 3))} to {shown(round(segment.end, 3))} s)"
        )

    def within(one: Segment, other: Segment) -> Exception:
        where = f" of line {lines[one.id]}" if lines[one.id] else ""
        return draft.error(
            f"in {data.name}, {described(other)} overlaps {described(one)}{where}. "
            "A tier holds one label at a time: put them on separate tiers, or give them different raters",
            lines[other.id],
        )

    def against(old: Segment, new: Segment) -> Exception:
        return draft.error(
            f"{described(new)} overlaps {described(old)}, which {data.name} already has. Give --rater NAME to keep "
            "both as different raters' labels, or --replace to overwrite",
            lines[new.id],
        )

    points = grouped(data.points, lambda point: (lane_of(point), round(point.start / precision)))
    removed: list[Segment] = []
    added: list[Segment] = []
    for segment in paced((s for s in segments if s.end <= s.start), draft.pulse):
        key = lane_of(segment)
        tick = round(segment.start / precision)
        near = [point for step in (-1, 0, 1) for point in points[key, tick + step]]
        if not any(_same_point(point, segment, precision) for point in near):
            points[key, tick].append(segment)
            added.append(segment)
    for key, incoming in grouped([s for s in segments if s.end > s.start], lane_of).items():
        draft.pulse()
        lane = united(incoming, within, join)
        if len(lane) < len(incoming) and not join:
            draft.note("segments that overlap and have the same label were joined")
        going, coming = overlaid(
            data.lane(LaneKey(*key)).segments, lane, draft.options.replace, precision, against
        )
        removed += going
        added += coming
    draft.change(recording, removed, added)
    _note_broken_rules(draft, recording)


def _note_broken_rules(draft: Draft, recording: int) -> None:
    """Labels that the scheme does not allow together are the user's to settle, so they are kept."""
    scheme, data = draft.scheme, draft.data(recording)
    pairs = {(scheme.labels[rule.one].tier, scheme.labels[rule.other].tier) for rule in scheme.rules}
    pairs |= {(tier.id, scheme.labels[tier.parent].tier) for tier in scheme.tiers.values() if tier.parent}
    conflict = cache(scheme.conflict)
    for key, lane in data.lanes.items():
        for other in (data.lane(key._replace(tier=second)) for first, second in pairs if first == key.tier):
            for one in paced(lane.segments, draft.pulse):
                for two in other.overlapping(one.start, one.end):
                    if conflict(one.label, two.label):
                        draft.note(
                            f"in {data.name} at {shown(round(max(one.start, two.start), 3))} s, the scheme does not "
                            f"allow {scheme.title(one.label)} with {scheme.title(two.label)}. Both were kept"
                        )
                        return


def _same_point(one: Segment, other: Segment, precision: float) -> bool:
    return (
        one.label == other.label
        and abs(one.start - other.start) <= precision
        and other.recipient in (NOBODY, one.recipient)
    )
