"""An edit that takes a while shows its progress, and Cancel leaves the project as it was."""

import threading

import pytest
from driver import click
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QPushButton

from kinegraph.app.frame.waiting import Waiting
from kinegraph.core.project.store import Project


@pytest.fixture
def slowed(monkeypatch):
    """Holds a method of the store, once it has done its work, until `act` has been done to the dialog."""

    def slow(name, act):
        seen, real = threading.Event(), getattr(Project, name)

        def held(*arguments):
            result = real(*arguments)
            assert seen.wait(30)
            return result

        def watch():
            if isinstance(dialog := QApplication.activeModalWidget(), Waiting):
                act(dialog)
                seen.set()
            else:
                QTimer.singleShot(10, watch)

        monkeypatch.setattr(Project, name, held)
        watch()

    return slow


def cancel(dialog):
    click(dialog.findChild(QPushButton))


def test_a_long_undo_is_shown_once_when_it_ends(labelled, slowed):
    labelled.click_lane("posture", 15)
    labelled.keys("Del")
    slowed("undo", lambda dialog: labelled.document.catch_up())
    labelled.keys("Ctrl+Z")
    assert [label for label, _, _ in labelled.segments("posture")] == ["standing", "sitting", "standing"]


@pytest.mark.parametrize(("held", "command"), [("undo", "undo"), ("load", "remove_recording")])
def test_cancel_changes_nothing(labelled, slowed, held, command):
    revision = labelled.document.revision
    slowed(held, cancel)
    labelled.command(command)
    assert labelled.status == "Cancelled. Nothing was changed."
    assert labelled.document.project.revision == revision
    assert len(labelled.segments("posture")) == 3


def test_cancel_stops_a_query_that_is_under_way(labelled):
    endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT COUNT(*) FROM n"

    def work(project, progress):
        with project.database.reading() as sql:
            sql.execute(endless)

    labelled.window.jobs.on_project("Counting", work).cancel()
    labelled.settle()
    assert not labelled.notices
