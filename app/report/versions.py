"""The page of model versions: compare them, go back to one, and move one in or out."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFileDialog, QTreeWidget, QTreeWidgetItem, QVBoxLayout

from kinegraph.app.frame import dialogs
from kinegraph.app.frame.widgets import button, label, tip
from kinegraph.app.report.sheet import Sheet
from kinegraph.app.training import kernels
from kinegraph.app.window import Window
from kinegraph.core.progress import Progress, part
from kinegraph.core.project.results import KEPT_VERSIONS, Version
from kinegraph.core.project.store import Project
from kinegraph.core.report.charts import Table
from kinegraph.core.training import model_file, runs, versions
from kinegraph.core.wording import percent


class VersionsSheet(Sheet):
    noted = Signal(object)
    """With notes on how an imported model and the project differ."""

    def __init__(self, window: Window) -> None:
        self.use = button("Use this version", self._use)
        self.export = button("Export model…", self._ask_export)
        note = label(f"The last {KEPT_VERSIONS} of each model are kept. Select two to compare them.", "muted")
        super().__init__(window, self.use, self.export, button("Import model…", self.ask_import), None, note)
        self._versions: list[Version] = []
        self.view = QTreeWidget()
        self.view.setRootIsDecorated(False)
        self.view.setSelectionMode(QTreeWidget.SelectionMode.ExtendedSelection)
        self.view.setHeaderLabels(["Version", "Model", "Trained", "Held out", "What changed"])
        self.view.setFixedHeight(9 * (self.fontMetrics().height() + 6))
        self.view.itemSelectionChanged.connect(self._compare)
        layout = self.layout()
        assert isinstance(layout, QVBoxLayout)
        layout.insertWidget(1, self.view)

    def refresh(self) -> None:
        history, chosen = versions.history(self._document.project), {one.id for one in self._chosen()}
        self.view.clear()
        self._versions = [version for version, _ in history]
        chosen &= {one.id for one in self._versions}
        for version, changes in history:
            name = f"{version.id}{'  (in use)' * version.current}"
            when = version.created[:16].replace("T", " ")
            item = QTreeWidgetItem(self.view, [name, version.kind, when, percent(version.score), changes])
            item.setData(4, Qt.ItemDataRole.ToolTipRole, tip(changes))
            item.setSelected(version.id in chosen if chosen else bool(version.current))
        for index, width in enumerate((110, 80, 140, 80)):
            self.view.setColumnWidth(index, width)
        self._compare()

    def _chosen(self) -> list[Version]:
        return [
            self._versions[row]
            for row in sorted(map(self.view.indexOfTopLevelItem, self.view.selectedItems()))
        ]

    def _compare(self) -> None:
        chosen = self._chosen()[::-1]
        self.use.setEnabled(len(chosen) == 1 and not chosen[0].current)
        self.export.setEnabled(len(chosen) == 1)
        table = Table("What it learned from", versions.compare(self._document.project, chosen))
        empty = (
            "Select a version." if self._versions else "There is no model yet. Press Train, or import one."
        )
        self.fill([table] if chosen else [], empty)

    def _switch(
        self, title: str, outcome: str, change: Callable[[Project, Progress], list[str] | None]
    ) -> None:
        """Change the current model, and predict with it."""

        def work(project: Project, progress: Progress) -> list[str]:
            kernels.wait(progress)
            notes = change(project, part(progress, 0, 0.1)) or []
            runs.predict(project, part(progress, 0.1, 1), skipped=lambda error: notes.append(str(error)))
            return notes

        def done(notes: list[str]) -> None:
            self._document.catch_up()
            self._window.report(outcome, [])
            if notes:
                self.noted.emit(notes)
            self.refresh()

        self._window.jobs.on_project(title, work, done)

    def _use(self) -> None:
        (version,) = self._chosen()
        outcome = f"Version {version.id} is in use"
        self._switch("Predicting", outcome, lambda project, _: project.results.make_current(version))

    def ask_import(self) -> None:
        def start(paths: list[Path]) -> None:
            self._switch(
                "Importing a model",
                f"{paths[0].name} is in use",
                lambda project, progress: model_file.import_model(project, paths[0], progress),
            )

        kinds = [f"Kinegraph model (*{model_file.SUFFIX})"]
        dialogs.ask_paths(self, "Import a model", QFileDialog.FileMode.ExistingFile, kinds, start)

    def _ask_export(self) -> None:
        (version,) = self._chosen()

        def start(out: Path) -> None:
            self._window.jobs.on_project(
                "Exporting",
                lambda project, _: model_file.export_model(project, version, out),
                lambda _: self._window.report(f"Exported to {out}", []),
            )

        name = f"{self._document.path.stem} {version.kind} {version.id}"
        dialogs.ask_where(self, "Export the model", name, {"Kinegraph model": model_file.SUFFIX}, start)
