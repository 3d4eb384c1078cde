import threading

import numpy as np
import pytest
from driver import type_into, wait_until
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from studies import study, true_postures

from kinegraph.app import log
from kinegraph.app.labels.scheme_editor import SchemeEditor
from kinegraph.app.training.trainer import Trainer
from kinegraph.core.project.lane import labels_at
from kinegraph.core.project.store import Project
from kinegraph.core.training import runs
from kinegraph.core.training.motion import learner as motion


def predicted(driver, tier, times):
    labels = labels_at(driver.row(tier).predicted, np.array(times, float))
    return [driver.document.scheme.labels[label].name if label else None for label in labels]


def test_the_whole_job_open_label_train_undo_reopen(blank, open_window):
    for start, key in ((1, "1"), (11, "2"), (21, "1")):
        blank.drag_lane("posture", start, start + 8)
        blank.keys(key)
    blank.train()
    assert predicted(blank, "posture", [35, 45, 55]) == ["sitting", "standing", "sitting"]
    shade = blank.canvas.grab().toImage().pixelColor
    assert shade(blank.point("posture", 38, predicted=True)) != shade(
        blank.point("posture", 48, predicted=True)
    )
    blank.open("two")
    assert predicted(blank, "posture", [5, 15]) == ["standing", "sitting"]
    assert not blank.segments("posture")
    blank.keys("Ctrl+Z")
    assert "out of date" in blank.window.part(Trainer).score.text()
    path = blank.document.path
    blank.close()

    again = open_window(path)
    assert again.segments("posture") == [("standing", 1, 9), ("sitting", 11, 19)]
    assert predicted(again, "posture", [35, 45]) == ["sitting", "standing"]
    again.keys("Ctrl+Y")
    assert len(again.segments("posture")) == 3
    again.keys("Ctrl+B")
    assert not len(again.row("posture").predicted)


def test_train_with_no_labels_says_what_to_do(blank):
    blank.train()
    assert "nothing to learn from yet" in blank.notices


def test_a_rename_keeps_the_model_and_its_predictions(labelled):
    labelled.train()
    labelled.keys("Ctrl+,")
    editor = labelled.window.findChild(SchemeEditor)
    type_into(editor.name, "stance")
    QTest.keyClick(editor.name, Qt.Key.Key_Return)
    assert predicted(labelled, "stance", [35, 45]) == ["sitting", "standing"]
    with Project(labelled.document.path) as project:
        assert runs.predict(project) == 2
    labelled.document.catch_up()
    assert predicted(labelled, "stance", [35, 45]) == ["sitting", "standing"]


def test_labelling_only_the_waves_is_noticed_and_fixed(open_window, tmp_path):
    waves = [("one", "arms", start, start + 10, "waving") for start in (10, 30, 50)]
    driver = open_window(study(tmp_path, waves))
    driver.train()
    assert "fill every gap" in driver.notices
    driver.press("Mark the gaps as none")
    driver.settle()
    assert [name for name, _, _ in driver.segments("arms")] == ["waving", "none"] * 2 + ["waving"]
    assert predicted(driver, "arms", [5]) == ["none"]
    assert not driver.notices


@pytest.fixture
def slow(labelled, monkeypatch):
    """A model has been trained, and a second training is held up half way."""
    labelled.train()
    fit, reached, labelled.go_on = motion.fit, threading.Event(), threading.Event()

    def held_up(scheme, recordings, method, progress, previous):
        reached.set()
        while not labelled.go_on.wait(0.01):
            progress(0.5, "Learning")
        return fit(scheme, recordings, method, progress, previous)

    monkeypatch.setattr(motion, "fit", held_up)
    labelled.press("Train")
    wait_until(lambda: reached.is_set() and labelled.window.part(Trainer).activity.isVisible())
    return labelled


def test_labelling_goes_on_during_training(slow):
    slow.drag_lane("posture", 32, 38)
    slow.keys("2")
    slow.go_on.set()
    slow.settle()
    assert slow.segments("posture")[-1] == ("sitting", 32, 38)
    assert len(slow.document.project.results.versions()) == 2
    assert "out of date" in slow.window.part(Trainer).score.text()
    assert not slow.window.part(Trainer).activity.isVisible()


def test_cancel_keeps_the_previous_model(slow):
    before = slow.document.project.results.versions()
    slow.press("Cancel")
    slow.settle()
    assert slow.document.project.results.versions() == before
    assert slow.status == "Training: stopped"
    assert predicted(slow, "posture", [35]) == ["sitting"]


def test_closing_during_training_keeps_the_previous_model(slow):
    path, before = slow.document.path, slow.document.project.results.versions()
    slow.close()
    with Project(path) as project:
        assert project.results.versions() == before


def test_a_failure_in_training_is_a_message_and_a_log_entry(labelled, monkeypatch):
    monkeypatch.setattr(motion, "fit", lambda *_: 1 / 0)
    labelled.train()
    assert "ZeroDivisionError" in labelled.notices
    assert "Traceback" in log.path().read_text()
    log.path().unlink()
    labelled.keys("Del")
    assert len(labelled.segments("posture")) == 2


def test_correcting_or_deleting_a_prediction_spares_the_users_labels(open_window, tmp_path):
    app = open_window(study(tmp_path, [*true_postures("two"), ("one", "posture", 10, 14, "sitting")]))
    app.train()
    spot = app.point("posture", 17, predicted=True)
    assert app.pick(spot) == ["Label as", "Accept the prediction"]
    assert app.place.range == pytest.approx((14, 20), abs=0.3)
    app.focus()
    app.keys("Del")
    assert "press the right label's key" in app.status
    app.keys("3")
    assert app.segments("posture", digits=0) == [("sitting", 10, 14), ("lying", 14, 20)]
    app.pick(app.point("posture", 25, predicted=True), "Accept the prediction")
    assert app.segments("posture", digits=0)[2] == ("standing", 20, 30)


def test_the_score_says_when_it_is_within_one_recording(open_window, tmp_path):
    app = open_window(study(tmp_path, true_postures("one")))
    app.train()
    assert app.window.part(Trainer).score.text().endswith("% within one recording")
    app.open("two")
    for start, key in zip(range(0, 40, 10), "1212", strict=True):
        app.drag_lane("posture", start + 0.5, start + 9.5)
        app.keys(key)
    app.train()
    assert app.window.part(Trainer).score.text().startswith("Held out")
    assert "within" not in app.window.part(Trainer).score.text()
