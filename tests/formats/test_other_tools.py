"""What other annotation tools write."""

import json

import pympi
import pytest
from formats import synthetic
from PIL import Image
from praatio import textgrid

from kinegraph.core.errors import KinegraphError


def test_elan_with_parents_vocabularies_and_participants(desk):
    eaf = pympi.Eaf()
    eaf.add_linked_file("file:///somewhere/a.mp4", mimetype="video/mp4")
    eaf.add_language("und")
    eaf.add_controlled_vocabulary("postures")
    for name in ("stand", "sit", "lie"):
        eaf.add_cv_entry("postures", name, [(name, "und", None)])
    eaf.add_linguistic_type(
        "posture", param_dict={"LINGUISTIC_TYPE_ID": "posture", "CONTROLLED_VOCABULARY_REF": "postures"}
    )
    eaf.add_linguistic_type("kind", "Symbolic_Association", False)
    eaf.add_tier("posture@P1", "posture", part="P1")
    eaf.add_tier("seat@P1", "kind", "posture@P1", part="P1")
    eaf.add_annotation("posture@P1", 0, 100, "stand")
    eaf.add_annotation("posture@P1", 100, 300, "sit")
    eaf.add_ref_annotation("seat@P1", "posture@P1", 200, "chair")
    eaf.to_file(desk.folder / "coded.eaf")
    desk.take(desk.folder / "coded.eaf", synthetic.video(desk.folder, 8))
    scheme = desk.project.scheme()
    assert desk.segments() == [
        ("posture", "sit", 0.1, 0.3),
        ("posture", "stand", 0, 0.1),
        ("seat", "chair", 0.1, 0.3),
    ]
    assert set(desk.segments("recording", "person")) == {("a", "P1")}
    assert scheme.title(scheme.tier_named("seat").parent) == "posture:sit"
    assert scheme.label_named(scheme.tier_named("posture").id, "lie")


def test_elan_slots_without_times_are_spread_evenly(desk):
    path = synthetic.eaf(desk.folder, 4)
    text = path.read_text().replace(' TIME_VALUE="500"', "").replace(' TIME_VALUE="1000"', "")
    desk.add("a.eaf", text.replace('"1500"', '"900"'), without_media=True)
    assert desk.segments("tier", "start", "end")[1:] == [
        ("top", 0, 0.3),
        ("top", 0.3, 0.6),
        ("top", 0.6, 0.9),
        ("top", 0.9, 2),
    ]


@pytest.mark.parametrize(("form", "encoding"), [("long_textgrid", "utf-8"), ("short_textgrid", "utf-16")])
def test_textgrids(desk, form, encoding):
    grid = textgrid.Textgrid()
    grid.addTier(textgrid.IntervalTier("words", [(0.5, 1, 'ð "1" ! 2'), (1, 2, "NA")], 0, 3))
    grid.addTier(textgrid.PointTier("tones", [(0.75, "H*")], 0, 3))
    grid.save(str(desk.folder / "a.TextGrid"), form, includeBlankSpaces=True)
    desk.add(
        "a.TextGrid", (desk.folder / "a.TextGrid").read_text("utf-8").encode(encoding), without_media=True
    )
    assert desk.segments() == [
        ("tones", "H*", 0.75, 0.75),
        ("words", "NA", 1, 2),
        ("words", 'ð "1" ! 2', 0.5, 1),
    ]


def test_audacity_with_frequencies_points_and_a_slipped_edge(desk):
    desk.add("a.txt", "0,5\t1,01\tcall\n\\\t100\t200\n1\t2\tsong\n3\t3\tclick\n", without_media=True)
    assert desk.segments("label", "start", "end") == [("call", 0.5, 1), ("click", 3, 3), ("song", 1, 2)]
    assert "frequency" in desk.notes and "25 ms" in desk.notes


@pytest.mark.parametrize(
    "content",
    ["My labels\n\n0.5\t1\tcall\n", "0,5;1;call\r\n", '"0.5"\t"1"\t"call"\n', "Made by,me\n0.5,1,call"],
)
def test_audacity_labels_that_went_through_a_spreadsheet(desk, content):
    desk.add("a.txt", content, without_media=True)
    assert desk.segments() == [("label", "call", 0.5, 1)]


def test_mot_that_went_through_a_spreadsheet(desk):
    desk.add("a.csv", "sep=;\nTracks\n1;7;1,5;3;4;5;1;1;1;\n", without_media=True)
    assert desk.people(*BOX) == ["0,7,0.5,2,4,5"]


def test_three_columns_of_numbers_are_channels_not_audacity_labels(desk):
    desk.add("a.txt", "0.100000\t0.200000\t0.300000\n0.200000\t0.300000\t0.100000\n")
    assert desk.channels().values.shape == (2, 3)


def test_boris_overlaps_become_tiers_and_points_stay_points(desk):
    rows = ["A,talk,STATE,2,3", "A,walk,STATE,0,5", "B,sit,STATE,0,9", "No focal subject,bang,POINT,4,4"]
    head = "Observation id,Subject,Behavior,Behavior type,Start (s),Stop (s)\n"
    desk.add("e.csv", head + "".join(f"obs,{row}\n" for row in rows), without_media=True)
    assert desk.segments("person", "tier", "label", "start", "end") == [
        *(
            ("", "label", "bang", 4, 4),
            ("A", "label", "walk", 0, 5),
            ("A", "label 2", "talk", 2, 3),
            ("B", "label", "sit", 0, 9),
        )
    ]
    desk.add("f.csv", head + "obs,B,talk,STATE,20,21\n")
    assert desk.segments()[-1] == ("label 2", "talk", 20, 21)


def test_boris_rows_without_an_observation_join_the_files_own_recording(desk):
    desk.add("a.csv", "Observation id,Behavior,Start (s),Stop (s)\na,x,0,1\n,x,2,3\n", without_media=True)
    assert desk.segments("recording") == [("a",), ("a",)]


TABULAR = """Observation id,first,,,,
,,,,,
Time,Media file path,Subject,Behavior,Behavioral category,Status
0.1,C:\\films\\a.mp4,A,rest,posture,START
0.2,C:\\films\\a.mp4,A,peck,,POINT
0.3,C:\\films\\a.mp4,A,rest,posture,STOP
"""


def test_boris_tabular_finds_its_video(desk):
    desk.take(desk.file("e.csv", TABULAR), synthetic.video(desk.folder, 8))
    assert desk.segments() == [("label", "peck", 0.2, 0.2), ("posture", "rest", 0.1, 0.3)]
    with pytest.raises(KinegraphError, match="line 4: rest starts and never stops"):
        desk.add("f.csv", TABULAR[: TABULAR.index("0.3")])


BOX = ("frame", "person", "x", "y", "width", "height")


def test_cvat_tracks_glide_end_and_resume(desk):
    boxes = [(0, 0, 0), (2, 20, 0), (3, 20, 1), (6, 60, 0)]
    track = "".join(
        f'<box frame="{frame}" outside="{out}" xtl="{x}" ytl="1" '
        f'xbr="{x + 5}" ybr="9"><attribute name="action">run</attribute></box>'
        for frame, x, out in boxes
    )
    car = '<track id="1" label="car"><box frame="0" xtl="0" ytl="0" xbr="1" ybr="1"/></track>'
    text = (
        f"<annotations><meta><task><source>a.mp4</source></task></meta>"
        f'<track id="0" label="person">{track}</track>{car}</annotations>'
    )
    desk.take(desk.file("annotations.xml", text), synthetic.video(desk.folder, 8))
    assert "car" in desk.notes
    assert desk.people(*BOX, "action") == [f"{frame},0,{10 * frame},1,5,8,run" for frame in (0, 1, 2, 6)]


def test_cvat_images_with_tags(desk):
    box = '<box label="sitting" group_id="{}" xtl="1.5" ytl="2" xbr="4" ybr="{}"/>'
    text = (
        f'<annotations><image name="x/a.png">{box.format(3, 6)}{box.format(3, 7)}<tag '
        f'label="talk"/></image></annotations>'
    )
    desk.take(desk.file("cvat.xml", text), synthetic.image(desk.folder, 8))
    assert desk.people(*BOX, "label", "group", "activity") == [
        "0,1,1.5,2,2.5,4,sitting,1,talk",
        "0,2,1.5,2,2.5,5,sitting,1,talk",
    ]


def test_coco_boxes_find_their_frames_by_file_name(desk):
    (desk.folder / "clip").mkdir()
    for i in (8, 9, 10):
        Image.new("RGB", (9, 9)).save(desk.folder / f"clip/{i}.png")
    attributes = {"action": "sit", "track_id": 4, "occluded": False}
    document = {
        "categories": [{"id": 1, "name": "person"}, {"id": 2, "name": "dog"}],
        "images": [{"id": 5, "file_name": "10.png"}],
        "annotations": [
            {"image_id": 5, "category_id": kind, "bbox": [1, 2, 3, 4], "attributes": attributes}
            for kind in (1, 2)
        ],
    }
    desk.file("coco.json", json.dumps(document))
    desk.take(desk.folder, folder="clip")
    assert desk.people("scene", *BOX, "action") == ["clip,2,4,1,2,3,4,sit"]


def test_labelme(desk):
    path = synthetic.labelme(desk.folder, 1)
    document = json.loads(path.read_text()) | {"imagePath": "..\\pictures\\a.png"}
    document["shapes"].append(
        {"label": "person", "shape_type": "rectangle", "points": [[1, 2], [5, 2], [5, 8], [1, 8]]}
    )
    desk.take(desk.file("a.json", json.dumps(document)), synthetic.image(desk.folder, 50))
    assert desk.people(*BOX, "action", "activity") == ["0,0,0,10,30,30,sitting,talk", "0,1,1,2,4,6,,talk"]


def test_yolo_in_the_layout_of_ultralytics(desk):
    for split in ("train", "val"):
        (desk.folder / "images" / split).mkdir(parents=True)
        Image.new("RGB", (200, 100), split == "val").save(desk.folder / f"images/{split}/a.png")
    desk.file("labels/val/a.txt", "1 0.5 0.5 0.25 0.5\n")
    desk.file("data.yaml", "names:\n  0: sitting\n  1: no\n")
    desk.take(desk.folder)
    assert desk.people("scene", *BOX, "label") == ["a (2),0,1,75,25,50,50,no"]


def test_mot_counts_from_one_and_leaves_out_what_is_not_truth(desk):
    (desk.folder / "MOT-02/img1").mkdir(parents=True)
    for i in (1, 2, 3):
        Image.new("RGB", (9, 9)).save(desk.folder / f"MOT-02/img1/{i:06d}.jpg")
    desk.file("MOT-02/seqinfo.ini", "[Sequence]\nframeRate=15\n")
    desk.file(
        "MOT-02/gt/gt.txt", "1,7,1,3,4,5,1,1,0.5\n2,7,2,3,4,5,1,1,1\n2,8,2,3,4,5,0,1,1\n2,9,2,3,4,5,1,3,1\n"
    )
    desk.file("MOT-02/det/det.txt", "1,-1,1,3,4,5,0.9,-1,-1,-1\n")
    desk.take(desk.folder)
    assert desk.people("scene", *BOX) == ["MOT-02,0,7,0,2,4,5", "MOT-02,1,7,1,2,4,5"]
    assert desk.data().span == (0, 0.2)


def cvat_tracks(*tracks):
    """Each track is its keyframes: a frame and its attributes, or None where it goes outside."""

    def box(frame, said):
        inner = "".join(
            f'<attribute name="{name}">{value}</attribute>' for name, value in (said or {}).items()
        )
        return f'<box frame="{frame}" outside="{int(said is None)}" xtl="1" ytl="1" xbr="5" ybr="9">{inner}</box>'

    inner = (
        f'<track id="{i}" label="person">{"".join(box(*key) for key in track)}</track>'
        for i, track in enumerate(tracks)
    )
    return f"<annotations>{''.join(inner)}</annotations>"


def test_cvat_attributes_and_groups_last_between_keyframes(desk):
    first = [(0, {"action": "run", "group": "1"}), (6, {}), (30, None)]
    desk.add("a.xml", cvat_tracks(first, [(15, {"group": "1"}), (60, None)]), without_media=True)
    assert desk.segments() == [("action", "run", 0, 1)]
    assert [(link.start, link.end, link.together) for link in desk.data().links] == [(0.5, 1, True)]


def test_cvat_activities_that_differ_between_keyframes_are_each_persons_own(desk):
    tracks = [(0, {"activity": "walk"}), (30, None)], [(15, {"activity": "sit"}), (60, None)]
    desk.add("a.xml", cvat_tracks(*tracks), without_media=True)
    assert desk.segments("person", "label", "start", "end") == [("0", "walk", 0, 1), ("1", "sit", 0.5, 2)]
