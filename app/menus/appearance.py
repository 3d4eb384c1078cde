"""Switches between the light and the dark theme, in every window."""

from PySide6.QtWidgets import QApplication

from kinegraph.app.frame import theme
from kinegraph.app.frame.commands import Command
from kinegraph.app.window import Window


def switch(dark: bool) -> None:
    theme.apply(dark)
    for window in QApplication.topLevelWidgets():
        if isinstance(window, Window) and window.isEnabled():
            window.commands["dark"].setChecked(dark)
            window.commands.redress()
            window.restyled.emit()


def install(window: Window) -> None:
    window.commands.add((Command("dark", "Dark theme", "View", checkable=True), switch))
    window.commands["dark"].setChecked(theme.colours() is theme.DARK)
