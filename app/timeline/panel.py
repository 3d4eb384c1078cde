"""The timeline with its transport bar."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QComboBox, QToolButton

from kinegraph.app.frame import settings, theme
from kinegraph.app.frame.commands import Command
from kinegraph.app.frame.widgets import Panel, clock, column, label, row, tool
from kinegraph.app.state.playback import SPEEDS
from kinegraph.app.timeline import ruler
from kinegraph.app.timeline.canvas import Canvas
from kinegraph.app.timeline.channel_choice import ChannelChoice
from kinegraph.app.timeline.gestures import Gestures
from kinegraph.app.timeline.overview import Overview
from kinegraph.app.timeline.scale import Scale
from kinegraph.app.window import Window
from kinegraph.core.project.edit import Edit
from kinegraph.core.project.records import Segment

FIRST_VIEW = 120.0
"""Seconds shown of a recording that is opened for the first time."""


class Timeline(Panel):
    def __init__(self, window: Window) -> None:
        super().__init__()
        self._window, self._document, self._place = window, window.document, window.place
        self.scale = scale = Scale(window.document)
        self.canvas = Canvas(window, scale)
        self.channels = ChannelChoice(window)
        self.overview = Overview(window, scale)
        self._gestures = Gestures(window, self.canvas)
        self._span = (0.0, 0.0)
        window.row_sources.insert(0, lambda: self.channels.rows)
        self.channels.changed.connect(self.canvas.rebuild)
        window.commands.add(
            (Command("zoom_in", "Zoom in", "View", "+ = Ctrl++"), lambda: self._zoom(2)),
            (Command("zoom_out", "Zoom out", "View", "- Ctrl+-"), lambda: self._zoom(0.5)),
            (
                Command(
                    "zoom_fit",
                    "Fit the selection or the recording",
                    "View",
                    "Ctrl+0",
                    "arrow-expand-horizontal",
                ),
                self._fit,
            ),
        )
        self._lay_out()
        window.place.moved.connect(self._follow)
        window.place.sought.connect(self._frame)
        window.playback.changed.connect(self._dress)
        window.restyled.connect(self._dress)
        window.document.leaving.connect(self._remember)
        window.document.opened.connect(self._recall)
        window.document.travelled.connect(self._reveal)
        window.document.data_changed.connect(self._keep_in_bounds)
        self._sharing = QTimer(self, singleShot=True)
        self._sharing.timeout.connect(self._share_height)
        for signal in (
            window.document.prediction_changed,
            window.document.scheme_changed,
            self.channels.changed,
        ):
            signal.connect(self._sharing.start)
        window.centre.splitterMoved.connect(
            lambda: settings.put(self._layout_key(), self.height() / window.centre.height())
        )
        self._dress()

    def _lay_out(self) -> None:
        commands, playback = self._window.commands, self._window.playback
        self._time = label(clock(0))
        self._time.setFixedWidth(self._time.fontMetrics().horizontalAdvance("00:00:00.00"))
        self._time.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.speed = QComboBox()
        self.speed.addItems([f"{speed:g}×" for speed in SPEEDS])
        self.speed.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.speed.setToolTip("Speed of playback")
        self.speed.activated.connect(lambda index: playback.set_speed(SPEEDS[index]))
        self._chooser = QToolButton(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
        self._chooser.setMenu(self.channels.menu)
        self._chooser.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._chooser.setToolTip("Choose the channels to plot")
        transport = [tool(commands[name]) for name in ("boundary_back", "play", "boundary_on", "loop")]
        bar = row(*transport, self._time, self.speed, margin=4, spacing=2)
        bar.addSpacing(8)
        bar.addWidget(self.overview, stretch=1)
        bar.addSpacing(4)
        bar.addWidget(tool(commands["zoom_fit"]))
        bar.addWidget(self._chooser)
        layout = column(bar, spacing=0)
        layout.addWidget(self.canvas, stretch=1)
        self.setLayout(layout)

    def _dress(self) -> None:
        playback = self._window.playback
        self._window.commands["play"].setIcon(theme.icon("pause" if playback.playing else "play"))
        self._chooser.setIcon(theme.icon("sine-wave"))
        self.speed.setCurrentIndex(SPEEDS.index(playback.speed))

    def _layout_key(self) -> str:
        return (
            "layout/under pictures"
            if self._document.data.tracks or self._document.data.pictures
            else "layout/under motion"
        )

    def _share_height(self) -> None:
        """Take the height that the rows need, within reason, until the user drags the divider."""
        total, data = self._window.centre.height(), self._document.data
        needed = (
            self.height() - self.canvas.height() + ruler.HEIGHT + sum(row.least for row in self.canvas.rows)
        )
        usual = 0.36 if data.tracks or data.pictures else min(max(needed / total, 0.4), 0.6)
        height = round(total * settings.get(self._layout_key(), usual)) + 1
        self._window.centre.setSizes([total - height - 1, height])

    def _follow(self) -> None:
        self._time.setText(clock(self._place.time))
        self.scale.reveal(self._place.time)

    def _reveal(self, edit: Edit) -> None:
        """An undo is never out of sight."""
        records, here = (*edit.removed, *edit.added), self._document.data.id
        changed = [one for one in records if isinstance(one, Segment) and one.recording == here]
        if changed and not any(
            one.end >= self.scale.start and one.start <= self.scale.end for one in changed
        ):
            self._place.seek(changed[0].start)
            self.scale.reveal(changed[0].start)

    def _zoom(self, factor: float) -> None:
        self.scale.reveal(self._place.time)
        self.scale.zoom(factor, self._place.time)

    def _fit(self) -> None:
        start, end = self._place.range or self._document.data.span
        self.scale.show(start - (end - start) / 10, end + (end - start) / 10)

    def _frame(self, start: float, end: float) -> None:
        """Centre a stretch, and zoom only if it would be too small to see or too long to fit."""
        length = min(
            max(self.scale.end - self.scale.start, 1.5 * (end - start)), max(30 * (end - start), 20.0)
        )
        self.scale.show((start + end - length) / 2, (start + end + length) / 2)

    def _remember(self) -> None:
        data = self._document.data
        if data.frames > 1:
            settings.put(f"places/{data.id}", [self._place.time, self.scale.start, self.scale.end])

    def _recall(self) -> None:
        self._span = first, _ = self._document.data.span
        time, start, end = settings.get(
            f"places/{self._document.data.id}", [first, first, first + FIRST_VIEW]
        )
        self._place.seek(time)
        self.scale.show(start, end)

    def _keep_in_bounds(self) -> None:
        if self._span != self._document.data.span:
            self._span = self._document.data.span
            self.scale.pan(0)


def install(window: Window) -> Timeline:
    timeline = Timeline(window)
    window.centre.addWidget(timeline)
    timeline.canvas.setFocus()
    return timeline
