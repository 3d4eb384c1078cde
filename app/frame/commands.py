"""One table of commands, which feeds the menus, the tooltips, the shortcut sheet and the user's own keys."""

from collections.abc import Callable
from typing import Any, NamedTuple

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu

from kinegraph.app.frame import settings, theme
from kinegraph.app.frame.widgets import literal, tip
from kinegraph.core.errors import KinegraphError
from kinegraph.core.project.palette import KEYS

MENUS = ("File", "Edit", "Label", "People", "Go", "Model", "View", "Help")


class Command(NamedTuple):
    id: str
    title: str
    menu: str
    keys: str = ""
    """Alternatives are parted by a space. Letters and digits without a modifier are kept for labels."""
    icon: str = ""
    checkable: bool = False


class Commands:
    def __init__(self, window: QMainWindow, failed: Callable[[Exception], None]) -> None:
        self._window, self._failed = window, failed
        self.table: dict[str, Command] = {}
        self._actions: dict[str, QAction] = {}
        self._claims: dict[str, list[Callable[[], bool]]] = {}
        self._own_keys: dict[str, str] = settings.get("keys", {})
        self.menus: dict[str, QMenu] = {name: window.menuBar().addMenu(name) for name in MENUS}

    def __getitem__(self, command: str) -> QAction:
        return self._actions[command]

    def add(self, *bound: tuple[Command, Callable[..., object]]) -> None:
        """Add commands as one section of their menus. A checkable command's handler gets its new state."""
        for name in {command.menu for command, _ in bound}:
            self.menus[name].addSeparator()
        for command, handler in bound:
            action = QAction(literal(command.title), self._window, checkable=command.checkable)
            action.setIconVisibleInMenu(False)
            action.triggered.connect(lambda checked=False, c=command, h=handler: self._run(c, h, checked))
            self.table[command.id], self._actions[command.id] = command, action
            self.menus[command.menu].addAction(action)
            self._dress(command)

    def claim(self, command: str, handler: Callable[[], bool]) -> None:
        """Let a panel act on a command first, such as Delete. It returns whether it did."""
        self._claims.setdefault(command, []).append(handler)

    def _run(self, command: Command, handler: Callable[..., object], checked: bool) -> None:
        if not self.attempt(lambda: any(claim() for claim in self._claims.get(command.id, []))):
            self.attempt(lambda: handler(*[checked] * command.checkable))

    def attempt(self, act: Callable[[], Any]) -> Any:
        """Do something for the user, and tell them if it is refused."""
        try:
            return act()
        except KinegraphError as error:
            self._failed(error)
            return None

    def keys(self, command: str) -> str:
        """A command's first key as the user would read it."""
        return self[command].shortcut().toString(QKeySequence.SequenceFormat.NativeText)

    def remap(self, command: str, key: QKeySequence) -> None:
        if key.toString().lower() in list(KEYS):
            raise KinegraphError("Letters and digits on their own are kept for labels. Add Ctrl or Alt.")
        for other, action in self._actions.items():
            if other != command and key in action.shortcuts():
                raise KinegraphError(
                    f"That key already does “{self.table[other].title}”. Change that one first."
                )
        self._keep_keys(self._own_keys | {command: key.toString()})

    def reset_keys(self) -> None:
        self._keep_keys({})

    def _keep_keys(self, keys: dict[str, str]) -> None:
        self._own_keys = keys
        settings.put("keys", keys)
        self.redress()

    def redress(self) -> None:
        for command in self.table.values():
            self._dress(command)

    def _dress(self, command: Command) -> None:
        action, own = self[command.id], self._own_keys.get(command.id)
        action.setShortcuts(
            [QKeySequence(key) for key in (command.keys.split() if own is None else [own]) if key]
        )
        key = self.keys(command.id)
        action.setToolTip(tip(command.title.rstrip("…") + (f" ({key})" if key else "")))
        if command.icon:
            action.setIcon(theme.icon(command.icon))
