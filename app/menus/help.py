"""The shortcut sheet, where keys can also be changed."""

from importlib.metadata import version

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QKeySequenceEdit, QLineEdit, QTreeWidgetItem

from kinegraph.app import log
from kinegraph.app.frame import dialogs
from kinegraph.app.frame.commands import MENUS, Command
from kinegraph.app.frame.widgets import branch, button, column, label, outline, row
from kinegraph.app.window import Window
from kinegraph.core.project import backups

ID = Qt.ItemDataRole.UserRole


class ShortcutSheet(QDialog):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._commands = window.commands
        self.setWindowTitle("Keyboard shortcuts")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.search = QLineEdit(placeholderText="Find a command")
        self.tree = outline(2, 150)
        self.tree.setHeaderHidden(True)
        self.search.textChanged.connect(self._fill)
        self.tree.itemDoubleClicked.connect(self._ask)
        foot = row(
            label("Double-click a command to change its key.", "muted"),
            None,
            button("Reset all", self._reset),
        )
        self.setLayout(column(self.search, self.tree, foot, margin=14, spacing=10))
        self.resize(520, 600)
        self._fill()

    def _fill(self) -> None:
        self.tree.clear()
        wanted = self.search.text().casefold()
        for menu in MENUS:
            if found := [
                c for c in self._commands.table.values() if c.menu == menu and wanted in c.title.casefold()
            ]:
                heading = branch(self.tree, menu)
                for command in found:
                    item = QTreeWidgetItem(
                        heading, [command.title.rstrip("…"), self._commands.keys(command.id)]
                    )
                    item.setData(0, ID, command.id)

    def _ask(self, item: QTreeWidgetItem) -> None:
        if command := item.data(0, ID):
            field = QKeySequenceEdit(maximumSequenceLength=1, clearButtonEnabled=True)

            def remap() -> None:
                self._commands.remap(command, field.keySequence())
                item.setText(1, self._commands.keys(command))

            dialogs.Form(self, item.text(0), {"Press the new key": field}, remap)

    def _reset(self) -> None:
        self._commands.reset_keys()
        self._fill()


def install(window: Window) -> None:
    def about() -> None:
        places = f"Backups of this project: {backups.folder(window.document.path)}\nLog: {log.path()}"
        window.notices.tell(f"Kinegraph {version('kinegraph')}\n{places}")

    window.commands.add(
        (Command("shortcuts", "Keyboard shortcuts", "Help", "F1 ?"), lambda: ShortcutSheet(window).show()),
        (Command("about", "About Kinegraph", "Help"), about),
    )
