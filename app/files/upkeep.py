"""Keeps the user's work safe while the window is open: backups, a project that cannot be written, lost media."""

from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFileDialog

from kinegraph.app.files.projects import offer_backup
from kinegraph.app.frame import dialogs
from kinegraph.app.frame.commands import Command
from kinegraph.app.window import Window
from kinegraph.core.errors import KinegraphError
from kinegraph.core.formats import media
from kinegraph.core.progress import Progress
from kinegraph.core.project import backups
from kinegraph.core.project.database import Damaged
from kinegraph.core.project.edit import Edit
from kinegraph.core.project.store import Project

FIRST_BACKUP, LATER_BACKUPS = 3_000, 300_000
"""Milliseconds."""


class Upkeep:
    def __init__(self, window: Window) -> None:
        self._window, self._document = window, window.document
        self.timer = QTimer(window, interval=FIRST_BACKUP)
        self.timer.timeout.connect(self._back_up)
        self.timer.start()
        window.closing.connect(self.timer.stop)
        window.document.opened.connect(self._check_media)

    def _check_media(self) -> None:
        data = self._document.data

        def changed(progress: Progress) -> list[str]:
            found = [one for one in data.media if media.whereabouts(data.folder, one)]
            return [Path(one.path).name for one in found if media.current_digest(data, one) != one.digest]

        def tell(names: list[str]) -> None:
            if names:
                text = f"{', '.join(names)} changed after it was imported. Check that its labels still fit."
                self._window.notices.tell(text, topic="changed")

        self._window.notices.dismiss("changed")
        self._window.jobs.start("Checking media", changed, tell, shown=False)

    def _back_up(self) -> None:
        def copy(project: Project, progress: Progress) -> Damaged | None:
            try:
                backups.back_up(project)
            except Damaged as damage:
                return damage
            return None

        def copied(damage: Damaged | None) -> None:
            if damage:
                offer_backup(self._window.notices, self._document.path, damage, self._window.wanted.emit)

        self.timer.setInterval(LATER_BACKUPS)
        self._window.jobs.on_project("Backing up", copy, copied, shown=False)

    def ask_for_media(self) -> None:
        dialogs.ask_paths(
            self._window,
            "The folder that now holds the media",
            QFileDialog.FileMode.Directory,
            [],
            self._relink,
        )

    def _relink(self, folders: list[Path]) -> None:
        def found(edit: Edit) -> None:
            if self._document.apply(edit) and (left := media.missing(self._document.project)):
                self._window.notices.fail(
                    media.MissingMedia(f"{len(left)} more are missing, such as {left[0].path}.")
                )

        if not media.missing(self._document.project):
            raise KinegraphError("No media are missing.")
        self._window.jobs.on_project(
            "Looking for media", lambda project, progress: media.relink(project, folders[0], progress), found
        )


def install(window: Window) -> Upkeep:
    upkeep = Upkeep(window)
    window.commands.add((Command("relink", "Find missing media…", "File"), upkeep.ask_for_media))
    window.notices.remedies[media.MissingMedia] = ("Find the media…", upkeep.ask_for_media)
    if not window.document.project.database.writable:
        text = "This project is read-only, so no edit can be kept. Copy it to a folder that you can write to."
        window.notices.tell(text, role="failure")
    return upkeep
