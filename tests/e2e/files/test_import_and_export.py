import numpy as np
import pandas as pd
import pytest
from driver import choose, choose_file, click, fill_form, shown, type_into
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QCheckBox
from studies import imported, write_segments, write_sensor

from kinegraph.app.files.importing import Importer
from kinegraph.app.frame.dialogs import Form


def drop(driver, *paths):
    carried = QMimeData()
    carried.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
    how = (Qt.DropAction.CopyAction, carried, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier)
    for event in (QDragEnterEvent(QPoint(600, 400), *how), QDropEvent(QPointF(600, 400), *how)):
        QApplication.sendEvent(driver.window.windowHandle(), event)
    driver.settle()


def test_drop_files_on_an_empty_project_and_undo_it_in_one_step(open_window, tmp_path):
    driver = open_window(imported(tmp_path / "new.kinegraph"))
    drop(driver, write_sensor(tmp_path / "a.csv"), write_sensor(tmp_path / "b.csv", seed=1))
    assert "10 rows a second" in driver.window.part(Importer).form.outcome.text()
    fill_form(driver.window)
    driver.settle()
    assert [one.name for one in driver.document.recordings] == ["a", "b"]
    assert len(driver.timeline.channels.rows) == 2
    driver.focus()
    driver.keys("Ctrl+Z")
    assert not driver.document.recordings and not driver.timeline.channels.rows


def test_correct_the_time_column_in_the_preview(blank, tmp_path):
    drop(blank, write_segments(tmp_path / "odd.csv", [(i % 7, 20 * i) for i in range(500)], "force,k"))
    form = blank.window.part(Importer).form
    assert "no clock" in form.outcome.text()
    choose(form.column, "k")
    choose(form.unit, "ms")
    assert "50 rows a second" in form.outcome.text()
    click(form.form.ok)
    blank.settle()
    assert (blank.document.data.name, round(blank.document.data.span[1], 6)) == ("odd", 10)


def test_labels_that_clash_are_refused_and_can_come_in_as_another_rater(labelled, tmp_path):
    before = labelled.segments("posture")
    drop(labelled, write_segments(tmp_path / "theirs.csv", [("one", "posture", 0, 5, "lying")]))
    assert "theirs.csv" in labelled.notices and "--" not in labelled.notices
    labelled.press("Import with options…")
    fill_form(labelled.window, rater="B")
    labelled.settle()
    assert (labelled.segments("posture"), labelled.segments("posture", rater="B")) == (
        before,
        [("lying", 0, 5)],
    )
    assert not labelled.notices


def test_export_with_predictions(labelled, tmp_path):
    labelled.train()
    labelled.press("Export")
    form = shown(labelled.window, Form)
    click(form.findChild(QCheckBox), QPoint(6, 8))
    click(form.ok)
    choose_file(labelled.window, tmp_path / "out")
    labelled.settle()
    table = pd.read_csv(tmp_path / "out.csv")
    assert set(table.source) == {"imported", "predicted"}
    assert set(table.recording) == {"one", "two"}


def test_rename_and_remove_a_recording(labelled):
    labelled.command("rename_recording")
    form = fill_form(labelled.window, name="two")
    assert "no other has" in form.refusal.text()
    type_into(form.fields["Name"], "first")
    click(form.ok)
    labelled.command("remove_recording")
    assert labelled.document.data.name == "two"
    labelled.focus()
    labelled.keys("Ctrl+Z")
    labelled.open("first")
    assert len(labelled.segments("posture")) == 3


def test_set_the_rate_of_a_file_that_has_no_clock(blank, tmp_path):
    np.save(tmp_path / "bare.npy", np.random.default_rng(0).normal(size=(600, 4)))
    drop(blank, tmp_path / "bare.npy")
    assert blank.document.data.span == pytest.approx((0, 20))
    blank.press("Set the rate…")
    fill_form(blank.window, rate="120")
    blank.settle()
    assert (blank.document.data.name, blank.document.data.span) == ("bare", pytest.approx((0, 5)))
    assert len(blank.document.recordings) == 3 and "no clock" not in blank.notices


def test_set_the_rate_later_and_keep_labels_on_their_frames(blank, tmp_path):
    np.save(tmp_path / "bare.npy", np.random.default_rng(0).normal(size=(600, 4)))
    drop(blank, tmp_path / "bare.npy")
    blank.focus()
    blank.keys(*["Ctrl+Right"] * 4, *["Ctrl+Shift+Right"] * 8, "2")
    blank.command("set_rate")
    fill_form(blank.window, rate="120")
    blank.settle()
    assert (blank.document.data.span, blank.segments("posture")) == (
        pytest.approx((0, 5)),
        [("sitting", 1, 3)],
    )


def test_export_offers_what_fits_and_starts_as_it_was_left(labelled, tmp_path):
    labelled.press("Export")
    form = shown(labelled.window, Form)
    assert form.fields["Format"].findText("COCO") < 0
    choose(form.fields["Format"], "ELAN")
    click(form.ok)
    choose_file(labelled.window, tmp_path / "all")
    labelled.settle()
    assert labelled.status == f"Exported to {tmp_path / 'all'}"
    assert sorted(path.name for path in (tmp_path / "all").iterdir()) == ["one.eaf", "two.eaf"]
    labelled.press("Export")
    form = shown(labelled.window, Form)
    choose(form.fields["Of"], "This recording")
    click(form.ok)
    choose_file(labelled.window, tmp_path / "single")
    labelled.settle()
    assert "sitting" in (tmp_path / "single.eaf").read_text("utf-8")
