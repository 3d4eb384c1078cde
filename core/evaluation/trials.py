"""Fitting a model without a fold and predicting that fold. What comes of it is kept in the cache."""

import hashlib
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from kinegraph.core import cache
from kinegraph.core.arrays import Array
from kinegraph.core.batch.workers import EVERY_CORE, Workers
from kinegraph.core.evaluation import folds
from kinegraph.core.evaluation.folds import Fold
from kinegraph.core.formats.media import current_digest, whereabouts
from kinegraph.core.parallel import side_by_side
from kinegraph.core.progress import Progress, part
from kinegraph.core.project.prediction import Prediction
from kinegraph.core.project.recording import RecordingData
from kinegraph.core.project.scheme import Scheme
from kinegraph.core.training.learner import Method, by_kind, learner

Pair = tuple[RecordingData, Prediction]
"""Held-out labels, and what was predicted in their place."""


class Trial(NamedTuple):
    fold: Fold
    seconds: float = np.inf
    """The most labelled time that its model may learn from."""


class Outcome(NamedTuple):
    seconds: float
    """Of labels that were learned from. 0 if nothing could be learned."""
    predictions: dict[int, Prediction]
    """For each recording that the fold scores, in the fold's order."""


class Study:
    """Labelled recordings on which to run trials. On `EVERY_CORE` they run on threads, which report their progress."""

    def __init__(
        self, scheme: Scheme, recordings: Sequence[RecordingData], method: Method, workers: Workers
    ) -> None:
        self.scheme, self.recordings, self._method, self._workers = scheme, recordings, method, workers

    def outcomes(self, trials: Sequence[Trial], progress: Progress, doing: str) -> list[Outcome]:
        progress(0, doing)
        kept = cache.cached(
            ("trials", self._fingerprint, trials), lambda: _packed(self._run(trials, progress, doing))
        )
        return _unpacked(kept, trials)

    def paired(self, trial: Trial, outcome: Outcome) -> list[Pair]:
        truths = folds.truths(self.scheme, self.recordings, trial.fold)
        return [(data, outcome.predictions[data.id]) for data in truths]

    def _run(self, trials: Sequence[Trial], progress: Progress, doing: str) -> list[Outcome]:
        tasks = [partial(_attempt, self.scheme, self.recordings, self._method, one) for one in trials]
        if self._workers != EVERY_CORE:
            ended = dict(self._workers.run(tasks, progress, doing))
            return [ended[index] for index in range(len(tasks))]
        for kind in by_kind(self.recordings):
            learner(kind)  # the limit reaches only the libraries that are loaded
        with threadpool_limits(1):  # set around all the threads, or the first to end would lift it
            return side_by_side(tasks, lambda done, _: progress(done, doing))

    @cached_property
    def _fingerprint(self) -> str:
        """A hash of all that an outcome depends on, the program included."""
        scheme, digest = self.scheme, hashlib.sha256()
        digest.update(
            repr((cache.program(), self._method, scheme.tiers, scheme.labels, scheme.rules)).encode()
        )
        for data in self.recordings:
            digest.update(repr(list(_content(data))).encode())
        return digest.hexdigest()


def _content(data: RecordingData) -> Iterator[object]:
    """The records of a recording, and the present state of the files that a model reads."""
    yield data.recording, data.people, data.media, data.segments, data.links
    yield [data.tracks[person].boxes for person in data.tracked]
    for media in data.media:
        if (media.kind == "channels" or data.tracked) and whereabouts(data.folder, media):
            yield media.id, current_digest(data, media)
    if data.tracked and data.pictures:
        from kinegraph.core.features.appearance import preferred  # OpenCV is slow to import

        yield preferred()


def _attempt(
    scheme: Scheme, recordings: Sequence[RecordingData], method: Method, trial: Trial, progress: Progress
) -> Outcome:
    """Each kind of model is fitted afresh, and predicts only where the fold has labels, which it is not shown."""
    scored = trial.fold.scored
    taught = folds.thinned(scheme, folds.training(scheme, recordings, trial.fold), trial.seconds)
    wanted = {
        data.id: folds.labelled_spans(scheme, data) for data in folds.truths(scheme, recordings, trial.fold)
    }
    hidden = by_kind([folds.within(scheme, data, []) for data in recordings if data.id in scored])
    kinds = {
        kind: chosen
        for kind, chosen in by_kind(taught).items()
        if kind in hidden and not learner(kind).obstacle(scheme, chosen)
    }
    said: dict[int, list[Prediction]] = {recording: [] for recording in scored}
    for i, (kind, chosen) in enumerate(kinds.items()):
        ours, report = learner(kind), part(progress, i / len(kinds), (i + 1) / len(kinds))
        with threadpool_limits(1):  # so that sums come out the same wherever this runs
            model = ours.fit(scheme, chosen, method, part(report, 0, 0.8), None, hold_out=False).model
            for done, data in enumerate(hidden[kind]):
                share = 0.8 + 0.2 * done / len(hidden[kind])
                said[data.id].append(
                    ours.predict(model, scheme, data, part(report, share, share), wanted[data.id])
                )
    seconds = folds.labelled_seconds(scheme, taught) if kinds else 0.0
    return Outcome(seconds, {recording: Prediction.joined(parts) for recording, parts in said.items()})


def _packed(outcomes: Sequence[Outcome]) -> dict[str, Array]:
    """All the predictions end to end. Their steps are not scored, and are left out."""
    every = [one for outcome in outcomes for one in outcome.predictions.values()]
    whole = Prediction.joined(every)
    return {
        "learned_from": np.array([outcome.seconds for outcome in outcomes]),
        "segments": whole.segments,
        "edges": whole.edges,
        "segment_ends": np.cumsum([len(one.segments) for one in every], dtype=int),
        "edge_ends": np.cumsum([len(one.edges) for one in every], dtype=int),
    }


def _unpacked(kept: dict[str, Array], trials: Sequence[Trial]) -> list[Outcome]:
    every = map(
        Prediction,
        np.split(kept["segments"], kept["segment_ends"]),
        np.split(kept["edges"], kept["edge_ends"]),
    )
    return [
        Outcome(seconds, {recording: next(every) for recording in trial.fold.scored})
        for trial, seconds in zip(trials, kept["learned_from"].tolist(), strict=True)
    ]
