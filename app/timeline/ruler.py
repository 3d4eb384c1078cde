"""The marks of time above the rows."""

import math

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from kinegraph.app.frame import theme
from kinegraph.app.frame.widgets import clock
from kinegraph.app.timeline.scale import GUTTER, Scale

HEIGHT = 22
STEPS = (
    0.001,
    0.005,
    0.01,
    0.05,
    0.1,
    0.2,
    0.5,
    1,
    2,
    5,
    10,
    15,
    30,
    60,
    120,
    300,
    600,
    900,
    1800,
    3600,
    7200,
    21600,
)


def paint_ruler(painter: QPainter, scale: Scale) -> None:
    colours, least = theme.colours(), 76 * scale.pixel
    step = next((step for step in STEPS if step >= least), 86400 * math.ceil(least / 86400))
    digits = max(0, math.ceil(-math.log10(step)))
    painter.fillRect(QRectF(0, 0, GUTTER + scale.width + 20, HEIGHT), QColor(colours.panel))
    painter.fillRect(QRectF(GUTTER, HEIGHT - 3, scale.width, 1), QColor(colours.line))
    painter.setPen(QColor(colours.muted))
    for mark in range(math.ceil(scale.start / step), math.floor(scale.end / step) + 1):
        x, text = round(scale.x(mark * step)), clock(mark * step, digits)
        painter.fillRect(QRectF(x, 6, 1, HEIGHT - 8), QColor(colours.line))
        if x + 4 + painter.fontMetrics().horizontalAdvance(text) <= GUTTER + scale.width:
            painter.drawText(QPointF(x + 4, HEIGHT - 7), text)
