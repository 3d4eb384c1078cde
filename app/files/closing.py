"""Closing the project, and quitting. This part comes last, so that these end the File menu."""

from PySide6.QtWidgets import QApplication

from kinegraph.app.frame.commands import Command
from kinegraph.app.window import Window


def install(window: Window) -> None:
    def close() -> None:
        window.wanted.emit(None)
        window.close()

    window.commands.add(
        (Command("close", "Close the project", "File", "Ctrl+W"), close),
        (Command("quit", "Quit", "File", "Ctrl+Q"), QApplication.closeAllWindows),
    )
