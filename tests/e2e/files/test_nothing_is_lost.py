import shutil

from driver import choose_file, wait_until
from studies import study, true_postures, write_segments, write_sensor

from kinegraph.app.cli import cli


def test_an_edit_that_cannot_be_written_is_not_shown(labelled):
    before = labelled.segments("posture")
    labelled.document.project.database.sql.execute("PRAGMA query_only = ON")
    labelled.drag_lane("posture", 10, 14)
    assert "read-only" in labelled.notices
    assert labelled.segments("posture") == before
    assert labelled.row("posture").lane.segments[0].end == 10


def test_two_windows_on_one_project_keep_each_others_edits(labelled, open_window):
    other = open_window(labelled.document.path)
    for driver, start in ((labelled, 32), (other, 44)):
        driver.focus()
        driver.drag_lane("posture", start, start + 5)
        driver.keys("3")
    wait_until(lambda: labelled.segments("posture") == other.segments("posture"))
    assert labelled.segments("posture")[3:] == [("lying", 32, 37), ("lying", 44, 49)]


def test_an_import_from_the_command_line_appears_in_the_window(labelled, tmp_path):
    more = write_segments(tmp_path / "more.csv", [("one", "gaze", 1, 2, "up")])
    cli(["import", str(labelled.document.path), str(more)], standalone_mode=False)
    wait_until(lambda: labelled.document.scheme.tier_named("gaze"))
    assert labelled.segments("gaze") == [("up", 1, 2)]


def test_a_project_moves_with_its_media(open_window, tmp_path):
    (tmp_path / "here").mkdir()
    study(tmp_path / "here")
    driver = open_window((tmp_path / "here").rename(tmp_path / "there") / "study.kinegraph")
    assert driver.timeline.channels.rows and not driver.notices


def test_labels_open_without_their_media_and_one_relink_finds_them_all(open_window, tmp_path):
    path = study(tmp_path, true_postures("one"))
    (tmp_path / "moved" / "deep").mkdir(parents=True)
    for name in ("one.csv", "two.csv"):
        shutil.move(tmp_path / name, tmp_path / "moved" / "deep")
    driver = open_window(path)
    assert len(driver.segments("posture")) == 6 and "one.csv" in driver.notices
    driver.press("Find the media…")
    choose_file(driver.window, tmp_path / "moved")
    driver.settle()
    driver.open("two")
    assert driver.timeline.channels.rows and not driver.notices


def test_a_file_that_changed_is_noticed_and_read_again(open_window, tmp_path):
    path = study(tmp_path)
    write_sensor(tmp_path / "one.csv", rate=20, seed=9)
    driver = open_window(path)
    assert "one.csv changed" in driver.notices
    assert [len(channels.time) for channels in driver.window.signals.channels.values()] == [1200]
