"""The user's labels where there are any, and the model's everywhere else."""

from collections import defaultdict
from operator import attrgetter
from typing import NamedTuple

from kinegraph.core.bulk import paced, unheard
from kinegraph.core.progress import Pulse
from kinegraph.core.project.lane import Lane, gaps
from kinegraph.core.project.prediction import Prediction
from kinegraph.core.project.recording import RecordingData
from kinegraph.core.project.records import HAIR, Segment


class Filled(NamedTuple):
    segment: Segment
    """Its id is 0 if it is the model's."""
    confidence: float | None
    """None if it is the user's."""


def filled(
    data: RecordingData, prediction: Prediction | None, one_rater: bool = False, pulse: Pulse = unheard
) -> list[Filled]:
    """The user's segments and point events, and the parts of predicted segments that no rater's segment covers.

    With `one_rater`, no two segments of a person and tier overlap: each rater only fills the gaps of those before.
    """
    found = [Filled(point, None) for point in data.points]
    above: dict[tuple[int, int], list[Lane]] = defaultdict(list)

    def uncovered(segment: Segment, confidence: float | None) -> list[Filled]:
        start, end = segment.start, segment.end
        taken = [
            (s.start, s.end)
            for lane in above[segment.person, segment.tier]
            for s in lane.overlapping(start, end)
        ]
        if not taken and end > start + HAIR:
            return [Filled(segment, confidence)]
        return [Filled(segment._replace(start=a, end=b), confidence) for a, b in gaps(taken, start, end)]

    for key, lane in sorted(data.lanes.items(), key=lambda item: item[0].rater):
        pulse()
        if one_rater and above[key.person, key.tier]:
            found += [piece for segment in lane.segments for piece in uncovered(segment, None)]
        else:
            found += [Filled(segment, None) for segment in lane.segments]
        above[key.person, key.tier].append(lane)
    predicted = prediction.segments.tolist() if prediction else []
    for person, tier, label, start, end, confidence in paced(predicted, pulse):
        found += uncovered(Segment(0, data.id, person, tier, label, start, end), confidence)
    return sorted(found, key=attrgetter("segment.start", "segment.end"))
