"""The user's labels that a model which did not see them is sure are something else."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from kinegraph.core.progress import Progress, silent
from kinegraph.core.project.lane import LaneKey
from kinegraph.core.project.prediction import Prediction
from kinegraph.core.project.recording import RecordingData
from kinegraph.core.project.records import HAIR
from kinegraph.core.project.scheme import Scheme
from kinegraph.core.review.item import Item

_LEAST_CONFIDENCE = 0.6
_LEAST_SHARE = 0.5
"""Of the user's segment, unless the model's lies inside it. Less is only a boundary placed differently."""


def disputes(
    scheme: Scheme,
    recordings: Sequence[RecordingData],
    held_out: Callable[[RecordingData], Prediction],
    skipped: Sequence[Item] = (),
    progress: Progress = silent,
) -> list[Item]:
    """The likeliest mistakes first: the model is sure, and disputes much of the segment."""
    found: list[tuple[float, Item]] = []
    kept: dict[tuple[int, LaneKey, int], list[Item]] = defaultdict(list)
    for item in skipped:
        kept[item.recording, item.lane, item.own].append(item)
    for done, data in enumerate(recordings):
        progress(done / len(recordings), "Looking for disputed labels")
        prediction = held_out(data)
        for key, lane in data.lanes.items():
            if scheme.tiers[key.tier].given:
                continue
            said = prediction.lane(key.person, key.tier)
            sure = said[said["confidence"] >= _LEAST_CONFIDENCE]
            for label, first, last, confidence in sure[["label", "start", "end", "confidence"]].tolist():
                for own in lane.overlapping(first, last):
                    start, end = max(first, own.start), min(last, own.end)
                    share = (end - start) / (own.end - own.start)
                    passed = kept.get((data.id, key, own.label), [])
                    if (
                        own.label != label
                        and own.source != "accepted"
                        and (share >= _LEAST_SHARE or end - start >= 0.9 * (last - first))
                        and not any(one.start < end - HAIR and start < one.end - HAIR for one in passed)
                    ):
                        if share > 0.9:
                            start, end = own.start, own.end
                        item = Item(data.id, *key[:2], start, end, confidence, own.label, label, key.rater)
                        found.append((confidence * share**0.5, item))
    return [item for _, item in sorted(found, key=lambda pair: -pair[0])]
