"""Cross-validation: models are fitted afresh without each fold, and predict it with its labels hidden."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from kinegraph.core.batch.workers import HERE, Workers
from kinegraph.core.errors import KinegraphError
from kinegraph.core.evaluation import folds
from kinegraph.core.evaluation.align import Aligned, align, joint_accuracy, spoken_tiers, truth_of
from kinegraph.core.evaluation.folds import Fold, Unit
from kinegraph.core.evaluation.scores import LabelScore, TierScore, score_tiers
from kinegraph.core.progress import Progress, part, silent
from kinegraph.core.project.prediction import Prediction
from kinegraph.core.project.recording import RecordingData
from kinegraph.core.project.scheme import Scheme
from kinegraph.core.project.store import Project
from kinegraph.core.statistics.together import moments
from kinegraph.core.training.learner import Method, kinds_for, learner
from kinegraph.core.training.runs import by_kind
from kinegraph.core.wording import counted, listed

SHARES = (0.125, 0.25, 0.5)
"""Of the training labels, for the learning curve."""


class NothingToScore(KinegraphError):
    """No label could be held out while others were learned from."""


class Point(NamedTuple):
    """Of the learning curve."""

    share: float
    seconds: float
    """The labelled time that a fold's model learned from, on average."""
    joint_accuracy: float


@dataclass(frozen=True)
class Evaluation:
    scheme: Scheme
    revision: int
    method: Method
    unit: Unit
    folds: list[float | None]
    """The joint accuracy on each."""
    joint_accuracy: float | None
    """None if only links are labelled."""
    tiers: dict[int, TierScore]
    links: LabelScore | None
    """Of `together`, over the pairs whom the user's links settle."""
    curve: list[Point]
    notes: list[str]

    @property
    def advice(self) -> str:
        """Whether more labels would help, by what the last doubling gained. Blank without a curve."""
        if len(self.curve) < 2:
            return ""
        gain = 100 * (self.curve[-1].joint_accuracy - self.curve[-2].joint_accuracy)
        found = f"The last doubling of the labels {'added' if gain >= 0 else 'lost'} {abs(gain):.1f} points"
        if gain >= 1:
            return f"{found}, so more labels are likely to help."
        return f"{found}, so more of the same are unlikely to help much. Look at the disputed labels instead."

    def to_json(self) -> dict[str, Any]:
        def mean(values: list[float]) -> float | None:
            return float(np.mean(values)) if values else None

        scores = self.tiers.values()
        return {
            "joint_accuracy": self.joint_accuracy,
            "accuracy": mean([one.accuracy for one in scores]),
            "macro_f1": mean([one.macro_f1 for one in scores]),
            "segment_f1": mean([one.segment_f1() for one in scores]),
            "edit_score": mean([one.edit_score for one in scores]),
            "link_f1": self.links and self.links.f1,
            "method": self.method,
            "held_out": self.unit,
            "folds": self.folds,
            "tiers": {self.scheme.tiers[t].name: one.to_json(self.scheme) for t, one in self.tiers.items()},
            "links": self.links and self.links._asdict(),
            "learning_curve": [point._asdict() for point in self.curve],
            "notes": self.notes,
        }


def evaluate(
    project: Project,
    method: Method | None = None,
    curve: bool = False,
    count: int = folds.FOLDS,
    workers: Workers = HERE,
    progress: Progress = silent,
) -> Evaluation:
    """Score `method`, by default that of the current models, over `count` folds. The project is not changed."""
    with project.database.reading():
        scheme, everything, revision = project.scheme(), project.load_all(), project.revision
        paper = any(version.method == "paper" for version in project.results.current().values())
    method = method or ("paper" if paper else "default")
    recordings = [data for data in everything if kinds_for(data) and folds.annotations(scheme, data)]
    unit, plan = folds.plan(scheme, recordings, count)
    shares = [1.0, *SHARES * curve]
    tasks = [
        partial(_predict_fold, scheme, recordings, fold, method, share) for share in shares for fold in plan
    ]
    ended = dict(workers.run(tasks, progress, "Training without each fold"))
    rounds = [[ended[i * len(plan) + k] for k in range(len(plan))] for i in range(len(shares))]
    said = [prediction for _, predictions in rounds[0] for prediction in predictions.values()]
    tiers = spoken_tiers(said)
    truths = [
        [folds.within(scheme, data, [fold.scored[data.id]]) for data in recordings if data.id in fold.scored]
        for fold in plan
    ]

    def aligned(outcomes: list[Outcome]) -> list[list[tuple[int, Aligned]]]:
        return [
            [
                (data.id, one)
                for data in held
                for one in align(scheme, data, found[data.id], tiers, everyone=True)
            ]
            for held, (_, found) in zip(truths, outcomes, strict=True)
        ]

    by_fold = aligned(rounds[0])
    whole = [pair for fold in by_fold for pair in fold]
    joint = joint_accuracy(one for _, one in whole)
    pairs = [(d, one.predictions[d.id]) for held, one in zip(truths, rounds[0], strict=True) for d in held]
    links = _score_links(pairs) if any(one.seconds for one in rounds[0]) else None
    if joint is None and links is None:
        raise NothingToScore(
            f"{project.path.name}: there are too few labels to hold any out. Label two or more kinds of thing, "
            "in several recordings or several parts of one. Accepted predictions do not count."
        )
    points = [
        Point(
            share,
            float(np.mean([one.seconds for one in outcomes])),
            joint_accuracy(one for fold in aligned(outcomes) for _, one in fold) or 0.0,
        )
        for share, outcomes in zip(shares, rounds, strict=True)
        if curve and joint is not None
    ]
    notes = _notes(scheme, recordings, unit, tiers, sum(not one.seconds for one in rounds[0]))
    scores = [joint_accuracy(one for _, one in fold) for fold in by_fold]
    return Evaluation(
        scheme,
        revision,
        method,
        unit,
        scores,
        joint,
        score_tiers(scheme, whole),
        links,
        sorted(points),
        notes,
    )


class Outcome(NamedTuple):
    seconds: float
    """Of labels that were learned from. 0 if nothing could be learned."""
    predictions: dict[int, Prediction]


def _predict_fold(
    scheme: Scheme,
    recordings: Sequence[RecordingData],
    fold: Fold,
    method: Method,
    share: float,
    progress: Progress,
) -> Outcome:
    taught = folds.thinned(scheme, folds.training(scheme, recordings, fold), share)
    hidden = [folds.within(scheme, data, []) for data in recordings if data.id in fold.scored]
    found, learned = {data.id: Prediction() for data in hidden}, False
    kinds = by_kind(taught)
    for i, (kind, chosen) in enumerate(kinds.items()):
        ours, report = learner(kind), part(progress, i / len(kinds), (i + 1) / len(kinds))
        asked = by_kind(hidden).get(kind, [])
        if not asked or ours.obstacle(scheme, chosen):
            continue
        with threadpool_limits(1):  # so that sums come out the same wherever this runs
            model, learned = (
                ours.fit(scheme, folds.separable(scheme, chosen), method, part(report, 0, 0.8), None).model,
                True,
            )
            for data in asked:
                said = ours.predict(model, scheme, data, part(report, 0.9, 0.9))
                found[data.id] = Prediction.joined([found[data.id], said])
    seconds = sum(end - start for data in taught for start, end in folds.labelled_spans(scheme, data))
    return Outcome(seconds * learned, found)


def _score_links(pairs: Sequence[tuple[RecordingData, Prediction]]) -> LabelScore | None:
    sums, any_stated = np.zeros(3), False
    for data, prediction in (pair for pair in pairs if pair[0].links):
        for moment in moments(truth_of(data), prediction):
            if stated := moment.stated():
                true = {pair for pair, together in stated.items() if together}
                said, any_stated = moment.joined(with_links=False) & stated.keys(), True
                sums += moment.seconds * np.array([len(true & said), len(true), len(said)])
    return LabelScore.of(*sums) if any_stated else None


def _notes(
    scheme: Scheme, recordings: Sequence[RecordingData], unit: Unit, scored: set[int], unlearned: int
) -> list[str]:
    subjects = {data.recording.subject for data in recordings}
    used = {key.tier for data in recordings for key in data.lanes}
    left = [t.name for t in scheme.tiers.values() if t.id in used and t.id not in scored and not t.given]
    accepted = sum(one.source == "accepted" for data in recordings for one in folds.annotations(scheme, data))
    notes = {
        "Only one recording has labels, so the score does not show how the model does on another.": (
            unit == "blocks of time"
        ),
        "Some recordings name no subject. If one person is in several, the scores may be too high.": (
            unit != "blocks of time" and "" in subjects
        ),
        "All recordings have one subject, so the score does not show how the model does on another.": (
            unit == "recordings" and "" not in subjects
        ),
        f"Too few labels were used on {listed(left)} to learn, so that was not scored.": bool(left),
        f"Without {counted(unlearned, 'fold')}, nothing was left to learn from. That counts as wrong.": unlearned
        > 0,
        f"{counted(accepted, 'accepted prediction')} served in training, and none as truth.": accepted > 0,
    }
    return [note for note, holds in notes.items() if holds]
