"""The scene from above, with the camera below. It is the whole stage when there are no pictures."""

from math import ceil, floor

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QPainter, QPen, QTransform

from kinegraph.app.frame import settings, theme
from kinegraph.app.frame.painting import CENTRE, sized
from kinegraph.app.scene.drawing import Drawing, Spot, Surface, figure_colour, mixed
from kinegraph.app.scene.graph_tool import BandTool, GraphTool
from kinegraph.app.scene.state import Scene
from kinegraph.app.scene.tags import Tags
from kinegraph.app.scene.view import SceneView
from kinegraph.app.window import Window
from kinegraph.core.arrays import Array
from kinegraph.core.project.track import Track
from kinegraph.core.scene.ground import Ground

BEHIND = 50
"""Milliseconds by which the plan may trail the picture beside it."""
STRETCH = 2.0
"""How much more room a metre may get one way than the other."""


class PlanView(SceneView):
    def __init__(self, window: Window, scene: Scene) -> None:
        super().__init__(window, scene)
        self.beside: bool = settings.get("plan", True)
        """Whether it shows beside pictures."""
        self._ground: tuple[dict[int, Track], Ground] | None = None
        self.graph = GraphTool(self)
        self.tools = [BandTool(self), self.graph]
        self._soon = QTimer(self, singleShot=True, interval=BEHIND)
        self._soon.timeout.connect(self.update)
        window.place.moved.connect(self._follow)

    def _follow(self) -> None:
        """Beside a picture, the picture is painted first."""
        self._laid = None
        if self._alone:
            self.update()
        elif not self._soon.isActive():
            self._soon.start()

    def wanted(self) -> bool:
        data = self.document.data
        return (self.beside and not data.wearers) if data.pictures else bool(data.tracks)

    @property
    def ground(self) -> Ground:
        data = self.document.data
        if self._ground is None or self._ground[0] is not data.tracks:
            self._ground = data.tracks, Ground(data)
        return self._ground[1]

    @property
    def _alone(self) -> bool:
        return self.document.data.pictures is None

    def fitted(self) -> QTransform:
        left, near, right, far = self.ground.extent
        across = (self.width() - (160 if self._alone else 60)) / max(right - left, 3)
        deep = (self.height() - 100) / max(far - near, 3)
        across, deep = max(min(across, STRETCH * deep), 1e-3), max(min(deep, STRETCH * across), 1e-3)
        x, y = self.width() / 2 - across * (left + right) / 2, self.height() / 2 + deep * (near + far) / 2
        return QTransform(across, 0, 0, -deep, x, y)

    def lay_out(self) -> tuple[Drawing, Tags]:
        moment, transform, colours = self.scene.now, self.transform, theme.colours()
        dot = 11.0 if self._alone and len(moment.people) <= 20 else 8.0 if len(moment.people) <= 20 else 7.0
        places = self.ground.places(np.array([one.box for one in moment.people.values()]).reshape(-1, 4))
        points = places * [transform.m11(), transform.m22()] + [transform.dx(), transform.dy()]
        room = np.array([self.width(), self.height()]) * self.zoom - 2 * (dot + 9)
        corner = np.array([self.shift.x(), self.shift.y()]) + dot + 9
        points = _spread(
            points, (2.7 if len(points) > 20 else 4.6 if self._alone else 3.7) * dot, corner, corner + room
        )
        spots = {
            person: Spot(QPointF(x, y), dot + 8, dot, QRectF(x - dot, y - dot - 5, 2 * dot, 2 * dot + 5))
            for person, (x, y) in zip(moment.people, points.tolist(), strict=True)
        }
        drawing = Drawing(moment, spots, Surface(colours.panel, colours.text, 1.0, 0.14))
        bounds = QRectF(self.rect()) if self._alone else QRectF()  # beside a picture, that has the tags
        return drawing, Tags(drawing, self.font(), bounds, self.place.people, names=False)

    def paint(self, painter: QPainter) -> None:
        drawing, tags = self.laid
        self._paint_grid(painter)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        drawing.paint_groups(painter)
        drawing.paint_edges(painter, self.scene.pair)
        drawing.paint_facing(painter)
        self._paint_people(painter, drawing)
        if self._alone:
            tags.paint_activity(painter)
            tags.paint(painter)
        if not drawing.spots:
            painter.setFont(self.font())
            painter.setPen(QColor(theme.colours().muted))
            advice = (
                "No one is in view." if self.document.data.tracks else "People appear here,\nseen from above."
            )
            painter.drawText(self.rect(), CENTRE, advice)

    def _paint_grid(self, painter: QPainter) -> None:
        colours, transform = theme.colours(), self.transform
        seen = transform.inverted()[0].mapRect(QRectF(self.rect()))
        finest = 14 / min(transform.m11(), -transform.m22())
        step = next(
            digit * 10**power for power in range(9) for digit in (1, 2, 5) if digit * 10**power >= finest
        )
        xs, zs = (
            range(ceil(low / step) * step, floor(high) + 1, step)
            for low, high in ((seen.left(), seen.right()), (seen.top(), seen.bottom()))
        )
        painter.setPen(QPen(theme.colour(colours.line, 0.7), 0))
        lines = [QLineF(x, seen.top(), x, seen.bottom()) for x in xs]
        lines += [QLineF(seen.left(), z, seen.right(), z) for z in zs]
        painter.drawLines([transform.map(line) for line in lines])
        painter.setFont(sized(self.font(), 10))
        painter.setPen(QColor(colours.muted))
        foot = QRectF(0, self.height() - 20, self.width(), 16)
        painter.fillRect(foot.adjusted(0, -2, 0, 4), QColor(colours.well))
        painter.drawText(
            foot, CENTRE, f"From above, roughly · {step} m grid" if self.document.data.tracks else ""
        )

    def _paint_people(self, painter: QPainter, drawing: Drawing) -> None:
        """A disc in the colour of the person's label: solid if that is the user's, and pale if it is predicted."""
        colours = theme.colours()
        painter.setFont(sized(self.font(), 11 if self._alone else 9, bold=True))
        for person, figure in drawing.moment.people.items():
            (at, _, dot, _), shade = drawing.spots[person], figure_colour(figure)
            own = bool(figure.labels) and figure.labels[0].own
            if person in self.place.people:
                painter.setPen(QPen(QColor(colours.text), 1.5))
                painter.setBrush(QColor(colours.panel))
                painter.drawEllipse(at, dot + 3, dot + 3)
            painter.setPen(
                QPen(QColor(shade), 1, Qt.PenStyle.DotLine if figure.suggested else Qt.PenStyle.SolidLine)
            )
            painter.setBrush(QColor(shade) if own else mixed(shade, colours.panel))
            painter.drawEllipse(at, dot, dot)
            painter.setPen(theme.ink_on(shade) if own else QColor(colours.text))
            short = figure.name[-3:] if figure.name.isdecimal() else figure.name[:2]
            painter.drawText(QRectF(at.x() - 20, at.y() - 10, 40, 20), CENTRE, short)


def _spread(points: Array, gap: float, least: Array, most: Array) -> Array:
    """Nudge points (N, 2) that are nearer than `gap` apart, within bounds, so that every disc and edge shows."""
    z = points @ [1, 1j] + 1e-3 * np.exp(1j * np.arange(len(points)))
    for _ in range(12):
        z = z.real.clip(least[0], most[0]) + 1j * z.imag.clip(least[1], most[1])
        steps = z[:, None] - z
        z = z + 0.4 * (steps * np.maximum(gap / (np.abs(steps) + 1e-9) - 1, 0)).sum(axis=1)
    spread: Array = np.c_[z.real, z.imag].clip(least, most)
    return spread
