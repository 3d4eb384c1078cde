"""A group of channels as lines."""

import numpy as np
from pyqtgraph import arrayToQPath
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from kinegraph.app.frame import theme
from kinegraph.app.frame.painting import draw_text, fill, sized
from kinegraph.app.timeline.row import Row
from kinegraph.app.timeline.scale import GUTTER, Scale
from kinegraph.core.envelope import Envelope
from kinegraph.core.project.palette import COLOURS

MARGIN = 4
TALL = 64
"""The height from which a row has room for its scale."""


class ChannelRow(Row):
    least, most = 40, 280

    def __init__(self, title: str, names: list[str], envelope: Envelope) -> None:
        self.title, self._names, self.envelope = title, names, envelope

    def paint_title(self, painter: QPainter) -> None:
        super().paint_title(painter)
        x, y = 10, self.top + 21
        for i, name in enumerate(self._names if len(self._names) > 1 else []):
            width = min(painter.fontMetrics().horizontalAdvance(name) + 2, GUTTER - 24)
            x, y = (10, y + 15) if x + width > GUTTER - 14 else (x, y)
            if y + 15 <= self.top + self.height:
                painter.fillRect(QRectF(x, y + 5, 6, 6), QColor(COLOURS[i % len(COLOURS)]))
                draw_text(painter, QRectF(x + 9, y, width, 15), name, theme.colours().muted)
            x += width + 16
        if self.height >= TALL:
            self._paint_limits(painter)

    def _paint_limits(self, painter: QPainter) -> None:
        """The values at the row's foot and top. Both go at the foot if the title leaves no room."""
        low, high = (f"{value:.3g}".replace("-", "−") for value in (self.envelope.low, self.envelope.high))
        crowded = painter.fontMetrics().horizontalAdvance(self.title) > GUTTER - 60
        place, side = QRectF(0, self.top + 2, GUTTER - 6, self.height - 5), Qt.AlignmentFlag
        painter.save()
        painter.setFont(sized(painter.font(), 10))
        painter.setPen(QColor(theme.colours().muted))
        painter.drawText(place, side.AlignRight | side.AlignBottom, f"{low} to {high}" if crowded else low)
        painter.drawText(place, side.AlignRight | side.AlignTop, "" if crowded else high)
        painter.restore()

    def paint(self, painter: QPainter, scale: Scale) -> None:
        envelope = self.envelope
        times, values = envelope.trace(scale.start, scale.end, scale.width)
        x = np.clip(scale.x(times), -1e5, 1e5)
        shares = (values - envelope.low) / (envelope.high - envelope.low or 1.0)
        smooth = len(times) < scale.width
        for i, y in enumerate((self.top + self.height - MARGIN - shares * (self.height - 2 * MARGIN)).T):
            colour, known = QColor(COLOURS[i % len(COLOURS)]), np.isfinite(y)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing, smooth)
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.setPen(QPen(colour, 0))
            painter.drawPath(arrayToQPath(x, y.astype(float), connect="finite"))
            alone = known & ~np.r_[False, known[:-1]] & ~np.r_[known[1:], False]
            fill(painter, colour, x[alone] - 1, x[alone] + 1, y[alone] - 1, 2)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.fillRect(
            QRectF(GUTTER, self.top + self.height - 2, scale.width, 1), QColor(theme.colours().well)
        )

    def tip(self, time: float, y: float) -> str:
        share = (self.top + self.height - MARGIN - y) / (self.height - 2 * MARGIN)
        return f"{self.title}: {self.envelope.low + share * (self.envelope.high - self.envelope.low):.3g}"
