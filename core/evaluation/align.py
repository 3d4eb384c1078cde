"""The user's labels and a prediction, side by side on the stretches over which neither changes."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from kinegraph.core.arrays import Array
from kinegraph.core.project.lane import labels_at
from kinegraph.core.project.prediction import Prediction
from kinegraph.core.project.recording import RecordingData
from kinegraph.core.project.scheme import Scheme


class Aligned(NamedTuple):
    """N stretches of one person, or of the scene, on K tiers. Labels are ids, and 0 where there is none."""

    person: int
    tiers: list[int]
    start: Array
    end: Array
    true: Array
    """(N, K). Every stretch has at least one."""
    predicted: Array

    @property
    def right(self) -> Array:
        """(N,): whether every labelled tier is right."""
        return np.asarray(((self.true == 0) | (self.true == self.predicted)).all(axis=1))


def align(scheme: Scheme, data: RecordingData, prediction: Prediction) -> Iterator[Aligned]:
    """For everyone whom the prediction speaks of. Given tiers and labels accepted from a model are not truth."""
    truth = data.keeping(lambda annotation: annotation.source != "accepted")
    for person in dict.fromkeys(person for person, _ in prediction.lanes):
        lanes = {key: lane for key, lane in truth.lanes.items() if key.person == person}
        tiers = [
            t.id for t in scheme.tiers.values() if not t.given and any(key.tier == t.id for key in lanes)
        ]
        if not tiers:
            continue
        spans = [*(lane.spans for lane in lanes.values()), *(prediction.lane(person, tier) for tier in tiers)]
        cuts = np.unique(np.concatenate([rows[side] for rows in spans for side in ("start", "end")]).round(6))
        middles = (cuts[:-1] + cuts[1:]) / 2
        true = np.stack([truth.labels_at(person, tier, middles) for tier in tiers], axis=1)
        predicted = np.stack([labels_at(prediction.lane(person, tier), middles) for tier in tiers], axis=1)
        known = true.any(axis=1)
        yield Aligned(person, tiers, cuts[:-1][known], cuts[1:][known], true[known], predicted[known])


def joint_accuracy(aligned: Iterable[Aligned]) -> float | None:
    """The share of the labelled time over which every labelled tier is right."""
    right = total = 0.0
    for part in aligned:
        lengths = part.end - part.start
        right, total = right + lengths[part.right].sum(), total + lengths.sum()
    return float(right / total) if total else None
