"""Moves the playhead in real time."""

from PySide6.QtCore import QElapsedTimer, QObject, Qt, QTimer, Signal

from kinegraph.app.state.cursor import Cursor
from kinegraph.app.state.document import Document
from kinegraph.core.project.records import HAIR

SPEEDS = (0.1, 0.25, 0.5, 0.75, 1.0, 1.5, 2.0, 4.0, 8.0)


class Playback(QObject):
    changed = Signal()
    """Started, stopped, or changed speed."""
    jumping = Signal()
    """While playing, the playhead is about to leap, or just has. `reached` is where it had come to."""

    def __init__(self, document: Document, cursor: Cursor) -> None:
        super().__init__(document)
        self._document, self._cursor = document, cursor
        self.speed = 1.0
        self.looping = False
        self.reached = 0.0
        self._clock = QElapsedTimer()
        self._timer = QTimer(self, interval=16, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._advance)
        document.leaving.connect(self.pause)
        cursor.moved.connect(self._notice_seek)

    @property
    def playing(self) -> bool:
        return self._timer.isActive()

    def toggle(self) -> None:
        if self.playing:
            self.pause()
        elif self._document.data.frames > 1:
            start, end = self._bounds()
            if not start - HAIR <= self._cursor.time < end - self._document.data.step:
                self._cursor.seek(start)
            self.reached = self._cursor.time
            self._clock.start()
            self._timer.start()
            self.changed.emit()

    def pause(self) -> None:
        if self.playing:
            self._timer.stop()
            self.changed.emit()

    def set_speed(self, speed: float) -> None:
        self.speed = speed
        self.changed.emit()

    def shift_speed(self, by: int) -> None:
        self.set_speed(SPEEDS[min(max(SPEEDS.index(self.speed) + by, 0), len(SPEEDS) - 1)])

    def set_looping(self, looping: bool) -> None:
        self.looping = looping

    def _bounds(self) -> tuple[float, float]:
        segments = self._cursor.segments
        chosen = (
            (min(s.start for s in segments), max(s.end for s in segments)) if segments else self._cursor.range
        )
        return chosen if self.looping and chosen and chosen[1] > chosen[0] else self._document.data.span

    def _advance(self) -> None:
        start, end = self._bounds()
        elapsed = self._clock.nsecsElapsed() / 1e9
        self._clock.start()
        self.reached = min(self._cursor.time + elapsed * self.speed, end)
        self._cursor.seek(self.reached)
        if self.reached >= end and self.looping:
            self._cursor.seek(start)
        elif self.reached >= end:
            self.pause()

    def _notice_seek(self) -> None:
        if self.playing and abs(self._cursor.time - self.reached) > HAIR:
            self.jumping.emit()
            self.reached = self._cursor.time
