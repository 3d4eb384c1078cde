"""Cross-validation: models are fitted afresh without each fold, and predict it with its labels hidden."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from kinegraph.core import cache
from kinegraph.core.batch.workers import EVERY_CORE, Workers
from kinegraph.core.errors import KinegraphError
from kinegraph.core.evaluation import folds
from kinegraph.core.evaluation.align import Aligned, align, joint_accuracy, scored_tiers, truth_of
from kinegraph.core.evaluation.folds import Fold, Unit
from kinegraph.core.evaluation.scores import LabelScore, TierScore, score_tiers
from kinegraph.core.evaluation.trials import Pair, Study, Trial
from kinegraph.core.progress import Progress, Pulse, part, silent
from kinegraph.core.project.recording import RecordingData
from kinegraph.core.project.records import Link, Segment
from kinegraph.core.project.scheme import Scheme
from kinegraph.core.project.store import Project
from kinegraph.core.statistics.together import moments
from kinegraph.core.training.learner import Method, kinds_for
from kinegraph.core.wording import counted, listed

SHARES = (0.25, 0.5)
"""Of the training labels, for the learning curve."""
_FEW = 10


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
    workers: Workers = EVERY_CORE,
    progress: Progress = silent,
) -> Evaluation:
    """Score `method`, by default that of the current models, over `count` folds. The project is not changed."""
    progress(0, "Reading labels")
    with project.database.reading():
        scheme, everything, revision = project.scheme(), project.load_all(), project.revision
        paper = any(version.method == "paper" for version in project.results.current().values())
    method = method or ("paper" if paper else "default")
    recordings = [data for data in everything if kinds_for(data) and folds.annotations(scheme, data)]
    unit, plan = folds.plan(scheme, recordings, count)
    study, share = Study(scheme, recordings, method, workers), 0.65 if curve else 1
    trials = [Trial(fold) for fold in plan]
    outcomes = study.outcomes(trials, part(progress, 0, share), "Training without each fold")
    pulse = partial(progress, share, "Scoring")
    tiers = scored_tiers((said for outcome in outcomes for said in outcome.predictions.values()), recordings)
    pairs = [study.paired(*both) for both in zip(trials, outcomes, strict=True)]
    by_fold = [_aligned(scheme, some, tiers, pulse) for some in pairs]
    whole = [one for fold in by_fold for one in fold]
    learned = [outcome.seconds for outcome in outcomes if outcome.seconds]
    joint = _joint(whole)
    links = _score_links([pair for some in pairs for pair in some], pulse) if learned else None
    if joint is None and links is None:
        raise NothingToScore(
            f"{project.path.name}: there are too few labels to hold any out. Label two or more kinds of thing, "
            "in several recordings or several parts of one. Accepted predictions do not count."
        )
    points = []
    if curve and joint is not None:
        full = Point(1.0, float(np.mean(learned)), joint)
        points = [*_curve(study, plan, tiers, full.seconds, part(progress, share, 1)), full]
    cache.trim()
    return Evaluation(
        scheme,
        revision,
        method,
        unit,
        [_joint(fold) for fold in by_fold],
        joint,
        score_tiers(scheme, whole, pulse=partial(progress, 1, "Scoring")),
        links,
        points,
        _notes(scheme, recordings, unit, tiers, len(outcomes) - len(learned)),
    )


def _curve(
    study: Study, plan: list[Fold], tiers: set[int], seconds: float, progress: Progress
) -> list[Point]:
    """The points at `SHARES` of `seconds`. Each is scored on all the labels, as the full figure is.

    A model that learns from half as much or less leaves room to hold out half the folds, so a point takes two fits.
    """
    trials = [Trial(half, share * seconds) for share in SHARES for half in folds.halves(plan)]
    outcomes = study.outcomes(trials, progress, "Training on fewer labels")
    points, pulse = [], partial(progress, 1, "Scoring")
    for share, first in zip(SHARES, range(0, len(trials), 2), strict=True):
        two = list(zip(trials, outcomes, strict=True))[first : first + 2]
        pairs = [pair for both in two for pair in study.paired(*both)]
        learned = float(np.mean([outcome.seconds for _, outcome in two]))
        points.append(Point(share, learned, _joint(_aligned(study.scheme, pairs, tiers, pulse)) or 0.0))
    return points


def _aligned(
    scheme: Scheme, pairs: Sequence[Pair], tiers: set[int], pulse: Pulse
) -> list[tuple[int, Aligned]]:
    found = []
    for data, prediction in pairs:
        pulse()
        found += [(data.id, one) for one in align(scheme, data, prediction, tiers, everyone=True)]
    return found


def _joint(aligned: Sequence[tuple[int, Aligned]]) -> float | None:
    return joint_accuracy(one for _, one in aligned)


def _score_links(pairs: Sequence[Pair], pulse: Pulse) -> LabelScore | None:
    sums, any_stated = np.zeros(3), False
    for data, prediction in (pair for pair in pairs if pair[0].links):
        for moment in moments(truth_of(data), prediction):
            pulse()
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
    said = [one for data in recordings for one in folds.annotations(scheme, data)]
    accepted = sum(one.source == "accepted" for one in said)
    notes = []
    if unit == "blocks of time":
        notes.append(
            "One recording has all or most of the labels, and only that one was scored. Expect less on others. "
            "To measure that, label a second recording about as fully."
        )
    elif "" in subjects:
        notes.append(
            "Some recordings name no subject. If one person is in several, the scores may be too high."
        )
    elif unit == "recordings":
        notes.append(
            "One subject has all or most of the labels, so the score does not show how the model does on another."
        )
    for kind, noun in ((Segment, "segment"), (Link, "link")):
        if 0 < (count := sum(isinstance(one, kind) and one.source != "accepted" for one in said)) < _FEW:
            notes.append(
                f"With only {counted(count, noun)} to go by, the scores on them are rough. Add more."
            )
    if left:
        notes.append(f"Too few labels were used on {listed(left)} to learn, so that was not scored.")
    if unlearned:
        notes.append(
            f"Without {counted(unlearned, 'fold')}, nothing was left to learn from. That counts as wrong."
        )
    if accepted:
        notes.append(f"{counted(accepted, 'accepted prediction')} served in training, and none as truth.")
    return notes
