"""The stretch of time that the timeline shows, and its mapping to pixels."""

from typing import TypeVar

from PySide6.QtCore import QObject, Signal

from kinegraph.app.state.document import Document
from kinegraph.core.arrays import Array

GUTTER = 132
"""Pixels at the left of the timeline, for the rows' names."""
N = TypeVar("N", float, Array)


class Scale(QObject):
    changed = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._document = document
        self.start, self.end = 0.0, 1.0
        self.width = 1
        """Pixels from `start` to `end`."""

    @property
    def pixel(self) -> float:
        """Seconds in a pixel."""
        return (self.end - self.start) / self.width

    def x(self, time: N) -> N:
        return GUTTER + (time - self.start) / self.pixel

    def time(self, x: N) -> N:
        time: N = self.start + (x - GUTTER) * self.pixel
        return time

    def _allowed(self, length: float) -> float:
        data = self._document.data
        return max(min(max(length, 8 * data.step), data.span[1] - data.span[0]), 1e-4)

    def show(self, start: float, end: float) -> None:
        """Show a stretch, moved and cut to lie within the recording."""
        first, last = self._document.data.span
        length = self._allowed(end - start)
        self.start = max(min(start, last - length), first)
        self.end = self.start + length
        self.changed.emit()

    def pan(self, seconds: float) -> None:
        self.show(self.start + seconds, self.end + seconds)

    def zoom(self, factor: float, about: float) -> None:
        """Magnify, keeping one moment where it is."""
        length = self._allowed((self.end - self.start) / factor)
        start = about - (about - self.start) * length / (self.end - self.start)
        self.show(start, start + length)

    def reveal(self, time: float) -> None:
        """Turn the page if a moment is off it."""
        if not self.start <= time <= self.end:
            share = 0.1 if time > self.end else 0.9
            self.pan(time - self.start - share * (self.end - self.start))
