"""Long imports and exports keep reporting, and one that is cancelled at any report leaves nothing behind."""

import threading

import pytest
from formats.desk import Desk

from kinegraph.core import bulk
from kinegraph.core.errors import Cancelled
from kinegraph.core.formats.exporting import export
from kinegraph.core.formats.importing import plan_import
from kinegraph.core.formats.labels import segments
from kinegraph.core.formats.registry import FORMATS
from kinegraph.core.project.store import Project

HEAD = "scene,frame,person,x,y,width,height,action,group\n"


def table(scenes, frames):
    rows = (
        f"{s},{f},{p},{f * f % 97},1,5,5,a{f % 2},1\n" for s in scenes for f in range(frames) for p in "ab"
    )
    return HEAD + "".join(rows)


class Stopper:
    """A `Progress` that counts its calls, and cancels at one of them."""

    def __init__(self, at=0):
        self.at, self.calls = at, 0

    def __call__(self, done, doing):
        self.calls += 1
        if self.calls == self.at:
            raise Cancelled


def cancelled_at_each_report(work):
    """Yields after each cancelled run, and ends with a run that is left to finish."""
    for at in range(1, 1000):
        try:
            work(Stopper(at))
        except Cancelled as error:
            yield error
        else:
            return
    pytest.fail("it never finished")


def test_a_cancelled_import_changes_nothing_and_holds_no_lock(desk):
    path, project = desk.file("p.csv", table("s", 130)), desk.project

    def work(progress):
        project.apply(plan_import(project, [path], progress=progress).edit, progress)

    with Project(project.path) as second:
        second.database.sql.execute("PRAGMA busy_timeout = 0")
        for _ in cancelled_at_each_report(work):
            with second.database.writing():
                assert (second.revision, second.recordings(), second.steps()) == (0, [], ("", ""))
    assert len(desk.people("person")) == 260


def test_an_import_can_be_cancelled_while_one_file_is_being_read(desk, monkeypatch):
    path, release = desk.file("l.csv", "start,end,label\n0,1,x\n"), threading.Event()
    ended = []
    monkeypatch.setattr(segments, "read", lambda *_: ended.append(release.wait(20)))
    with pytest.raises(Cancelled):
        plan_import(desk.project, [path], progress=Stopper(3))
    assert not ended
    release.set()


@pytest.mark.parametrize("format", ["people", "cvat", "eaf"])
def test_a_cancelled_export_leaves_no_file_or_folder(desk, format):
    desk.add("p.csv", table("st", 3))
    before = set(desk.folder.iterdir())
    for _ in cancelled_at_each_report(
        lambda stop: export(desk.project, desk.folder / "out", format, False, stop)
    ):
        assert set(desk.folder.iterdir()) == before
    assert (desk.folder / "out").exists()


def test_a_long_recording_is_whole_in_its_undo_step_and_its_exports(desk, other):
    """It spans more than one batch."""
    text = table("s", bulk.BATCH // 2 + 10)
    edit = desk.add("p.csv", text)
    assert set(desk.project.undo().removed) == set(edit.added)
    desk.project.redo()
    assert desk.export("out.csv").read_text() == text
    for format in ("coco", "cvat", "mot"):
        out = desk.export(f"s{FORMATS[format].suffixes[0]}", format)
        with Desk(other.folder / format) as back:
            back.take(out, without_media=True)
            assert back.people("frame", "x") == desk.people("frame", "x")
