"""Import: by the menu, or by dropping files on the window."""

from pathlib import Path

from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QFileDialog

from kinegraph.app.frame import dialogs
from kinegraph.app.frame.commands import Command
from kinegraph.app.frame.widgets import tool
from kinegraph.app.window import Window
from kinegraph.core.formats.options import ImportOptions
from kinegraph.core.formats.registry import SUFFIXES
from kinegraph.core.progress import Progress
from kinegraph.core.project.store import SUFFIX, Project


class Importer(QObject):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window = window
        window.setAcceptDrops(True)
        window.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QDropEvent):
            return False
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        if paths:
            event.acceptProposedAction()
        if event.type() == QEvent.Type.Drop and len(paths) == 1 and paths[0].suffix == SUFFIX:
            self._window.wanted.emit(paths[0])
        elif event.type() == QEvent.Type.Drop and paths:
            self.start(paths)
        return bool(paths)

    def ask(self, mode: QFileDialog.FileMode, options: ImportOptions) -> None:
        known = " ".join(f"*{suffix}" for suffix in sorted({*SUFFIXES, ".gz"}))
        filters = (
            [f"Media and labels ({known})", "All files (*)"]
            if mode == QFileDialog.FileMode.ExistingFiles
            else []
        )
        dialog = dialogs.ask_paths(
            self._window, "Import", mode, filters, lambda paths: self.start(paths, options)
        )
        dialog.setOption(QFileDialog.Option.HideNameFilterDetails)

    def start(self, paths: list[Path], options: ImportOptions | None = None) -> None:
        window = self._window

        def work(project: Project, progress: Progress) -> tuple[str, list[str], list[int]]:
            from kinegraph.core.formats.importing import plan_import

            imported = plan_import(project, paths, options or ImportOptions(), progress)
            progress(1, "Saving")
            project.apply(imported.edit)
            title = imported.edit.title if imported.edit else "The project has all of this already"
            return title, imported.notes, imported.recordings

        def done(outcome: tuple[str, list[str], list[int]]) -> None:
            title, notes, recordings = outcome
            window.document.catch_up()
            if recordings and window.document.data.id not in recordings:
                window.document.open(
                    next(one.id for one in window.document.recordings if one.id in recordings)
                )
            window.report(title, notes)

        window.jobs.on_project("Importing", work, done)


def install(window: Window) -> Importer:
    importer, modes = Importer(window), QFileDialog.FileMode
    window.commands.add(
        (
            Command("import", "Import…", "File", "Ctrl+I", "tray-arrow-down"),
            lambda: importer.ask(modes.ExistingFiles, ImportOptions()),
        ),
        (
            Command("import_folder", "Import a folder…", "File", "Ctrl+Shift+I"),
            lambda: importer.ask(modes.Directory, ImportOptions()),
        ),
        (
            Command("import_photos", "Import a folder of separate photos…", "File"),
            lambda: importer.ask(modes.Directory, ImportOptions(folder="photos")),
        ),
        (
            Command("import_clip", "Import a folder as the frames of one clip…", "File"),
            lambda: importer.ask(modes.Directory, ImportOptions(folder="clip")),
        ),
        (
            Command("import_into", "Add files to this recording…", "File"),
            lambda: importer.ask(
                modes.ExistingFiles, ImportOptions(recording=window.document.data.name or None)
            ),
        ),
    )
    window.toolbar.addWidget(tool(window.commands["import"], text=True))
    return importer
