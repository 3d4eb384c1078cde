import time

import pytest
from driver import click, shown, wait_until
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QDoubleSpinBox

from kinegraph.app.frame.dialogs import Form
from kinegraph.app.labels import labeller


@pytest.fixture
def playing(blank, monkeypatch):
    """However slow the machine, a key is held only when a test says so."""
    monkeypatch.setattr(labeller, "HELD", 1e6)
    blank.keys(">", ">", "Space")
    return blank


def play_on(driver, seconds=0.5):
    until = driver.place.time + seconds
    wait_until(lambda: driver.place.time >= until)


def names(driver, tier):
    return [name for name, _, _ in driver.segments(tier)]


def test_tap_keys_to_switch_label(playing):
    for key in "121":
        play_on(playing)
        playing.keys(key)
    play_on(playing)
    assert names(playing, "posture") == ["standing", "sitting"]
    playing.keys("Space")
    first, second, third = playing.segments("posture")
    assert first[1] >= 0.4 and first[2] == second[1] and second[2] == third[1]
    assert third[2] == pytest.approx(playing.place.time, abs=0.11)


def test_hold_a_key_through_auto_repeat_and_the_label_before_resumes(playing, monkeypatch):
    playing.keys("n")
    play_on(playing)
    playing.key_down("w")
    monkeypatch.setattr(labeller, "HELD", 0.2)
    began = time.monotonic()
    while time.monotonic() < began + 0.3:
        for kind in (QEvent.Type.KeyRelease, QEvent.Type.KeyPress):
            repeat = QKeyEvent(kind, Qt.Key.Key_W, Qt.KeyboardModifier.NoModifier, "w", autorep=True)
            QApplication.sendEvent(playing.window.windowHandle(), repeat)
        play_on(playing, 0.1)
    playing.key_up("w")
    released = playing.place.time
    play_on(playing)
    playing.keys("Space")
    assert names(playing, "arms") == ["none", "waving", "none"]
    _, start, end = playing.segments("arms")[1]
    assert start + 0.4 <= end <= released + 1e-6


def test_a_setting_allows_for_reaction_time(blank):
    blank.command("reaction")
    form = shown(blank.window, Form)
    form.findChild(QDoubleSpinBox).setValue(2)
    click(form.ok)
    blank.focus()
    blank.place.seek(10)
    blank.keys("Space", "1")
    pressed = blank.place.time
    blank.keys("Space")
    assert 8 <= blank.segments("posture")[0][1] <= pressed - 2 + 1e-6


def test_a_jump_ends_the_running_label_where_playback_was(playing):
    playing.keys("1")
    play_on(playing)
    playing.click_lane("arms", 50)
    play_on(playing)
    playing.keys("Space")
    ((_, _, end),) = playing.segments("posture")
    assert end < 40


def test_leaving_the_recording_or_closing_keeps_the_running_label(playing, open_window):
    path = playing.document.path
    playing.keys("1")
    play_on(playing)
    playing.keys("PgDown", "Space", "3")
    play_on(playing)
    playing.close()
    again = open_window(path)
    assert (again.document.data.name, names(again, "posture")) == ("two", ["lying"])
    again.keys("PgUp")
    assert names(again, "posture") == ["standing"]


def test_loop_a_selection(blank):
    blank.drag_lane("posture", 10, 11)
    times = []
    blank.place.moved.connect(lambda: times.append(blank.place.time))
    blank.keys("Ctrl+L", *">" * 9, "Space")
    wait_until(lambda: times.count(blank.place.range[0]) >= 3)
    assert blank.window.playback.speed == 8
    assert 10 - 1e-6 <= min(times) < max(times) <= 11 + 1e-6


def test_playback_stops_at_the_end(blank):
    blank.keys("End", "Left", "Left", "Left", *"<" * 9)
    assert blank.timeline.speed.currentText() == "0.1×"
    blank.keys(*">" * 4, "Space")
    wait_until(lambda: not blank.window.playback.playing)
    assert blank.place.time == pytest.approx(60)
