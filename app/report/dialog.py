"""The Report: a window of its own beside the project's, with a page for each kind of result."""

from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QDialog, QFileDialog, QSizePolicy, QTabWidget

from kinegraph.app.frame import dialogs
from kinegraph.app.frame.activity import Activity
from kinegraph.app.frame.notices import Notices
from kinegraph.app.frame.widgets import button, column, label, row
from kinegraph.app.report.behaviour import BehaviourSheet
from kinegraph.app.report.sheet import Sheet
from kinegraph.app.report.trust import RatersSheet, ScoresSheet
from kinegraph.app.report.versions import VersionsSheet
from kinegraph.app.training import kernels
from kinegraph.app.window import Window
from kinegraph.core.progress import Progress
from kinegraph.core.project.store import Project
from kinegraph.core.report.page import write_report
from kinegraph.core.statistics.tables import statistics, write_tables


class Report(QDialog):
    """It covers much of the main window, so it repeats that window's failures, notes and progress."""

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window = window
        self.setWindowTitle(f"Report – {window.windowTitle()}")
        self.scores, self.curve = ScoresSheet(window, curve=False), ScoresSheet(window, curve=True)
        self.behaviour, self.versions = BehaviourSheet(window), VersionsSheet(window)
        self.pages: dict[str, Sheet] = {
            "Scores": self.scores,
            "Learning curve": self.curve,
            "Raters": RatersSheet(window),
            "Behaviour": self.behaviour,
            "Versions": self.versions,
        }
        self.tabs = QTabWidget(documentMode=True)
        self.tabs.tabBar().setDrawBase(False)
        for name, page in self.pages.items():
            self.tabs.addTab(page, name)
        self.notices, self.status = Notices(), label(role="muted")
        self.status.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        busy = Activity(window.jobs, window.jobs.foremost, 0.3)
        exports = (
            button("Export tables…", self.ask_tables),
            button("Export report…", self.ask_page, primary=True),
        )
        foot = row(self.status, busy, *exports, margin=10, spacing=10)
        foot.setStretch(0, 1)
        self.setLayout(column(self.notices, self.tabs, foot, spacing=0))
        self.resize(1000, 640)
        self._soon = QTimer(self, singleShot=True, interval=400)
        self._soon.timeout.connect(self._refresh)
        for signal in (window.document.edited, window.document.prediction_changed):
            signal.connect(lambda: self._soon.start())
        window.jobs.failed.connect(lambda error: self.notices.fail(error) if self.isVisible() else None)
        window.statusBar().messageChanged.connect(self.status.setText)
        self.versions.noted.connect(lambda notes: self.notices.tell("\n".join(notes), topic="notes"))
        window.closing.connect(self._soon.stop)
        window.closing.connect(self.close)

    def _refresh(self) -> None:
        page = self.tabs.currentWidget()
        if self.isVisible() and isinstance(page, Sheet) and not isinstance(page, ScoresSheet):
            page.refresh()

    def ask_page(self) -> None:
        window, predicted = self._window, self.behaviour.predicted.isChecked()

        def start(out: Path) -> None:
            def work(project: Project, progress: Progress) -> None:
                kernels.wait(progress)
                write_report(project, out, predicted, progress=progress)

            window.jobs.on_project(
                "Writing the report", work, lambda _: window.report(f"Exported to {out}", [])
            )

        dialogs.ask_where(
            self, "Export the report", f"{window.document.path.stem} report", {"HTML": ".html"}, start
        )

    def ask_tables(self) -> None:
        window, predicted = self._window, self.behaviour.predicted.isChecked()

        def start(out: Path) -> None:
            def work(project: Project, progress: Progress) -> None:
                write_tables(project, statistics(project, predicted, progress), out)

            window.jobs.on_project("Counting", work, lambda _: window.report(f"Exported to {out}", []))

        mode = QFileDialog.FileMode.AnyFile
        asking = dialogs.ask_paths(
            self, "Name a folder for the tables", mode, [], lambda paths: start(paths[0])
        )
        asking.selectFile(f"{window.document.path.stem} tables")
