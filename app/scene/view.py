"""What the picture and the plan have in common: zoom, pan, and handing the mouse to tools."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QHelpEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QTransform,
    QWheelEvent,
)
from PySide6.QtWidgets import QMenu, QToolTip, QWidget

from kinegraph.app.frame import theme
from kinegraph.app.frame.widgets import SLACK, tip
from kinegraph.app.labels.labeller import Labeller
from kinegraph.app.scene.drawing import Drawing
from kinegraph.app.scene.state import Scene
from kinegraph.app.scene.tags import Tags
from kinegraph.app.window import Window
from kinegraph.core.editing.people import suggested

Modifiers = Qt.KeyboardModifier
MOST_ZOOM = 40.0
_LINKING = ["together", "apart", "unlink"]
_MENUS: dict[int | str, list[str]] = {
    0: ["find_people", "fit_picture"],
    1: [
        "follow",
        "add_keyframe",
        "delete_keyframe",
        "leave",
        "split_track",
        "rename_person",
        "delete_people",
    ],
    2: [*_LINKING, "join_tracks", "swap_tracks", "follow", "delete_people"],
    "edge": _LINKING,
}
"""What a right click offers, by what is selected: no one, one person, several, or an edge."""


@dataclass
class Gesture:
    """What a press at some point would begin. Each callback gets the pointer's position."""

    cursor: Qt.CursorShape = Qt.CursorShape.ArrowCursor
    tip: str = ""
    click: Callable[[], object] | None = None
    drag: Callable[[QPointF], object] | None = None
    drop: Callable[[QPointF], object] | None = None
    paint: Callable[[QPainter, QPointF], object] | None = None
    """Paints the drag while it is under way."""


class Tool(Protocol):
    def gesture(self, point: QPointF, modifiers: Modifiers) -> Gesture | None: ...

    def paint(self, painter: QPainter) -> None:
        """Paint the tool's handles."""


class SceneView(QWidget):
    def __init__(self, window: Window, scene: Scene) -> None:
        super().__init__()
        self.host, self.scene, self.document, self.place = window, scene, window.document, window.place
        self.tools: list[Tool] = []
        """The first that offers a gesture gets it."""
        self.zoom, self.shift = 1.0, QPointF()
        self.pointer: QPointF | None = None
        self.dragging = False
        self._gesture: Gesture | None = None
        self._pressed_at = QPointF()
        self._laid: tuple[Drawing, Tags] | None = None
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setMouseTracking(True)
        self.setMinimumWidth(160)
        scene.changed.connect(self.refresh)
        window.restyled.connect(self.refresh)
        window.document.leaving.connect(self.abandon)
        window.document.data_changed.connect(self.abandon)
        window.document.opened.connect(self.fit)

    def wanted(self) -> bool:
        """Whether it has something to show of the open recording."""
        raise NotImplementedError

    def fitted(self) -> QTransform:
        """From the view's own units to pixels, before zoom and pan."""
        raise NotImplementedError

    def lay_out(self) -> tuple[Drawing, Tags]:
        raise NotImplementedError

    def paint(self, painter: QPainter) -> None:
        raise NotImplementedError

    @property
    def transform(self) -> QTransform:
        return self.fitted() * QTransform(self.zoom, 0, 0, self.zoom, self.shift.x(), self.shift.y())

    @property
    def laid(self) -> tuple[Drawing, Tags]:
        if self._laid is None:
            self._laid = self.lay_out()
        return self._laid

    @property
    def leading(self) -> bool:
        """Whether this view has the handles: the one last clicked does, if it is on show."""
        return self.scene.clicked is self or not (self.scene.clicked and self.scene.clicked.isVisible())

    def refresh(self) -> None:
        self._laid = None
        self.update()

    def fit(self) -> None:
        self.look(1.0, QPointF())

    def look(self, zoom: float, shift: QPointF) -> None:
        """Zoom and pan, but never away from what there is to see."""
        limits = ((shift.x(), self.width()), (shift.y(), self.height()))
        self.zoom, self.shift = zoom, QPointF(*(min(max(at, side * (1 - zoom)), 0) for at, side in limits))
        self.refresh()

    def abandon(self) -> bool:
        """Give up the gesture that is under way, and say whether there was one."""
        was, self.dragging, self._gesture = self.dragging, False, None
        self.refresh()
        return was

    def person_at(self, point: QPointF) -> int | None:
        drawing, tags = self.laid
        return drawing.dot_at(point) or tags.at(point) or drawing.body_at(point, self.place.people)

    def select(self, person: int | None, modifiers: Modifiers) -> None:
        """With Shift or Ctrl, add someone to the selection or take them out of it."""
        kept = self.place.people if modifiers & (Modifiers.ShiftModifier | Modifiers.ControlModifier) else []
        self.scene.select(
            [p for p in kept if p != person] + ([person] if person and person not in kept else [])
        )

    def _gesture_at(self, point: QPointF, modifiers: Modifiers) -> Gesture:
        offered = (tool.gesture(point, modifiers) for tool in self.tools)
        return next(filter(None, offered), None) or self._panning(point, lambda: self.select(None, modifiers))

    def _panning(self, point: QPointF, click: Callable[[], object] | None) -> Gesture:
        grip = self.shift - point
        return Gesture(click=click, drag=lambda to: self.look(self.zoom, grip + to))

    def _offer_menu(self, point: QPointF) -> None:
        person, edge = self.person_at(point), self.laid[0].edge_at(point)
        if edge and not self.laid[0].dot_at(point):
            self.scene.select_pair(edge.pair)
        elif person and person not in self.place.people:
            self.select(person, Modifiers.NoModifier)
        menu, data, chosen = QMenu(self), self.document.data, self.place.people
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for tier in [] if self.scene.pair else self.document.scheme.owned_by("person" if chosen else "scene"):
            self.host.part(Labeller).add_menu(menu, tier.name, tier.id)
        menu.addSeparator()
        names = ["accept_people"] * bool(set(chosen) & set(suggested(data)))
        names += _MENUS["edge" if self.scene.pair else min(len(chosen), 2)]
        menu.addActions([self.host.commands[name] for name in names])
        menu.popup(self.mapToGlobal(point.toPoint()))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.abandon()
        self._pressed_at = point = event.position()
        if event.button() == Qt.MouseButton.LeftButton:
            self._gesture = self._gesture_at(point, event.modifiers())
        else:
            right = event.button() == Qt.MouseButton.RightButton
            self._gesture = self._panning(point, (lambda: self._offer_menu(point)) if right else None)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.pointer = point = event.position()
        if (gesture := self._gesture) is None:
            self.setCursor(self._gesture_at(point, event.modifiers()).cursor)
        elif self.dragging or (point - self._pressed_at).manhattanLength() >= SLACK:
            if gesture.drop:
                self.host.playback.pause()
            self.dragging = True
            if gesture.drag:
                gesture.drag(point)
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        gesture, point = self._gesture or Gesture(), event.position()
        dragged, drop = self.abandon(), gesture.drop
        self.scene.clicked = self
        if dragged and drop:
            self.host.commands.attempt(lambda: drop(point))
        elif not dragged and gesture.click:
            self.host.commands.attempt(gesture.click)

    def wheelEvent(self, event: QWheelEvent) -> None:
        zoom = min(max(self.zoom * 1.25 ** (event.angleDelta().y() / 120), 1.0), MOST_ZOOM)
        if self._gesture is None:
            self.look(zoom, event.position() - (event.position() - self.shift) * (zoom / self.zoom))

    def leaveEvent(self, event: QEvent) -> None:
        self.pointer = None
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.look(self.zoom, self.shift)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            QToolTip.showText(event.globalPos(), tip(self.tip(QPointF(event.pos()))), self)
            return True
        return super().event(event)

    def tip(self, point: QPointF) -> str:
        lines = []
        if figure := self.laid[0].moment.people.get(self.person_at(point) or 0):
            lines = [f"Person {figure.name}" + ", suggested" * figure.suggested]
            for said in filter(None, [*figure.labels, figure.facing]):
                guessed = "" if said.own else f" (predicted, {said.confidence:.0%} sure)"
                lines.append(
                    f"{self.document.scheme.tiers[said.label.tier].name}: {said.label.name}{guessed}"
                )
        return "\n".join(filter(None, [*lines, self._gesture_at(point, Modifiers.NoModifier).tip]))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.colours().well))
            self.paint(painter)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for tool in reversed(self.tools):
                tool.paint(painter)
            if self.dragging and self._gesture and self._gesture.paint and self.pointer is not None:
                self._gesture.paint(painter, self.pointer)

    def paint_advice(self, painter: QPainter, text: str) -> None:
        """A line at the foot of the view, on what to do next."""
        painter.setFont(self.font())
        flags = Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignBottom | Qt.TextFlag.TextWordWrap
        rect = painter.boundingRect(QRectF(self.rect()).adjusted(20, 0, -20, -16), flags, text)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.colour(theme.colours().panel, 0.92))
        painter.drawRoundedRect(rect.adjusted(-10, -5, 10, 5), 6, 6)
        painter.setPen(QColor(theme.colours().text))
        painter.drawText(rect.adjusted(-1, 0, 1, 0), flags, text)
