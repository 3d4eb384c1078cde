"""The whole recording in a strip, with a frame around the part that the timeline shows."""

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from kinegraph.app.frame import theme
from kinegraph.app.timeline.scale import Scale
from kinegraph.app.window import Window
from kinegraph.core.project.lane import LaneKey, labels_at


class Overview(QWidget):
    """It shows the chosen lane: the user's labels in full colour and the predicted ones faint."""

    def __init__(self, window: Window, scale: Scale) -> None:
        super().__init__()
        self._document, self._place, self._scale = window.document, window.place, scale
        self._strip: tuple[tuple[object, ...], QImage] | None = None
        self._grip = 0.0
        self.setFixedHeight(18)
        self.setMinimumWidth(60)
        self.setToolTip("The whole recording. Drag the frame to move through it.")
        document, place = window.document, window.place
        for signal in (
            document.edited,
            document.prediction_changed,
            place.moved,
            place.selected,
            scale.changed,
        ):
            signal.connect(self._repaint)

    def _repaint(self) -> None:
        self.update()

    def _x(self, time: float) -> float:
        start, end = self._document.data.span
        return (time - start) / (end - start) * (self.width() - 1)

    def _time(self, event: QMouseEvent) -> float:
        start, end = self._document.data.span
        return start + event.position().x() / self.width() * (end - start)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        scale, time = self._scale, self._time(event)
        self._grip = time - scale.start if scale.start <= time <= scale.end else (scale.end - scale.start) / 2
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._scale.pan(self._time(event) - self._grip - self._scale.start)

    def _colours(self, key: LaneKey) -> QImage:
        document = self._document
        shown = (document.data, document.prediction, document.scheme, key, self.width())
        if self._strip is None or self._strip[0] != shown:
            times = np.linspace(*document.data.span, self.width(), endpoint=False)
            own = labels_at(document.data.lane(key).spans, times)
            labels = np.where(own, own, labels_at(document.prediction.lane(key.person, key.tier), times))
            pixels = np.zeros(len(times), np.uint32)
            for label in document.scheme.labels_of(key.tier):
                here = labels == label.id
                pixels[here] = np.where(own[here], 0xFF000000, 0x58000000) + int(label.colour[1:], 16)
            self._strip = shown, QImage(pixels.data, len(pixels), 1, QImage.Format.Format_ARGB32).copy()
        return self._strip[1]

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, (start, end) = theme.colours(), self._document.data.span
        with QPainter(self) as painter:
            band = QRectF(0, 4, self.width(), self.height() - 8)
            painter.fillRect(band, QColor(colours.well))
            if end <= start:
                return
            if key := self._place.lane:
                painter.drawImage(band, self._colours(key))
            painter.fillRect(QRectF(self._x(self._place.time), 2, 1, self.height() - 4), QColor(colours.text))
            left, right = self._x(self._scale.start), self._x(self._scale.end)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(colours.accent), 1.5))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRoundedRect(
                QRectF(left + 0.75, 1, max(right - left - 0.75, 3), self.height() - 2), 3, 3
            )
