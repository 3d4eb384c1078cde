"""Unlabelled means unknown. These edits let the user say that it means `none` instead."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from kinegraph.core.editing.draft import Draft, together
from kinegraph.core.editing.people import present
from kinegraph.core.editing.segments import new_segment
from kinegraph.core.progress import Progress, each, silent
from kinegraph.core.project.edit import Edit
from kinegraph.core.project.lane import Lane, LaneKey, gaps
from kinegraph.core.project.palette import NONE, new_label
from kinegraph.core.project.recording import RecordingData
from kinegraph.core.project.records import NOBODY, Label, Tier
from kinegraph.core.project.scheme import Scheme

TITLE = "Mark as complete"
MANY = 8
"""So many stretches, none touching another, are events and not a first few examples."""


def complete(scheme: Scheme, data: RecordingData, keys: Iterable[LaneKey], start: float, end: float) -> Edit:
    """Turn the gaps of some lanes into `none`, wherever the person is present and the scheme allows it."""
    draft = Draft(scheme, data)
    for key in keys:
        none = _none(draft.scheme, key.tier) or new_label(draft.scheme, key.tier, NONE)
        if none.id not in draft.scheme.labels:
            draft.change(added=[none])
        for first, last in gaps(_closed(draft, key, none, start, end), start, end):
            draft.write(new_segment(draft.scheme, data, key.person, none.id, first, last, rater=key.rater))
    return draft.edit(TITLE)


def _closed(draft: Draft, key: LaneKey, none: Label, start: float, end: float) -> list[tuple[float, float]]:
    """Where `none` may not go: the lane is labelled, or the person is absent, or the scheme forbids it."""
    scheme, data = draft.scheme, draft.data
    near = [
        segment
        for other, lane in data.lanes.items()
        if other.person in (key.person, NOBODY)
        for segment in lane.overlapping(start, end)
    ]
    closed = [(s.start, s.end) for s in near if s.tier == key.tier or scheme.conflict(s.label, none.id)]
    if parent := scheme.tiers[key.tier].parent:
        closed += gaps([(s.start, s.end) for s in near if s.label == parent], start, end)
    return closed + gaps(present(data, key.person, start, end), start, end)


def _none(scheme: Scheme, tier: int) -> Label | None:
    return next((label for label in scheme.labels_of(tier) if label.name.casefold() == NONE), None)


def lacking_none(scheme: Scheme, recordings: Sequence[RecordingData]) -> list[Tier]:
    """Tiers on which only isolated events are labelled, so that a model would see them everywhere."""
    lanes: dict[int, list[Lane]] = defaultdict(list)
    for data in recordings:
        for key, lane in data.lanes.items():
            if key.person not in data.tracks or key.person in data.wearers:
                lanes[key.tier].append(lane)

    def lacks(tier: Tier) -> bool:
        none, spans = _none(scheme, tier.id), [lane.spans for lane in lanes[tier.id]]
        if tier.parent or tier.given or any(none and none.id in rows["label"] for rows in spans):
            return False
        between = [gap for rows in spans for gap in rows["start"][1:] - rows["end"][:-1]]
        alone = len({label for rows in spans for label in rows["label"].tolist()}) == 1
        return len(between) >= (1 if alone or none else MANY) and min(between) > 0.1

    return [tier for tier in scheme.tiers.values() if lacks(tier)]


def complete_between(
    scheme: Scheme, recordings: Sequence[RecordingData], tier: int, progress: Progress = silent
) -> Edit:
    """In every recording, mark a tier as complete from its first label to its last."""
    steps = []
    for data in each(recordings, progress, "Filling the gaps"):
        for key, lane in data.lanes.items():
            if key.tier == tier:
                steps.append(complete(scheme, data, [key], lane.segments[0].start, lane.segments[-1].end))
                scheme = scheme.after(steps[-1])
    return together(TITLE, steps)
