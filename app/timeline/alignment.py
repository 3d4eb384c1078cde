"""Puts a recording's files on one clock: the user marks the same event in two of them."""

from pathlib import PurePosixPath

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QDialog

from kinegraph.app.frame.commands import Command
from kinegraph.app.frame.widgets import button, clock, column, label, row
from kinegraph.app.window import Window
from kinegraph.core.editing import recordings
from kinegraph.core.errors import KinegraphError


class Alignment(QDialog):
    """It floats beside the window, which stays in use for finding the event."""

    def __init__(self, window: Window) -> None:
        super().__init__(window, Qt.WindowType.Tool)
        self._document, self._place = window.document, window.place
        self.setWindowTitle("Align files")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        media = sorted(self._document.data.media, key=lambda one: one.kind != "pictures")
        self._ids = [one.id for one in media]
        self._marks: dict[int, float] = {}
        self.moving = QComboBox()
        self.moving.addItems([PurePosixPath(one.relative).name for one in media])
        self._times = [label("not marked", "muted") for _ in range(2)]
        self.marks = [button("Mark", lambda: self._mark(0)), button("Mark", lambda: self._mark(1))]
        self.align = button("Align", self._align, primary=True)
        self.align.setEnabled(False)
        self.setLayout(
            column(
                label(
                    "Find one event, such as a clap or a jump, that shows in both. Your labels stay where they are.",
                    "muted",
                    wrap=True,
                ),
                row(label("The file to move"), self.moving),
                row(
                    label("1. Put the playhead on the event in that file"),
                    None,
                    self._times[0],
                    self.marks[0],
                ),
                row(label("2. Put it on the same event in another"), None, self._times[1], self.marks[1]),
                row(None, button("Cancel", self.close), self.align),
                margin=14,
                spacing=10,
            )
        )
        self._document.leaving.connect(self.close)

    def _mark(self, which: int) -> None:
        self._marks[which] = self._place.time
        self._times[which].setText(clock(self._place.time, 3))
        self.align.setEnabled(len(self._marks) == 2)
        self.parentWidget().activateWindow()  # type: ignore[union-attr]

    def _align(self) -> None:
        data = self._document.data
        for media in data.media:
            if media.id == self._ids[self.moving.currentIndex()]:
                self._document.apply(recordings.shift(data, media, self._marks[1] - self._marks[0]))
        self.close()


def install(window: Window) -> None:
    def show() -> None:
        if len(window.document.data.media) < 2:
            raise KinegraphError(
                "This recording has only one file. Add another with File ▸ Add files to this recording."
            )
        Alignment(window).show()

    window.commands.add((Command("align", "Align this recording's files…", "File"), show))
