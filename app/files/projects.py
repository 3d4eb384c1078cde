"""Making and opening projects."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from kinegraph.app.frame import dialogs, settings
from kinegraph.app.frame.commands import Command
from kinegraph.app.frame.notices import Notices
from kinegraph.app.frame.widgets import literal, tool
from kinegraph.app.window import Window
from kinegraph.core.errors import KinegraphError
from kinegraph.core.project import backups
from kinegraph.core.project.store import SUFFIX, Project
from kinegraph.sample_data.catalogue import samples_folder

Opener = Callable[[Path], object]


def recent() -> list[Path]:
    return [path for path in map(Path, settings.get("recent", [])) if path.is_file()]


def remember(path: Path) -> None:
    settings.put("recent", [str(one) for one in dict.fromkeys([path, *recent()])][:10])
    if path.parent != samples_folder().resolve():
        settings.put(dialogs.WRITING, str(path.parent))


def choose(parent: QWidget, then: Opener) -> None:
    filters = [f"Kinegraph projects (*{SUFFIX})", "All files (*)"]
    dialogs.ask_paths(
        parent, "Open a project", QFileDialog.FileMode.ExistingFile, filters, lambda paths: then(paths[0])
    )


def create(parent: QWidget, then: Opener) -> None:
    def make(path: Path) -> None:
        if path.exists():
            raise KinegraphError(
                f"{path} exists, and a project is never replaced. Open it, or choose another name."
            )
        Project(path, create=True).close()
        then(path)

    dialogs.ask_where(parent, "New project", "Untitled", {"Kinegraph project": SUFFIX}, make)


def offer_backup(notices: Notices, path: Path, error: KinegraphError, then: Opener) -> None:
    """Say that a project is damaged, with a button for its latest backup if there is one."""
    for latest in backups.backups(path)[:1]:
        text = f"{error} There is a backup from {backups.taken(latest):%Y-%m-%d %H:%M}."
        notices.tell(
            text, ("Open a copy of the backup", lambda: then(backups.restore(path))), "damage", "failure"
        )
        return
    notices.fail(error)


def install(window: Window) -> None:
    commands = window.commands

    commands.add(
        (Command("new", "New project…", "File", "Ctrl+N"), lambda: create(window, window.wanted.emit)),
        (
            Command("open", "Open…", "File", "Ctrl+O", "folder-open-outline"),
            lambda: choose(window, window.wanted.emit),
        ),
    )
    menu = commands.menus["File"].addMenu("Open recent")

    def fill() -> None:
        menu.clear()
        for path in recent():
            menu.addAction(literal(str(path)), partial(window.wanted.emit, path))

    menu.aboutToShow.connect(fill)
    window.toolbar.addWidget(tool(commands["open"], text=True))
