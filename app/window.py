"""The window of one project. It holds the shared state and the places for panels; `PARTS` fill them."""

import importlib
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from PySide6.QtCore import QByteArray, QSize, Qt, Signal
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QMainWindow, QSplitter, QTabWidget, QWidget

from kinegraph.app.frame import settings
from kinegraph.app.frame.activity import Activity
from kinegraph.app.frame.commands import Commands
from kinegraph.app.frame.jobs import Jobs
from kinegraph.app.frame.notices import Notices, Offer
from kinegraph.app.frame.toast import Toast
from kinegraph.app.frame.widgets import Panel, column
from kinegraph.app.stage.stage import Stage
from kinegraph.app.state.cursor import Cursor
from kinegraph.app.state.document import Document
from kinegraph.app.state.playback import Playback
from kinegraph.app.state.signals import Signals

if TYPE_CHECKING:
    from kinegraph.app.timeline.row import Row

Part = TypeVar("Part")
PARTS = (
    "files.projects",
    "files.importing",
    "files.exporting",
    "scene.exporting",
    "files.upkeep",
    "menus.history",
    "recordings.panel",
    "labels.labeller",
    "labels.segment_commands",
    "labels.scheme_editor",
    "labels.palette",
    "labels.table",
    "training.trainer",
    "menus.navigation",
    "scene.views",
    "stage.skeleton",
    "timeline.panel",
    "timeline.alignment",
    "timeline.sound",
    "people.finder",
    "people.commands",
    "inspector.panel",
    "scene.group_row",
    "photos.grid",
    "report.heat_maps",
    "review.accepting",
    "report.opening",
    "review.panel",
    "menus.appearance",
    "menus.help",
    "files.closing",
)
"""Modules of `kinegraph.app`, each with an `install(window)` that adds its commands and panels."""


class Window(QMainWindow):
    wanted = Signal(object)
    """The path of another project that the user wants open, or `None` for the welcome page."""
    closing = Signal()
    restyled = Signal()
    """The theme has changed."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self.document = Document(path, self)
        self.place = Cursor(self.document)
        self.playback = Playback(self.document, self.place)
        self.jobs = Jobs(self.document.path, self)
        self.signals = Signals(self.document, self.jobs)
        self.notices = Notices()
        self.commands = Commands(self, lambda refusal: self.toast.tell(str(refusal)))
        self.row_sources: list[Callable[[], list[Row]]] = []
        """Each gives rows that the timeline shows above the lanes."""
        self._lay_out()
        self.document.failed.connect(self.notices.fail)
        self.jobs.failed.connect(self.notices.fail)
        self.jobs.stopped.connect(self.say)
        self.document.said.connect(self.say)
        for moving_on in (self.document.said, self.document.leaving):
            moving_on.connect(lambda: self.notices.dismiss("failure"))
            moving_on.connect(self.toast.hide)
        self._parts: dict[type, Any] = {}
        for name in PARTS:
            part = importlib.import_module(f"kinegraph.app.{name}").install(self)
            self._parts[type(part)] = part
        self._restore_layout()
        ids = [recording.id for recording in self.document.recordings]
        last = settings.get(self._last_key(), 0)
        self.document.open(last if last in ids else next(iter(ids), 0))

    def _lay_out(self) -> None:
        self.setWindowTitle(f"{self.document.path.stem.replace('[*]', '[*][*]')} – Kinegraph")
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.toolbar = self.addToolBar("Main")
        self.toolbar.setMovable(False)
        self.toolbar.setIconSize(QSize(18, 18))
        self.stage = Stage(self.document, self.signals)
        self.tabs = QTabWidget(documentMode=True)
        """Under the labels, on the right."""
        self.tabs.tabBar().setDrawBase(False)
        self.left = _splitter(Qt.Orientation.Vertical)
        self.centre = _splitter(Qt.Orientation.Vertical, self.stage)
        self.right = _splitter(Qt.Orientation.Vertical, Panel(column(self.tabs)))
        middle = column(self.notices, spacing=0)
        middle.addWidget(self.centre, stretch=1)
        self._across = _splitter(Qt.Orientation.Horizontal, self.left, ground := Panel(middle), self.right)
        self._across.setStretchFactor(1, 1)
        self.setCentralWidget(self._across)
        self.toast = Toast(ground)
        shown = Activity(self.jobs, self.jobs.foremost, 0.3)
        self.statusBar().addPermanentWidget(shown)
        self.statusBar().setSizeGripEnabled(False)
        self.statusBar().setFixedHeight(self.fontMetrics().height() + 11)

    def part(self, kind: type[Part]) -> Part:
        """What the `install` of one of `PARTS` returned."""
        found: Part = self._parts[kind]
        return found

    def say(self, text: str) -> None:
        """A passing word in the status bar."""
        self.statusBar().showMessage(text, 8000)

    def report(self, outcome: str, notes: list[str], offer: Offer | None = None) -> None:
        """Say how some work ended. Its notes, if it has any, stay up until they are read."""
        self.notices.dismiss("failure")
        self.notices.dismiss("notes")
        self.say(outcome)
        if notes:
            more = [f"…and {len(notes) - 4} more."] * (len(notes) > 5)
            self.notices.tell("\n".join([*(notes[:4] if more else notes), *more]), offer, "notes")

    def _last_key(self) -> str:
        """Where this project's open recording is remembered. An id stands for the project, so that it may move."""
        return f"last/{min((one.id for one in self.document.recordings), default=0)}"

    def _restore_layout(self) -> None:
        self.resize(1280, 720)
        self.restoreGeometry(QByteArray.fromHex(settings.get("layout/window", "").encode()))
        self._across.setSizes(settings.get("layout/across", [180, 830, 270]))

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self.isEnabled():
            return
        self.playback.pause()
        self.closing.emit()
        settings.put("layout/window", bytes(self.saveGeometry().data()).hex())
        settings.put("layout/across", self._across.sizes())
        settings.put(self._last_key(), self.document.data.id)
        self.jobs.close()
        self.document.close()
        self.setEnabled(False)


def _splitter(orientation: Qt.Orientation, *widgets: QWidget) -> QSplitter:
    splitter = QSplitter(orientation, childrenCollapsible=False, handleWidth=1)
    for widget in widgets:
        splitter.addWidget(widget)
    return splitter
