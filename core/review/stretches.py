"""A recording cut into the stretches that can be asked about, with what the user and the model say of each."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from kinegraph.core.arrays import Array, runs
from kinegraph.core.project.lane import covering
from kinegraph.core.project.prediction import Prediction
from kinegraph.core.project.recording import RecordingData
from kinegraph.core.project.records import HAIR, NOBODY
from kinegraph.core.project.scheme import Scheme
from kinegraph.core.review import looks
from kinegraph.core.review.item import company

SECONDS = 3.0
"""A stretch of motion is long enough to tell what it is, and no longer."""
_FEWEST_SAMPLES = 10
_FRAME_SECONDS = 1 / 3
"""A frame of people in boxes stands for at least this long."""
_PROBES = 10

STRETCH = np.dtype(
    [
        ("recording", "i8"),
        ("person", "i8"),  # with the tier, the lane of which the model is least sure
        ("tier", "i8"),
        ("start", "f8"),
        ("end", "f8"),
        ("doubt", "f4"),  # the chance that the model is wrong in what is still unlabelled
        ("open", "f4"),  # the share that is still unlabelled
        ("crowd", "f4"),  # how many people, and the scene, it asks about
    ]
)


class Stretches(NamedTuple):
    """N stretches of one wearer, or N frames of a recording's people in boxes."""

    rows: Array
    labels: Array
    """(N, labels of the scheme): the share of each, the user's or else the model's."""
    looks: dict[str, Array]


def bounds(data: RecordingData, boxes: bool) -> tuple[Array, Array]:
    """The starts and ends of a recording's frames of people in boxes, or of its stretches of motion."""
    if boxes:
        hop = max(data.recording.stride, round(_FRAME_SECONDS / data.step))
        frames, clock = data.scene_frames(), np.append(data.frame_times, data.time_of(data.frames))
        frames = frames[runs(frames // hop)[0]]
        return clock[frames], clock[np.minimum(frames + hop, np.append(frames[1:], data.frames))]
    first, last = data.span
    length = data.step * max(_FEWEST_SAMPLES, round(SECONDS / data.step))
    starts = np.arange(first, last - data.step / 2, length)
    return starts, np.append(starts[1:], last)


def cut(scheme: Scheme, data: RecordingData, prediction: Prediction) -> Iterator[Stretches]:
    tracked = data.tracked
    if tracked:
        starts, ends = bounds(data, boxes=True)
        if len(starts):
            found = _read(scheme, data, prediction, company(data, NOBODY), starts, ends, starts[:, None])
            yield Stretches(*found, looks.of_frames(data, starts))
    for person in [person for person in data.wearers if person not in tracked]:
        starts, ends = bounds(data, boxes=False)
        probes = starts[:, None] + (ends - starts)[:, None] * (np.arange(_PROBES) + 0.5) / _PROBES
        rows, labels = _read(scheme, data, prediction, company(data, person), starts, ends, probes)
        seen = looks.of_motion(data, person, starts, ends)
        kept = np.isfinite(list(seen.values())).any(axis=0)
        yield Stretches(rows[kept], labels[kept], {name: values[kept] for name, values in seen.items()})


def _read(
    scheme: Scheme,
    data: RecordingData,
    prediction: Prediction,
    people: Sequence[int],
    starts: Array,
    ends: Array,
    probes: Array,
) -> tuple[Array, Array]:
    """`Stretches.rows` and `Stretches.labels`, from the times `probes` (N, P)."""
    rows, ids = np.zeros(len(starts), STRETCH), np.array([0, *sorted(scheme.labels)])
    rows["recording"], rows["start"], rows["end"] = data.id, starts, ends
    labels, least = np.zeros((len(rows), len(ids)), np.float32), np.full(len(rows), np.inf)
    count = probes.shape[1]
    predicted = any(person in people for person, _ in prediction.lanes)
    for person in people:
        near, present = _presence(data, person, probes)
        times = probes[near].ravel()
        asked, unlabelled, sure = np.zeros(len(times), bool), np.zeros(len(times), bool), np.ones(len(times))
        for tier in scheme.owned_by("person" if person else "scene"):
            if tier.given:
                continue
            own, lane = data.labels_at(person, tier.id, times), prediction.lane(person, tier.id)
            index = covering(lane, times)
            said, confidence = np.append(lane["label"], 0)[index], np.append(lane["confidence"], 0)[index]
            applies = (said > 0 if predicted else present & (not tier.parent)) | (own > 0)
            blank = applies & (own == 0)
            asked |= applies
            unlabelled |= blank
            sure *= np.where(blank, confidence, 1)
            columns = ids.searchsorted(np.where(own, own, said))
            np.add.at(labels, (near.repeat(count), columns), 1)
            worst = np.where(blank, confidence, 2).reshape(probes[near].shape).mean(axis=1)
            worse = worst < least[near]
            rows["person"][near[worse]], rows["tier"][near[worse]] = person, tier.id
            least[near[worse]] = worst[worse]
        steps = prediction.steps[prediction.steps["person"] == person]
        if len(steps):
            sure = steps["confidence"][(steps["start"].searchsorted(times + HAIR, "right") - 1).clip(0)]
        for name, values in (("crowd", asked), ("open", unlabelled), ("doubt", unlabelled * (1 - sure))):
            rows[name][near] += values.reshape(probes[near].shape).mean(axis=1)
    for name in ("open", "doubt"):
        rows[name] /= rows["crowd"].clip(1e-6)
    return rows, labels[:, 1:] / (rows["crowd"].clip(1e-6) * count)[:, None]


def _presence(data: RecordingData, person: int, probes: Array) -> tuple[Array, Array]:
    """The stretches in which someone may be in view, and whether they are at each of those stretches' probes."""
    if person not in data.tracks or data.tracks[person].suggested:
        return np.arange(len(probes)), np.ones(probes.size, bool)
    spans = data.tracks[person].spans
    near = np.arange(*probes[:, 0].searchsorted([spans["start"][0] - HAIR, spans["end"][-1]]))
    return near, covering(spans, probes[near].ravel()) >= 0
