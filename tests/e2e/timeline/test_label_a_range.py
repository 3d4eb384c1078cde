from driver import click, drag
from PySide6.QtCore import QPoint, Qt

from kinegraph.app.labels.palette import Palette
from kinegraph.app.labels.table import SegmentTable
from kinegraph.core.project.records import Segment
from kinegraph.core.project.store import Project

ALT = Qt.KeyboardModifier.AltModifier


def test_drag_a_range_and_press_a_key(blank):
    blank.drag_lane("posture", 10, 20)
    blank.keys("2")
    assert blank.segments("posture") == [("sitting", 10, 20)]
    with Project(blank.document.path) as elsewhere:
        assert len(elsewhere.records(Segment)) == 1


def test_drag_backwards_over_the_channels_and_click_a_label(blank):
    y = blank.canvas.rows[0].top + 10
    drag(blank.canvas, QPoint(round(blank.scale.x(20.0)), y), QPoint(round(blank.scale.x(10.0)), y))
    click(next(chip for chip in blank.window.part(Palette).chips if chip.label.name == "waving"))
    assert blank.segments("arms") == [("waving", 10, 20)]


def test_label_by_keyboard_alone(blank):
    blank.keys("Ctrl+Shift+Right", "Ctrl+Shift+Right", "Shift+Right", "1", "n")
    blank.keys("Ctrl+Shift+Right", "3", "Shift+End", "2")
    assert blank.segments("posture") == [("standing", 0, 2.1), ("lying", 2.1, 3.1), ("sitting", 3.1, 60)]
    assert blank.segments("arms") == [("none", 0, 2.1)]


def test_a_key_with_nothing_selected_labels_nothing_and_says_what_to_do(blank):
    blank.keys("1")
    assert not blank.segments("posture")
    assert "Select a range" in blank.status


def test_a_key_inside_a_segment_switches_label_from_the_playhead(labelled):
    labelled.keys(*["Ctrl+Right"] * 4, "3")
    assert labelled.segments("posture")[:2] == [("standing", 0, 4), ("lying", 4, 10)]


def test_a_child_label_sets_its_parent_in_one_step(blank):
    blank.drag_lane("seat", 10, 20)
    blank.keys("c")
    assert (blank.segments("posture"), blank.segments("seat")) == ([("sitting", 10, 20)], [("chair", 10, 20)])
    blank.keys("Ctrl+Z")
    assert not blank.document.data.segments


def test_a_conflict_is_resolved_visibly_as_one_step(blank):
    blank.drag_lane("arms", 10, 30)
    blank.keys("d", "f")
    blank.drag_lane("posture", 20, 40)
    blank.keys("3")
    assert blank.segments("arms") == [("folded", 10, 20)]
    assert blank.segments("seat") == [("floor", 10, 20)]
    assert "clearing" in blank.status and "folded" in blank.status and "floor" in blank.status
    blank.keys("Ctrl+Z")
    assert blank.segments("arms") == [("folded", 10, 30)]
    assert blank.segments("seat") == [("floor", 10, 30)]
    blank.keys("Ctrl+Shift+Z")
    assert blank.segments("posture") == [("sitting", 10, 20), ("lying", 20, 40)]


def test_a_range_snaps_to_other_tiers_and_the_playhead_unless_alt_is_held(labelled):
    labelled.place.seek(25)
    labelled.drag_lane("arms", 10.3, 24.7)
    assert labelled.place.range == (10, 25)
    labelled.drag_lane("arms", 10.3, 19.7, modifiers=ALT)
    assert [round(time, 6) for time in labelled.place.range] == [10.3, 19.7]


def test_mark_a_point_event(labelled):
    labelled.keys("Ctrl+Right", ";", "w", "Ctrl+Shift+Right", "w")
    (point,) = labelled.document.data.points
    assert point.start == point.end == 1
    assert labelled.segments("arms") == [("waving", 1, 2)]
    labelled.click_lane("arms", 1)
    labelled.keys("Del")
    assert not labelled.document.data.points
    assert labelled.segments("arms") == [("waving", 1, 2)]


def test_mark_a_range_as_complete(blank):
    blank.drag_lane("arms", 10, 12)
    blank.keys("w")
    blank.drag_lane("arms", 5, 20)
    blank.keys("Ctrl+D")
    assert blank.segments("arms") == [("none", 5, 10), ("waving", 10, 12), ("none", 12, 20)]


def test_typing_in_a_search_field_labels_nothing(blank):
    blank.drag_lane("posture", 10, 20)
    blank.keys("Ctrl+F", "1", "Space")
    assert blank.window.part(SegmentTable).search.text() == "1 "
    assert not blank.document.data.segments
    assert not blank.window.playback.playing
