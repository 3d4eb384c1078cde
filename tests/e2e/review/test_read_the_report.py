import pandas as pd
import pytest
from driver import choose_file, click, fill_form, press_button, wait_until
from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QLabel
from studies import study, true_postures, write_segments

from kinegraph.app.report.opening import Opener
from kinegraph.app.report.plots import MatrixPlot
from kinegraph.core.report.charts import Bars, Curves


def page(app, name):
    if not (report := app.window.part(Opener).report):
        app.command("versions")
        report = app.window.part(Opener).report
    bar = report.tabs.tabBar()
    click(bar, bar.tabRect(list(report.pages).index(name)).center())
    app.settle()
    wait_until(lambda: True)
    return report, report.pages[name]


def words(sheet):
    return [one.text() for one in sheet.findChildren(QLabel) if one.isVisible()]


def test_a_cell_of_the_confusion_matrix_goes_to_an_example(trained):
    _, sheet = page(trained, "Scores")
    assert f"{sheet.evaluation.joint_accuracy:.1%}" in words(sheet)
    (plot,) = sheet.findChildren(MatrixPlot)
    click(plot.viewport(), plot.mapFromScene(plot.getViewBox().mapViewToScene(QPointF(1.5, 0.5))))
    assert trained.document.data.name == "three"
    assert 29 < trained.place.range[0] < trained.place.range[1] < 41
    assert "labelled standing, predicted sitting: example 1" in trained.status
    trained.focus()
    trained.keys("2")
    assert "Out of date: the labels have changed" in words(sheet)


def test_the_learning_curve_and_the_exported_report(trained, tmp_path):
    report, sheet = page(trained, "Learning curve")
    assert [len(block.lines[0].x) for block in sheet.blocks if isinstance(block, Curves)] == [3]
    press_button(report, "Export report…")
    choose_file(report, tmp_path / "paper.html")
    trained.settle()
    assert sheet.evaluation.advice in (tmp_path / "paper.html").read_text("utf-8")


def test_behaviour_can_count_predictions_and_be_exported(trained, tmp_path):
    report, sheet = page(trained, "Behaviour")

    def seconds():
        budget = next(block for block in sheet.blocks if isinstance(block, Bars))
        return sum(piece.length for bar in budget.bars for piece in bar.pieces)

    assert seconds() == pytest.approx(180)
    click(sheet.predicted, sheet.predicted.rect().center() - QPointF(20, 0).toPoint())
    trained.settle()
    assert seconds() == pytest.approx(240)
    assert any("25.0% rests on predictions" in text for text in words(sheet))
    press_button(report, "Export tables…")
    choose_file(report, tmp_path / "tables")
    trained.settle()
    assert pd.read_csv(tmp_path / "tables" / "budgets.csv")["seconds"].sum() == pytest.approx(240)


def test_raters_are_compared_and_empty_pages_say_what_to_do(labelled, tmp_path):
    assert "Import a second rater" in " ".join(words(page(labelled, "Raters")[1]))
    assert "Press Train" in " ".join(words(page(labelled, "Versions")[1]))
    report, sheet = page(labelled, "Raters")
    press_button(report, "Import a rater's labels…")
    fill_form(report, name="<b>second</b>")
    choose_file(labelled.window, write_segments(tmp_path / "second.csv", true_postures("one")))
    wait_until(lambda: {"first rater and <b>second</b>", "1.000"} <= set(words(sheet)))
    assert len(labelled.segments("posture", rater="<b>second</b>")) == 6


def test_too_few_labels_to_score(blank):
    assert "too few labels" in " ".join(words(page(blank, "Scores")[1]))
    assert "Nothing is labelled" in " ".join(words(page(blank, "Behaviour")[1]))


def test_compare_versions_go_back_and_use_one_elsewhere(trained, tmp_path, open_window):
    trained.open("unseen")
    trained.drag_lane("posture", 2, 8)
    trained.keys("3")
    trained.train()
    report, sheet = page(trained, "Versions")
    view = sheet.view
    assert "posture:lying" in view.topLevelItem(0).text(4)
    older = view.visualItemRect(view.topLevelItem(1)).center()
    click(view.viewport(), older, Qt.KeyboardModifier.ControlModifier)
    assert sheet.blocks[0].rows[0] == ["", "version 1", "version 2"]
    click(view.viewport(), older)
    press_button(report, "Use this version")
    trained.settle()
    assert trained.document.project.results.current()["motion"].id == 1
    press_button(report, "Export model…")
    choose_file(report, tmp_path / "one.kgmodel")
    trained.settle()
    (tmp_path / "other").mkdir()
    other = open_window(study(tmp_path / "other", scheme='[tiers.posture]\nlabels = ["sitting", "kneeling"]'))
    other.command("import_model")
    choose_file(other.window, tmp_path / "one.kgmodel")
    other.settle()
    said = {other.document.scheme.title(label) for label in other.document.prediction.segments["label"]}
    assert said == {"posture:standing", "posture:sitting"}
    assert "does not know posture:kneeling" in other.window.part(Opener).report.notices.texts[0]
