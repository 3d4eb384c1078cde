"""Each recording has a label at random and a signature of its own. Only a leak can beat chance."""

import numpy as np
import pytest
from studies import imported, study, true_postures, write_segments
from synthetic import named, postures, signed

from kinegraph.core.editing.accept import accept_all
from kinegraph.core.editing.recordings import set_subject
from kinegraph.core.evaluation import folds
from kinegraph.core.evaluation.validation import NothingToScore, evaluate
from kinegraph.core.project.edit import Edit
from kinegraph.core.project.store import Project
from kinegraph.core.training import runs

LABELS = np.random.default_rng(1).permutation(["a", "b", "c", "d"] * 6).tolist()
CHANCE = 0.5
"""Chance is 0.25, with a standard deviation of 0.09 over 24 recordings. A leak gives nearly 1."""


def both_scores(project):
    (version,) = runs.train(project)
    return version.score, evaluate(project, count=3).joint_accuracy


def test_random_labels_score_at_chance(tmp_path):
    with Project(signed(tmp_path, LABELS, seconds=6)) as project:
        assert max(both_scores(project)) < CHANCE


def test_every_point_of_the_learning_curve_is_at_chance_on_random_labels(tmp_path):
    with Project(signed(tmp_path, LABELS, seconds=3)) as project:
        curve = evaluate(project, curve=True, count=4).curve
    assert len(curve) == 3
    assert max(point.joint_accuracy for point in curve) < CHANCE


def test_the_recordings_of_a_single_subject_are_still_held_out_whole(tmp_path):
    with Project(signed(tmp_path, list("abcd"), seconds=20)) as project:
        project.apply(set_subject(project.recordings(), "the same for all"))
        assert not any(both_scores(project))


def test_naming_subjects_closes_the_leak_between_their_recordings(tmp_path):
    with Project(signed(tmp_path, np.repeat(LABELS[:14], 2), seconds=3, twins=True)) as project:
        assert min(both_scores(project)) > CHANCE
        recordings = project.recordings()
        for index in range(14):
            project.apply(set_subject(recordings[2 * index : 2 * index + 2], f"subject {index}"))
        assert max(both_scores(project)) < CHANCE
        assert folds.plan(project.scheme(), project.load_all())[0] == "subjects"


def test_random_labels_and_groups_of_people_score_at_chance(tmp_path):
    rng, rows = np.random.default_rng(0), []
    for scene, label in enumerate(LABELS):
        boxes, groups = rng.uniform(30, 300, (4, 4)).round(), rng.permutation([1, 1, 2, 2])
        rows += [
            (scene, f, p, *boxes[p], label, groups[p], label) for f in range(0, 80, 10) for p in range(4)
        ]
    table = write_segments(
        tmp_path / "p.csv", rows, "scene,frame,person,x,y,width,height,action,group,activity"
    )
    with Project(imported(tmp_path / "p.kinegraph", table)) as project:
        found = evaluate(project, count=3)
        assert max(runs.train(project)[0].score, found.joint_accuracy) < CHANCE
    assert found.links.f1 < 0.65


def test_one_recording_is_held_out_in_long_blocks_with_a_guard(tmp_path):
    with Project(study(tmp_path, true_postures("one"), ["one"])) as project:
        scheme, data = project.scheme(), named(project, "one")
        unit, plan = folds.plan(scheme, [data])
        assert unit == "blocks of time"
        assert np.allclose(
            [fold.scored[data.id][0] for fold in plan], [(t, t + 12) for t in range(0, 60, 12)]
        )
        (taught,) = folds.training(scheme, [data], plan[2])
        assert np.allclose(folds.labelled_spans(scheme, taught), [(0, 23.4), (36.6, 60)])
        (taught,) = folds.training(scheme, [data], folds.halves(plan)[0])
        assert np.allclose(folds.labelled_spans(scheme, taught), [(12.6, 23.4), (36.6, 47.4)])
        assert evaluate(project).joint_accuracy > 0.9


def test_accepted_labels_are_not_truth(tmp_path):
    with Project(postures(tmp_path, 2)) as project:
        runs.train(project)
        runs.predict(project)
        project.apply(accept_all(project, 0))
        found = evaluate(project)
        assert [score.seconds for score in found.tiers.values()] == pytest.approx([120])
        project.apply(Edit.of("Delete", named(project, "one").segments + named(project, "two").segments))
        assert runs.train(project)[0].score is None
        with pytest.raises(NothingToScore, match="Accepted predictions do not count"):
            evaluate(project)
