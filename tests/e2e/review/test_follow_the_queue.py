import pytest
from driver import click, fill_form, wait_until
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from synthetic import lanes, street

from kinegraph.app.labels.table import SegmentTable
from kinegraph.app.review.panel import ReviewPanel
from kinegraph.app.training.trainer import Trainer


def reviewed(app, *keys):
    """Press keys, and give the item that is then shown."""
    app.keys(*keys)
    wait_until(lambda: True)
    app.settle()
    return app.window.part(ReviewPanel).reviewer.item


def own(app):
    return lanes(app.document.scheme, app.document.data)


def test_one_key_accepts_a_labels_key_corrects_and_another_skips(trained):
    trained.press("Review next")
    first = reviewed(trained)
    assert trained.document.data.name == "unseen"
    assert trained.place.range == (first.start, first.end)
    assert "% sure" in trained.window.tabs.currentWidget().where.text()
    second = reviewed(trained, "Return")
    assert {row[3] for row in own(trained)} == {"accepted"}
    assert sum(end - start for _, start, end, _ in own(trained)) == pytest.approx(first.end - first.start)
    third = reviewed(trained, "3")
    assert ("posture:lying", round(second.start, 3), round(second.end, 3), "drawn") in own(trained)
    before = own(trained)
    fourth = reviewed(trained, "/")
    assert own(trained) == before
    assert len({item.start for item in (first, second, third, fourth)}) == 4
    reviewed(trained, "Ctrl+Z", "Ctrl+Z")
    assert not own(trained)


def test_skips_outlast_the_window_and_can_be_brought_back(trained, open_window):
    first = reviewed(trained, "Ctrl+R")
    reviewed(trained, "/")
    path = trained.document.path
    trained.close()
    again = open_window(path)
    assert reviewed(again, "Ctrl+R") != first
    again.command("unskip")
    assert reviewed(again) == first


def test_a_disputed_label_can_be_given_up(trained):
    item = reviewed(trained, "Ctrl+Shift+R")
    assert trained.document.data.name == "three"
    assert "You said standing" in trained.window.part(ReviewPanel).what.text()
    assert (item.start, item.end) == pytest.approx((30, 40), abs=1)
    assert reviewed(trained, "Return") != item
    trained.open("three")
    assert [row[3] for row in own(trained) if row[0] == "posture:sitting" and row[1] < 35 < row[2]] == [
        "accepted"
    ]


def test_a_disputed_label_can_be_kept(trained):
    item = reviewed(trained, "Ctrl+Shift+R")
    revision = trained.document.revision
    trained.press("Keep mine")
    assert reviewed(trained, "Ctrl+Shift+R") != item
    assert trained.document.revision == revision


def test_the_queue_works_before_any_training(blank):
    item = reviewed(blank, "Ctrl+R")
    assert "Label what you see" in blank.window.part(ReviewPanel).what.text()
    assert reviewed(blank, "1") == item
    assert reviewed(blank, "Return") not in (item, None)


def test_removing_the_items_recording_lets_it_go(trained):
    from kinegraph.core.editing.recordings import remove

    reviewed(trained, "Ctrl+R")
    trained.document.apply(remove([trained.document.data]))
    assert reviewed(trained) is None
    assert reviewed(trained, "Ctrl+R") is None
    assert "Nothing is left" in trained.window.part(ReviewPanel).how.text()


def test_a_frame_of_people_is_accepted_for_all_in_view(open_window, tmp_path):
    app = open_window(street(tmp_path))
    app.train()
    item = reviewed(app, "Ctrl+R")
    reviewed(app, "Return")
    assert [row[0] for row in own(app)] == ["action:waiting"] * 4 + ["activity:waiting"]
    assert {row[1:3] for row in own(app)} == {(round(item.start, 3), round(item.end, 3))}


def test_accept_a_segment_a_range_and_all_above_a_confidence(trained):
    trained.open("unseen")
    trained.click_lane("posture", 15, predicted=True)
    trained.keys("Return")
    assert trained.segments("posture", digits=0) == [("sitting", 10, 20)]
    trained.drag_lane("posture", 25, 35)
    trained.keys("Shift+Return")
    assert trained.segments("posture", digits=0)[1:] == [("standing", 25, 30), ("sitting", 30, 35)]
    before = own(trained)
    trained.command("accept_all")
    fill_form(trained.window, least="10")
    trained.settle()
    assert sum(end - start for _, start, end, _ in own(trained)) == pytest.approx(60)
    trained.focus()
    trained.keys("Ctrl+Z")
    assert own(trained) == before


def test_hidden_predictions_are_neither_told_nor_accepted(trained):
    reviewed(trained, "Ctrl+B", "Ctrl+R")
    panel = trained.window.part(ReviewPanel)
    assert "sure" not in panel.where.text()
    assert "posture" not in panel.what.text()
    trained.keys("Return")
    assert not own(trained)
    assert "hidden" in trained.notices


def test_return_in_a_text_field_accepts_nothing(trained):
    reviewed(trained, "Ctrl+R")
    table = trained.window.part(SegmentTable)
    trained.window.tabs.setCurrentWidget(table)
    click(table.search)
    QTest.keyClick(table.search, Qt.Key.Key_Return)
    assert not own(trained)


def test_labelling_during_live_training_loses_nothing(trained):
    reviewed(trained, "Ctrl+R")
    trained.keys("Ctrl+Shift+T", "Ctrl+T")
    assert trained.window.part(Trainer).job
    trained.keys("3")
    before, results = own(trained), trained.document.project.results
    wait_until(lambda: results.current()["motion"].revision == trained.document.revision)
    trained.settle()
    assert own(trained) == before
    assert [row[0] for row in before] == ["posture:lying"]
    assert "out of date" not in trained.window.part(Trainer).score.text()


def test_undo_asks_the_question_again_and_back_returns_to_a_skipped_one(trained):
    reviewer = trained.window.part(ReviewPanel).reviewer
    first = reviewed(trained, "Ctrl+R")
    second = reviewed(trained, "3")
    assert reviewed(trained, "Ctrl+Z") == first
    assert (trained.place.range, reviewer.answered) == ((first.start, first.end), 0)
    assert reviewed(trained, "2") == second
    assert [row[0] for row in own(trained)] == ["posture:sitting"]
    reviewed(trained, "/")
    trained.press("Back")
    assert (reviewed(trained), reviewer.skipped) == (second, [])
