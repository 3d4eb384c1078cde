"""The mouse on boxes: drawing, moving and resizing them."""

from collections.abc import Callable
from itertools import product
from typing import TYPE_CHECKING

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from kinegraph.app.frame.theme import colour
from kinegraph.app.scene.drawing import PICTURE
from kinegraph.app.scene.view import Gesture, Modifiers
from kinegraph.core.editing import people, tracks
from kinegraph.core.editing.people import Rect
from kinegraph.core.project.records import HAIR

if TYPE_CHECKING:
    from kinegraph.app.scene.picture import PictureView

REACH = 4.0
"""Pixels within which the pointer is on a side of a box."""
SMALLEST = 4.0
"""Pixels on screen: the least width and height that a drag gives a box."""
Shape = Qt.CursorShape


def _rect(rect: QRectF) -> Rect:
    return rect.x(), rect.y(), rect.width(), rect.height()


def _within(point: QPointF, rect: QRectF) -> QPointF:
    return QPointF(
        min(max(point.x(), rect.left()), rect.right()), min(max(point.y(), rect.top()), rect.bottom())
    )


def _changing(
    view: "PictureView", gesture: Gesture, changed: Callable[[QPointF], dict[int, QRectF]]
) -> Gesture:
    """A drag that gives people other rectangles on screen, and so keyframes in the frame on show."""
    frame, back = view.laid[0].moment.frame, view.transform.inverted()[0]

    def rects(point: QPointF) -> dict[int, Rect]:
        return {person: _rect(back.mapRect(rect)) for person, rect in changed(point).items()}

    def drop(point: QPointF) -> None:
        view.document.apply(tracks.set_boxes(view.document.data, frame, rects(point)))
        view.scene.select(rects(point))

    gesture.drag, gesture.drop = lambda point: view.preview(rects(point)), drop
    return gesture


class ResizeTool:
    """Takes the sides and corners of the one selected box, or only its corners."""

    def __init__(self, view: "PictureView", corners: bool) -> None:
        self._view, self._corners = view, corners

    def _selected(self) -> tuple[int, QRectF] | None:
        chosen, spots = self._view.place.people, self._view.laid[0].spots
        return (chosen[0], spots[chosen[0]].body) if len(chosen) == 1 and chosen[0] in spots else None

    def gesture(self, point: QPointF, modifiers: Modifiers) -> Gesture | None:
        if modifiers != Modifiers.NoModifier or (selected := self._selected()) is None:
            return None
        person, body = selected
        if not body.adjusted(-REACH, -REACH, REACH, REACH).contains(point):
            return None
        inner = min(REACH, body.width() / 4, body.height() / 4)
        across = (point.x() > body.right() - inner) - (point.x() < body.left() + inner)
        down = (point.y() > body.bottom() - inner) - (point.y() < body.top() + inner)
        if abs(across) + abs(down) < 1 + self._corners:
            return None
        room = self._view.whole.united(body)

        def resized(to: QPointF) -> dict[int, QRectF]:
            rect, to = QRectF(body), _within(to, room)
            if across:
                rect.setRight(max(to.x(), body.left() + SMALLEST) if across > 0 else body.right())
                rect.setLeft(min(to.x(), body.right() - SMALLEST) if across < 0 else body.left())
            if down:
                rect.setBottom(max(to.y(), body.top() + SMALLEST) if down > 0 else body.bottom())
                rect.setTop(min(to.y(), body.bottom() - SMALLEST) if down < 0 else body.top())
            return {person: rect}

        straight = Shape.SizeHorCursor if across else Shape.SizeVerCursor
        shape = {1: Shape.SizeFDiagCursor, -1: Shape.SizeBDiagCursor}.get(across * down, straight)
        return _changing(self._view, Gesture(shape), resized)

    def paint(self, painter: QPainter) -> None:
        """Square handles at a keyframe, and round ones where the box is only passing through."""
        if not self._corners or (selected := self._selected()) is None:
            return
        (person, body), data = selected, self._view.document.data
        time = data.time_of(self._view.laid[0].moment.frame)
        key = bool((abs(data.tracks[person].spans["start"] - time) <= HAIR).any())
        painter.setPen(QPen(QColor(PICTURE.ink), 1))
        painter.setBrush(QColor(PICTURE.paper))
        for x, y in product((body.left(), body.right()), (body.top(), body.bottom())):
            (painter.drawRect if key else painter.drawEllipse)(QRectF(round(x) - 3.5, round(y) - 3.5, 7, 7))


class MoveTool:
    """Moves boxes. Someone who is selected but out of view is a faint box, which brings them back if it is moved."""

    def __init__(self, view: "PictureView") -> None:
        self._view = view

    def ghosts(self) -> dict[int, QRectF]:
        view, data, drawing = self._view, self._view.document.data, self._view.laid[0]
        return {
            person: view.transform.mapRect(QRectF(*tracks.last_seen(data, person, view.place.time)))
            for person in view.place.people
            if person in data.tracks and person not in drawing.spots
        }

    def gesture(self, point: QPointF, modifiers: Modifiers) -> Gesture | None:
        view, drawing, chosen = self._view, self._view.laid[0], self._view.place.people
        bodies = {person: rect for person, rect in self.ghosts().items() if rect.contains(point)}
        person = next(iter(bodies), None) or drawing.body_at(point, chosen)
        if person is None or modifiers & Modifiers.ControlModifier:
            return None
        moving = chosen if person in chosen else [person]
        bodies = bodies or {who: drawing.spots[who].body for who in moving if who in drawing.spots}
        room, advice = view.whole, "Drag to move. To link, drag from the tag or the dot"

        def moved(to: QPointF) -> dict[int, QRectF]:
            return {who: body.translated(_within(to, room) - point) for who, body in bodies.items()}

        return _changing(
            view, Gesture(Shape.SizeAllCursor, advice, lambda: view.select(person, modifiers)), moved
        )

    def paint(self, painter: QPainter) -> None:
        painter.setPen(QPen(colour(PICTURE.ink, 0.7), 1, Qt.PenStyle.DotLine))
        painter.setBrush(colour(PICTURE.paper, 0.25))
        for rect in self.ghosts().values():
            painter.drawRect(rect)


class DrawTool:
    """A drag on the bare picture, or anywhere with Ctrl, draws a new person."""

    def __init__(self, view: "PictureView") -> None:
        self._view = view

    def gesture(self, point: QPointF, modifiers: Modifiers) -> Gesture | None:
        view, room = self._view, self._view.whole

        def drawn(to: QPointF) -> QRectF:
            return QRectF(_within(point, room), _within(to, room)).normalized()

        def drop(to: QPointF) -> None:
            if min(drawn(to).width(), drawn(to).height()) >= SMALLEST:
                rect = view.transform.inverted()[0].mapRect(drawn(to))
                edit = people.draw(view.document.data, view.laid[0].moment.frame, _rect(rect))
                if view.document.apply(edit):
                    view.select(edit.added[0].id, Modifiers.NoModifier)

        def paint(painter: QPainter, to: QPointF) -> None:
            painter.setBrush(Qt.BrushStyle.NoBrush)
            for pen in (QPen(colour(PICTURE.ink, 0.7), 3), QPen(QColor(PICTURE.paper), 1)):
                painter.setPen(pen)
                painter.drawRect(drawn(to))

        return Gesture(
            Shape.CrossCursor,
            click=lambda: view.select(view.person_at(point), modifiers),
            drop=drop,
            paint=paint,
        )

    def paint(self, painter: QPainter) -> None:
        """The crosshair."""
        view, room = self._view, self._view.whole
        if (
            view.pointer is None
            or view.cursor().shape() != Shape.CrossCursor
            or not room.contains(view.pointer)
        ):
            return
        for shade, off in ((colour(PICTURE.ink, 0.35), 1.5), (colour(PICTURE.paper, 0.8), 0.5)):
            x, y = int(view.pointer.x()) + off, int(view.pointer.y()) + off
            painter.setPen(QPen(shade, 1))
            painter.drawLines(
                [QLineF(x, room.top(), x, room.bottom()), QLineF(room.left(), y, room.right(), y)]
            )
