from pytest import approx
from scenes import Stage, cast, write_scenes
from studies import imported


def test_open_draw_label_train_see_the_graph_undo_and_reopen(open_window, tmp_path):
    path = imported(tmp_path / "study.kinegraph", write_scenes(tmp_path / "media", boxes_first=False))
    user = open_window(path)
    stage = Stage(user)
    for _, box, _, _ in cast(0, 0):
        stage.draw(box)
    assert stage.boxes == {name: approx(box, abs=1) for name, box, _, _ in cast(0, 0)}
    stage.go(29)
    for name, shift in (("5", 87), ("4", 87)):
        x, y, width, height = stage.boxes[name]
        stage.drag((x + width / 2, y + height / 2), (x + width / 2 + shift, y + height / 2))
    user.keys("Home")
    stage.rest()
    stage.click("1")
    user.keys("1")
    assert stage.actions == {"1": ("talking", True)}
    assert not stage.edges

    user.train()
    stage.rest()
    assert stage.actions == {name: (action, name == "1") for name, _, action, _ in cast(0, 0)}
    assert stage.activity == [("talking", False)]
    assert stage.groups == ["123", "45"]
    assert len(user.row("action", "4").predicted)

    user.keys("Ctrl+Z")
    assert stage.actions["1"] == ("talking", False)
    user.keys("Ctrl+Shift+Z")
    stage.rest()
    before = stage.boxes, stage.actions, stage.groups
    user.close()

    stage = Stage(open_window(path))
    assert (stage.boxes, stage.actions, stage.groups) == before


def test_hear_of_the_vision_extra_only_once(stage, monkeypatch):
    monkeypatch.setattr("kinegraph.core.features.appearance.has_vision", lambda: False)
    stage.user.train()
    assert "kinegraph[vision]" in stage.user.notices
    stage.user.press("Close")
    stage.user.train()
    assert not stage.user.notices
