"""Undo and redo."""

from kinegraph.app.frame.commands import Command
from kinegraph.app.frame.widgets import literal, tool
from kinegraph.app.window import Window


def install(window: Window) -> None:
    document, commands = window.document, window.commands
    commands.add(
        (Command("undo", "Undo", "Edit", "Ctrl+Z", "undo"), document.undo),
        (Command("redo", "Redo", "Edit", "Ctrl+Shift+Z Ctrl+Y", "redo"), document.redo),
    )

    def name_steps() -> None:
        for name, title in zip(("undo", "redo"), document.project.steps(), strict=True):
            commands[name].setEnabled(bool(title))
            commands[name].setText(literal(f"{name.title()}: {title[:60]}" if title else name.title()))

    document.edited.connect(name_steps)
    name_steps()
    window.toolbar.addSeparator()
    window.toolbar.addWidget(tool(commands["undo"]))
    window.toolbar.addWidget(tool(commands["redo"]))
