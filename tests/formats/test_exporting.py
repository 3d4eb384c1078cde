import gzip
import os
from xml.etree import ElementTree

import numpy as np
import pytest
from formats import synthetic

from kinegraph.core.errors import KinegraphError
from kinegraph.core.formats.syntax.cells import all_shown, shown
from kinegraph.core.project.edit import Edit
from kinegraph.core.project.filled import filled
from kinegraph.core.project.grouping import groups_of
from kinegraph.core.project.prediction import EDGE, SEGMENT, Prediction
from kinegraph.core.project.results import Model

HEAD = "recording,tier,start,end,label\n"


def predict(desk, segments, edges=()):
    """Segments are (person, tier, label, start, end), and edges pairs of people, by names."""
    scheme, data, results = desk.project.scheme(), desk.data(), desk.project.results
    people = {person.name: person.id for person in data.people.values()}
    rows = []
    for person, name, label, start, end in segments:
        tier = scheme.tier_named(name).id
        rows.append((people[person], tier, scheme.label_named(tier, label).id, start, end, 0.75))
    graph = np.array([(people[one], people[other], 0, 99, 1) for one, other in edges], EDGE)
    version = results.add_model("motion", "default", Model({}, {}), 0, None, 0, "")
    results.add_predictions(version, 0, {data.id: Prediction(np.array(rows, SEGMENT), graph)})


@pytest.fixture
def walk(desk):
    desk.add("walk.csv", "time,a\n0,1\n1,1\n2,1\n3.5,1\n")
    desk.add("l.csv", HEAD + "walk,t,1,2,mine\n")
    desk.add("s.toml", '[tiers.t]\nlabels = ["guess"]')
    predict(desk, [("", "t", "guess", 0, 4.5)])
    return desk


@pytest.fixture
def street(desk):
    rows = ["a,1,1,5,5,sit,1", "b,9,1,5,5,,2", "c,20,1,5,5,,", "d,30,1,5,5,run,"]
    desk.add(
        "p.csv",
        "scene,frame,person,x,y,width,height,action,group\n" + "".join(f"s,0,{row}\n" for row in rows),
    )
    predict(desk, [(person, "action", "run", 0, 1) for person in "abcd"], [("b", "c")])
    return desk


def test_predictions_fill_only_the_gaps_and_each_row_says_which(walk):
    assert [row["label"] for row in walk.rows(None)] == ["mine"]
    assert [
        tuple(row[c] for c in ("start", "end", "label", "source", "confidence"))
        for row in walk.rows(None, predicted=True)
    ] == [
        *(
            ("0", "1", "guess", "predicted", "0.75"),
            ("1", "2", "mine", "imported", ""),
            ("2", "4.5", "guess", "predicted", "0.75"),
        )
    ]


def test_one_row_a_frame_has_the_samples_own_times(walk):
    rows = [(row["time"], row["t"], row["predicted"]) for row in walk.rows("frames", predicted=True)]
    assert rows == [("0", "guess", "t"), ("1", "mine", ""), ("2", "guess", "t"), ("3.5", "guess", "t")]


def test_filling_can_take_one_rater_at_a_time(walk):
    walk.add("m.csv", HEAD + "walk,t,0,3,theirs\n", rater="second")
    spans = [(s.start, s.end, s.rater) for s, _ in filled(walk.data(), None, one_rater=True)]
    assert spans == [(0, 1, "second"), (1, 2, ""), (2, 3, "second")]


@pytest.mark.parametrize("format", ["segments", "boris", "eaf", "textgrid", "audacity"])
def test_predicted_segments_never_come_back_as_the_users(walk, other, format):
    (walk.folder / "out").mkdir()
    other.take(walk.export("out", format, predicted=True), without_media=True)
    assert other.segments() == [("t", "mine", 1, 2)]


def test_people_get_predicted_labels_and_groups_around_the_users(street):
    assert street.people("action", "group") == ["sit,1", ",2", ",", "run,"]
    assert street.people("action", "group", "predicted", predicted=True) == [
        "sit,1,",
        "run,2,action",
        "run,2,action;group",
        "run,3,group",
    ]


@pytest.mark.parametrize("format", ["people", "coco", "cvat"])
def test_predicted_values_of_people_never_come_back_as_the_users(street, other, format):
    (street.folder / "out").mkdir()
    other.take(street.export("out", format, predicted=True), without_media=True)
    assert other.people("action", "group") == ["sit,1", ",2", ",", "run,"]


def test_no_predicted_path_joins_two_who_are_apart():
    groups = groups_of([1, 2, 3], [(1, 3, False)], [(1, 2), (2, 3)])
    assert groups == {1: (1, False), 2: (1, True), 3: (2, False)}


def test_suggested_boxes_are_not_exported(street):
    box = street.data().tracks[street.data().tracked[0]].boxes[0]
    street.project.apply(Edit.of("", [box], [box._replace(source="suggested")]))
    assert street.people("person") == ["b", "c", "d"]


@pytest.mark.parametrize("format", ["people", "frames", "eaf", "textgrid", "audacity", "cvat", "coco", "mot"])
def test_an_export_says_what_it_left_out(street, format):
    street.add("n.csv", "recording,tier,start,end,label,person,note\ns,t,0,1,x,a,a note\n")
    street.export("out", format)
    assert {"mot": "segments", "eaf": "boxes"}.get(format, "notes") in street.notes


def test_eaf_has_its_parts_in_order_and_children_under_their_parents(desk, other):
    desk.add(
        "s.toml",
        '[tiers.p]\nlabels = ["sit"]\n[tiers.seat]\nparent = "p:sit"\nlabels = ["chair"]\n'
        '[tiers.room]\nowner = "scene"\nlabels = ["hall"]',
    )
    desk.take(
        synthetic.video(desk.folder, 8), desk.file("l.csv", HEAD + "a,p,0,0.3,sit\na,seat,0.1,0.2,chair\n")
    )
    root = ElementTree.parse(desk.export("out.eaf")).getroot()
    parts = [
        "HEADER",
        "TIME_ORDER",
        "TIER",
        "LINGUISTIC_TYPE",
        "LANGUAGE",
        "CONSTRAINT",
        "CONTROLLED_VOCABULARY",
    ]
    assert [part.tag for part in root] == sorted((part.tag for part in root), key=parts.index)
    assert root.find("TIER[@TIER_ID='seat']").get("PARENT_REF") == "p"
    assert root.find("HEADER/MEDIA_DESCRIPTOR").get("MEDIA_URL") == (desk.folder / "a.mp4").as_uri()
    other.take(desk.folder / "out.eaf", without_media=True)
    assert other.export("s.toml").read_text() == desk.export("t.toml").read_text()


@pytest.mark.parametrize(
    "name", ["study.kinegraph", "study.kinegraph-journal", "walk.csv", "link.csv", "twin.csv", "copy.bak"]
)
def test_an_export_never_takes_the_place_of_a_project_or_its_media(walk, name):
    (walk.folder / "link.csv").symlink_to(walk.project.path)
    (walk.folder / "twin.csv").hardlink_to(walk.folder / "walk.csv")
    walk.file("copy.bak", walk.project.path.read_bytes())
    before = {path: path.read_bytes() for path in walk.folder.iterdir()}
    with pytest.raises(KinegraphError, match="Choose another name"):
        walk.export(name, "segments")
    assert {path: path.read_bytes() for path in walk.folder.iterdir()} == before


def test_a_failed_export_leaves_the_old_file_and_nothing_else(walk, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    walk.file("out.csv", "old")
    before = set(walk.folder.iterdir())
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(KinegraphError, match=r"out\.csv.*No space"):
        walk.export("out.csv")
    assert ((walk.folder / "out.csv").read_text(), set(walk.folder.iterdir())) == ("old", before)


def test_names_cannot_lead_out_of_the_folder_or_onto_each_other(desk):
    desk.add(
        "l.csv",
        HEAD + "".join(f"{name},t,0,1,x\n" for name in ("../up", "a:b", "A:b", "con")),
        without_media=True,
    )
    desk.export("out.eaf")
    assert sorted(path.name.lower() for path in (desk.folder / "out").iterdir()) == [
        "%2e.%2fup.eaf",
        "%63on.eaf",
        "a%3ab.eaf",
        "a%3ab_2.eaf",
    ]
    assert not desk.take(desk.folder / "out" / "%2E.%2Fup.eaf")


def test_numbers_are_written_alike_one_by_one_and_by_column():
    odd = [0, -0.0, -1e-12, -0.25, 0.1 + 0.2, 0.9999999999, -2.9999999999, 1e-9, 100, 12345678.5, 1 / 3]
    texts = ["0", "0", "0", "-0.25", "0.3", "1", "-3", "0.000000001", "100", "12345678.5", "0.333333333"]
    assert all_shown(np.array(odd * 50)) == all_shown(np.array(odd)) * 50 == texts * 50
    numbers = np.random.default_rng(0).normal(0, 1000, 2000)
    assert all_shown(numbers) == list(map(shown, numbers))


def test_groups_follow_links_and_who_is_there(desk):
    frames = ["a1 b1 c2", "a1 b1 c2", "a1 b2 c2", "b2 c2 d1", "a1 c2 d1", "a1"]
    rows = [
        f"s,{i},{who},1,1,5,5,{group}\n" for i, frame in enumerate(frames) for who, group in frame.split()
    ]
    desk.add("p.csv", "scene,frame,person,x,y,width,height,group\n" + "".join(rows))
    numbered = "a1 b1 c2 a1 b1 c2 a1 b2 c2 b1 c1 d2 a1 c2 d1 a1"
    assert desk.people("person", "group") == [",".join(row) for row in numbered.split()]


def test_cvat_gets_only_keyframes_and_every_frame_comes_back(desk, other):
    """b comes later than a, changes action on a straight path, and leaves first."""
    rows = [f"s,{f},a,{f},1,5,5,walk,G,calm\n" for f in range(0, 60, 10)]
    rows += [f"s,{f},b,{2 * f},9,5,5,{'run' if f < 30 else 'sit'},G,calm\n" for f in (10, 20, 30)]
    desk.add("p.csv", "scene,frame,person,x,y,width,height,action,group,activity\n" + "".join(rows))
    tracks = ElementTree.parse(desk.export("s.xml")).findall("track")
    assert [[(int(box.get("frame")), box.get("outside")) for box in track] for track in tracks] == [
        [(0, "0"), (50, "0"), (59, "0")],
        [(10, "0"), (30, "0"), (39, "0"), (40, "1")],
    ]
    other.take(desk.folder / "s.xml", without_media=True)
    assert other.segments("person", "label", "start", "end") == desk.segments(
        "person", "label", "start", "end"
    )
    assert [link[4:7] for link in other.data().links] == [link[4:7] for link in desk.data().links]
    assert {"15,a,15,walk,1,calm", "15,b,30,run,1,calm", "45,a,45,walk,1,calm"} < set(
        other.people("frame", "person", "x", "action", "group", "activity")
    )


def test_a_gzipped_export_holds_the_same_text(walk):
    assert gzip.decompress(walk.export("out.csv.gz").read_bytes()) == walk.export("out.csv").read_bytes()
