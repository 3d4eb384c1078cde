"""Questions to the user. Each returns at once and calls back with the answer, so that jobs and playback go on."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFileDialog, QFormLayout, QLineEdit, QWidget

from kinegraph.app.frame import settings
from kinegraph.app.frame.widgets import column, label
from kinegraph.core.errors import KinegraphError

WRITING = "folder/writing"
"""The setting that holds where files are written, which is kept apart from where they are read."""


class Form(QDialog):
    """Named fields above OK and Cancel. If `act` is refused, the form stays open and says why."""

    def __init__(
        self,
        parent: QWidget,
        title: str,
        fields: dict[str, QWidget],
        act: Callable[[], object],
        verb: str = "OK",
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(420)
        self.fields, self._act = fields, act
        self.rows = form = QFormLayout()
        for name, field in fields.items():
            if name.startswith("_"):
                form.addRow(field)
            else:
                form.addRow(label(name), field)
        self.refusal = label(role="alert", wrap=True)
        self.refusal.hide()
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.ok = buttons.addButton(verb, QDialogButtonBox.ButtonRole.AcceptRole)
        self.ok.setProperty("primary", True)
        self.ok.setDefault(True)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.setLayout(column(form, self.refusal, buttons, margin=14, spacing=12))
        self.open()

    def accept(self) -> None:
        try:
            self._act()
        except KinegraphError as error:
            self.refusal.setText(str(error))
            self.refusal.show()
        else:
            super().accept()


def ask_text(parent: QWidget, title: str, name: str, text: str, act: Callable[[str], object]) -> None:
    field = QLineEdit(text)
    field.selectAll()
    Form(parent, title, {name: field}, lambda: act(field.text()))


def ask_paths(
    parent: QWidget,
    title: str,
    mode: QFileDialog.FileMode,
    filters: list[str],
    act: Callable[[list[Path]], object],
) -> QFileDialog:
    writing = mode == QFileDialog.FileMode.AnyFile
    memory = WRITING if writing else "folder/reading"
    dialog = QFileDialog(parent, title, settings.get(memory, str(Path.home())))
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setFileMode(mode)
    dialog.setNameFilters(filters)

    def chosen() -> None:
        paths = [Path(name) for name in dialog.selectedFiles()]
        settings.put(memory, str(paths[0].parent))
        act(paths)

    dialog.accepted.connect(chosen)
    if writing:
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.open()
    return dialog


def ask_where(
    parent: QWidget, title: str, name: str, kinds: dict[str, str], act: Callable[[Path], object]
) -> None:
    """Ask where to write a file. `kinds` maps the title of each kind of file to its suffix, the usual one first."""
    filters = {f"{kind} (*{suffix})": suffix for kind, suffix in kinds.items()}
    dialog = ask_paths(
        parent, title, QFileDialog.FileMode.AnyFile, list(filters), lambda paths: act(paths[0])
    )
    dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(filters[chosen]))
    dialog.setDefaultSuffix(next(iter(kinds.values())))
    dialog.selectFile(name.replace("/", " "))
