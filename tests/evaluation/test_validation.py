import json

import numpy as np
import pytest
from studies import study, true_postures
from synthetic import postures, signed, street

from kinegraph.app.cli import main
from kinegraph.core.editing import scheme as schemes
from kinegraph.core.editing import segments
from kinegraph.core.errors import Cancelled
from kinegraph.core.evaluation.validation import evaluate
from kinegraph.core.project.edit import Edit
from kinegraph.core.project.records import Segment
from kinegraph.core.project.store import Project
from kinegraph.core.training import runs
from kinegraph.core.training.census import Census


def test_the_command_prints_json_and_changes_nothing(tmp_path, capsys):
    path = postures(tmp_path)
    before = path.read_bytes()
    with pytest.raises(SystemExit) as ended:
        main(["evaluate", str(path), "--json", "--jobs", "1"])
    found = json.loads(capsys.readouterr().out)
    assert ended.value.code == 0
    assert 0.95 < found["joint_accuracy"] <= 1
    assert (found["held_out"], len(found["folds"]), found["link_f1"]) == ("recordings", 3, None)
    assert found["tiers"]["posture"]["labels"]["sitting"]["seconds"] == pytest.approx(90)
    assert path.read_bytes() == before


def test_too_few_labels_are_refused_in_one_message(tmp_path):
    with pytest.raises(SystemExit, match=r"study.kinegraph: there are too few labels"):
        main(["evaluate", str(study(tmp_path, true_postures("one", 10))), "--jobs", "1"])


def test_a_tier_with_one_label_is_left_out_of_both_scores(tmp_path):
    with Project(postures(tmp_path, more=[("one", "arms", 0, 60, "none")])) as project:
        found = evaluate(project)
        assert min(found.joint_accuracy, runs.train(project)[0].score) > 0.95
    assert any("arms" in note for note in found.notes)


def test_the_group_model_earns_nothing_on_a_tier_with_one_label(tmp_path):
    with Project(street(tmp_path)) as project:
        (tier,) = project.scheme().owned_by("scene")
        scene = project.records(Segment, tier=tier.id)
        project.apply(Edit.of("", scene, [one._replace(label=scene[0].label) for one in scene]))
        found, (version,) = evaluate(project, count=3), runs.train(project)
        quick = Census.within(project.results.settings(version.id)).accuracy
    assert list(quick) == [one.name for one in map(found.scheme.tiers.get, found.tiers)] == ["action"]


def test_a_fold_that_leaves_nothing_to_learn_counts_as_wrong(tmp_path):
    standing = [row for row in true_postures("two") if row[4] == "standing"]
    with Project(study(tmp_path, [*true_postures("one"), *standing])) as project:
        found = evaluate(project)
    assert found.joint_accuracy == pytest.approx(30 / 90, abs=0.02)
    assert any("counts as wrong" in note for note in found.notes)


def test_a_stray_label_in_a_second_recording_does_not_ruin_the_scores(tmp_path):
    with Project(study(tmp_path, [*true_postures("one"), ("two", "posture", 2, 5, "standing")])) as project:
        found, (version,) = evaluate(project), runs.train(project)
    assert found.unit == "blocks of time"
    assert min(found.joint_accuracy, version.score) > 0.9
    assert any("One recording has all or most" in note for note in found.notes)
    assert any("only 7 segments" in note for note in found.notes)


def test_time_in_which_someone_has_no_box_is_not_scored(tmp_path):
    with Project(street(tmp_path)) as project:
        before = evaluate(project, count=3).joint_accuracy
        last = [lane.segments[-1] for data in project.load_all() for lane in data.lanes.values()]
        project.apply(Edit.of("", last, [one._replace(end=one.end + 60) for one in last]))
        assert evaluate(project, count=3).joint_accuracy == pytest.approx(before)


def test_links_are_scored(tmp_path):
    with Project(street(tmp_path)) as project:
        found = evaluate(project, count=3)
    assert found.links.f1 > 0.9
    assert found.links.seconds == pytest.approx(6 * 2 * 4, rel=0.1)
    assert found.joint_accuracy > 0.9


def test_the_learning_curve_says_whether_more_labels_would_help(tmp_path):
    with Project(postures(tmp_path, 4)) as project:
        easy = evaluate(project, curve=True, count=2)
    assert [point.seconds for point in easy.curve] == pytest.approx([30, 60, 120], abs=2)
    assert "unlikely to help" in easy.advice
    with Project(signed(tmp_path, np.repeat(list("abcdefgh"), 2), seconds=4, twins=True)) as project:
        hard = evaluate(project, curve=True, count=2)
    assert hard.curve[-1].joint_accuracy > hard.curve[-2].joint_accuracy + 0.2
    assert "more labels are likely to help" in hard.advice


def test_it_can_be_stopped_inside_a_fold(tmp_path):
    reached = []

    def stop(done, doing):
        reached.append(done)
        if done:
            raise Cancelled

    with Project(postures(tmp_path)) as project, pytest.raises(Cancelled):
        evaluate(project, progress=stop)
    assert reached[-1] < 1 / 3


@pytest.mark.parametrize("change", ["labels", "scheme"])
def test_editing_during_training_is_safe(tmp_path, change):
    path, made = postures(tmp_path), []

    def meanwhile(done, doing):
        if done > 0.5 and not made:
            made.append(True)
            with Project(path) as other:
                scheme, data = other.scheme(), next(data for data in other.load_all() if data.segments)
                gone = scheme.label_named(scheme.tier_named("posture").id, "standing")
                if change == "labels":
                    other.apply(segments.delete(scheme, data, data.segments))
                else:
                    other.apply(Edit.of("Delete", [gone, *other.records(Segment, label=gone.id)]))
                    other.apply(schemes.add_labels(other.scheme(), gone.tier, ["kneeling"]))
                made.append(set(other.records(Segment)))

    with Project(path) as project:
        (version,) = runs.train(project, progress=meanwhile)
        assert version.revision < project.revision
        assert runs.predict(project) == 4
        assert set(project.records(Segment)) == made[1]
        scheme = project.scheme()
        assert all(len(project.results.prediction(scheme, data).segments) for data in project.load_all())
