from xml.etree import ElementTree

import numpy as np
import pytest
from driver import choose_file, click, drag, shown, wheel
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QKeySequenceEdit
from studies import imported, study, true_postures, write_segments, write_sensor

from kinegraph.app.frame import theme
from kinegraph.app.frame.dialogs import Form
from kinegraph.app.menus.help import ShortcutSheet
from kinegraph.app.stage.skeleton import SkeletonView
from kinegraph.app.timeline.lane_row import OWN


def test_zoom_about_the_pointer_down_to_frames_and_back(blank):
    where = blank.point("posture", 40)
    under = blank.scale.time(float(where.x()))
    wheel(blank.canvas, where, 30)
    assert blank.scale.end - blank.scale.start == pytest.approx(0.8)
    assert blank.scale.time(float(where.x())) == pytest.approx(under)
    blank.keys("Ctrl+0")
    assert (blank.scale.start, blank.scale.end) == pytest.approx((0, 60))


def test_pan_by_the_overview_and_the_middle_button(blank):
    blank.keys("+", "+")
    overview = blank.timeline.overview
    click(overview, QPoint(overview.width() // 2, 9))
    assert (blank.scale.start, blank.scale.end) == pytest.approx((22.5, 37.5), abs=0.2)
    drag(
        blank.canvas,
        blank.point("posture", 30),
        blank.point("posture", 25),
        button=Qt.MouseButton.MiddleButton,
    )
    assert blank.scale.start == pytest.approx(27.5, abs=0.2)


def test_choose_channels_and_keep_the_choice_for_the_next_recording(blank):
    channels = blank.timeline.channels
    assert [row.title for row in channels.rows] == ["acc (g)", "gyro"]
    channels.menu.popup(QPoint())
    click(channels.menu, channels.menu.actionGeometry(channels.menu.actions()[0]).center())
    blank.open("two")
    assert [row.title for row in channels.rows] == ["gyro"]


@pytest.mark.parametrize("rate", [10, 500])
def test_a_gap_is_drawn_as_a_gap(open_window, tmp_path, rate):
    lines = write_sensor(tmp_path / "gap.csv", rate=rate).read_text().splitlines()
    (tmp_path / "gap.csv").write_text("\n".join(lines[: 20 * rate] + lines[40 * rate :]))
    driver = open_window(imported(tmp_path / "gap.kinegraph", tmp_path / "gap.csv"))
    image, row = driver.canvas.grab().toImage(), driver.canvas.rows[0]

    def inked(time):
        x = round(driver.scale.x(time))
        return any(
            image.pixelColor(x, y).name() != theme.LIGHT.panel
            for y in range(row.top, row.top + row.height - 3)
        )

    assert [inked(time) for time in (10.0, 30.0, 50.0)] == [True, False, True]


def test_see_where_another_rater_differs_and_hide_them_for_blind_coding(open_window, tmp_path):
    second = write_segments(
        tmp_path / "second.csv",
        [("one", "posture", 0, 14, "standing", "B")],
        "recording,tier,start,end,label,rater",
    )
    driver = open_window(imported(study(tmp_path, true_postures("one", 30)), second))
    image, y = driver.canvas.grab().toImage(), driver.row("posture", rater="B").top + OWN
    marked = [
        image.pixelColor(round(driver.scale.x(time)), y).name() == theme.LIGHT.alert
        for time in (5.0, 12.0, 18.0)
    ]
    assert marked == [False, True, False]
    driver.keys("Ctrl+B")
    assert not [row for row in driver.canvas.lanes if row.key.rater]


def test_orbit_a_skeleton_whose_bones_are_inferred(open_window, tmp_path):
    rest = {"head": (0, 0, 17), "neck": (0, 0, 15), "hips": (0, 0, 10)}
    for side, x in (("left", 1), ("right", -1)):
        rest |= {f"{side}_elbow": (3 * x, 0, 15), f"{side}_hand": (6 * x, 0, 15)}
        rest |= {f"{side}_knee": (x, 0, 5), f"{side}_foot": (x, 0, 0)}
    rows = [
        [frame / 10, *np.ravel([np.add(at, (frame, 0, 0)) for at in rest.values()])] for frame in range(50)
    ]
    table = write_segments(
        tmp_path / "body.csv", rows, ",".join(["time", *(f"{j}_{a}" for j in rest for a in "xyz")])
    )
    driver = open_window(imported(tmp_path / "body.kinegraph", table))
    view = driver.window.part(SkeletonView)
    ((channels, body),) = view.bodies.values()
    joints = list(channels.joints)
    assert {frozenset(joints[j] for j in bone) for bone in body.bones} >= {
        frozenset(pair)
        for pair in [("head", "neck"), ("left_elbow", "left_hand"), ("right_knee", "right_foot")]
    }
    assert body.upright[:, 1].tolist() == [0, 0, 1]
    assert [body.sides[joints.index(name)] for name in ("left_hand", "hips", "right_foot")] == [-1, 0, 1]
    before = view.grab().toImage()
    drag(view, QPoint(100, 100), QPoint(200, 120))
    assert view.isVisible() and view.grab().toImage() != before


def test_the_place_and_the_layout_are_remembered(blank, open_window):
    path = blank.document.path
    blank.keys("PgDown", *["Ctrl+Right"] * 30, "+")
    blank.window.centralWidget().moveSplitter(300, 1)
    shown_before = blank.scale.start, blank.scale.end
    blank.close()
    again = open_window(path)
    assert (again.document.data.name, again.place.time) == ("two", pytest.approx(30))
    assert (again.scale.start, again.scale.end) == pytest.approx(shown_before)
    assert again.window.left.width() == pytest.approx(300, abs=3)


def test_switch_to_the_dark_theme(blank):
    blank.command("dark")
    assert blank.canvas.grab().toImage().pixelColor(5, 5).name() == theme.DARK.panel
    theme.apply()
    assert theme.colours() is theme.DARK


def test_export_the_timeline_as_png_and_svg(labelled, tmp_path):
    for name in ("timeline.png", "timeline.svg"):
        labelled.command("export_timeline")
        choose_file(labelled.window, tmp_path / name)
    assert QImage(str(tmp_path / "timeline.png")).size() == labelled.canvas.size() * 2
    tree = ElementTree.parse(tmp_path / "timeline.svg")
    assert "sitting" in [text.text for text in tree.iterfind(".//{*}text")]
    assert tree.find(".//{*}image") is None


def test_change_a_key_in_the_shortcut_sheet(labelled):
    labelled.keys("F1")
    sheet = shown(labelled.window, ShortcutSheet)
    (item,) = sheet.tree.findItems("Split at the playhead", Qt.MatchFlag.MatchRecursive)
    sheet.tree.scrollToItem(item)
    for send in (QTest.mouseClick, QTest.mouseDClick):
        send(sheet.tree.viewport(), Qt.MouseButton.LeftButton, pos=sheet.tree.visualItemRect(item).center())
    form = shown(sheet, Form)
    for key, refusal in (("S", "kept for labels"), ("Ctrl+Z", "Undo"), ("F7", None)):
        form.findChild(QKeySequenceEdit).setKeySequence(key)
        click(form.ok)
        assert refusal is None or refusal in form.refusal.text()
    sheet.close()
    labelled.focus()
    labelled.keys("Ctrl+Right", "Ctrl+K", "Ctrl+Right", "F7")
    assert labelled.segments("posture")[:2] == [("standing", 0, 2), ("standing", 2, 10)]
    assert "F7" in labelled.window.commands["split"].toolTip()


def test_no_two_commands_share_a_key(blank):
    commands = blank.window.commands
    keys = [key.toString() for name in commands.table for key in commands[name].shortcuts()]
    assert "" not in keys and len(keys) == len(set(keys))
