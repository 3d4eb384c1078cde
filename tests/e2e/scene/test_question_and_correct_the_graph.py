import numpy as np
import pytest
from driver import click, drag, press_button, shown
from PySide6.QtCore import QPoint, Qt
from pytest import approx
from scenes import Stage, write_scenes
from studies import imported, study, true_postures

from kinegraph.app.report.heat_maps import Learned
from kinegraph.app.scene.group_row import GroupRow
from kinegraph.core.groups.program import exact
from kinegraph.core.training.groups.inspection import WORDS


def group_bars(stage):
    (row,) = [row for row in stage.user.canvas.rows if isinstance(row, GroupRow)]
    return [(row.names(one), round(one.start, 2), round(one.end, 2), one.group.own) for one in row.stretches]


def test_see_the_ranked_activities_and_try_another(trained):
    bars = trained.inspector.activities
    assert [bar.text for bar in bars.bars] == ["talking", "walking"]
    assert sum(bar.share for bar in bars.bars) == approx(1)
    revision = trained.document.revision
    click(bars, bars.place_of(1).center())
    option = trained.scene.inference.explanation.options[1]
    assert trained.activity == [("walking", False)] and trained.moment.supposed
    assert {edge.pair for edge in trained.moment.edges} == {
        pair for pair, one in option.pairs.items() if one.joined
    }
    trained.user.keys("Esc")
    assert trained.activity == [("talking", False)] and trained.document.revision == revision


def test_click_a_person_to_see_why(trained):
    trained.click("4")
    panel = trained.inspector
    assert panel.heading.text() == "Person 4: walking"
    assert "not talking" in panel.detail.text()
    assert {WORDS[name] for name in ("own", "activity", "partners")} <= {bar.text for bar in panel.why.bars}
    assert panel.why.bars[0].figure.startswith("+")


def test_click_an_edge_to_see_why_and_confirm_it(trained):
    trained.click_edge("4", "5")
    assert trained.inspector.heading.text() == "4 and 5: together"
    assert WORDS["geometry"] in [bar.text for bar in trained.inspector.why.bars]
    assert trained.edges["45"] is None
    click(trained.picture, trained.picture.graph.buttons()[True].toPoint())
    assert trained.edges["45"] is True
    click(trained.picture, trained.picture.graph.buttons()[True].toPoint())
    assert trained.edges["45"] is None and not trained.document.data.links


def test_forbid_an_edge_and_see_the_rest_of_the_video_follow(trained):
    assert group_bars(trained) == [("1, 2, 3", 0, 3, False), ("4, 5", 0, 3, False)]
    trained.go(10)
    trained.click_edge("4", "5")
    click(trained.picture, trained.picture.graph.buttons()[False].toPoint())
    assert trained.groups == ["123"] and trained.edges["45"] is False
    trained.rest()
    assert all(end <= 1 for names, _, end, _ in group_bars(trained) if names == "4, 5")
    assert not [edge for edge in trained.document.prediction.edges_at(2.0) if edge["one"] == trained.id("4")]
    trained.user.keys("Ctrl+Z")
    trained.rest()
    assert trained.groups == ["123", "45"]


def test_drag_from_one_person_to_another_to_link_them(trained):
    drag(trained.picture, trained.dot("3"), trained.body("4"))
    assert trained.edges["34"] is True
    people = trained.scene.inference.option.people
    assert people[trained.id("3")].group == people[trained.id("4")].group


def test_fix_a_label_and_see_the_frame_inferred_again_at_once(trained):
    before = trained.scene.inference.option
    trained.click("4")
    trained.user.keys("1")
    after = trained.scene.inference.option
    assert after.people[trained.id("4")].labels == before.people[trained.id("1")].labels
    assert after.score < before.score
    assert "fixed by your labels" in trained.inspector.detail.text()


def test_teach_the_next_training_with_a_link(trained):
    drag(trained.plan, trained.dot("4", trained.plan), trained.dot("5", trained.plan))
    trained.user.train()
    newest, older = trained.document.project.results.versions()
    assert "in 4 recordings" in older.summary and "in 5 recordings" in newest.summary


def test_link_the_selected_people_by_key_before_any_training(stage):
    stage.drag((5, 40), (150, 150), modifiers=Qt.KeyboardModifier.ShiftModifier)
    stage.user.keys("Ctrl+G")
    stage.rest()
    assert group_bars(stage) == [("1, 2, 3", 0, 3, True)]
    stage.user.keys("Ctrl+Shift+G")
    assert stage.edges == dict.fromkeys(["12", "13", "23"], False)


def test_slide_the_degree_limit(trained):
    slider = trained.inspector.degree
    for limit in (2, 1, 0):
        click(slider, QPoint(1, slider.height() // 2))
        assert slider.value() == limit
        assert max("".join(trained.edges).count(name) for name in "12345") == limit


def test_prove_the_answer(trained):
    press_button(trained.inspector, "Prove")
    trained.rest()
    assert trained.inspector.verdict.text().startswith("Proved")
    trained.go(15)
    assert not trained.inspector.verdict.isVisible()


@pytest.mark.parametrize(
    ("gain", "verdict"), [(0.5, "Not the best: another answer (talking) scores 0.5"), (None, "Undecided")]
)
def test_hear_of_a_better_answer_or_of_no_verdict(trained, monkeypatch, gain, verdict):
    def solver(*arguments):
        found = exact(*arguments)
        return gain and found._replace(score=found.score + gain)

    monkeypatch.setattr("kinegraph.core.groups.program.exact", solver)
    press_button(trained.inspector, "Prove")
    trained.rest()
    assert trained.inspector.verdict.text().startswith(verdict)


def test_hide_predictions_for_blind_coding(trained):
    trained.user.keys("Ctrl+B")
    assert not (trained.actions or trained.activity or trained.edges or trained.inspector.activities.bars)
    trained.user.keys("Ctrl+B")
    trained.rest()
    assert trained.groups == ["123", "45"] and trained.inspector.activities.bars


def test_tell_your_own_labels_from_predicted_ones(trained):
    def tag_colour(name):
        rect = trained.picture.laid[1].placed[trained.id(name)].rect
        return trained.picture.grab().toImage().pixelColor(int(rect.right()) - 8, int(rect.top()) + 1).name()

    shade = trained.moment.people[trained.id("1")].labels[0].label.colour
    assert tag_colour("1") != shade
    trained.click("1")
    trained.user.keys("1")
    assert tag_colour("1") == shade


def test_work_on_the_plan_when_there_are_no_pictures(open_window, tmp_path):
    stage = Stage(
        open_window(imported(tmp_path / "p.kinegraph", write_scenes(tmp_path / "media", pictures=False)))
    )
    assert stage.plan.isVisible() and not stage.picture.isVisible()
    assert stage.dot("1").x() < stage.dot("3").x() < stage.dot("5").x()
    assert stage.dot("4").y() > stage.dot("1").y()
    stage.click("1")
    stage.user.keys("1")
    stage.user.train()
    stage.rest()
    assert stage.actions["1"] == ("talking", True) and stage.groups == ["123", "45"]


def test_put_the_plan_away(stage):
    assert stage.plan.isVisible()
    stage.user.keys("Ctrl+P")
    assert not stage.plan.isVisible()


def learned(user):
    user.command("learned")
    view = shown(user.window, Learned)
    user.settle()
    assert not view.grab().isNull()
    return view


def test_see_what_the_group_model_learned(trained):
    view = learned(trained.user)
    assert [heat.title for heat in view.heats] == [
        "Action by activity",
        "Action by action, when the activity is talking",
        "Action by action, when the activity is walking",
    ]
    assert view.map.heat.rows == view.map.heat.columns == ["talking", "walking"]
    assert np.trace(view.map.heat.values) > np.trace(view.map.heat.values[::-1])


def test_see_the_transitions_and_couplings_of_the_motion_model(open_window, tmp_path):
    postures = true_postures("one")
    arms = [(*row[:1], "arms", *row[2:4], "folded" if row[4] == "sitting" else "none") for row in postures]
    user = open_window(study(tmp_path, postures + arms))
    view = learned(user)
    assert "no model yet" in view.legend.text()
    user.train()
    user.settle()
    heats = {heat.title: heat for heat in view.heats}
    moves, coupling = heats["Transitions of posture"], heats["Coupling of posture and arms"]
    assert moves.rows == ["standing", "sitting", "lying"] and moves.values[0, 1] > 0.7
    assert coupling.columns[:2] == ["none", "folded"] and coupling.values[1, 1] > 0 > coupling.values[1, 0]


def test_return_confirms_the_selected_edge(trained):
    trained.click_edge("4", "5")
    trained.user.keys("Return")
    assert trained.edges["45"] is True
