import pytest
from driver import click, drag, fill_form, wheel
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMenu
from pytest import approx

SHIFT, CTRL = Qt.KeyboardModifier.ShiftModifier, Qt.KeyboardModifier.ControlModifier
BOX = (100, 60, 60, 120)


def test_draw_a_box_and_undo_it(empty):
    empty.drag((160, 180), (100, 60))
    assert empty.boxes == {"1": approx(BOX, abs=1)}
    empty.user.keys("Ctrl+Z")
    assert not empty.document.data.people


def test_draw_past_the_edge_and_get_a_box_within_the_picture(empty):
    empty.drag((400, 200), (600, 400))
    assert empty.boxes == {"1": approx((400, 200, 80, 70), abs=1)}


def test_draw_over_another_box_with_ctrl(empty):
    empty.draw(BOX)
    empty.draw((120, 100, 80, 100), modifiers=CTRL)
    assert empty.boxes == {"1": approx(BOX, abs=1), "2": approx((120, 100, 80, 100), abs=1)}


def test_move_a_box_in_one_step_and_keep_its_label(empty):
    empty.draw(BOX)
    empty.user.keys("1")
    labels = empty.document.data.segments
    empty.drag((130, 110), (200, 130))
    assert empty.boxes["1"] == approx((170, 80, 60, 120), abs=1.5)
    assert labels and empty.document.data.segments == labels
    empty.user.keys("Ctrl+Z")
    assert empty.boxes["1"] == approx(BOX, abs=1)


@pytest.mark.parametrize(
    ("grip", "to", "box"),
    [
        ((160, 180), (200, 220), (100, 60, 100, 160)),
        ((100, 60), (80, 30), (80, 30, 80, 150)),
        ((100, 110), (130, 10), (130, 60, 30, 120)),
        ((160, 110), (20, 110), (100, 60, 3, 120)),
    ],
)
def test_resize_a_box_by_a_corner_or_a_side(empty, grip, to, box):
    empty.draw(BOX)
    empty.drag(grip, to)
    assert empty.boxes == {"1": approx(box, abs=1.5)}


def test_give_up_a_drag_with_escape(empty):
    empty.draw(BOX)
    empty.drag((130, 110), (300, 110), release=False)
    assert empty.boxes["1"][0] == approx(270, abs=1.5)
    empty.user.keys("Esc")
    QTest.mouseRelease(empty.picture, Qt.MouseButton.LeftButton, pos=empty.point(300, 110))
    assert empty.boxes["1"] == approx(BOX, abs=1)


def test_delete_a_person_with_their_labels(stage):
    stage.click("2")
    stage.user.keys("1", "t", "Del", "Del")
    assert "2" not in stage.boxes and [one.person for one in stage.document.data.segments] == [0]
    stage.user.keys("Ctrl+Z")
    assert stage.actions == {"2": ("talking", True)}


def test_zoom_about_the_pointer_pan_and_draw_exactly(empty):
    picture, point = empty.picture, empty.point(240, 135)
    wheel(picture, point, 6)
    assert picture.zoom > 3
    assert (empty.point(240, 135) - point).manhattanLength() <= 5
    before = empty.point(240, 135)
    drag(picture, point, point + QPoint(50, 20), button=Qt.MouseButton.MiddleButton)
    assert empty.point(240, 135) == before + QPoint(50, 20)
    empty.draw((230, 120, 12, 25))
    assert empty.boxes["1"] == approx((230, 120, 12, 25), abs=0.3)
    empty.user.keys("Ctrl+9")
    assert empty.point(240, 135) == point


def test_aim_with_the_crosshair(empty):
    point = empty.point(300, 60)
    far = QPoint(point.x(), empty.point(300, 200).y())
    before = empty.picture.grab().toImage()
    QTest.mouseMove(empty.user.window.windowHandle(), empty.picture.mapTo(empty.user.window, point))
    after = empty.picture.grab().toImage()
    assert after.pixel(far) != before.pixel(far)
    assert after.pixel(far + QPoint(9, 0)) == before.pixel(far + QPoint(9, 0))


def test_select_several_and_label_them_at_once(stage):
    stage.drag((5, 40), (100, 150), modifiers=SHIFT)
    stage.click("3", modifiers=CTRL)
    stage.user.keys("1", "t")
    assert stage.actions == dict.fromkeys("123", ("talking", True))
    assert stage.activity == [("talking", True)]
    stage.user.keys("Ctrl+Z", "Ctrl+Z")
    assert not stage.actions
    stage.user.keys("Ctrl+A", "2")
    assert stage.actions == dict.fromkeys("12345", ("walking", True))


def test_move_several_boxes_together(stage):
    before = stage.boxes
    stage.click("4")
    stage.click("5", modifiers=SHIFT)
    stage.drag((250, 160), (290, 160))
    assert [stage.boxes[name][0] - before[name][0] for name in "345"] == approx([0, 40, 40], abs=1)


def test_tab_through_people_from_left_to_right(stage):
    seen = []
    for key in ("Tab", "Tab", "Shift+Tab", "Shift+Tab", "Tab"):
        stage.user.keys(key)
        seen += stage.selected
    assert seen == ["1", "2", "1", "5", "1"]


def test_tab_to_the_next_frame_that_has_anyone(empty):
    empty.go(12)
    empty.draw(BOX)
    empty.user.keys("Home", "Tab")
    assert empty.user.place.frame == 12


def test_set_facing_by_dragging_the_arrow_or_by_key(stage):
    def facing():
        return stage.moment.people[stage.id("4")].facing.label.name

    stage.click("4")
    drag(stage.picture, stage.picture.graph.handle()[1].toPoint(), stage.dot("4") - QPoint(60, 0))
    assert facing() == "left"
    stage.user.keys("]")
    assert facing() == "back-left"
    stage.user.keys("[", "[")
    assert facing() == "front-left"
    stage.user.keys("Ctrl+Z", "Ctrl+Z", "Ctrl+Z", "Ctrl+Z")
    assert stage.document.scheme.tier_named("facing") is None


def test_rename_a_person_from_the_context_menu(stage):
    stage.click("2", button=Qt.MouseButton.RightButton)
    menu = stage.picture.findChild(QMenu)
    click(menu, menu.actionGeometry(stage.user.window.commands["rename_person"]).center())
    form = fill_form(stage.user.window, name="3")
    assert "no one else" in form.refusal.text()
    fill_form(stage.user.window, name="<b>goalie")
    assert "Person <b>goalie" in stage.picture.tip(QPointF(stage.body("<b>goalie")))
