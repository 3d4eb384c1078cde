import pytest
from driver import click, shown
from pytest import approx
from scenes import Stage, cast, dark_shapes
from studies import imported

from kinegraph.app.frame.dialogs import Form
from kinegraph.app.scene.group_row import SuggestionRow
from kinegraph.core.detection import detectors
from kinegraph.sample_data.catalogue import SAMPLES


@pytest.fixture
def shapes(monkeypatch):
    """The test's figures are no people to a real detector."""
    monkeypatch.setattr(detectors, "outlines", dark_shapes)


def find(stage, where, pretrained=False):
    stage.user.keys("Ctrl+Shift+F")
    form = shown(stage.user.window, Form)
    form.fields["In"].setCurrentText(where)
    assert form.fields["In"].currentText() == where
    form.fields["Detector"].setCurrentIndex(pretrained)
    click(form.ok)
    stage.rest()
    stage.user.focus()


def test_find_people_in_a_frame_with_the_built_in_detector(open_window, tmp_path):
    stage = Stage(open_window(imported(tmp_path / "p.kinegraph", SAMPLES[1].folder / "street01.mp4")))
    find(stage, "This frame")
    assert any(x < 577 < x + width and 120 < height < 240 for x, _, width, height in stage.boxes.values())
    assert all(figure.suggested for figure in stage.moment.people.values())
    stage.go(1)
    assert not stage.boxes


def test_find_tracks_then_accept_some_and_dismiss_others(empty, shapes):
    find(empty, "This recording")
    assert "5 people suggested" in empty.user.notices and not empty.document.data.tracked
    assert isinstance(empty.user.canvas.rows[0], SuggestionRow)
    empty.go(26)
    assert empty.boxes == {name: approx(box, abs=3) for name, box, _, _ in cast(0, 26)}
    empty.click("1")
    empty.user.keys("Return")
    empty.click("2")
    empty.user.keys("Ctrl+Shift+A")
    empty.click("3")
    empty.user.keys("Del")
    empty.click("4")
    empty.user.keys("2")
    assert [empty.name(person) for person in empty.document.data.tracked] == ["1", "2", "4"]
    assert "1 person suggested" in empty.user.notices
    empty.user.command("dismiss_people")
    assert list(empty.boxes) == ["1", "2", "4"] and not empty.user.notices


def test_find_people_in_a_range_and_accept_them_all(empty, shapes):
    empty.go(10)
    empty.user.keys("Shift+Ctrl+Right")
    find(empty, "The selected range")
    empty.user.press("Accept all")
    data = empty.document.data
    assert [(data.tracks[p].boxes[0].time, data.tracks[p].boxes[-1].until) for p in data.tracked] == [
        approx((1, 2))
    ] * 5


def test_search_the_whole_project_and_find_only_who_is_missing(stage, shapes):
    stage.click("5")
    stage.user.keys("Del")
    find(stage, "The whole project")
    assert stage.user.status == "Found 1 person"
    stage.user.keys("Ctrl+Z")
    assert list(stage.boxes) == ["1", "2", "3", "4"]


def test_be_told_that_the_pretrained_detector_needs_the_extra(empty, monkeypatch):
    monkeypatch.setattr(detectors, "has_vision", lambda: False)
    find(empty, "This frame", pretrained=True)
    assert "facebook/detr-resnet-50" in empty.user.notices and "kinegraph[vision]" in empty.user.notices
