"""The group model through a project: import, train, predict, inspect."""

import numpy as np
import pytest
from PIL import Image

from kinegraph.core.errors import KinegraphError
from kinegraph.core.features import appearance
from kinegraph.core.features.geometry.registry import CUES
from kinegraph.core.formats.importing import plan_import
from kinegraph.core.formats.options import ImportOptions
from kinegraph.core.groups.kernels import search_frames
from kinegraph.core.progress import silent
from kinegraph.core.project.edit import Edit
from kinegraph.core.project.lane import labels_at
from kinegraph.core.project.records import NOBODY, Link, Rule, Segment, new_id
from kinegraph.core.project.store import Project
from kinegraph.core.training import runs
from kinegraph.core.training.groups import learner as groups
from kinegraph.core.training.groups.inspection import WORDS, Inspector, learned_tables

HEADER = "scene,frame,person,x,y,width,height,action,group,activity"


@pytest.fixture(autouse=True)
def _surroundings(tmp_path, monkeypatch):
    monkeypatch.setenv("KINEGRAPH_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("KINEGRAPH_APPEARANCE", "hog")


@pytest.fixture
def project(tmp_path):
    with Project(tmp_path / "test.kinegraph", create=True) as opened:
        yield opened


def load(project, rows, *paths, header=HEADER, **options):
    table = project.path.with_name("people.csv")
    table.write_text("\n".join([header, *(",".join(map(str, row)) for row in rows)]))
    project.apply(plan_import(project, [*paths, table], ImportOptions(**options)).edit)


def named(project, name):
    data = next(data for data in project.load_all() if data.name == name)
    return data, {person.name: person.id for person in data.people.values()}


def label(project, tier, name):
    scheme = project.scheme()
    return scheme.label_named(scheme.tier_named(tier).id, name)


def said(project, data, person, tier, times):
    scheme = project.scheme()
    lane = project.results.prediction(scheme, data).lane(person, scheme.tier_named(tier).id)
    return [found and scheme.labels[found].name for found in labels_at(lane, np.array(times))]


def model_of(project):
    return project.results.model(project.results.current()["groups"].id)


@pytest.fixture
def street(project):
    """A pair who stand or walk, and someone who passes and is out of view for a second. s4 and s5 have no labels."""
    rows = []
    for scene in range(6):
        doing = ["standing", "walking"][scene % 2]
        for frame in range(0, 120, 10):
            x = 100 + 7 * scene + scene % 2 * 2 * frame
            for person, left, action, group in (
                ("a", x, doing, 1),
                ("b", x + 40, doing, 1),
                ("c", 1100 - 2 * frame, "walking", 2),
            ):
                labels = (action, group, doing) if scene < 4 else ("", "", "")
                if person != "c" or not 30 <= frame < 60:
                    rows.append((f"s{scene}", frame, person, left, 200, 40, 100, *labels))
    load(project, rows)
    return project


@pytest.mark.parametrize("method", ["default", "paper"])
def test_training_fills_in_the_unlabelled_scenes(street, method):
    (version,) = runs.train(street, method)
    assert version.summary == "48 frames in 4 recordings, from boxes"
    runs.predict(street, recordings=[named(street, name)[0].id for name in ("s4", "s5")])
    for name, doing in (("s4", "standing"), ("s5", "walking")):
        assert said(street, named(street, name)[0], NOBODY, "activity", [0, 3.9, 4]) == [doing, doing, 0]
    assert version.score > 0.95 or method == "paper"


def test_segments_and_edges_follow_who_is_in_view(street):
    runs.train(street)
    runs.predict(street)
    data, who = named(street, "s4")
    assert said(street, data, who["c"], "action", [0.9, 1, 1.9, 2]) == ["walking", 0, 0, "walking"]
    ((one, other, start, end, strength),) = street.results.prediction(street.scheme(), data).edges.tolist()
    assert (one, other, start, end) == (*sorted([who["a"], who["b"]]), 0, pytest.approx(4))
    assert strength > 0.5


def test_labels_and_links_between_the_models_steps_are_evidence(street):
    runs.train(street)
    (data, who), walking = named(street, "s4"), label(street, "action", "walking")
    link = Link(new_id(), data.id, *sorted([who["a"], who["b"]]), 2.1, 2.2, False)
    street.apply(
        Edit.of("", [], [Segment(new_id(), data.id, who["a"], walking.tier, walking.id, 0.4, 0.5), link])
    )
    runs.predict(street)
    assert said(street, data, who["a"], "action", [0.45, 3.5]) == ["walking", "standing"]
    prediction = street.results.prediction(street.scheme(), data)
    assert [len(prediction.edges_at(time)) for time in (0, 2.15, 3.9)] == [1, 0, 1]


def test_a_rule_made_after_training_is_kept(street):
    runs.train(street)
    street.apply(
        Edit.of(
            "",
            [],
            [Rule(new_id(), label(street, "activity", "standing").id, label(street, "action", "walking").id)],
        )
    )
    data, who = named(street, "s4")
    runs.predict(street, recordings=[data.id])
    assert said(street, data, NOBODY, "activity", [0]) + said(street, data, who["c"], "action", [0]) != [
        "standing",
        "walking",
    ]


def test_one_label_is_not_enough(project):
    load(project, [("s", 0, "a", 0, 0, 40, 100, "standing", "", "")])
    with pytest.raises(KinegraphError, match="two different"):
        runs.train(project)


def test_the_inspector_explains_supposes_and_proves(street):
    runs.train(street)
    (data, who), walking = named(street, "s4"), label(street, "action", "walking")
    inspector, pair = Inspector(model_of(street), street.scheme(), data), tuple(sorted([who["a"], who["b"]]))
    assert inspector.explain(9) is None
    explanation = inspector.explain(0.5)
    best, other = explanation.options
    assert list(best.labels.values()) == [label(street, "activity", "standing").id]
    assert best.score > other.score and best.probability + other.probability == pytest.approx(1)
    parts = [best, *best.people.values(), *(score for score in best.pairs.values() if score.joined)]
    assert sum(sum(part.shares.values()) for part in parts) == pytest.approx(best.score)
    assert {key for part in parts for key in part.shares} | best.people[pair[0]].lead.keys() == WORDS.keys()
    assert [key for key, score in best.pairs.items() if score.joined] == [pair]
    assert explanation.places[who["a"]].x < explanation.places[who["b"]].x < explanation.places[who["c"]].x
    assert inspector.prove(explanation).verdict == "optimal"

    assert not inspector.explain(0.5, degree=0).options[0].pairs[pair].joined
    supposed = inspector.explain(
        0.5, labels={(who["a"], walking.tier): walking.id}, links={(who["c"], who["b"]): True}
    )
    people = supposed.options[0].people
    assert people[who["a"]].labels == {walking.tier: walking.id} and not people[who["a"]].rival
    assert people[who["b"]].group == people[who["c"]].group
    edited = data.after(Edit.of("", [], [Link(new_id(), data.id, *pair, 0, 1, False)]))
    assert inspector.explain(0.5, edited).options[0].pairs[pair][::3] == (False, False)


def test_the_learned_tables_name_their_labels(street):
    runs.train(street)
    by_activity, *by_action = learned_tables(model_of(street), street.scheme())
    row = by_activity.values[by_activity.rows.index((label(street, "activity", "walking").id,))]
    assert by_activity.columns[row.argmax()] == (label(street, "action", "walking").id,)
    assert [table.activity for table in by_action] == by_activity.rows


def test_photos_are_learned_from_their_pixels_which_are_read_once(project, tmp_path, monkeypatch):
    rows, random = [], np.random.default_rng(0)
    (tmp_path / "photos").mkdir()
    for number in range(14):
        picture = random.integers(60, size=(100, 100, 3), dtype=np.uint8)
        (picture[::8] if number % 2 else picture[:, ::8])[:] = 255
        Image.fromarray(picture).save(tmp_path / "photos" / f"p{number}.png")
        rows.append(
            (f"p{number}", 0, "a", 30, 10, 32, 64, ["upright", "across"][number % 2] * (number < 12), "", "")
        )
    load(project, rows, tmp_path / "photos", folder="photos")
    assert runs.train(project)[0].score == 1
    runs.predict(project)
    for name, action in (("p12", "upright"), ("p13", "across")):
        data, who = named(project, name)
        assert said(project, data, who["a"], "action", [0]) == [action]
    assert model_of(project).settings["appearance"] == "hog"
    monkeypatch.setattr(appearance, "crops", None)
    assert runs.train(project)[0].score == 1
    monkeypatch.undo()
    monkeypatch.setattr(appearance, "has_vision", lambda: False)
    with pytest.raises(KinegraphError, match=r"kinegraph\[vision\]"):
        appearance.describe(appearance.NETWORK, np.zeros((1, 112, 56, 3), np.uint8), lambda: None)


def test_channels_tell_apart_what_boxes_cannot(project, tmp_path):
    rows, time = [], np.arange(120) / 30
    for scene in range(6):
        shaking = np.sin(20 * time + scene) * (0.05 + scene % 2)
        np.savetxt(
            tmp_path / f"s{scene}.csv", np.c_[time, shaking], delimiter=",", header="time,wrist", comments=""
        )
        action = ["still", "waving"][scene % 2] * (scene < 4)
        rows += [(f"s{scene}", frame, "a", 100, 200, 40, 100, action, "", "") for frame in range(0, 120, 10)]
    load(project, rows, *sorted(tmp_path.glob("s?.csv")))
    (version,) = runs.train(project)
    runs.predict(project)
    assert version.summary.endswith("boxes and motion")
    for name, action in (("s4", "still"), ("s5", "waving")):
        data, who = named(project, name)
        assert said(project, data, who["a"], "action", [2]) == [action]


def test_a_model_of_people_with_boxes_and_skeletons_predicts(project, tmp_path):
    rows, time = [], np.arange(120) / 30
    pose = {
        "head": (0, 1.7),
        "neck": (0, 1.5),
        "hip": (0, 0.9),
        "knee": (0, 0.5),
        "foot": (0, 0),
        "hand": (0.3, 1),
    }
    header = ",".join(["time", *(f"{joint}_{axis}" for joint in pose for axis in "xy")])
    for scene in range(6):
        joints = np.ravel(list(pose.values())) + np.random.default_rng(scene).normal(0, 0.01, (120, 12))
        joints[:, -1] += scene % 2 * (0.7 + 0.1 * np.sin(10 * time))
        np.savetxt(tmp_path / f"s{scene}.csv", np.c_[time, joints], delimiter=",", header=header, comments="")
        action = ["still", "waving"][scene % 2] * (scene < 4)
        rows += [(f"s{scene}", frame, "a", 100, 200, 40, 100, action, "", "") for frame in range(0, 120, 10)]
    load(project, rows, *sorted(tmp_path.glob("s?.csv")))
    runs.train(project)
    assert model_of(project).settings["motion"]["fields"]["body"]
    runs.predict(project)
    for name, action in (("s4", "still"), ("s5", "waving")):
        data, who = named(project, name)
        assert said(project, data, who["a"], "action", [2]) == [action]


def test_a_new_cue_serves_new_models_and_leaves_older_ones_as_they_were(street, monkeypatch):
    def predicted(model):
        return groups.predict(model, street.scheme(), named(street, "s4")[0], silent).segments

    runs.train(street)
    older = model_of(street)
    before = predicted(older)
    with monkeypatch.context() as patch:
        patch.setitem(CUES, "depth", lambda relations: relations.bodies.ground[:, 1:])
        assert np.array_equal(predicted(older), before)
        runs.train(street)
        assert not np.array_equal(predicted(model_of(street)), before)
    with pytest.raises(KinegraphError, match="Train it again"):
        predicted(model_of(street))


def test_training_needs_no_other_search_than_the_one_that_was_warmed_up(street):
    groups.warm_up()
    runs.train(street)
    assert len(search_frames.signatures) == 1
