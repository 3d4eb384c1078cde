import sys
from types import SimpleNamespace

import numpy as np
import pytest
from driver import choose_file, click, fill_form, shown, wait_until
from studies import imported, study, write_clip, write_sensor

from kinegraph.app.timeline.alignment import Alignment


def test_add_a_video_and_align_it_by_one_event(labelled, tmp_path):
    before = labelled.segments("posture")
    labelled.command("import_into")
    choose_file(labelled.window, write_clip(tmp_path / "camera.mp4"))
    labelled.settle()
    labelled.command("align")
    dialog = shown(labelled.window, Alignment)
    for mark, time in zip(dialog.marks, (2, 12), strict=True):
        labelled.click_lane("arms", time)
        click(mark)
    click(dialog.align)
    data = labelled.document.data
    assert (data.name, data.frame_at(12)) == ("one", 20)
    assert labelled.segments("posture") == before


def test_step_and_label_beyond_the_ends_of_a_short_video(labelled, tmp_path):
    labelled.command("import_into")
    choose_file(labelled.window, write_clip(tmp_path / "camera.mp4"))
    labelled.settle()
    labelled.focus()
    labelled.drag_lane("arms", 40, 50)
    labelled.keys("w", "Right", "Right", "Left")
    assert labelled.segments("arms") == [("waving", 40, 50)]
    assert labelled.place.time == pytest.approx(50.1)


def test_several_sensor_files_form_one_recording(open_window, tmp_path):
    driver = open_window(study(tmp_path, names=["one"]))
    driver.command("import_into")
    choose_file(driver.window, write_sensor(tmp_path / "ankle.csv", rate=25, seed=5))
    fill_form(driver.window)
    driver.settle()
    assert len(driver.document.recordings) == 1
    assert len(driver.timeline.channels.rows) == 4


@pytest.fixture
def beeping(open_window, tmp_path):
    return open_window(imported(tmp_path / "clip.kinegraph", write_clip(tmp_path / "clip.mp4", beep=(2, 3))))


def test_the_waveform_shows_the_sound_where_it_is(beeping):
    (row,) = [row for row in beeping.canvas.rows if row.title == "sound"]
    times, values = row.envelope.trace(0, 4, 800)
    loud = times[np.abs(values[:, 0]) > 0.25]
    assert (loud.min(), loud.max()) == pytest.approx((2, 3), abs=0.015)


def test_the_sound_follows_the_playhead(beeping, monkeypatch):
    streams = []

    def stream(rate, callback, **_):
        streams.append(SimpleNamespace(callback=callback, start=lambda: None, close=streams.clear))
        return streams[-1]

    monkeypatch.setitem(
        sys.modules, "sounddevice", SimpleNamespace(OutputStream=stream, PortAudioError=OSError)
    )
    beeping.keys("<", "<", "Space")
    loudness = []
    for time in (0.5, 2.2):
        beeping.place.seek(time)
        out = np.zeros((480, 1), np.float32)
        streams[0].callback(out, len(out), SimpleNamespace(outputBufferDacTime=0, currentTime=0), None)
        loudness.append(np.abs(out).max())
    assert loudness == pytest.approx([0, 0.5], abs=0.1)
    beeping.keys("Space")
    assert not streams


def test_without_sound_a_video_plays_silently(beeping, monkeypatch):
    def refuse(*_, **__):
        raise LookupError("no device")

    monkeypatch.setitem(
        sys.modules, "sounddevice", SimpleNamespace(OutputStream=refuse, PortAudioError=LookupError)
    )
    beeping.keys("Space")
    wait_until(lambda: beeping.place.time > 0.2)
    assert not beeping.notices
