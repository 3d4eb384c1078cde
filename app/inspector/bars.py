"""A short list of named bars."""

from typing import NamedTuple

from PySide6.QtCore import QRect, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QWidget

from kinegraph.app.frame import theme
from kinegraph.app.frame.painting import LEFT


class Bar(NamedTuple):
    text: str
    share: float
    """Its length, from 0 to 1."""
    figure: str
    colour: str
    marked: bool = False


class Bars(QWidget):
    clicked = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.bars: list[Bar] = []
        self.show_bars([])

    def show_bars(self, bars: list[Bar]) -> None:
        self.bars = bars
        self.setFixedHeight(self.place_of(len(bars)).top())
        self.setVisible(bool(bars))
        self.setAccessibleDescription("; ".join(f"{bar.text} {bar.figure}" for bar in bars))
        self.update()

    def place_of(self, index: int) -> QRect:
        """Text that is too long for one line gets two."""
        metrics = self.fontMetrics()
        heights = [
            metrics.height() * (1 + (metrics.horizontalAdvance(bar.text) > self._room(bar))) + 7
            for bar in self.bars
        ]
        return QRect(0, sum(heights[:index]), self.width(), sum(heights[index : index + 1]))

    def _room(self, bar: Bar) -> int:
        return self.width() - self.fontMetrics().horizontalAdvance(bar.figure) - 20

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.setFixedHeight(self.place_of(len(self.bars)).top())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        for index in range(len(self.bars)):
            if self.place_of(index).contains(event.position().toPoint()):
                self.clicked.emit(index)
                return

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme.colours()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for index, bar in enumerate(self.bars):
                rect = QRectF(self.place_of(index)).adjusted(0.5, 1.5, -0.5, -1.5)
                painter.setPen(QPen(QColor(bar.colour), 1) if bar.marked else Qt.PenStyle.NoPen)
                painter.setBrush(theme.colour(colours.well, 0.7))
                painter.drawRoundedRect(rect, 4, 4)
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(theme.colour(bar.colour, 0.42))
                painter.drawRoundedRect(
                    QRectF(rect.x(), rect.y(), max(4, rect.width() * bar.share), rect.height()), 4, 4
                )
                inner = rect.adjusted(8, 0, -5, 0)
                painter.setPen(QColor(colours.text))
                words = QRectF(inner.x(), inner.y(), self._room(bar) + 1, inner.height())
                painter.drawText(words, LEFT | Qt.TextFlag.TextWordWrap, bar.text)
                painter.drawText(
                    inner, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, bar.figure
                )
