"""The user's labels and a prediction, side by side on the stretches over which neither changes."""

from collections import Counter
from collections.abc import Container, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from kinegraph.core.arrays import Array
from kinegraph.core.project.lane import covering, labels_at
from kinegraph.core.project.prediction import Prediction
from kinegraph.core.project.recording import RecordingData
from kinegraph.core.project.records import NOBODY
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
    slack: float
    """Stretches that are closer than this touch."""

    @property
    def right(self) -> Array:
        """(N,): whether every labelled tier is right."""
        return np.asarray(((self.true == 0) | (self.true == self.predicted)).all(axis=1))


def slack(data: RecordingData) -> float:
    """Other programs leave slivers between segments. One that is shorter than a frame does not part them."""
    return 0.9 * data.step


def truth_of(data: RecordingData) -> RecordingData:
    """Without the labels and links that were accepted from a model, which may not be used to score one."""
    return data.keeping(lambda annotation: annotation.source != "accepted")


def scored_tiers(predictions: Iterable[Prediction], recordings: Iterable[RecordingData]) -> set[int]:
    """The tiers that were learned. Where a single label has been used, a model could not be wrong."""
    used = {
        (key.tier, label)
        for data in recordings
        for key, lane in data.lanes.items()
        for label in np.unique(lane.spans["label"]).tolist()
    }
    choices = Counter(tier for tier, _ in used)
    return {tier for prediction in predictions for _, tier in prediction.lanes if choices[tier] > 1}


def align(
    scheme: Scheme,
    data: RecordingData,
    prediction: Prediction,
    scored: Container[int] | None = None,
    everyone: bool = False,
    out_of_view: bool = False,
) -> Iterator[Aligned]:
    """On the `scored` tiers, or on all that are not given, for those whom the prediction speaks of.

    With `everyone`, also for those whom a model could have spoken of, who are then wrong throughout.
    No model speaks of people in boxes while they have none, so that time counts only with `out_of_view`.
    """
    truth, tracked = truth_of(data), data.tracked
    people = [NOBODY, *data.wearers, *tracked] if everyone else [key[0] for key in prediction.lanes]
    wanted = [t.id for t in scheme.tiers.values() if not t.given and (scored is None or t.id in scored)]
    for person in dict.fromkeys(people):
        lanes = {key: lane for key, lane in truth.lanes.items() if key.person == person}
        tiers = [tier for tier in wanted if any(key.tier == tier for key in lanes)]
        if not tiers:
            continue
        spans = [*(lane.spans for lane in lanes.values()), *(prediction.lane(person, tier) for tier in tiers)]
        watched = (
            [] if out_of_view else [data.tracks[one].stays for one in tracked if person in (NOBODY, one)]
        )
        spans += watched
        cuts = np.unique(np.concatenate([rows[side] for rows in spans for side in ("start", "end")]).round(6))
        middles = (cuts[:-1] + cuts[1:]) / 2
        true = np.stack([truth.labels_at(person, tier, middles) for tier in tiers], axis=1)
        predicted = np.stack([labels_at(prediction.lane(person, tier), middles) for tier in tiers], axis=1)
        known = true.any(axis=1)
        if watched:
            known &= np.any([covering(stay, middles) >= 0 for stay in watched], axis=0)
        yield Aligned(
            person, tiers, cuts[:-1][known], cuts[1:][known], true[known], predicted[known], slack(data)
        )


def joint_accuracy(aligned: Iterable[Aligned]) -> float | None:
    """The share of the labelled time over which every labelled tier is right."""
    right = total = 0.0
    for part in aligned:
        lengths = part.end - part.start
        right, total = right + lengths[part.right].sum(), total + lengths.sum()
    return float(right / total) if total else None
