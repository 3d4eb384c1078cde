from driver import choose, fill_form, shown, type_into, wait_until
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from studies import imported, study, true_postures, write_segments

from kinegraph.app.frame.dialogs import Form
from kinegraph.app.labels.table import SegmentTable
from kinegraph.app.recordings.panel import RecordingsPanel

THREE = [("standing", 0, 10), ("sitting", 10, 20), ("standing", 20, 30)]


def test_drag_a_boundary_and_the_neighbour_follows(labelled):
    labelled.drag_lane("posture", 10, 14)
    assert labelled.segments("posture")[:2] == [("standing", 0, 14), ("sitting", 14, 20)]
    labelled.keys("Ctrl+Z")
    assert labelled.segments("posture") == THREE


def test_a_boundary_cannot_be_dragged_through_its_neighbour(labelled):
    labelled.drag_lane("posture", 10, 25)
    assert labelled.segments("posture") == [("standing", 0, 19.9), ("sitting", 19.9, 20), THREE[2]]


def test_escape_abandons_a_drag(labelled):
    labelled.drag_lane("posture", 10, 14, release=False)
    assert labelled.row("posture").lane.segments[0].end == 14
    labelled.keys("Esc")
    QTest.mouseRelease(labelled.canvas, Qt.MouseButton.LeftButton, pos=labelled.point("posture", 14))
    assert labelled.segments("posture") == THREE
    assert labelled.row("posture").lane.segments[0].end == 10


def test_split_relabel_and_merge(labelled):
    labelled.click_lane("posture", 15)
    labelled.keys("Ctrl+K")
    labelled.click_lane("posture", 17)
    labelled.keys("3")
    assert labelled.segments("posture")[1:3] == [("sitting", 10, 15), ("lying", 15, 20)]
    labelled.click_lane("posture", 12, Qt.KeyboardModifier.ControlModifier)
    labelled.keys("Ctrl+J")
    assert labelled.segments("posture") == THREE


def test_delete_a_segment_or_a_range(labelled):
    labelled.click_lane("posture", 15)
    labelled.keys("Del")
    labelled.drag_lane("posture", 22, 25)
    labelled.keys("Backspace")
    assert labelled.segments("posture") == [THREE[0], ("standing", 20, 22), ("standing", 25, 30)]


def test_step_to_a_boundary_and_nudge_it(labelled):
    labelled.keys("Alt+Right", "Alt+Right", ".", ".", ".", ",")
    assert labelled.segments("posture")[1:] == [("sitting", 10, 20.2), ("standing", 20.2, 30)]


def test_arrows_choose_the_lane_that_delete_acts_on(labelled):
    labelled.keys("Ctrl+Shift+Right", "w", "Home", "Up", "Up", "Down", "Down", "Del")
    assert (labelled.segments("posture"), labelled.segments("arms")) == (THREE, [])


def test_write_a_note_and_find_it_from_another_recording(labelled):
    labelled.click_lane("posture", 15)
    QTest.mouseDClick(labelled.canvas, Qt.MouseButton.LeftButton, pos=labelled.point("posture", 15))
    fill_form(labelled.window, note="<b>Slouching</b>")
    assert labelled.place.segments[0].note == "<b>Slouching</b>"
    labelled.focus()
    labelled.keys("PgDown", "Ctrl+F")
    table = labelled.window.part(SegmentTable)
    choose(table.scope, "All recordings")
    assert table.rows.rowCount() == 3
    type_into(table.search, "slouch")
    wait_until(lambda: table.rows.rowCount() == 1)
    assert "&lt;b&gt;" in table.rows.data(table.rows.index(0, 0), Qt.ItemDataRole.ToolTipRole)
    cell = table.view.visualRect(table.rows.index(0, 0)).center()
    QTest.mouseClick(table.view.viewport(), Qt.MouseButton.LeftButton, pos=cell)
    assert (labelled.document.data.name, labelled.place.time) == ("one", 10)
    assert [one.note for one in labelled.place.segments] == ["<b>Slouching</b>"]


def test_aim_an_action_at_someone(open_window, tmp_path):
    header = "scene,frame,person,x,y,width,height,action"
    rows = [("yard", frame, who, 50 * who, 0, 20, 60, "waving") for frame in range(90) for who in (1, 2)]
    driver = open_window(
        imported(tmp_path / "yard.kinegraph", write_segments(tmp_path / "people.csv", rows, header))
    )
    driver.click_lane("action", 1, person="1")
    driver.keys("F2")
    choose(shown(driver.window, Form).fields["Aimed at"], "2")
    fill_form(driver.window)
    (segment,) = driver.row("action", "1").lane.segments
    assert driver.document.data.people[segment.recipient].name == "2"
    assert "waving → 2" in driver.row("action", "1").tip(1, 0)


def test_undo_goes_back_to_the_recording_that_it_changes(open_window, tmp_path):
    driver = open_window(study(tmp_path, true_postures("one", 30)))
    driver.keys("Del", "PgDown", "Ctrl+Z")
    assert (driver.document.data.name, driver.segments("posture")) == ("one", THREE)


def test_type_a_segments_times_and_choose_its_label(labelled):
    labelled.click_lane("posture", 15)
    labelled.keys("c", "Esc")
    labelled.click_lane("posture", 15)
    labelled.keys("F2")
    fill_form(labelled.window, start="12.5", end="22")
    assert labelled.segments("posture") == [("standing", 0, 10), ("sitting", 12.5, 22), ("standing", 22, 30)]
    assert labelled.segments("seat") == [("chair", 12.5, 20)]
    labelled.focus()
    labelled.keys("F2")
    form = fill_form(labelled.window, start="25")
    assert "after the start" in form.refusal.text()
    choose(form.fields["Label"], "lying")
    fill_form(labelled.window, start="12.5")
    assert (labelled.segments("posture")[1], labelled.segments("seat")) == (("lying", 12.5, 22), [])


def test_relabel_from_the_context_menu(labelled):
    labelled.pick(labelled.point("posture", 15), "Label as", "lying")
    assert labelled.segments("posture")[1] == ("lying", 10, 20)


def test_undo_shows_what_it_changed_and_selects_only_that_recording(labelled):
    labelled.click_lane("posture", 25)
    labelled.keys("Del", "Home", "+", "+", "+", "PgDown", "Ctrl+Z")
    assert labelled.scale.start <= 20 <= labelled.scale.end
    assert [index.data() for index in labelled.window.part(RecordingsPanel).view.selectedIndexes()] == ["one"]
