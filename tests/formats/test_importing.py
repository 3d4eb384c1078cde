"""Label files meeting a project."""

import pytest
from formats import synthetic

from kinegraph.core.errors import Cancelled, KinegraphError
from kinegraph.core.formats.importing import plan_import
from kinegraph.core.project.recording import RecordingData
from kinegraph.core.project.records import Recording
from kinegraph.core.project.scheme import DIRECTIONS
from kinegraph.core.project.summary import labelled_share

WALK = "time,a\n" + "".join(f"{i},1\n" for i in range(10))
HEAD = "recording,tier,start,end,label\n"
PEOPLE = "scene,frame,person,x,y,width,height,facing,action,group,activity\n"
SCHEME = """forbid = [["posture:lying", "arms:folded"]]
[tiers.seat]
parent = "posture:sitting"
labels = ["chair", "floor"]
[tiers.posture]
labels = ["standing", "sitting", "lying"]
keys = ["1", "s", ""]
[tiers.arms]
labels = ["none", "folded"]
colours = ["#111111", "#222222"]
[tiers.room]
owner = "scene"
given = true
labels = ["hall"]
"""


@pytest.fixture
def walk(desk):
    desk.add("walk.csv", WALK)
    return desk


def test_any_order_is_one_undo_step_and_twice_is_nothing(desk):
    paths = [
        desk.file("l.csv", HEAD + "walk,room,0,2,hall\n"),
        desk.file("walk.csv", WALK),
        desk.file("s.toml", SCHEME),
    ]
    desk.take(*paths)
    assert desk.data().segments[0].person == 0
    assert not desk.take(*paths)
    desk.project.undo()
    assert (desk.names(), desk.project.scheme().tiers) == ([], {})


@pytest.mark.parametrize("name", synthetic.MAKERS)
def test_every_format_is_recognised_and_importing_twice_makes_no_duplicates(desk, name):
    synthetic.MAKERS[name](desk.folder, 8)
    assert desk.take(desk.folder, without_media=True).added
    assert "passed over" not in desk.notes
    assert not desk.take(desk.folder, without_media=True)


def test_an_import_can_be_cancelled(desk):
    def stop(done, doing):
        raise Cancelled

    with pytest.raises(Cancelled):
        plan_import(desk.project, [desk.file("walk.csv", WALK)], progress=stop)


def test_the_scheme_file(desk, other):
    desk.add("s.toml", SCHEME)
    other.take(desk.export("out.toml"))
    for scheme in (desk.project.scheme(), other.project.scheme()):
        labels = {scheme.title(label.id): label for label in scheme.labels.values()}
        assert scheme.title(scheme.tier_named("seat").parent) == "posture:sitting"
        assert scheme.conflict(labels["posture:lying"].id, labels["arms:folded"].id)
        assert [labels[f"posture:{name}"].key for name in ("standing", "sitting", "lying")] == ["1", "s", ""]
        assert labels["seat:chair"].key not in ("1", "s", "")
        assert labels["arms:folded"].colour == "#222222"
        assert (scheme.tier_named("room").owner, scheme.tier_named("room").given) == ("scene", True)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("posture:sitting", "posture:kneeling", "posture:kneeling is not a label"),
        ("posture:sitting", "seat:chair", "own ancestor"),
        ("posture:sitting", "room:hall", "same owner"),
        ("colours", "color", "`color` is not one of"),
        ('"s", ""', '"s"', "one entry for each label"),
        ('"chair", "floor"', '"chair", "chair"', "twice"),
        ("[tiers.arms]", "[tiers.arms", "line 8"),
    ],
)
def test_faults_in_a_scheme_file_are_named(desk, old, new, message):
    with pytest.raises(KinegraphError, match=message):
        desk.add("s.toml", SCHEME.replace(old, new))


def test_labels_that_break_a_rule_are_kept_and_pointed_out(walk):
    walk.take(
        walk.file("s.toml", SCHEME),
        walk.file("l.csv", HEAD + "walk,posture,0,5,lying\nwalk,arms,4,6,folded\n"),
    )
    assert "at 4 s, the scheme does not allow posture:lying with arms:folded" in walk.notes
    assert len(walk.segments()) == 2


def test_two_files_of_one_name_are_both_kept_with_the_labels_beside_them(desk):
    for day, label in (("mon", "sit"), ("tue", "run")):
        desk.file(f"{day}/walk.csv", WALK + f"10,{len(label) + ord(day[0])}\n")
        desk.file(f"{day}/walk.txt", f"0\t1\t{label}\n")
    desk.take(desk.folder)
    assert desk.segments("recording", "label") == [("walk", "sit"), ("walk (2)", "run")]
    assert not desk.take(desk.folder)


def test_a_table_goes_to_the_recording_of_exactly_its_name(desk):
    desk.add("mon/walk.csv", WALK)
    desk.add("tue/walk.csv", WALK + "10,2\n")
    desk.add("tue/labels.csv", HEAD + "walk,t,0,1,first\nwalk (2),t,0,1,second\n")
    assert desk.segments("recording", "label") == [("walk", "first"), ("walk (2)", "second")]


def test_labels_for_a_missing_recording_are_refused_by_name_or_redirected(walk):
    path = walk.file("l.csv", HEAD + "run,t,0,2,a\n")
    with pytest.raises(KinegraphError, match="no recording 'run'"):
        walk.take(path)
    walk.take(path, recording="walk")
    walk.take(path, without_media=True)
    assert walk.segments("recording") == [("run",), ("walk",)]
    assert walk.data("run").span == (0, 2)


@pytest.mark.parametrize(
    "content",
    [
        "\ufeffMy labels;;;;\r\n\r\n Recording ;TIER;Start (s);End "
        "(s);Label\r\nwalk;t;0,5;2;NA\r\n;;;;\r\nwalk;t;2;3,25;007\r\n",
        HEAD + "walk,t,00:00:02,0:00:03.250,007\nWalk.csv,t,00:00.5,00:00:02.000, NA\n",
        "label\tend_ms\tstart_ms\ttier\nNA\t2000\t500\tt\n007\t3250\t2000\tt",
    ],
)
def test_untidy_segments_tables(walk, content):
    walk.add("walk.tsv", content)
    assert walk.segments() == [("t", "007", 2, 3.25), ("t", "NA", 0.5, 2)]


def test_dated_segments_count_from_the_recordings_origin(desk):
    desk.add("walk.csv", "time,a\n2024-03-14T10:00:00Z,1\n2024-03-14T10:00:01Z,1\n")
    desk.add("l.csv", HEAD + "walk,t,2024-03-14T11:00:00.5+01:00,1710410401500,a\n")
    assert desk.segments() == [("t", "a", 0.5, 1.5)]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("walk,t,0,2,a\nwalk,t,1,3,b\n", "line 3: .*overlaps .* of line 2"),
        ("walk,t,2,1,a\n", "line 2: .*before its start"),
        ("walk,t,0,,a\n", "line 2: end needs a number"),
        ("walk,t,0,1,a\nwalk,t,1,2,b,c\n", "line 3: it has 6 cells"),
        ('walk,t,0,1,"a\nwalk,t,1,2,b\n', "line 2: a quotation mark"),
        ("walk,t,0,1e300,a\n", "line 2: .*years"),
    ],
)
def test_faulty_segments_are_refused_by_line(walk, rows, message):
    with pytest.raises(KinegraphError, match=message):
        walk.add("l.csv", HEAD + rows)


def test_a_last_label_that_may_be_cut_short_is_pointed_out(walk):
    walk.add("l.csv", HEAD + "walk,t,0,1,walking\nwalk,t,1,2,wal")
    assert "line 3 ends in 'wal'" in walk.notes


def test_segments_over_existing_ones(walk):
    walk.add("l.csv", HEAD + "walk,t,0,4,a\n")
    walk.add("m.csv", HEAD + "walk,t,3,5,a\n")
    path = walk.file("n.csv", HEAD + "walk,t,1,2,b\n")
    with pytest.raises(KinegraphError, match=r"--rater.*--replace"):
        walk.take(path)
    walk.take(path, rater="second")
    walk.take(path, replace=True)
    assert walk.segments("rater", "start", "end", "label") == [
        *(("", 0, 1, "a"), ("", 1, 2, "b"), ("", 2, 4, "a"), ("", 4, 5, "a"), ("second", 1, 2, "b"))
    ]


def test_the_wearer_takes_the_one_name_that_a_table_gives(walk):
    walk.add("l.csv", "recording,tier,start,end,label,person,recipient\nwalk,t,0,1,a,P1,P2\n")
    walk.add("m.csv", HEAD + "walk,t,1,2,a\n")
    assert walk.data().people[walk.data().wearers[0]].name == "P1"
    assert walk.segments("person", "recipient") == [("P1", ""), ("P1", "P2")]


def test_a_people_row_holds_for_the_usual_step_and_a_longer_gap_is_an_absence(desk):
    rows = [
        (0, "007", "A"),
        (0, "b", "A"),
        (10, "007", "A"),
        (10, "b", "A"),
        (10, "c", "B"),
        (20, "c", ""),
        (50, "007", "A"),
    ]
    desk.add(
        "p.csv",
        PEOPLE + "".join(f"s,{f},{p},{f},-2,3.5,4,left,walk,{g},queue\n" for f, p, g in rows),
        rate=10,
    )
    data, scheme = desk.data(), desk.project.scheme()
    assert [row[1:] for row in desk.segments("tier", "person", "start", "end") if row[0] != "facing"] == [
        *(("007", 0, 2), ("007", 5, 6), ("b", 0, 2), ("c", 1, 3), ("", 0, 3), ("", 5, 6))
    ]
    assert sorted((link.start, link.end, link.together) for link in data.links) == [
        (0, 2, 1),
        (1, 2, 0),
        (1, 2, 0),
    ]
    facing = scheme.tier_named("facing")
    assert (facing.given, tuple(label.name for label in scheme.labels_of(facing.id))) == (True, DIRECTIONS)
    assert desk.people("frame", "person", "x") == [f"{f},{p},{f}" for f, p, _ in rows]
    assert desk.people("group") == ["1", "1", "1", "1", "2", "1", "1"]


def test_a_scene_attaches_to_its_pictures_and_facing_is_then_learned(desk):
    desk.take(desk.file("p.csv", PEOPLE + "a,5,1,1,1,5,5,left,,,\n"), synthetic.video(desk.folder, 8))
    assert desk.segments() == [("facing", "left", 0.2, 0.24)]
    assert not desk.project.scheme().tier_named("facing").given


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("s,0,1,1,1,5,5,,,,a\ns,0,2,1,1,5,5,,,,b\n", "line 3: .*activity:b.*overlaps"),
        ("s,0,1,1,1,5,5,,,,\ns,0,1,2,1,5,5,,,,\n", "line 3: .*two boxes"),
        ("s,0.5,1,1,1,5,5,,,,\n", "line 2: frame is a whole number"),
        ("s,0,1,1,1,-5,5,,,,\n", "line 2: .*no width"),
        ("walk,10,1,1,1,5,5,,,,\n", "line 2: walk has no frame 10"),
    ],
)
def test_faulty_people_rows_are_refused_by_line(walk, rows, message):
    with pytest.raises(KinegraphError, match=message):
        walk.add("p.csv", PEOPLE + rows)


def test_a_new_rate_leaves_imported_labels_at_their_seconds(desk):
    desk.add("walk.csv", "a,b\n" + "1,2\n" * 600)
    desk.add("labels.csv", "recording,tier,start,end,label\nwalk,posture,1,2,sitting\n")
    desk.take(desk.folder / "walk.csv", rate=120)
    assert (desk.data().span, desk.segments()) == ((0, 5), [("posture", "sitting", 1, 2)])


def test_a_labelled_scene_is_a_small_share_of_a_crowd(desk):
    rows = [f"s,{f},{who},0,0,5,5,{'walk' * (who == 1)},calm" for who in range(7) for f in range(30)]
    desk.add("people.csv", "\n".join(["scene,frame,person,x,y,width,height,action,activity", *rows, ""]))
    assert labelled_share(desk.project, desk.data().recording, desk.data()) == pytest.approx(2 / 8)


def test_the_labelled_share_counts_everyone_for_as_long_as_they_are_in_view(desk):
    rows = [f"s,{f},{who},0,0,5,5,{'walk' * (who == 1)}" for who, n in ((1, 30), (2, 90)) for f in range(n)]
    desk.add("people.csv", "\n".join(["scene,frame,person,x,y,width,height,action", *rows, ""]))
    data = desk.data()
    elsewhere = RecordingData(Recording(0, ""), desk.folder)
    for at_hand in (data, elsewhere):
        assert labelled_share(desk.project, data.recording, at_hand) == pytest.approx(0.25)
