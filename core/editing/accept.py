"""Turning predictions into the user's labels. They stay marked as accepted, and never count as truth."""

from collections.abc import Container, Iterable

import numpy as np

from kinegraph.core.editing.draft import Draft, together
from kinegraph.core.editing.segments import new_segment
from kinegraph.core.progress import Progress, each, silent
from kinegraph.core.project.edit import Edit
from kinegraph.core.project.lane import gaps
from kinegraph.core.project.prediction import Prediction
from kinegraph.core.project.recording import RecordingData
from kinegraph.core.project.records import HAIR, NOBODY
from kinegraph.core.project.scheme import Scheme
from kinegraph.core.project.store import Project


def accept(
    scheme: Scheme,
    data: RecordingData,
    prediction: Prediction,
    span: tuple[float, float] = (-np.inf, np.inf),
    people: Container[int] | None = None,
    tiers: Container[int] | None = None,
    confidence: float = 0.0,
) -> Edit:
    """Accept what is predicted within a span, for some people and tiers, with at least some confidence.

    It only fills gaps. No label of any rater gives way, even where the prediction is older and conflicts with it.
    """
    draft, rows = Draft(scheme, data), prediction.segments
    rows = rows[(rows["end"] > span[0] + HAIR) & (rows["start"] < span[1] - HAIR)]
    rows = rows[rows["confidence"] >= np.float32(confidence)]
    for person, tier, label, first, last, _ in np.sort(rows, order=["person", "tier", "start"]).tolist():
        if (
            (people is not None and person not in people)
            or (tiers is not None and tier not in tiers)
            or label not in scheme.labels
            or scheme.tiers[tier].given
            or (scheme.tiers[tier].owner == "scene") != (person == NOBODY)
        ):
            continue
        first, last = max(first, span[0]), min(last, span[1])
        closed = [
            (old.start, old.end)
            for key, lane in draft.data.lanes.items()
            if key.person == person or NOBODY in (key.person, person)
            for old in lane.overlapping(first, last)
            if (key.person, key.tier) == (person, tier) or scheme.conflict(old.label, label)
        ]
        for start, end in gaps(closed, first, last):
            draft.write(new_segment(scheme, data, person, label, start, end, "accepted"))
    return draft.edit("Accept predictions")


def accept_all(
    project: Project, confidence: float, recordings: Iterable[int] | None = None, progress: Progress = silent
) -> Edit:
    """One edit that accepts every prediction with at least some confidence, in some recordings or all."""
    scheme, present, steps = project.scheme(), {recording.id for recording in project.recordings()}, []
    chosen = [
        one for one in (project.results.predicted() if recordings is None else recordings) if one in present
    ]
    for data in map(project.load, each(chosen, progress, "Accepting predictions")):
        steps.append(accept(scheme, data, project.results.prediction(scheme, data), confidence=confidence))
    return together(f"Accept predictions of {confidence:.0%} or more", steps)
