"""Training a project's models, and predicting with them. Each run writes once, at its end."""

import time
from collections.abc import Callable, Sequence
from functools import partial

from threadpoolctl import threadpool_limits

from kinegraph.core import cache
from kinegraph.core.editing.complete import lacking_none
from kinegraph.core.errors import KinegraphError
from kinegraph.core.evaluation.align import Aligned, align, joint_accuracy, scored_tiers
from kinegraph.core.parallel import side_by_side
from kinegraph.core.progress import Progress, part, silent
from kinegraph.core.project.prediction import Prediction
from kinegraph.core.project.recording import RecordingData
from kinegraph.core.project.records import Tier, natural
from kinegraph.core.project.results import Version
from kinegraph.core.project.store import Project
from kinegraph.core.training.census import CENSUS, Census
from kinegraph.core.training.learner import KINDS, Method, by_kind, learner
from kinegraph.core.wording import listed


def train(
    project: Project,
    method: Method = "default",
    progress: Progress = silent,
    warm: bool = False,
    lacking: Callable[[list[Tier]], None] | None = None,
) -> list[Version]:
    """Train every model that the labels support. With `warm`, each starts from its current version.

    `lacking` hears of the tiers on which only isolated events are labelled.
    """
    progress(0, "Reading labels")
    with project.database.reading():
        scheme, recordings, revision = project.scheme(), project.load_all(progress), project.revision
        current = project.results.current()
        previous = {k: project.results.model(v.id) for k, v in current.items() if warm and v.method == method}
    if lacking:
        lacking(lacking_none(scheme, recordings))
    chosen = by_kind(recordings)
    obstacles = {kind: learner(kind).obstacle(scheme, chosen[kind]) for kind in chosen}
    kinds = [kind for kind in chosen if not obstacles[kind]]
    if not kinds:
        advice = (
            " ".join(obstacles.values())
            or "Import motion, or draw boxes around people, and label some of it."
        )
        raise KinegraphError(f"{project.path.name}: there is nothing to learn from yet. {advice}")
    fits = []
    for i, kind in enumerate(kinds):
        began, share = time.perf_counter(), part(progress, i / len(kinds), (i + 1) / len(kinds))
        fit = learner(kind).fit(scheme, chosen[kind], method, share, previous.get(kind))
        tiers, aligned = scored_tiers(fit.held_out.values(), chosen[kind]), list[Aligned]()
        for data in (data for data in chosen[kind] if data.id in fit.held_out):
            share(1, "Scoring the held-out labels")
            aligned += align(scheme, data, fit.held_out[data.id], tiers)
        fit.model.settings[CENSUS] = Census.of(kind, scheme, chosen[kind], aligned)._asdict()
        score = joint_accuracy(aligned)
        fits.append((kind, fit, score, time.perf_counter() - began))
    progress(1, "Saving")
    versions = []
    with project.database.writing():
        for kind, fit, score, seconds in fits:
            versions.append(
                project.results.add_model(kind, method, fit.model, revision, score, seconds, fit.summary)
            )
            project.results.add_predictions(versions[-1], revision, fit.held_out, held_out=True)
    cache.trim()
    return versions


def predict(
    project: Project,
    progress: Progress = silent,
    recordings: Sequence[int] | None = None,
    skipped: Callable[[KinegraphError], None] | None = None,
    tell: Callable[[str], None] | None = None,
) -> int:
    """Predict some recordings, or all, with the current models, and say how many got predictions.

    A recording that cannot be predicted fails the whole run, unless `skipped` is there to be told of it.
    `tell` hears of those on which the models had nothing to say.
    """
    with project.database.reading():
        scheme, revision, versions = project.scheme(), project.revision, project.results.current()
        models = {kind: project.results.model(version.id) for kind, version in versions.items()}
        chosen = by_kind(
            project.load_all() if recordings is None else [project.load(one) for one in recordings]
        )
    if not versions:
        raise KinegraphError(f"{project.path.name}: there is no model yet. Train one first.")
    learners = {kind: learner(kind) for kind in chosen if kind in models}
    tasks = [(kind, data) for kind in learners for data in chosen[kind]]
    found: dict[str, dict[int, Prediction]] = {kind: {} for kind in learners}

    def run(kind: str, data: RecordingData, share: Progress) -> None:
        def report(done: float, doing: str = "") -> None:
            share(done, f"Predicting {data.name}")

        report(0)
        try:
            found[kind][data.id] = learners[kind].predict(models[kind], scheme, data, report)
        except KinegraphError as error:
            if skipped is None:
                raise
            skipped(error)

    with threadpool_limits(1 if len(tasks) > 1 else None):
        side_by_side([partial(run, *task) for task in tasks], progress)
    with project.database.writing():
        for kind, predictions in found.items():
            project.results.add_predictions(versions[kind], revision, predictions)
    cache.trim()
    said = {
        one for kind in found.values() for one, made in kind.items() if len(made.segments) or len(made.edges)
    }
    blank = {data.name for kind, data in tasks if data.id in found[kind] and data.id not in said}
    if blank and tell:
        tell(
            f"Nothing was predicted for {listed(sorted(blank, key=natural))}. "
            "A recording needs channels with the names that the model learned from, or people for its graph."
        )
    return len(said)


def warm_up() -> None:
    """Compile every kernel. numba keeps the result on disk, so this is slow once for each installation."""
    for kind in KINDS:
        learner(kind).warm_up()
