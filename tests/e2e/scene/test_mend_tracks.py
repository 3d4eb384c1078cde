import numpy as np
from PySide6.QtCore import Qt
from pytest import approx
from scenes import Stage, cast, painted, write_video
from studies import imported

from kinegraph.app.people import finder

SHIFT = Qt.KeyboardModifier.ShiftModifier


def test_move_a_box_later_and_see_it_glide_between_keyframes(empty):
    empty.draw((100, 60, 60, 120))
    empty.go(20)
    empty.drag((130, 110), (330, 110))
    empty.go(5)
    assert empty.boxes["1"] == approx((150, 60, 60, 120), abs=1.5)
    empty.user.keys("Ctrl+]")
    assert empty.user.place.frame == 20
    empty.user.keys("Shift+Del")
    empty.rest()
    assert empty.boxes["1"] == approx((100, 60, 60, 120), abs=1)


def test_let_someone_leave_and_come_back(empty):
    empty.draw((100, 60, 60, 120))
    empty.go(10)
    empty.user.keys("Ctrl+Del")
    assert not empty.boxes
    empty.go(20)
    empty.drag((130, 110), (330, 110))
    assert empty.boxes == {"1": approx((300, 60, 60, 120), abs=1.5)}
    empty.go(19)
    assert not empty.boxes
    empty.go(9)
    assert empty.boxes["1"] == approx((100, 60, 60, 120), abs=1)


def test_hide_someone_over_a_range_and_bring_them_back_by_key(stage):
    stage.click("4")
    stage.go(7)
    stage.user.keys(*["Shift+Right"] * 6, "Ctrl+Del")
    stage.rest()
    assert stage.boxes["4"][0] == approx(230 + 3 * 13)
    stage.go(12)
    assert "4" not in stage.boxes
    stage.user.keys("Ins")
    assert "4" in stage.boxes


def test_split_a_track_and_join_it_again(stage):
    stage.click("4")
    stage.user.keys("2")
    stage.go(12)
    before = stage.boxes
    stage.user.keys("Ctrl+Shift+K")
    assert stage.selected == ["6"] and "4" not in stage.boxes
    assert stage.user.segments("action", "4") == [("walking", 0, 1.2)]
    assert stage.user.segments("action", "6") == [("walking", 1.2, 3)]
    stage.go(11)
    stage.click("4", modifiers=SHIFT)
    stage.user.keys("Ctrl+Shift+J")
    stage.go(12)
    assert stage.boxes == before
    assert stage.user.segments("action", "4") == [("walking", 0, 3)]


def test_swap_identities_from_a_frame_on(stage):
    first = stage.boxes
    stage.go(12)
    before = stage.boxes
    stage.click("1")
    stage.click("5", modifiers=SHIFT)
    stage.user.keys("Ctrl+Shift+X")
    assert (stage.boxes["1"], stage.boxes["5"]) == (before["5"], before["1"])
    stage.go(11)
    assert stage.boxes["1"] == first["1"]


def test_follow_a_walker_with_the_tracker(empty):
    def true(frame):
        return [box for _, box, _, _ in cast(0, frame)][4]

    empty.draw(true(0))
    empty.user.keys("Ctrl+Shift+L")
    empty.rest()
    assert empty.user.place.frame == 29
    assert empty.boxes["1"] == approx(true(29), abs=6)
    empty.user.keys("Ctrl+Z")
    assert empty.boxes["1"] == approx(true(0), abs=1)


def test_follow_someone_out_of_the_picture(open_window, tmp_path):
    wide = np.pad(painted(0, 0), ((0, 0), (240, 0), (0, 0)), constant_values=200)
    video = write_video(tmp_path / "pan.mp4", (wide[:, 240 - 6 * f : 600 - 6 * f].copy() for f in range(30)))
    stage = Stage(open_window(imported(tmp_path / "p.kinegraph", video)))
    stage.draw((282, 110, 40, 110))
    stage.user.keys("Ctrl+Shift+L")
    stage.rest()
    assert 6 <= stage.user.place.frame <= 13
    stage.go(14)
    assert not stage.boxes


def test_be_told_what_to_select(stage):
    stage.user.keys("Ctrl+Shift+X")
    assert "Select two people" in stage.user.notices


def test_labels_and_links_end_where_someone_leaves(empty):
    empty.draw((100, 60, 60, 120))
    empty.draw((300, 60, 60, 120))
    empty.user.keys("Ctrl+A", "2", "Ctrl+G")
    empty.go(10)
    empty.click("1")
    empty.user.keys("Ctrl+Del")
    assert empty.user.segments("action", "1") == [("walking", 0, 1)]
    assert [(link.start, link.end) for link in empty.document.data.links] == [approx((0, 1))]
    empty.user.keys("Home", "Shift+End", "1")
    assert empty.user.segments("action", "1") == [("talking", 0, 1)]
    assert empty.user.segments("action", "2") == [("walking", 0, 3)]


def test_a_walker_and_their_label_reach_as_far_as_they_are_followed(empty, monkeypatch):
    monkeypatch.setattr(finder, "FOLLOW", 1.0)
    empty.draw([box for _, box, _, _ in cast(0, 0)][4])
    empty.user.keys("2")
    for reached in (1.1, 2.1):
        empty.user.keys("Ctrl+Shift+L")
        empty.rest()
        assert empty.user.segments("action", "1") == [("walking", 0, reached)]
        assert empty.document.data.tracks[empty.id("1")].leaves(0) == approx(reached)


def test_a_key_pressed_after_following_labels_the_stretch_that_was_followed(empty, monkeypatch):
    monkeypatch.setattr(finder, "FOLLOW", 1.0)
    empty.draw([box for _, box, _, _ in cast(0, 0)][4])
    empty.user.keys("Ctrl+Shift+L")
    empty.rest()
    empty.user.keys("2")
    assert empty.user.segments("action", "1") == [("walking", 0, 1.1)]


def test_a_link_made_after_following_covers_the_stretch_that_was_followed(empty, monkeypatch):
    monkeypatch.setattr(finder, "FOLLOW", 1.0)
    boxes = [box for _, box, _, _ in cast(0, 0)]
    empty.draw(boxes[0])
    empty.draw(boxes[4])
    empty.user.keys("Ctrl+Shift+L")
    empty.rest()
    empty.user.keys("Ctrl+A", "Ctrl+G")
    assert [(link.start, link.end) for link in empty.document.data.links] == [approx((0, 1.1))]
