"""The list of recordings, and the commands on whole recordings."""

from PySide6.QtCore import QModelIndex, QSignalBlocker, Qt
from PySide6.QtWidgets import QLineEdit, QListView

from kinegraph.app.frame import dialogs
from kinegraph.app.frame.commands import Command
from kinegraph.app.frame.widgets import Panel, column, hint, label
from kinegraph.app.recordings.listing import Listing, RowPainter
from kinegraph.app.window import Window
from kinegraph.core.editing import recordings
from kinegraph.core.errors import KinegraphError
from kinegraph.core.progress import each
from kinegraph.core.project.records import Recording

SEARCH_FROM = 12
"""The number of recordings at which the search field appears."""


class RecordingsPanel(Panel):
    def __init__(self, window: Window) -> None:
        super().__init__()
        self._window, self._document = window, window.document
        self.listing = Listing(window.document)
        self.search = QLineEdit(placeholderText="Find…", clearButtonEnabled=True)
        self.search.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.view = QListView(uniformItemSizes=True)
        self.view.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        self.view.setModel(self.listing)
        self.view.setItemDelegate(RowPainter(self.listing))
        self.view.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.view.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self._empty = hint("No recordings yet.\nPress Import, or drop files on this window.")
        layout = column(column(label("Recordings", "heading"), self.search, margin=10), spacing=0)
        layout.addWidget(self.view, stretch=1)
        layout.addWidget(self._empty, stretch=1)
        self.setLayout(layout)
        self.setMinimumWidth(140)
        self.view.selectionModel().currentChanged.connect(self._open)
        self.search.textChanged.connect(self._refill)
        window.document.recordings_changed.connect(self._refill)
        window.document.opened.connect(self._mark_open)
        self._refill()

    def _refill(self) -> None:
        count = len(self._document.recordings)
        self.search.setVisible(count >= SEARCH_FROM or bool(self.search.text()))
        self.view.setVisible(count > 0)
        self._empty.setVisible(not count)
        self.listing.show_matching(self.search.text())
        self._mark_open()

    def _row(self) -> int:
        return next((i for i, one in enumerate(self.listing.shown) if one.id == self._document.data.id), -1)

    def _mark_open(self) -> None:
        if (row := self._row()) != self.view.currentIndex().row():
            with QSignalBlocker(
                chosen := self.view.selectionModel()
            ):  # the view's own setter heeds a held Ctrl
                chosen.setCurrentIndex(self.listing.index(row), chosen.SelectionFlag.ClearAndSelect)
            self.view.scrollTo(self.view.currentIndex())
            self.view.viewport().update()

    def _open(self, index: QModelIndex) -> None:
        if index.isValid():
            self._document.open(self.listing.shown[index.row()].id)

    def step(self, by: int) -> None:
        if 0 <= (row := self._row() + by) < len(self.listing.shown):
            self._document.open(self.listing.shown[row].id)

    def _selected(self) -> list[Recording]:
        chosen = [self.listing.shown[index.row()] for index in self.view.selectedIndexes()]
        if not chosen:
            raise KinegraphError("Select a recording first.")
        return chosen

    def rename(self) -> None:
        document, one = self._document, self._selected()[0]
        dialogs.ask_text(
            self,
            "Rename the recording",
            "Name",
            one.name,
            lambda name: document.apply(recordings.rename(document.project, one, name)),
        )

    def set_subject(self) -> None:
        chosen = self._selected()
        dialogs.ask_text(
            self,
            "Who was recorded",
            "Subject",
            chosen[0].subject,
            lambda name: self._document.apply(recordings.set_subject(chosen, name)),
        )

    def remove(self) -> None:
        chosen = self._selected()
        self._document.change(
            lambda project, progress: recordings.remove(
                [project.load(one.id) for one in each(chosen, progress, "Reading the labels")]
            )
        )


def install(window: Window) -> RecordingsPanel:
    panel = RecordingsPanel(window)
    window.left.addWidget(panel)
    window.commands.add(
        (Command("recording_back", "Previous recording", "Go", "PgUp"), lambda: panel.step(-1)),
        (Command("recording_on", "Next recording", "Go", "PgDown"), lambda: panel.step(1)),
    )
    own = [
        (Command("rename_recording", "Rename the recording…", "File"), panel.rename),
        (Command("set_subject", "Name the subject…", "File"), panel.set_subject),
        (Command("remove_recording", "Remove from the project", "File"), panel.remove),
    ]
    window.commands.add(*own)
    panel.view.addActions([window.commands[command.id] for command, _ in own])
    panel.view.insertAction(window.commands["remove_recording"], window.commands["set_rate"])
    return panel
