from itertools import islice

import numpy as np
import pytest
from studies import imported, study, true_postures, write_segments
from synthetic import named, postures, saying, street

from kinegraph.core.formats.media import MissingMedia
from kinegraph.core.project.prediction import Prediction
from kinegraph.core.project.store import Project
from kinegraph.core.review.queue import doubts
from kinegraph.core.training import runs


def ask(path, rows, count=1, skipped=()):
    """The head of the queue, when the model says `rows` of each recording by name."""
    with Project(path) as project:
        scheme, recordings = project.scheme(), project.load_all()
    queue = doubts(scheme, recordings, lambda data: saying(scheme, data, rows.get(data.name, [])), skipped)
    names = {data.id: data.name for data in recordings}
    return [(names[item.recording], item) for item in islice(queue, count)]


def three_kinds(folder, labels):
    """Three minutes: the signal has one level in the first, another in the second and a third in the last."""
    time = np.arange(1800) / 10
    values = np.eye(3)[(time // 60).astype(int)] + np.random.default_rng(0).normal(0, 0.02, (1800, 3))
    np.savetxt(folder / "one.csv", np.c_[time, values], "%.3f", ",", header="time,a,b,c", comments="")
    rows = [("one", "posture", *row) for row in labels]
    return imported(folder / "p.kinegraph", folder / "one.csv", write_segments(folder / "labels.csv", rows))


def test_it_goes_to_the_doubt_in_whichever_recording(tmp_path):
    path = study(tmp_path, true_postures("one", 18))
    sure = [("posture:standing", 0, 60, 0.99), ("arms:none", 0, 60, 0.99)]
    unsure = [sure[0], ("arms:none", 0, 30, 0.99), ("arms:waving", 30, 36, 0.3), ("arms:none", 36, 60, 0.99)]
    ((name, item),) = ask(path, {"one": sure, "two": unsure})
    assert name == "two"
    assert 30 <= item.start < item.end <= 36.01
    assert item.confidence == pytest.approx(0.99 * 0.3, abs=0.01)
    with Project(path) as project:
        assert item.tier == project.scheme().tier_named("arms").id


def test_each_item_is_unlike_those_before(tmp_path):
    path = three_kinds(tmp_path, [(0, 6, "standing")])
    found = ask(path, {"one": [("posture:standing", 0, 180, 0.5)]}, 2)
    assert {item.start // 60 for _, item in found} == {1, 2}


def test_a_rare_label_comes_before_a_common_one(tmp_path):
    path = three_kinds(tmp_path, [(0, 57, "standing"), (57, 60, "sitting")])
    for rare, common in ((60, 120), (120, 60)):
        rows = [("posture:sitting", rare, rare + 60, 0.5), ("posture:standing", common, common + 60, 0.5)]
        assert ask(path, {"one": rows})[0][1].start // 60 == rare // 60


def test_what_is_like_a_skipped_stretch_comes_later(tmp_path):
    path = three_kinds(tmp_path, [(0, 60, "standing")])
    rows = {"one": [("posture:standing", 0, 180, 0.5)]}
    everything = [item for _, item in ask(path, rows, 1000)]
    for minute in (1, 2):
        skipped = [item for item in everything if item.start // 60 == minute][:3]
        later = [item for _, item in ask(path, rows, 1000, skipped)]
        assert later[0].start // 60 == 3 - minute
        assert {item.start for item in later} == {item.start for item in everything} - {
            i.start for i in skipped
        }


def test_it_covers_all_that_is_unlabelled_once_and_nothing_else(tmp_path):
    path = study(tmp_path, true_postures("one", 30), ["one"])
    found = [item for _, item in ask(path, {"one": [("posture:standing", 0, 60, 0.9)]}, 1000)]
    spans = np.array(sorted((item.start, item.end) for item in found))
    assert np.allclose(spans[1:, 0], spans[:-1, 1])
    assert np.allclose([spans[0, 0], spans[-1, 1]], [30, 60])


def test_before_any_training_it_offers_one_of_each_kind(tmp_path):
    path = three_kinds(tmp_path, [(0, 0.1, "standing")])
    assert {item.start // 60 for _, item in ask(path, {}, 3)} == {0, 1, 2}


def test_a_fully_labelled_project_has_nothing_to_review(tmp_path):
    with Project(postures(tmp_path, 4)) as project:
        runs.train(project)
        runs.predict(project)
        scheme = project.scheme()
        assert not list(
            doubts(scheme, project.load_all(), lambda data: project.results.prediction(scheme, data))
        )
        assert not list(doubts(scheme, [], lambda data: Prediction()))


def test_people_in_boxes_are_asked_about_a_frame_at_a_time(tmp_path):
    with Project(street(tmp_path)) as project:
        runs.train(project)
        runs.predict(project)
        scheme, new = project.scheme(), named(project, "new")
        found = list(
            doubts(scheme, project.load_all(), lambda data: project.results.prediction(scheme, data))
        )
    assert {item.recording for item in found} == {new.id}
    assert sorted(new.frame_at(item.start) for item in found) == list(range(0, 120, 10))
    assert all((item.person == 0) == (scheme.tiers[item.tier].owner == "scene") for item in found)


def test_a_missing_file_stops_the_queue_only_when_nothing_else_is_left(tmp_path):
    path = study(tmp_path)
    (tmp_path / "one.csv").unlink()
    assert {name for name, _ in ask(path, {}, 1000)} == {"two"}
    (tmp_path / "two.csv").unlink()
    with pytest.raises(MissingMedia, match=r"two\.csv"):
        ask(path, {})


def test_photos_are_asked_about_one_by_one(tmp_path):
    rows = [(f"photo{i}", 0, p, 60 * p, 0, 40, 90, "ab"[i % 2] * (i < 4)) for i in range(6) for p in range(2)]
    table = write_segments(tmp_path / "p.csv", rows, "scene,frame,person,x,y,width,height,action")
    with Project(imported(tmp_path / "p.kinegraph", table)) as project:
        runs.train(project)
        runs.predict(project)
        scheme = project.scheme()
        found = doubts(scheme, project.load_all(), lambda data: project.results.prediction(scheme, data))
        assert sorted(project.load(item.recording).name for item in found) == ["photo4", "photo5"]
