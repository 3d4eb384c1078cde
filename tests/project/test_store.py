import sqlite3
from contextlib import closing

import numpy as np
import pytest
from studies import study, true_postures

from kinegraph.core.errors import KinegraphError
from kinegraph.core.project import backups
from kinegraph.core.project.database import Conflict, Damaged
from kinegraph.core.project.edit import Edit
from kinegraph.core.project.records import Box, Label, Link, Media, Person, Segment, new_id
from kinegraph.core.project.results import KEPT_VERSIONS, Model
from kinegraph.core.project.schema import FORMAT_VERSION, TABLES
from kinegraph.core.project.store import Project


@pytest.fixture
def project(tmp_path):
    with Project(study(tmp_path, true_postures("one", 30))) as opened:
        yield opened


def everything(project):
    return {record for kind in TABLES for record in project.records(kind)}


def test_every_field_survives_undo_redo_and_reopening(project):
    data = project.load_all()[0]
    first, media = data.segments[0], data.media[0]
    other = Person(new_id(), data.id, "Robert'); DROP TABLE people;--")
    added = [
        other,
        Box(new_id(), data.id, other.id, 1.5, 2.5, 1, 2, 3, np.float32(4), "suggested"),
        Link(new_id(), data.id, *sorted((first.person, other.id)), 0.1, 0.3, np.True_, "imported"),
        first._replace(source="accepted", rater="rater 2", note='两 ü\n"', recipient=np.int64(other.id)),
        media._replace(ticks=b"\x00\xff", offset=0.1 + 0.2),
    ]
    before = everything(project)
    project.apply(Edit.of("All kinds", [first, media], added))
    after = everything(project)
    assert after == before - {first, media} | set(added)
    with Project(project.path) as again:
        assert again.steps() == ("All kinds", "")
        again.undo()
        assert everything(again) == before
        again.redo()
        assert everything(again) == after


def test_a_new_edit_ends_redo(project):
    first, second, _ = project.load_all()[0].segments
    project.apply(Edit.of("First", [first]))
    project.undo()
    project.apply(Edit.of("Second", [second]))
    assert not project.redo()
    assert project.steps() == ("Second", "")


def test_an_edit_built_on_what_another_window_changed_is_refused_whole(project):
    first, second, _ = project.load_all()[0].segments
    with Project(project.path) as other:
        other.apply(Edit.of("Note", [second], [second._replace(note="theirs")]))
    before = everything(project)
    with pytest.raises(Conflict, match="another window"):
        project.apply(Edit.of("Delete", [first, second]))
    assert everything(project) == before


@pytest.mark.parametrize(("start", "end"), [(29, 31), (-1, 1), (12, 13), (-5, 50)])
def test_two_windows_cannot_label_the_same_stretch(project, start, end):
    first = project.load_all()[0].segments[0]
    with pytest.raises(Conflict, match="already a label"):
        project.apply(Edit.of("Label", added=[first._replace(id=new_id(), start=start, end=end)]))


def test_a_label_in_use_cannot_vanish(project):
    used = project.records(Label, id=project.records(Segment)[0].label)
    with pytest.raises(Conflict):
        project.apply(Edit.of("Delete", used))
    assert project.records(Label, id=used[0].id) == used


def test_a_full_disk_is_reported_and_changes_nothing(project):
    first, before = project.load_all()[0].segments[0], everything(project)
    project.database.sql.execute("PRAGMA max_page_count = 1")
    with pytest.raises(KinegraphError, match=r"study\.kinegraph: the disk is full"):
        project.apply(Edit.of("Note", [first], [first._replace(note="x" * 100_000)]))
    assert everything(project) == before


def test_a_project_from_a_newer_version_is_refused_by_name(project):
    project.database.sql.execute(f"PRAGMA user_version = {FORMAT_VERSION + 1}")
    with pytest.raises(KinegraphError, match=r"study\.kinegraph: a newer Kinegraph"):
        Project(project.path)


def test_other_files_are_refused_and_left_alone(tmp_path):
    text, foreign = tmp_path / "notes.csv", tmp_path / "other.db"
    text.write_text("time,x\n" * 100)
    with closing(sqlite3.connect(foreign)) as sql:
        sql.execute("CREATE TABLE theirs (x)")
    for path in (text, foreign):
        content = path.read_bytes()
        with pytest.raises(Damaged, match=path.name):
            Project(path, create=True)
        assert path.read_bytes() == content


def test_old_models_are_let_go_and_the_file_stops_growing(project):
    sizes = []
    for number in range(2 * KEPT_VERSIONS):
        model = Model({"number": number}, {"weights": np.full(20_000, number, float)})
        latest = project.results.add_model("motion", "default", model, 1, None, 0, "")
        sizes.append(project.path.stat().st_size)
    assert len(project.results.versions()) == KEPT_VERSIONS
    assert sizes[-1] < 1.1 * sizes[KEPT_VERSIONS]
    kept = project.results.model(latest.id)
    assert kept.settings == model.settings
    assert np.array_equal(kept.arrays["weights"], model.arrays["weights"])


def test_backups_rotate_and_restore_beside_the_project(project):
    media = project.records(Media)[0]
    for offset in range(1, backups.KEPT + 3):
        project.apply(Edit.of("Shift", [media], [media := media._replace(offset=offset)]))
        backups.back_up(project)
        backups.back_up(project)
    assert [path.stem.split()[1] for path in backups.backups(project.path)] == [
        f"r{project.revision - age}" for age in range(backups.KEPT)
    ]
    restored = [backups.restore(project.path) for _ in range(2)]
    assert [path.name for path in restored] == ["study restored.kinegraph", "study restored 2.kinegraph"]
    with Project(restored[0]) as copy:
        assert everything(copy) == everything(project)


def test_a_damaged_project_displaces_no_backup(project):
    backups.back_up(project)
    sound = backups.backups(project.path)
    project.apply(Edit.of("Delete", project.records(Segment)[:1]))
    (page,) = project.database.sql.execute(
        "SELECT rootpage FROM sqlite_schema WHERE name = 'segments'"
    ).fetchone()
    with project.path.open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(b"\xff" * 4096)
    with Project(project.path) as damaged, pytest.raises(Damaged, match=r"study\.kinegraph"):
        backups.back_up(damaged)
    assert backups.backups(project.path) == sound
