"""The painting that the panels share."""

from pyqtgraph.Qt.internals import PrimitiveArray
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFont, QPainter

from kinegraph.core.arrays import Array

LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
CENTRE = Qt.AlignmentFlag.AlignCenter


def sized(font: QFont, pixels: int, italic: bool = False, bold: bool = False) -> QFont:
    made = QFont(font)
    made.setPixelSize(pixels)
    made.setItalic(italic)
    made.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    return made


def draw_text(painter: QPainter, rect: QRectF, text: str, ink: str | QColor) -> None:
    """One line, cut short to fit."""
    painter.setPen(QColor(ink))
    painter.drawText(
        rect, LEFT, painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, int(rect.width()))
    )


def fill(
    painter: QPainter, colour: QColor, left: Array, right: Array, top: float | Array, height: float | Array
) -> None:
    """Fill many rectangles at once."""
    if len(left):
        rectangles = PrimitiveArray(QRectF, 4)
        rectangles.resize(len(left))
        values = rectangles.ndarray()
        values[:, 0], values[:, 1], values[:, 2], values[:, 3] = left, top, right - left, height
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour)
        painter.drawRects(*rectangles.drawargs())
