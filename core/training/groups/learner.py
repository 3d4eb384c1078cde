"""The group model's side of the contract in `learner`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from kinegraph.core.errors import KinegraphError
from kinegraph.core.evaluation.folds import Span, sources
from kinegraph.core.features.motion.describer import Describer
from kinegraph.core.groups.model import GroupActivityModel
from kinegraph.core.groups.scenes import Scenes, Tiers
from kinegraph.core.groups.settings import Settings
from kinegraph.core.progress import Progress, part
from kinegraph.core.project.prediction import Prediction
from kinegraph.core.project.recording import RecordingData
from kinegraph.core.project.records import NOBODY
from kinegraph.core.project.results import Model
from kinegraph.core.project.scheme import Scheme
from kinegraph.core.segmenter.saving import pack, unpack
from kinegraph.core.structure import Structure
from kinegraph.core.training.groups.moves import describer_for, moves
from kinegraph.core.training.groups.samples import (
    Sample,
    Vocabulary,
    joined,
    prediction,
    said_spans,
    sample,
    split,
)
from kinegraph.core.training.learner import Fit, Method
from kinegraph.core.wording import counted


class Senses(NamedTuple):
    """What a model reads besides boxes."""

    appearance: str | None
    motion: Describer | None

    def describe(self, found: Sample, progress: Progress) -> Sample:
        scenes = found.scenes
        if self.motion:
            scenes = replace(scenes, motion=moves(found, self.motion, progress))
        if self.appearance and found.data.pictures:
            from kinegraph.core.training.groups.looks import looks  # OpenCV is slow to import

            scenes = replace(scenes, appearance=looks(found, self.appearance, progress))
        return replace(found, scenes=scenes)


def obstacle(scheme: Scheme, recordings: Sequence[RecordingData]) -> str:
    used: dict[int, set[int]] = {tier.id: set() for tier in scheme.tiers.values() if not tier.given}
    for data in recordings:
        if data.links:
            return ""
        owners = {NOBODY, *data.tracked}
        for key, lane in data.lanes.items():
            if key.tier in used and key.person in owners:
                used[key.tier].update(lane.spans["label"].tolist())
                if len(used[key.tier]) > 1:
                    return ""
    return (
        "Give the people in boxes at least two different actions, or their scenes two different activities."
    )


def fit(
    scheme: Scheme,
    recordings: Sequence[RecordingData],
    method: Method,
    progress: Progress,
    previous: Model | None,
    hold_out: bool = True,
) -> Fit:
    """Learn afresh: with appearance cached, a warm start would save little, and would leak into the held-out score."""
    vocabulary = Vocabulary.of(scheme)
    labelled = [data for data in recordings if len(said_spans(vocabulary, data))]
    appearance = None
    if any(data.pictures for data in labelled):
        from kinegraph.core.features.appearance import preferred  # OpenCV is slow to import

        appearance = preferred()
    senses = Senses(appearance, describer_for(labelled, progress))
    samples, reading = [], 0.6 if appearance else 0.2
    for number, data in enumerate(labelled):
        report = part(progress, reading * number / len(labelled), reading * (number + 1) / len(labelled))
        report(0, f"Reading {data.name}")
        found = sample(vocabulary, scheme, data, around=said_spans(vocabulary, data))
        samples.append(senses.describe(found, report))
    samples = [one for one in samples if len(one.scenes.times)]
    if not samples:
        raise KinegraphError(
            "No label or link falls on a frame in which someone has a box. Label people in view."
        )
    parts = [one.scenes for one in samples]
    scenes = joined(parts)
    source = sources(scheme, (one.data for one in samples))
    numbers = {source(one.data): number for number, one in enumerate(samples)}
    units = np.array([numbers[source(one.data)] for one in samples])[scenes.recording]
    estimator = GroupActivityModel(vocabulary.tiers(scheme), Settings(method))
    estimator.fit(scenes, units, part(progress, reading, 0.95), hold_out)
    held_out, results = {}, split(estimator.held_out_, parts) if estimator.held_out_ else []
    for one, result in zip(samples, results, strict=False):
        progress(0.95, "Scoring the held-out labels")
        held_out[one.data.id] = prediction(vocabulary, scheme, one, result)
    values, arrays = estimator.save()
    model = Model(
        values | vocabulary.to_json() | senses._asdict() | {"motion": pack(senses.motion, arrays)}, arrays
    )
    return Fit(model, held_out, _summary(estimator, scenes, senses))


def predict(
    model: Model,
    scheme: Scheme,
    data: RecordingData,
    progress: Progress,
    wanted: Sequence[Span] | None = None,
) -> Prediction:
    vocabulary, estimator = restore(model, scheme)
    found = read(model, scheme, data, part(progress, 0, 0.6), wanted)
    if not len(found.scenes.times):
        return Prediction()
    return prediction(vocabulary, scheme, found, estimator.predict(found.scenes, part(progress, 0.6, 1)))


def restore(model: Model, scheme: Scheme) -> tuple[Vocabulary, GroupActivityModel]:
    """A kept model, under the scheme as it now is."""
    vocabulary = Vocabulary.from_json(model.settings)
    return vocabulary, GroupActivityModel.load(vocabulary.tiers(scheme), model.settings, model.arrays)


def read(
    model: Model,
    scheme: Scheme,
    data: RecordingData,
    progress: Progress,
    wanted: Sequence[Span] | None = None,
) -> Sample:
    """A recording with the features that `model` was trained on."""
    senses = Senses(model.settings["appearance"], unpack(model.settings["motion"], model.arrays, Describer))
    around = None if wanted is None else np.reshape(wanted, (-1, 2))
    return senses.describe(sample(Vocabulary.from_json(model.settings), scheme, data, around), progress)


def _summary(estimator: GroupActivityModel, scenes: Scenes, senses: Senses) -> str:
    taught = (scenes.labels[:, estimator.states_.scored] >= 0).sum(axis=1) > 0
    if scenes.links is not None:
        taught[scenes.links[:, :2]] = True
    frames = np.unique(scenes.frame[taught])
    amount = (
        f"{counted(len(frames), 'frame')} in {counted(len(np.unique(scenes.recording[frames])), 'recording')}"
    )
    looks = "outlines (HOG)" if senses.appearance == "hog" else senses.appearance
    inputs = ["boxes", *([looks] if looks else []), *(["motion"] if senses.motion else [])]
    return f"{amount}, from {' and '.join(inputs)}"


def warm_up() -> None:
    frame = np.repeat(np.arange(4), 3)
    boxes = np.c_[np.arange(12.0) % 3 * 20, np.zeros(12), np.full((12, 2), (20, 50))]
    labels = np.arange(4)[:, None] % 2
    scenes = Scenes(
        np.arange(4) // 2,
        np.arange(4.0),
        frame,
        np.arange(12) % 3,
        boxes,
        labels[frame],
        labels,
        np.array([[0, 1, 1]]),
    )
    GroupActivityModel(Tiers(Structure((2, 2)))).fit(scenes).predict(scenes)
