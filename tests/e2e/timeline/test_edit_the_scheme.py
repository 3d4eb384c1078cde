import pytest
from driver import choose, choose_file, click, fill_form, press_button, shown, type_into
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QColorDialog, QMenu
from studies import study

from kinegraph.app.frame.dialogs import Form
from kinegraph.app.labels.palette import Palette
from kinegraph.app.labels.scheme_editor import SchemeEditor


def editor_on(driver, name):
    driver.keys("Ctrl+,")
    editor = shown(driver.window, SchemeEditor)
    (item,) = editor.tree.findItems(name, Qt.MatchFlag.MatchRecursive)
    click(editor.tree.viewport(), editor.tree.visualItemRect(item).center())
    return editor


def enter(field, text):
    type_into(field, text)
    QTest.keyClick(field, Qt.Key.Key_Return)


def names(driver, tier):
    scheme = driver.document.scheme
    return [label.name for label in scheme.labels_of(scheme.tier_named(tier).id)]


def test_add_the_first_tier_and_label_with_it(open_window, tmp_path):
    driver = open_window(study(tmp_path, scheme=""))
    driver.press("Add a tier…")
    fill_form(driver.window, name="R&D <gait>", labels="walk, run ,NA")
    driver.focus()
    driver.drag_lane("R&D <gait>", 5, 9)
    driver.keys("3")
    assert driver.segments("R&D <gait>") == [("NA", 5, 9)]


@pytest.mark.parametrize("index", range(4))
def test_use_a_starter_scheme(open_window, tmp_path, index):
    driver = open_window(study(tmp_path, scheme=""))
    menu = driver.window.part(Palette).findChild(QMenu)
    menu.show()
    click(menu, menu.actionGeometry(menu.actions()[index]).center())
    driver.settle()
    keys = [chip.label.key for chip in driver.window.part(Palette).chips]
    assert len(set(keys)) == len(keys) > 5


def test_rename_rekey_and_recolour_a_label_in_use(labelled):
    editor = editor_on(labelled, "sitting")
    enter(editor.name, "seated")
    enter(editor.key, "S")
    click(editor.colour)
    colours = shown(editor, QColorDialog)
    colours.setCurrentColor(QColor("#123456"))
    press_button(colours, "OK")
    assert labelled.segments("posture")[1] == ("seated", 10, 20)
    assert [one.key for one in labelled.document.scheme.labels.values() if one.name == "seated"] == ["s"]
    assert labelled.canvas.grab().toImage().pixelColor(labelled.point("posture", 19)).name() == "#123456"


def test_a_name_that_is_taken_is_refused(labelled):
    editor = editor_on(labelled, "sitting")
    enter(editor.name, "lying")
    assert "taken" in editor.refusal.text()
    assert names(labelled, "posture") == ["standing", "sitting", "lying"]


def test_reorder_merge_and_delete_and_undo_them_all(labelled):
    before = labelled.segments("posture")
    editor = editor_on(labelled, "sitting")
    press_button(editor, "Move up")
    assert names(labelled, "posture") == ["sitting", "standing", "lying"]
    press_button(editor, "Merge into…")
    fill_form(editor)
    assert {name for name, _, _ in labelled.segments("posture")} == {"standing"}
    press_button(editor, "Delete")
    assert labelled.status == "Done: Delete posture and its 3 segments"
    press_button(editor, "Close")
    labelled.focus()
    labelled.keys(*["Ctrl+Z"] * 3)
    assert (labelled.segments("posture"), names(labelled, "posture")) == (
        before,
        ["standing", "sitting", "lying"],
    )


def test_add_and_remove_a_rule(blank):
    editor = editor_on(blank, "arms")
    press_button(editor, "Add a rule…")
    fill_form(editor)
    assert editor.rules.count() == 2
    click(editor.rules.viewport(), editor.rules.visualItemRect(editor.rules.item(0)).center())
    press_button(editor, "Remove the rule")
    assert len(blank.document.scheme.rules) == 1


def test_share_a_scheme_with_another_project(blank, open_window, tmp_path):
    press_button(editor_on(blank, "arms"), "Save to a file…")
    choose_file(blank.window, tmp_path / "shared.toml")
    blank.settle()
    (tmp_path / "other").mkdir()
    other = open_window(study(tmp_path / "other", scheme=""))
    other.keys("Ctrl+I")
    choose_file(other.window, tmp_path / "shared.toml")
    other.settle()

    def outline(scheme):
        return [
            (scheme.title(one.id), one.key, one.colour, len(scheme.implied(one.id)))
            for one in scheme.labels.values()
        ]

    assert sorted(outline(other.document.scheme)) == sorted(outline(blank.document.scheme))
    assert len(other.document.scheme.rules) == 1


def test_add_a_child_tier_in_one_step(blank):
    blank.keys("Ctrl+,")
    press_button(editor := shown(blank.window, SchemeEditor), "Add a tier…")
    choose(shown(editor, Form).fields["Parent label"], "only during posture:lying")
    fill_form(editor, name="side", labels="left, right")
    scheme = blank.document.scheme
    assert scheme.title(scheme.tier_named("side").parent) == "posture:lying"
