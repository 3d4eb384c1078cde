"""The moving skeleton, projected by hand so that no graphics card is needed. Drag to orbit, and scroll to zoom."""

import warnings

import numpy as np
from pyqtgraph import arrayToQPath
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen, QWheelEvent
from PySide6.QtWidgets import QWidget

from kinegraph.app.frame import theme
from kinegraph.app.stage.figure import SIDE_COLOURS, paint_figure, sample_at
from kinegraph.app.window import Window
from kinegraph.core.arrays import Array
from kinegraph.core.body import Body
from kinegraph.core.channels import Channels
from kinegraph.core.project.lane import LaneKey, labels_at

TRAIL = 0.6
"""Seconds."""
DISTANCE = 4.0
"""From the eye to the figure, in its own heights."""
HOME = (0.6, 0.22, 1.0)
"""Turn and tilt in radians, and zoom."""


class SkeletonView(QWidget):
    def __init__(self, window: Window) -> None:
        super().__init__()
        self._window, self._document, self._place = window, window.document, window.place
        self.bodies: dict[int, tuple[Channels, Body]] = {}
        self.turn, self.tilt, self.zoom = HOME
        self._grip = QPointF()
        self._centre = np.zeros(3)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setCursor(Qt.CursorShape.OpenHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setMinimumWidth(160)
        window.signals.changed.connect(self._measure)
        for signal in (
            window.place.moved,
            window.place.selected,
            self._document.edited,
            self._document.prediction_changed,
        ):
            signal.connect(lambda: self.update())

    def wanted(self) -> bool:
        """Joints in two dimensions go over their video instead, when there is one."""
        flat = self._document.data.pictures is not None
        return any(
            len(joint) == 3 or not flat
            for one in self._window.signals.channels.values()
            for joint in one.joints.values()
        )

    def _measure(self) -> None:
        signals = self._window.signals
        self.bodies = {person: (signals.channels[person], body) for person, body in signals.bodies.items()}
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._grip = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        moved, self._grip = event.position() - self._grip, event.position()
        self.turn, self.tilt = self.turn + moved.x() / 120, min(max(self.tilt + moved.y() / 160, -0.2), 1.5)
        self.update()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.turn, self.tilt, self.zoom = HOME
        self.update()

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom = min(max(self.zoom * 1.15 ** (event.angleDelta().y() / 120), 0.2), 5)
        self.update()

    def _project(self, points: Array, body: Body) -> tuple[Array, Array]:
        """Screen positions (..., 2) and nearness (...) of upright points (..., 3)."""
        turn, tilt = (self.turn, self.tilt) if len(body.upright) == 3 else (0.0, 0.0)
        x, y, z = np.moveaxis((points - self._centre) / body.size, -1, 0)
        x, z = x * np.cos(turn) + z * np.sin(turn), z * np.cos(turn) - x * np.sin(turn)
        y, z = y * np.cos(tilt) - z * np.sin(tilt), z * np.cos(tilt) + y * np.sin(tilt)
        scale = self._pixels() * DISTANCE / np.maximum(DISTANCE - z, 0.5)
        return np.stack([self.width() / 2 + x * scale, self.height() * 0.5 - y * scale], axis=-1), z

    def _pixels(self) -> float:
        """The height of a standing figure on screen."""
        return 0.74 * self.zoom * min(self.height(), self.width())

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.colours().well))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if not self.bodies:
                return
            lead = next(person for person in (*self._place.people, *self.bodies) if person in self.bodies)
            self._aim(*self.bodies[lead])
            if len(self.bodies[lead][1].upright) == 3:
                self._paint_floor(painter, self.bodies[lead][1])
            for person, (channels, body) in self.bodies.items():
                painter.setOpacity(1 if person == lead else 0.45)
                if (sample := sample_at(channels, self._place.time)) is not None:
                    self._paint_person(
                        painter, channels, body._replace(size=self.bodies[lead][1].size), sample
                    )
            painter.setOpacity(1)
            self._paint_labels(painter, lead)
            self._paint_legend(painter, self.bodies[lead][1])

    def _aim(self, channels: Channels, body: Body) -> None:
        """The eye follows the figure's mean place over the second around now."""
        first, last = np.searchsorted(channels.time, [self._place.time - 0.5, self._place.time + 0.5])
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
            centre = np.nanmean(channels.positions(slice(first, last + 1)) @ body.upright, axis=(0, 1))
        if len(body.upright) == 3 and abs(centre[1] - body.floor) < 1.2 * body.size:
            centre[1] = body.floor + 0.46 * body.size
        self._centre = np.where(np.isfinite(centre), centre, self._centre)

    def _paint_floor(self, painter: QPainter, body: Body) -> None:
        step, reach = body.size / 3, 5
        ticks = np.arange(-reach, reach + 1) * step
        x, z = np.meshgrid(*(np.round(self._centre[axis] / step) * step + ticks for axis in (0, 2)))
        grid = np.stack([x, np.full_like(x, body.floor), z], axis=-1)
        ends = np.concatenate(
            [np.stack([g[:-1], g[1:]], axis=2).reshape(-1, 2, 3) for g in (grid, grid.swapaxes(0, 1))]
        )
        away = np.hypot(*(ends.mean(axis=1) - self._centre)[:, ::2].T) / (reach * step)
        lines, rings = self._project(ends, body)[0].reshape(-1, 4), (away * 4).astype(int)
        for ring in range(4):
            painter.setPen(QPen(theme.colour(theme.colours().muted, 0.36 - 0.09 * ring), 0))
            painter.drawLines([QLineF(*line) for line in lines[rings == ring].tolist()])

    def _paint_person(self, painter: QPainter, channels: Channels, body: Body, sample: int) -> None:
        colours, width = theme.colours(), max(2.0, self._pixels() / (46 if len(channels.joints) < 32 else 80))
        first = int(np.searchsorted(channels.time, channels.time[sample] - TRAIL))
        recent = channels.positions(np.unique(np.linspace(first, sample, 12).astype(int))) @ body.upright
        if len(body.upright) == 3:
            shadow = recent[-1] * [1, 0, 1] + [0, body.floor, 0]
            paint_figure(
                painter, body, *self._project(shadow, body), width, QColor(colours.line), sides=False
            )
        points, depth = self._project(recent, body)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for tip in np.flatnonzero(
            (np.bincount(body.bones.ravel(), minlength=len(body.sides)) == 1) & (body.sides != 0)
        )[:8]:
            painter.setPen(QPen(theme.colour(SIDE_COLOURS[int(body.sides[tip])], 0.4), 2))
            painter.drawPath(arrayToQPath(points[:, tip, 0], points[:, tip, 1], connect="finite"))
        paint_figure(painter, body, points[-1], depth[-1], width, QColor(colours.muted))

    def current_labels(self, person: int) -> list[tuple[int, bool]]:
        """The label on each of the person's tiers at the playhead, and whether it is the user's."""
        document, now, found = self._document, np.array([self._place.time]), []
        for tier in document.scheme.owned_by("person"):
            own = int(labels_at(document.data.lane(LaneKey(person, tier.id)).spans, now)[0])
            if label := own or int(labels_at(document.prediction.lane(person, tier.id), now)[0]):
                found.append((label, bool(own)))
        return found

    def _paint_labels(self, painter: QPainter, person: int) -> None:
        scheme, colours, font = self._document.scheme, theme.colours(), painter.font()
        for i, (held, own) in enumerate(self.current_labels(person)):
            label = scheme.labels[held]
            font.setItalic(not own)
            painter.setFont(font)
            text = painter.fontMetrics().elidedText(
                f"{scheme.tiers[label.tier].name}: {label.name}", Qt.TextElideMode.ElideLeft, 220
            )
            rect = QRectF(12, 12 + 28 * i, painter.fontMetrics().horizontalAdvance(text) + 18, 23)
            painter.setPen(
                QPen(QColor(label.colour), 1.2, Qt.PenStyle.SolidLine if own else Qt.PenStyle.DashLine)
            )
            painter.setBrush(theme.colour(label.colour, 1 if own else 0.22))
            painter.drawRoundedRect(rect, 6, 6)
            painter.setPen(theme.ink_on(label.colour) if own else QColor(colours.text))
            painter.drawText(rect, Qt.AlignmentFlag.AlignCenter, text)
        painter.setFont(self.font())

    def _paint_legend(self, painter: QPainter, body: Body) -> None:
        for i, (side, name) in enumerate([(-1, "left"), (1, "right")] if body.sides.any() else []):
            x, y = self.width() - 112 + 50 * i, self.height() - 12
            painter.fillRect(QRectF(x, y - 8, 8, 8), QColor(SIDE_COLOURS[side]))
            painter.setPen(QColor(theme.colours().muted))
            painter.drawText(x + 12, y, name)


def install(window: Window) -> SkeletonView:
    view = SkeletonView(window)
    window.stage.add_view(view, view.wanted)
    return view
