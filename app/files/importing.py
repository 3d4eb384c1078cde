"""Import: by the menu, or by dropping files on the window."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QFileDialog

from kinegraph.app.files.flags import in_our_words
from kinegraph.app.frame import dialogs
from kinegraph.app.frame.commands import Command
from kinegraph.app.frame.widgets import tool
from kinegraph.app.window import Window
from kinegraph.core.errors import KinegraphError
from kinegraph.core.formats.media import locate
from kinegraph.core.formats.options import ImportOptions
from kinegraph.core.formats.registry import SUFFIXES
from kinegraph.core.progress import Progress
from kinegraph.core.project.store import SUFFIX, Project

if TYPE_CHECKING:
    from kinegraph.core.formats.importing import Imported
    from kinegraph.core.formats.preview import Preview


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
            self.begin(paths, ImportOptions())
        return bool(paths)

    def ask(self, mode: QFileDialog.FileMode, options: ImportOptions) -> None:
        known = " ".join(f"*{suffix}" for suffix in sorted({*SUFFIXES, ".gz"}))
        filters = (
            [f"Media and labels ({known})", "All files (*)"]
            if mode == QFileDialog.FileMode.ExistingFiles
            else []
        )
        dialog = dialogs.ask_paths(
            self._window, "Import", mode, filters, lambda paths: self.begin(paths, options)
        )
        dialog.setOption(QFileDialog.Option.HideNameFilterDetails)

    def ask_rate(self) -> None:
        from kinegraph.app.files.import_form import ask_rate

        data = self._window.document.data
        paths = list(dict.fromkeys(locate(data, media) for media in data.media if media.format != "video"))
        if not paths:
            raise KinegraphError(
                "Open a recording of motion, or a folder of frames. A video has its own clock."
            )
        ask_rate(self._window, ImportOptions(recording=data.name, folder="clip"), partial(self.start, paths))

    def begin(self, paths: list[Path], options: ImportOptions) -> None:
        """Import at once or, if the files are channel tables, after showing how the first will be read."""

        def look(progress: Progress) -> "Preview | None":
            from kinegraph.core.formats.preview import preview

            return preview(paths[0], options)

        def looked(found: "Preview | None") -> None:
            from kinegraph.app.files.import_form import TableForm

            if found:
                self.form = TableForm(self._window, paths, options, found, partial(self.start, paths))
            else:
                self.start(paths, options)

        self._window.jobs.start("Importing", look, looked)

    def start(self, paths: list[Path], options: ImportOptions) -> None:
        window = self._window

        def work(project: Project, progress: Progress) -> "Imported | KinegraphError":
            from kinegraph.core.formats.importing import plan_import

            try:
                imported = plan_import(project, paths, options, progress)
            except KinegraphError as refusal:
                return refusal
            project.apply(imported.edit, progress)
            return imported

        def done(outcome: "Imported | KinegraphError") -> None:
            from kinegraph.app.files.import_form import ask_options, ask_rate

            if isinstance(outcome, KinegraphError):
                again = partial(ask_options, window, options, partial(self.start, paths))
                window.notices.tell(
                    in_our_words(str(outcome)), ("Import with options…", again), "failure", "failure"
                )
                return
            document, touched = window.document, set(outcome.recordings)
            document.catch_up()
            if document.data.id not in touched:
                document.open(
                    next((one.id for one in document.recordings if one.id in touched), document.data.id)
                )
            rate = f", at {options.rate:g} frames a second" if options.rate else ""
            window.report(
                f"Done: {outcome.edit.title}{rate}"
                if outcome.edit
                else "The project has all of this already",
                [*map(in_our_words, outcome.notes)],
                ("Set the rate…", partial(ask_rate, window, options, partial(self.start, paths)))
                if any("--rate" in note for note in outcome.notes)
                else None,
            )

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
        (Command("set_rate", "Set the rate…", "File"), importer.ask_rate),
    )
    window.toolbar.addWidget(tool(window.commands["import"], text=True))
    return importer
