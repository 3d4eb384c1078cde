"""The scheme editor. Each change is an edit at once, and can be undone."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import (
    QCheckBox,
    QColorDialog,
    QComboBox,
    QDialog,
    QFormLayout,
    QLineEdit,
    QListWidget,
    QTreeWidgetItem,
    QWidget,
)

from kinegraph.app.files.exporting import ask_path
from kinegraph.app.frame.commands import Command
from kinegraph.app.frame.widgets import branch, button, column, label, outline, row, swatch, tool
from kinegraph.app.labels import scheme_forms as forms
from kinegraph.app.window import Window
from kinegraph.core.editing import scheme as edits
from kinegraph.core.errors import KinegraphError
from kinegraph.core.formats.registry import FORMATS
from kinegraph.core.project.edit import Edit
from kinegraph.core.project.records import NOBODY, Label, Tier

ID = Qt.ItemDataRole.UserRole


class SchemeEditor(QDialog):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window, self._document = window, window.document
        self.setWindowTitle("Scheme")
        self.tree = outline(2, 44)
        self.tree.setHeaderLabels(["Tiers and labels", "Key"])
        self.rules = QListWidget()
        self._listed: set[int] = set()
        self.refusal = label(role="alert", wrap=True)
        self._make_fields()
        self._lay_out()
        self.addActions([window.commands["undo"], window.commands["redo"]])
        self.tree.currentItemChanged.connect(self._show_chosen)
        self._document.scheme_changed.connect(self._fill)
        self._fill()

    def _make_fields(self) -> None:
        document = self._document
        self.name, self.key, self.owner = QLineEdit(), QLineEdit(maxLength=1), QComboBox()
        self.under, self.given = QComboBox(), QCheckBox("An input that I supply, never predicted")
        self.colour = button("Choose…", self._ask_colour)
        self.owner.addItems(list(forms.OWNERS))
        self._parents: list[int] = []
        self.name.editingFinished.connect(
            lambda: self._change(lambda: edits.rename(document.scheme, self._record(), self.name.text()))
        )
        self.key.editingFinished.connect(
            lambda: self._change(lambda: edits.rekey(document.scheme, self._label(), self.key.text()))
        )
        self.owner.activated.connect(lambda index: self._attempt(partial(self._set_owner, index)))
        self.under.activated.connect(lambda index: self._attempt(partial(self._set_parent, index)))
        self.given.clicked.connect(lambda on: self._change(lambda: edits.set_given(self._tier(), on)))
        self._form = QFormLayout()
        fields: dict[str, QWidget] = {"Name": self.name, "Key": self.key, "Colour": self.colour}
        for title, field in (
            fields | {"Belongs to": self.owner, "Parent label": self.under, "Given": self.given}
        ).items():
            self._form.addRow(title, field)

    def _lay_out(self) -> None:
        window, document = self._window, self._document
        acts: dict[str, Callable[[], object]] = {
            "Add a tier…": lambda: forms.ask_tier(window, self),
            "Add labels…": lambda: forms.ask_labels(window, self, self._tier()),
            "Move up": lambda: document.apply(edits.move(document.scheme, self._record(), -1)),
            "Move down": lambda: document.apply(edits.move(document.scheme, self._record(), 1)),
            "Merge into…": lambda: forms.ask_merge(window, self, self._label()),
            "Delete": self._delete,
            "Add a rule…": lambda: forms.ask_rule(window, self),
            "Remove the rule": self._remove_rule,
            "Add from a file…": window.commands["import"].trigger,
            "Save to a file…": lambda: ask_path(window, FORMATS["scheme"]),
            "Starter schemes": lambda: None,
            "Close": self.close,
        }
        self.buttons = b = {text: button(text, partial(self._attempt, act)) for text, act in acts.items()}
        b["Starter schemes"].setMenu(forms.starter_menu(window, self))
        left = column(self.tree, row(b["Add a tier…"], b["Add labels…"]))
        right = column(
            self._form,
            row(b["Move up"], b["Move down"], b["Merge into…"], b["Delete"]),
            self.refusal,
            label("Rules: labels that never hold together", "heading"),
            self.rules,
            row(b["Add a rule…"], b["Remove the rule"], None),
            spacing=8,
        )
        history = [tool(window.commands[name]) for name in ("undo", "redo")]
        foot = row(
            b["Starter schemes"], b["Add from a file…"], b["Save to a file…"], None, *history, b["Close"]
        )
        self.setLayout(column(row(left, right, spacing=16), foot, margin=14, spacing=14))
        self.resize(760, 520)

    def _chosen(self) -> Tier | Label | None:
        item, scheme = self.tree.currentItem(), self._document.scheme
        chosen = int(item.data(0, ID)) if item else NOBODY
        return scheme.tiers.get(chosen) or scheme.labels.get(chosen)

    def _record(self) -> Tier | Label:
        if (record := self._chosen()) is None:
            raise KinegraphError("Select a tier or a label first.")
        return record

    def _tier(self) -> Tier:
        record = self._record()
        return record if isinstance(record, Tier) else self._document.scheme.tiers[record.tier]

    def _label(self) -> Label:
        if not isinstance(record := self._record(), Label):
            raise KinegraphError("Select a label first.")
        return record

    def _attempt(self, act: Callable[[], object]) -> None:
        self.refusal.clear()
        try:
            act()
        except KinegraphError as error:
            self._show_chosen()
            self.refusal.setText(str(error))

    def _change(self, make: Callable[[], Edit]) -> None:
        self._attempt(lambda: self._document.apply(make()))

    def _set_owner(self, index: int) -> None:
        tier = self._tier()
        self._document.change(
            lambda project, progress: edits.set_owner(project, tier, "scene" if index else "person", progress)
        )
        self._show_chosen()

    def _set_parent(self, index: int) -> None:
        tier, parent = self._tier(), self._parents[index]
        self._document.change(lambda project, progress: edits.set_parent(project, tier, parent, progress))
        self._show_chosen()

    def _delete(self) -> None:
        record = self._record()
        self._document.change(lambda project, _: edits.delete(project, record))

    def _ask_colour(self) -> None:
        chosen = self._label()
        dialog = QColorDialog(QColor(chosen.colour), self)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.colorSelected.connect(
            lambda colour: self._change(lambda: edits.recolour(chosen, colour.name()))
        )
        dialog.open()

    def _remove_rule(self) -> None:
        if self.rules.currentRow() < 0:
            raise KinegraphError("Select a rule first.")
        self._document.apply(Edit.of("Remove a rule", [self._document.scheme.rules[self.rules.currentRow()]]))

    def _fill(self) -> None:
        scheme, chosen = self._document.scheme, self._chosen()
        added = [tier for tier in scheme.tiers.values() if tier.id not in self._listed]
        chosen, self._listed = added[0] if added else chosen, set(scheme.tiers)
        self.tree.clear()
        items = {}
        for tier in scheme.tiers.values():
            items[tier.id] = branch(self.tree, tier.name)
            for one in scheme.labels_of(tier.id):
                items[one.id] = QTreeWidgetItem(items[tier.id], [one.name, one.key.upper()])
                items[one.id].setIcon(0, swatch(one.colour))
        for record, item in items.items():
            item.setData(0, ID, str(record))
        if items:
            self.tree.setCurrentItem(items[chosen.id if chosen else next(iter(items))])
        self.rules.clear()
        self.rules.addItems(
            [f"{scheme.title(rule.one)}  with  {scheme.title(rule.other)}" for rule in scheme.rules]
        )
        self._show_chosen()

    def _show_chosen(self) -> None:
        scheme, record = self._document.scheme, self._chosen()
        self._form.setRowVisible(self.name, record is not None)
        for field in (self.key, self.colour):
            self._form.setRowVisible(field, isinstance(record, Label))
        for tier_field in (self.owner, self.under, self.given):
            self._form.setRowVisible(tier_field, isinstance(record, Tier))
        self.buttons["Merge into…"].setEnabled(
            isinstance(record, Label) and len(scheme.labels_of(record.tier)) > 1
        )
        self.name.setText(record.name if record else "")
        if isinstance(record, Label):
            self.key.setText(record.key.upper())
            self.colour.setIcon(swatch(record.colour))
        elif record:
            self._parents = [NOBODY, *(one.id for one in edits.possible_parents(scheme, record))]
            self.under.clear()
            self.under.addItems(forms.parent_titles(scheme, self._parents))
            self.under.setCurrentIndex(
                self._parents.index(record.parent) if record.parent in self._parents else -1
            )
            self.owner.setCurrentIndex(record.owner == "scene")
            self.given.setChecked(bool(record.given))


def install(window: Window) -> None:
    def show() -> None:
        editor = window.findChild(SchemeEditor) or SchemeEditor(window)
        editor.show()
        editor.raise_()
        editor.activateWindow()

    window.commands.add(
        (Command("add_tier", "Add a tier…", "Label", "", "plus"), lambda: forms.ask_tier(window, window)),
        (Command("scheme", "Edit the scheme…", "Label", "Ctrl+,", "pencil-outline"), show),
    )
