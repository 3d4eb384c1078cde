"""The mouse on the graph: linking people, confirming and forbidding edges, and turning people."""

from functools import partial

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from kinegraph.app.frame import theme
from kinegraph.app.scene.drawing import APART, paint_sign
from kinegraph.app.scene.view import Gesture, Modifiers, SceneView
from kinegraph.core.project.scheme import DIRECTIONS

ARROW = 23.0
"""Pixels from the selected person's dot to the handle that turns them."""
BUTTON = 9.5
TOGETHER = "#12806d"
HAND = Qt.CursorShape.PointingHandCursor


class GraphTool:
    def __init__(self, view: SceneView) -> None:
        self._view, self._scene = view, view.scene

    def buttons(self) -> dict[bool, QPointF]:
        """By the selected edge, where to click for together and for apart."""
        drawing, pair, view = self._view.laid[0], self._scene.pair, self._view
        if not pair or not view.leading or not set(pair) <= drawing.spots.keys():
            return {}
        middle = drawing.curve(pair).pointAtPercent(0.5)
        middle += QPointF(0, 19 if middle.y() + 30 < view.height() else -19)
        return {True: middle - QPointF(BUTTON + 2, 0), False: middle + QPointF(BUTTON + 2, 0)}

    def handle(self) -> tuple[int, QPointF] | None:
        """The one selected person, and the tip of their arrow."""
        drawing, people = self._view.laid[0], self._view.place.people
        if (
            len(people) != 1
            or not self._view.leading
            or (figure := drawing.moment.people.get(people[0])) is None
        ):
            return None
        direction = DIRECTIONS.index("front") if figure.direction is None else figure.direction
        tip = drawing.ahead(people[0], direction, ARROW)
        return people[0], QPointF(tip.x(), min(tip.y(), self._view.height() - 4))

    def _said(self) -> bool | None:
        view = self._view
        links = self._scene.moments.graphs.links_at(view.document.data.time_of(view.place.frame))
        return next(
            (bool(link.together) for link in links if (link.one, link.other) == self._scene.pair), None
        )

    def gesture(self, point: QPointF, modifiers: Modifiers) -> Gesture | None:
        view, scene, (drawing, tags) = self._view, self._scene, self._view.laid
        for together, at in self.buttons().items():
            if scene.pair and QLineF(at, point).length() <= BUTTON + 1:
                word = None if self._said() == together else together
                text = {True: "They are together", False: "They are apart", None: "Leave it to the model"}[
                    word
                ]
                return Gesture(HAND, text, partial(scene.link, scene.pair, word))
        if (handle := self.handle()) and QLineF(handle[1], point).length() <= 7:
            return self._turning(handle[0])
        if person := drawing.dot_at(point) or tags.at(point):
            return Gesture(
                HAND,
                "Drag to someone else to link them",
                lambda: view.select(person, modifiers),
                drop=partial(self._link, person),
                paint=partial(self._paint_link, person),
            )
        if edge := drawing.edge_at(point):
            return Gesture(HAND, "Click to confirm or forbid this edge", lambda: scene.select_pair(edge.pair))
        return None

    def _link(self, person: int, point: QPointF) -> None:
        if (other := self._view.person_at(point)) and other != person:
            self._scene.link((person, other), True)

    def _paint_link(self, person: int, painter: QPainter, point: QPointF) -> None:
        spots, other = self._view.laid[0].spots, self._view.person_at(point)
        if person in spots:
            self._paint_arrow(
                painter, spots[person].at, spots[other].at if other and other != person else point
            )

    def _turning(self, person: int) -> Gesture:
        drawing = self._view.laid[0]

        def direction(point: QPointF) -> int:
            return min(range(8), key=lambda one: QLineF(drawing.ahead(person, one, ARROW), point).length())

        def paint(painter: QPainter, point: QPointF) -> None:
            self._paint_arrow(
                painter, drawing.spots[person].at, drawing.ahead(person, direction(point), ARROW)
            )
            self._view.paint_advice(painter, f"Facing {DIRECTIONS[direction(point)]}")

        return Gesture(
            Qt.CursorShape.OpenHandCursor,
            "Drag to set which way they face",
            drop=lambda point: self._scene.face([person], direction(point)),
            paint=paint,
        )

    def _paint_arrow(self, painter: QPainter, start: QPointF, end: QPointF, known: bool = True) -> None:
        """Its head is hollow unless it is `known`."""
        surface, along = self._view.laid[0].surface, QLineF(start, end)
        step = QPointF(along.dx(), along.dy()) / max(along.length(), 1)
        base, across = end - step * 5, QPointF(-step.y(), step.x()) * 5
        for shade, width in ((surface.paper, 3.8), (surface.ink, 1.6)):
            painter.setPen(QPen(QColor(shade), width, c=Qt.PenCapStyle.RoundCap))
            painter.drawLine(start + step * 9, base)
        painter.setPen(QPen(QColor(surface.paper if known else surface.ink), 1.1))
        painter.setBrush(QColor(surface.ink if known else surface.paper))
        painter.drawPolygon([base + across, end + step * 5, base - across])

    def paint(self, painter: QPainter) -> None:
        drawing = self._view.laid[0]
        if (handle := self.handle()) and not self._view.dragging:
            person, at = handle
            self._paint_arrow(
                painter, drawing.spots[person].at, at, drawing.moment.people[person].direction is not None
            )
        for together, at in self.buttons().items():
            shades = [QColor("#ffffff"), QColor(TOGETHER if together else APART)]
            ground, ink = shades[:: -1 if self._said() == together else 1]
            paint_sign(painter, at, BUTTON, together, ground, ink)


class BandTool:
    """Shift and drag selects everyone whom the rectangle touches."""

    def __init__(self, view: SceneView) -> None:
        self._view = view

    def gesture(self, point: QPointF, modifiers: Modifiers) -> Gesture | None:
        view = self._view
        if not modifiers & Modifiers.ShiftModifier:
            return None

        def drop(to: QPointF) -> None:
            band, spots = QRectF(point, to).normalized(), view.laid[0].spots
            view.scene.select(who for who, spot in spots.items() if band.intersects(spot.body))

        def paint(painter: QPainter, to: QPointF) -> None:
            painter.setPen(QPen(QColor(theme.colours().accent), 1))
            painter.setBrush(theme.colour(theme.colours().accent, 0.18))
            painter.drawRect(QRectF(point, to).normalized())

        return Gesture(click=lambda: view.select(view.person_at(point), modifiers), drop=drop, paint=paint)

    def paint(self, painter: QPainter) -> None:
        """It has no handles."""
